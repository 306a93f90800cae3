"""Tells an equation that defines a name from one that claims something of it."""

import re
from dataclasses import replace

from symkern.worksheet.documents.sentences import Clause
from symkern.worksheet.documents.trees import Tree, free_indices, name
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import (
    Definition,
    is_kernel_name,
    letter_of,
)
from symkern.worksheet.models.trials import HOLDS
from symkern.worksheet.prose.conclusions import Conclusion
from symkern.worksheet.prose.definitions import Key, as_definition, define, mentions
from symkern.worksheet.prose.implied import as_discriminant, as_eigenvalue, as_gram_matrix
from symkern.worksheet.prose.matrices import arbitrary_kernel_of
from symkern.worksheet.prose.moods import (
    ASSERTED,
    CHOSEN,
    CONDITION,
    GLOSS,
    POSSIBLE,
)
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.prose.verdicts import truth_of
from symkern.worksheet.report import (
    UNCHECKED,
    UNKNOWN,
    WRONG,
    Mark,
)

_TOPIC = re.compile(r"[^§]*§0 +(is (not |also )*(an? )?(valid|kernel)|has (the )?feature map)")
_ANOTHER = re.compile(
    r"\b(another|alternative\w*|instead|not unique)\b|^\W*for the \w+( kernel)?, +§0"
)
_REDONE = re.compile(
    r"\b(rescal|normali[sz]|swap|adjust|correct|fixing|new\b|works too|also works)"
)


def shape_of(
    progress: Progress, relation: Relation, sign: str, is_head: bool, mood: str
) -> tuple[Key, Definition] | None:
    scope, left, right = progress.scope, relation.left, relation.right
    # As in K_ij = K(x_i, x_j) = ..., where the problem is not restated.
    is_open = left.kind == "call" and left.args[0].text in ("K", "k")
    is_open = (
        is_open
        and (not scope.is_defined(left.args[0].text) or left.args[0].text in progress.stale)
        and not mentions(right, left.args[0].text)
    )
    may_define = (
        is_head or is_open and not scope.says(left.args[0].text, said.KERNEL)
    ) and sign != "=:"
    found = as_definition(left, right, relation.line) if may_define else None
    if found is not None or not (right.bare.stem or right.bare.kind == "call" or sign == "=:"):
        return found
    turned = as_definition(right, left, relation.line)  # a name for what stands before it
    if turned is None or sign == "=:":
        return turned
    label, letter = turned[0][0], letter_of(turned[0][0])
    is_taken = scope.is_defined(label) or scope.is_defined(letter) or scope.is_point(letter)
    if is_taken or is_kernel_name(label) or label in scope.habits.counts | {"I"}:
        return None
    is_new = {label, letter}.isdisjoint(
        scope.universal | scope.qualities.keys() | scope.ranges.keys()
    )
    if turned[1].indices or turned[1].variables:
        is_closed = set(free_indices(left)) & set("ij") <= set(turned[1].indices)
        return (
            turned
            if mood in (CHOSEN, GLOSS) and is_closed and label not in scope.universal
            else None
        )
    return turned if is_new else None


def is_coordinates(progress: Progress, left: Tree, right: Tree) -> bool:
    """`x = (x_1, x_2)` only names the coordinates."""
    inside = right.args[0].bare if right.kind == "transpose" else right.bare
    cells = [cell for row in inside.args for cell in (row.args if row.kind == "list" else [row])]
    is_named = left.kind == "name" and inside.kind in ("list", "matrix")
    if not is_named or not all(
        c.kind == "dots" or c.stem and c.stem[0] == left.text for c in cells
    ):
        return False
    if progress.scope.is_point(left.text) and left.text not in progress.scope.habits.weights:
        progress.scope.dimension = -1 if inside.has("dots") else len(cells)
    return True


def as_defining(
    progress: Progress,
    relation: Relation,
    shape: tuple[Key, Definition],
    mood: str,
    is_forced: bool,
    clause: Clause,
) -> Mark | None:
    """None if the equation is to be tested first."""
    (label, count), definition = shape
    scope, body = progress.scope, relation.right
    assert definition.body is not None
    claimed = as_gram_matrix(progress, relation, shape) or as_discriminant(
        progress, relation, shape
    )
    if mark := claimed or as_eigenvalue(progress, label, [body, *clause.more]):
        return mark
    if is_kernel_name(label) and count == 2:
        if definition.indices:  # K_i(x, y) = <phi_i(x), phi_i(y)> holds of any kernels
            if relation.tried(scope).status == HOLDS:
                return None
        elif _is_one_case(progress, definition):
            scope.lost[label] = relation.line
            return Mark(UNCHECKED, [f"It was read as the value of {label} in one case."])
    if count and _is_one_value(progress, relation, label):
        scope.lost[label] = relation.line
        return Mark(UNCHECKED, [f"It was read as the value of {label} in one case."])
    if stray := _stray_point(progress, definition) if count == 2 else None:
        progress.define((shape[0], replace(definition, body=definition.body.replaced(stray))))
        ((written, meant),) = stray.items()
        return Mark(UNKNOWN, [f"It has {written.text} where {meant.text} seems to be meant."])
    old = scope.definitions.get((label, count))
    is_literal = not definition.body.names - {"pi"} and not count
    is_known = (
        scope.is_defined(label)
        or "_" in label
        and scope.is_defined(letter_of(label))
        and not is_kernel_name(label)
        and not is_literal
    )
    family = scope.definitions.get((letter_of(label), 0))
    if family and family.indices and mood == ASSERTED and not label.endswith("_0"):
        is_known |= "_" in label and not is_kernel_name(label)
    if not count and not is_kernel_name(label):  # c = k(0, 0) does not define the c in k
        bodies = (d for (n, places), d in scope.definitions.items() if places and n in body.names)
        is_known |= any(label in other.open_names for other in bodies)
    if definition.indices and not count:  # the entries of a matrix that was given whole
        is_known |= (
            label in scope.universal and not is_kernel_name(label) and len(definition.indices) == 2
        )
        is_known |= _is_said_to_be_gram(progress, label)
    is_known |= (
        not count
        and body.bare.kind not in ("matrix", "list")
        and _is_said_to_be_gram(progress, label)
    )
    is_factored = (
        is_kernel_name(label)
        and not count
        and body.has("transpose", "sum")
        and not body.names & scope.habits.points
    )
    is_again = (
        old
        and is_literal
        and old.body
        and not old.body.names - {"pi"}
        and not old.body.has("function")
    )
    if (
        not is_forced
        and not is_again
        and (
            is_known
            or is_factored
            and body.names - {n for n in body.names if is_kernel_name(n)}
            and label in scope.universal | scope.qualities.keys()
        )
    ):
        return None
    is_example = count == 2 and mood == CHOSEN and arbitrary_kernel_of(scope, label) == label
    progress.define((shape[0], replace(definition, is_supposed=mood == CONDITION)))
    if is_example and (mark := _as_no_kernel(progress, label)):
        return mark
    for other in clause.subjects[:-1]:  # as in a, b = 1
        if other.label and is_literal:
            define(scope, (other.label, 0), definition)
    return Mark(
        UNCHECKED, [f"It was read as a {'choice' if is_literal else 'definition'} of {label}."]
    )


def _as_no_kernel(progress: Progress, label: str) -> Mark | None:
    """The mark against an example for any kernel k_1, if it is none."""
    claim = Conclusion(name(label), False, False, True, 0, "", 0)
    truth = truth_of(claim, progress.scope) if progress.is_denied else None
    is_refuted = truth and truth.status == WRONG
    return (
        Mark(WRONG, [f"{label} must be a kernel. ", *truth.words]) if truth and is_refuted else None
    )


def _is_one_value(progress: Progress, relation: Relation, label: str) -> bool:
    """As in phi(x_1) = (1, 0), or in k(a, b) = 2 after k(a, a) = 1: a table, and no constant."""
    scope, call = progress.scope, relation.left.bare
    if relation.right.names - {"pi", "e"} or scope.is_defined(label) or call.kind != "call":
        return False
    is_listed = label in scope.lost and 0 <= relation.line - scope.lost[label] <= 2
    return is_listed or scope.says(label, said.UNIT) or call.args[1].kind == "sub"


def _stray_point(progress: Progress, definition: Definition) -> dict[Tree, Tree]:
    """The y of K(x, z) = f(x)*f(y), and the variable that it stands for."""
    unused = [v for v in definition.variables if v not in definition.names]
    strays = definition.names.intersection(POINTS).difference(definition.variables)
    is_slip = len(unused) == len(strays) == 1 and unused[0] in POINTS
    is_slip = is_slip and not progress.scope.is_defined(min(strays))
    is_bound = definition.body is not None and definition.body.has("integral", "transpose", "mean")
    return {name(min(strays)): name(unused[0])} if is_slip and not is_bound else {}


def _is_one_case(progress: Progress, definition: Definition) -> bool:
    """As in "k(x, y) = 0 if x is not y"."""
    is_constant = definition.names.isdisjoint(definition.variables)
    is_constant = is_constant and not any(map(is_kernel_name, definition.names))
    return is_constant and bool(
        re.search(r"\b(if|when\w*|otherwise)\b|§\d+ +for +§", progress.sentence)
    )


def _is_said_to_be_gram(progress: Progress, label: str) -> bool:
    """Whether K is announced as the Gram matrix of a k that has been defined."""
    has_kernel = (
        is_kernel_name(label) and label.isupper() and progress.scope.is_defined(label.lower())
    )
    return has_kernel and "gram matrix of" in progress.words


def is_new_meaning(
    progress: Progress, shape: tuple[Key, Definition], mood: str, sides: list[set[str]]
) -> bool:
    label = shape[0][0]
    if (shape[0], shape[1].body) in progress.defined:  # it goes back to an earlier problem
        return True
    supposed = (key[0] for key, d in progress.scope.definitions.items() if d.is_supposed)
    if label in supposed and not re.search(r"\bif\b.*\bthen\b", progress.sentence):
        return True
    if (
        mood in (CHOSEN, CONDITION, POSSIBLE)
        or not progress.scope.is_defined(label)
        and is_kernel_name(label)
        and not _is_said_to_be_gram(progress, label)
    ):
        return True
    if (
        mood == GLOSS
        and shape[0][1] < 2
        and not is_kernel_name(label)
        or (
            progress.argument.is_closed or progress.has_concluded and "new kernel" in progress.words
        )
        and is_kernel_name(label)
    ):
        return True
    is_redone = label in progress.stale or _REDONE.search(progress.sentence)
    if is_redone and shape[0][1] == 1 and not is_kernel_name(label):
        return True
    is_listed = sum(key == shape[0] for key, _ in progress.defined) > 1  # as in a list of answers
    is_topic = (
        not progress.place
        and _TOPIC.match(progress.sentence)
        and (
            is_listed or not re.search(r"\b(then|so|hence|thus|therefore)\b.*§0", progress.sentence)
        )
    )
    if _ANOTHER.search(progress.sentence) or is_topic and is_kernel_name(label):
        return True
    is_tried = re.search(r"§\d+ +(gives|yields|shows|leads)", progress.sentence)
    if (
        not shape[0][1]
        and not is_kernel_name(label)
        and (is_tried or label in progress.scope.habits.weights)
    ):
        return True  # another choice of weights
    functions = [
        {n for n in side if is_kernel_name(n) or letter_of(n) in said.FUNCTION_LETTERS}
        for side in sides
    ]
    if len(functions) < 2:
        return False
    # A rule about any kernels may borrow the letter of the one in hand, within its sentence.
    is_general = any(is_kernel_name(n) and n in progress.scope.qualities for n in functions[1])
    if is_general and is_kernel_name(label) and (not functions[0] or label in progress.borrowed):
        progress.borrowed.add(label)
        return True
    return bool(functions[0] - functions[1]) and not functions[1]
