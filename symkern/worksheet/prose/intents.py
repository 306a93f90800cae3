"""What a relation that does not hold may have been meant as, other than a claim.

Each intent is a function that gives the mark if the text bears it out, and else None.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from symkern.worksheet.documents.trees import INDEX_LETTERS, Tree
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import MAPS, Definition, is_kernel_name, letter_of
from symkern.worksheet.models.trials import FAILS, HOLDS, Outcome
from symkern.worksheet.models.values import INNER, is_semidefinite
from symkern.worksheet.prose import namings
from symkern.worksheet.prose.defining import is_new_meaning
from symkern.worksheet.prose.definitions import Key, as_definition, labels_in
from symkern.worksheet.prose.matrices import fixed_matrix, is_written_out
from symkern.worksheet.prose.moods import ASSERTED, CHOSEN, CONDITION, GLOSS, GOAL, POSSIBLE
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.relations import ORDERS, Relation
from symkern.worksheet.report import UNCHECKED, UNKNOWN, Mark

TAKEN_IN = Mark(UNCHECKED, [])  # a hypothesis that the tests below honour, which needs no mark
AS_A_GOAL = Mark(UNCHECKED, ["It was read as a goal or a remark, and not as a step."])
_IF_A_KERNEL = Mark(UNCHECKED, ["It was read as what would hold if this were a kernel."])
_SPECIAL_CASE = re.compile(
    r"(constant|ones|zero|basis|eigen) ?vectors?|the (diagonal|origin)"
    r"|\b(for|on|in) (the )?(limit|small|large|negative|nearby|distant)\b|\bfor \S+ between\b"
)
_OF_ANY_KERNEL = re.compile(
    r"\b((an?|any|every|all) (\w+ )?(kernel|psd matri\w+)s?|kernels) +(must|satisf|ha[sv]|are\b)"
    r"|\bfor (an?|any|every|all) (\w+ )?kernels?( +§\d+)? *,"
)
_CHANGE = re.compile(
    r"\b(chang(e|ing)|mov(e|ing)|flip(ping)?|replac(e|ing)|swap(ping)?|instead|trying)\b"
)
_UNREAL = re.compile(r"\b(would|were|is false)\b|§\d+ *, *fails|might try")


@dataclass(frozen=True)
class Statement:
    """A relation in its place. `shape` is what it would define, were it a definition."""

    progress: Progress
    relation: Relation
    mood: str
    is_head: bool  # whether its left side opens the chain
    shape: tuple[Key, Definition] | None

    @property
    def is_opening_equation(self) -> bool:
        return self.is_head and self.relation.sign == "="


def new_names(outcome: Outcome) -> set[str]:
    """What the right side depends on and the left does not, but for maps and indices."""
    sides = outcome.world.sides
    new = sides[1] - sides[0] if len(sides) == 2 else set()
    return {n for n in new if letter_of(n) not in (*MAPS, *POINTS, *INDEX_LETTERS)}


def _new_definition(statement: Statement, outcome: Outcome) -> Mark | None:
    progress, shape, right = statement.progress, statement.shape, statement.relation.right
    if shape is None:
        return None
    key, definition = shape
    old = progress.scope.definitions.get(key)
    is_explicit = key[1] == 2 and old and old.body and not old.body.has("call") and old.names
    if is_explicit and statement.mood == CONDITION and not right.names:
        return Mark(UNKNOWN, ["It may be meant for the case that the words name. Write that out."])
    if is_explicit and progress.is_denied and statement.mood == CHOSEN and right.names & set(MAPS):
        progress.is_supposing = True
        progress.scope.lost |= dict.fromkeys(right.names & set(MAPS), definition.line)
        return _IF_A_KERNEL
    # With a constant or a function that the kernel in hand lacks, it is the next problem or rule.
    is_another = bool(
        outcome.status == FAILS
        and key[1] == 2
        and is_kernel_name(key[0])
        and new_names(outcome)
        and not right.has("sum", "integral")
        and (right.names & progress.scope.habits.points or not right.has("function"))
    )
    if not (is_another or is_new_meaning(progress, shape, statement.mood, outcome.world.sides)):
        return None
    if old and old.body and old.variables == definition.variables:
        progress.unsolved.append(Relation(old.body, "=", right, definition.line))
    progress.define(shape)
    progress.borrowed |= {key[0]} if is_another else set()
    return Mark(UNCHECKED, [f"It was read as a new definition of {key[0]}."])


def _name_of_the_kernel(statement: Statement, outcome: Outcome) -> Mark | None:
    """A chain that ends in K(x, y), where the problem is not restated."""
    progress, relation = statement.progress, statement.relation
    found = as_definition(relation.right, relation.left, relation.line)
    if not found or relation.sign != "=" or found[0] not in (("K", 2), ("k", 2), ("kappa", 2)):
        return None
    label, scope = found[0][0], progress.scope
    is_free = label in outcome.world.sampled and not scope.says(label, said.KERNEL)
    if not is_free or scope.kernel or not set(found[1].variables) <= found[1].names:
        return None
    progress.define(found)
    return Mark(UNCHECKED, [f"Nothing above says what {label} is, so this was taken as given."])


def _table_of_a_kernel(statement: Statement, outcome: Outcome) -> Mark | None:
    """Numbers for the Gram matrix of any kernel k_1, which choose that kernel."""
    scope, relation = statement.progress.scope, statement.relation
    kernels = [label for label, (value, _) in outcome.world.sampled.items() if value is None]
    is_table = relation.sign == "=" and len(kernels) == 1 and is_written_out(relation.right)
    matrix = fixed_matrix(scope, relation.right) if is_table else None
    if matrix is None or not is_kernel_name(kernels[0]) or not is_semidefinite(matrix):
        return None
    other = scope.copy()
    other.definitions[kernels[0], 2] = namings.kernel_of_table(matrix, relation.line)
    other.sizes["#points"] = len(matrix)
    if relation.tried(other).status != HOLDS:
        return None
    scope.definitions, scope.sizes = other.definitions, other.sizes
    statement.progress.argument.has_example = True
    return Mark(UNCHECKED, [f"It was read as a choice of {kernels[0]}."])


def _inner_product(statement: Statement, outcome: Outcome) -> Mark | None:
    left = statement.relation.left
    is_of_names = left.kind == "inner" and all(arg.label for arg in left.args)
    if not (is_of_names and statement.is_opening_equation and statement.mood in (CHOSEN, GLOSS)):
        return None
    statement.progress.scope.lost[INNER] = statement.relation.line
    return Mark(UNCHECKED, ["It was read as a definition of the inner product."])


def _eigenpair(statement: Statement, outcome: Outcome) -> Mark | None:
    scope, relation = statement.progress.scope, statement.relation
    is_supposed = statement.mood in (CHOSEN, CONDITION, GLOSS) and statement.is_opening_equation
    found = namings.eigenpair(scope, relation.left, relation.right) if is_supposed else {}
    other = replace(scope, definitions=scope.definitions | found)
    if not found or relation.tried(other).status != HOLDS:
        return None
    scope.definitions = other.definitions
    return Mark(UNCHECKED, ["It was read as a choice of an eigenvalue and its eigenvector."])


def _goal(statement: Statement, outcome: Outcome) -> Mark | None:
    relation, progress = statement.relation, statement.progress
    is_arithmetic = relation.sign == "=" and not relation.left.names | relation.right.names
    is_worked_out = is_arithmetic and relation.left.args and not statement.is_head
    is_unreal = progress.is_supposing or _UNREAL.search(progress.sentence)
    return AS_A_GOAL if statement.mood == GOAL and (is_unreal or not is_worked_out) else None


def _assignment(statement: Statement, outcome: Outcome) -> Mark | None:
    """As in phi(x) = sqrt(c)*phi(x), which nobody means as an identity."""
    relation, progress = statement.relation, statement.progress
    call, right = relation.left.bare, relation.right
    is_inside = call.kind == "call" and call in right.walk() and call != right.bare
    if not (statement.is_opening_equation and is_inside):
        return None
    progress.scope.lost[call.args[0].label or ""] = relation.line
    if statement.mood != ASSERTED or "new" in progress.sentence:
        return Mark(UNCHECKED, ["It was read as giving the name a new meaning."])
    return Mark(UNKNOWN, ["One name seems to stand for two things. Give each its own."])


def _form_of_a_function(statement: Statement, outcome: Outcome) -> Mark | None:
    """Of the arbitrary p in `p(k) = a_0 + a_1*k + ...`."""
    relation = statement.relation
    call = relation.left.args[0] if relation.left.kind == "either" else relation.left
    label = call.args[0].label if call.kind == "call" and statement.is_opening_equation else None
    if not label or label not in outcome.world.sampled or label in relation.right.names:
        return None
    if is_kernel_name(label) or label in MAPS:
        return None
    statement.progress.scope.lost[label] = relation.line
    return Mark(UNCHECKED, [f"It was read as the form that {label} has."])


def _is_calculation(statement: Statement, outcome: Outcome) -> bool:
    """Whether it works something out, whatever words lead up to it."""
    relation, mood, sampled = statement.relation, statement.mood, outcome.world.sampled
    left, right = relation.left, relation.right
    head = left.bare.args[0].label if left.bare.kind == "call" else None
    if mood == CHOSEN and head in MAPS and not statement.progress.scope.is_defined(head or ""):
        return False
    if not sampled and (mood == GLOSS or mood != CONDITION and relation.sign == "="):
        return True
    is_used = mood == GLOSS and re.search(r"\b(use|using) +§", statement.progress.sentence)
    if is_used and relation.sign in ORDERS and left.names - {"e"} == right.names - {"e"}:
        return True
    is_identity = mood == GLOSS and not left.stem and left.names == right.names
    is_expansion = is_identity or right.has("sum", "integral")
    is_expansion = is_expansion and all(is_any for _, is_any in sampled.values())
    is_of_a_formula = is_expansion or left.has("sum", "transpose", "call", "inner")
    return relation.sign == "=" and right.kind != "number" and is_of_a_formula


def _unit_ball(statement: Statement, outcome: Outcome) -> Mark | None:
    """That a point has a length of at most 1 can only recall the domain."""
    scope, relation = statement.progress.scope, statement.relation
    left = relation.left
    is_of_point = left.kind == "norm" and left.args[0].label in POINTS and outcome.world.sampled
    if not (is_of_point and relation.sign in ("<", "<=", "=") and relation.right.text == "1"):
        return None
    if relation.sign == "=":
        doubt = Mark(UNKNOWN, ["If this is a hypothesis, state it first."])
        return doubt if statement.mood == ASSERTED else None
    if statement.mood == ASSERTED and not re.search(
        r"\b(since|because|as) +§", statement.progress.sentence
    ):
        return None
    scope.region = said.BALL
    return TAKEN_IN


def _assumption(statement: Statement, outcome: Outcome) -> Mark | None:
    is_supposed = statement.mood in (CHOSEN, CONDITION, GLOSS, POSSIBLE)
    if not is_supposed or statement.shape or _is_calculation(statement, outcome):
        return None
    scope, relation = statement.progress.scope, statement.relation
    names, call = set(outcome.world.sampled), relation.left.bare
    if outcome.status == FAILS and relation.sign == "=" and relation.right.kind == "number":
        for other in namings.constraints(scope, names):
            if relation.tried(other).status == HOLDS:
                scope.qualities, scope.region = other.qualities, other.region
                return TAKEN_IN
    if outcome.status == FAILS and names and relation.sign in (*ORDERS, "!="):
        scope.conditions.append(Tree("relation", relation.sign, (relation.left, relation.right)))
        return TAKEN_IN
    is_diagonal = call.kind == "call" and call.args[1] == call.args[-1]
    if is_diagonal and relation.right.text == "1" and call.args[0].label:
        scope.declare(call.args[0].label, said.KERNEL, said.UNIT)
        return TAKEN_IN
    is_arbitrary = is_diagonal and call.args[2:] and not scope.is_defined(call.args[0].label or "")
    if is_arbitrary and relation.right.text == "0" and relation.sign == "=":
        scope.null_points[call.args[0].label or ""] = call.args[1]
        return TAKEN_IN
    if relation.left.has("matrix"):
        return Mark(UNKNOWN, ["A matrix of blocks could not be tested: give one in numbers."])
    # An equation that gives a function its values says nothing of the points.
    is_of_function = relation.left.has("call", "bracket") and relation.right.has("sum", "integral")
    names -= scope.habits.points if is_of_function else set()
    scope.lost |= dict.fromkeys(names or labels_in(relation.left), relation.line)
    return Mark(UNCHECKED, ["It was read as an assumption, which the tests cannot use."])


def _consequence_of_a_supposition(statement: Statement, outcome: Outcome) -> Mark | None:
    progress, world, relation = statement.progress, outcome.world, statement.relation
    if outcome.status != FAILS:
        return None
    is_bound = relation.sign in (">=", "<=")
    kernel = progress.scope.kernel
    is_pure = relation.left.names | relation.right.names <= {kernel, *progress.scope.habits.points}
    if is_bound and is_pure and kernel in world.used and not _holds_of_any(progress, relation):
        return None  # no kernel need satisfy it
    is_absurd = is_bound and statement.is_head and not relation.left.names | relation.right.names
    is_of_features = progress.scope.kernel in world.used and world.sampled.keys() & set(MAPS)
    if progress.is_supposing and (is_bound or is_of_features) or progress.is_denied and is_absurd:
        return _IF_A_KERNEL
    if progress.is_supposing and progress.scope.kernel in world.used and world.sampled:
        return Mark(UNKNOWN, ["It is false, but may follow from what was supposed."])
    return None


def _quoted_property(statement: Statement, outcome: Outcome) -> Mark | None:
    """What every kernel has, in a text that shows that this one lacks it."""
    progress, relation = statement.progress, statement.relation
    is_value = relation.sign == "=" and not relation.right.names  # a calculation, and no property
    if outcome.status != FAILS or is_value:
        return None
    is_general = bool(_OF_ANY_KERNEL.search(progress.sentence))
    if is_general or progress.is_refuting and statement.is_head:
        is_free = (
            is_general and progress.is_denied and progress.scope.kernel not in outcome.world.used
        )
        if is_free or _holds_of_any(progress, relation) and not _is_defining(relation):
            return _IF_A_KERNEL
    return _IF_A_KERNEL if progress.is_denied and _UNREAL.search(progress.sentence) else None


def _holds_of_any(progress: Progress, relation: Relation) -> bool:
    """With any kernel and Gram matrix in place of those in hand."""
    general, own = progress.scope.copy(), (progress.scope.kernel, progress.scope.matrix)
    general.definitions = {k: d for k, d in general.definitions.items() if k[0] not in own}
    return relation.tried(general).status == HOLDS


def _is_defining(relation: Relation) -> bool:
    """Whether it is an equation other than one of symmetry, and so holds of no kernel as such."""
    left, right = relation.left.bare, relation.right.bare
    return relation.sign == "=" and not (left.kind == "call" and left.args[:0:-1] == right.args[1:])


def _premise(statement: Statement, outcome: Outcome) -> Mark | None:
    """As in "1 - a^2 >= 0 gives |a| <= 1", a bound on constants from which another follows."""
    progress, relation, sampled = statement.progress, statement.relation, outcome.world.sampled
    is_of_constants = sampled and not any(v is None or is_any for v, is_any in sampled.values())
    if relation.sign not in ORDERS or not is_of_constants or progress.scope.conditions:
        return None
    is_required = re.search(r"\bmust be (nonnegative|positive)\W", progress.words)
    if not (
        is_required
        or re.match(r"\W*§0 +(gives|implies|yields|forces|means) +§1", progress.sentence)
    ):
        return None
    progress.scope.conditions.append(
        Tree("relation", relation.sign, (relation.left, relation.right))
    )
    return TAKEN_IN


def _special_case(statement: Statement, outcome: Outcome) -> Mark | None:
    is_open = outcome.status == FAILS and outcome.world.sampled
    if not (is_open and _SPECIAL_CASE.search(statement.progress.sentence)):
        return None
    return Mark(UNKNOWN, ["It may be meant for the case that the words name. Write that out."])


def _after_a_change(statement: Statement, outcome: Outcome) -> Mark | None:
    progress = statement.progress
    opens_with_formula = re.match(r"\W*(for|with) +§0 *, +§1", progress.sentence)
    has_vector = opens_with_formula and [t.kind for t in progress.mentioned[-3:-2]] == ["list"]
    has_vector = has_vector and progress.formulas[-1:] == progress.mentioned[-3:-2]
    is_concrete = outcome.status == FAILS and outcome.world.used and not outcome.world.sampled
    if not (is_concrete and statement.is_head and (has_vector or _CHANGE.search(progress.words))):
        return None
    return Mark(
        UNKNOWN, ["The words seem to change a value above. Give the new one by an equation."]
    )


def _for_some(statement: Statement, outcome: Outcome) -> Mark | None:
    """As in "f = sum(a_i*k_i) for some a", where the names are there to make it true."""
    is_open = re.search(r"§\d+[ ,]*for some\b", statement.progress.sentence)
    if not (is_open and statement.is_opening_equation and new_names(outcome)):
        return None
    return Mark(UNKNOWN, ["It may hold for some values of its new names. Say which."])


def _later_map(statement: Statement, outcome: Outcome) -> Mark | None:
    if not (renamed := statement.progress.pending & outcome.world.used):
        return None
    return Mark(UNKNOWN, [f"It may mean the {min(renamed)} that is defined after it."])


# The first that applies decides.
_INTENTS: tuple[Callable[[Statement, Outcome], Mark | None], ...] = (
    _new_definition,
    _name_of_the_kernel,
    _table_of_a_kernel,
    _inner_product,
    _eigenpair,
    _goal,
    _assignment,
    _form_of_a_function,
    _unit_ball,
    _assumption,
    _consequence_of_a_supposition,
    _quoted_property,
    _premise,
    _special_case,
    _after_a_change,
    _for_some,
    _later_map,
)


def as_no_claim(statement: Statement, outcome: Outcome) -> Mark | None:
    return next(filter(None, (intent(statement, outcome) for intent in _INTENTS)), None)
