"""What simple relations say of names: their sets, signs and kinds."""

import math
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from symkern.worksheet.documents.sentences import Clause, Sentence
from symkern.worksheet.documents.trees import INDEX_LETTERS, Tree
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.functions import LEAST_EIGENVALUE
from symkern.worksheet.models.scope import Definition, Scope, is_kernel_name, letter_of
from symkern.worksheet.models.sets import Space, space_of
from symkern.worksheet.models.trials import value_of
from symkern.worksheet.models.values import Mismatch, is_number
from symkern.worksheet.models.world import World

_SEMIDEFINITE = re.compile(
    r"(?:\b(?:let|for) +§(\d+) +(?:to )?be|\b(?:since|as|because) +§(\d+) +is) "
    r"(?:psd|positive \w*definite|a (?:gram|kernel) matrix)"
)


def _space(scope: Scope, tree: Tree) -> Space | None:
    with suppress(Mismatch), np.errstate(all="ignore"):
        world = World(scope, {}, 0)
        space = space_of(world, tree, {})
        if not world.sampled or space is None:
            return space
        return space._replace(within=said.POSITIVE) if space.within[0] == 0 else None  # as [0, T]
    return None


def take_domain(scope: Scope, named: Tree, line: int) -> None:
    """A set that is written out but not read may rule out any example."""
    members = list(named.args) if named.text == "\\{\\}" and not named.has("dots") else []
    if members[1:] and not named.names - {"pi"}:
        choose_points(scope, members, line)
    if space := _space(scope, named):
        set_domain(scope, space)
    elif named.has("list", "unread"):
        scope.lost["*"] = line


def on_domain(scope: Scope, named: Tree, line: int) -> Scope:
    """For a claim with a domain of its own, which may be wider than the one in hand."""
    other = scope.copy()
    if (space := _space(scope, named)) and not space.shape:
        other.domain, other.is_discrete = space.within, space.is_whole
    else:
        other.domain = None if space else scope.domain
        take_domain(other, named, line)
    return other


def set_domain(scope: Scope, space: Space) -> None:
    if len(space.shape) < 2:
        is_narrowing = space.within != said.EVERYWHERE or scope.domain is None
        scope.domain = space.within if is_narrowing else scope.domain
        scope.dimension = space.shape[0] if space.shape else 0
        scope.is_discrete, scope.region = (
            space.is_whole,
            space.region or scope.region * bool(space.shape),
        )


def _family(tree: Tree) -> str | None:
    """What x_i, x_1 and x_n say is said of every x, but a_1 alone may be a name of its own."""
    return (
        None
        if tree.stem is None
        else tree.stem[0]
        if any(i.kind == "name" for i in tree.stem[1])
        else tree.label
    )


def declare_membership(clause: Clause, scope: Scope) -> None:
    target = clause.links[0].side
    labels = [label for label in map(_family, (s.bare for s in clause.subjects)) if label]
    if clause.links[0].sign == ":":
        source, values = (
            target.args if target.kind == "join" and len(target.args) == 2 else (target, target)
        )
        space = _space(scope, values)
        for label in labels:
            if not is_kernel_name(label):
                is_number_valued = space is not None and not space.shape
                scope.declare(label, said.FUNCTION if is_number_valued else said.MAP)
                scope.ranges |= {label: space.within} if space and is_number_valued else {}
            elif label == letter_of(label) and (domain := _space(scope, source)):
                set_domain(scope, domain)
        return
    if (space := _space(scope, target)) is None:
        if target.has("list", "unread"):
            runs = [label for label in labels if label in INDEX_LETTERS]
            names = ["*" if scope.is_point(letter_of(n)) else n for n in labels if n not in runs]
            scope.lost |= dict.fromkeys(names, clause.line)
        return
    for label, subject in zip(labels, clause.subjects, strict=False):
        letter, is_member = letter_of(label), bool(subject.stem and subject.stem[1])
        is_point = (
            scope.is_point(label) or scope.is_point(letter)
        ) and letter not in scope.habits.weights
        if is_point or letter == "calX":
            if space.shape or not is_member or not scope.has_vectors:
                set_domain(scope, space)
        elif len(space.shape) == 2:
            scope.declare(label, *([] if is_kernel_name(label) else [said.MATRIX]))
        elif not is_kernel_name(label):
            scope.ranges[label] = space.within
            if space.shape and is_member and label == letter:
                continue
            kind = said.VECTOR if space.shape else said.WHOLE if space.is_whole else said.REAL
            scope.declare(label, *([] if is_member and label == letter else [kind]))
            scope.sizes |= {label: space.shape[0]} if space.shape and space.shape[0] > 0 else {}


def declare_otherwise(clause: Clause, scope: Scope) -> None:
    """By a sign that is not tested, as in v ⊥ 1 and w ~ N(0, 1)."""
    is_centred = clause.links[0].side.text in ("one", "1") and re.search("perp|⊥", clause.text)
    for label in filter(None, (subject.label for subject in clause.subjects)):
        if is_centred:
            scope.declare(label, said.CENTRED, said.VECTOR)
        else:
            scope.lost[label] = clause.line


def declare_alike(clause: Clause, scope: Scope) -> bool:
    """As in "at x = y = 1"."""
    *names, value = clause.trees
    is_chain = len(clause.links) > 1 and all(link.sign == "=" for link in clause.links)
    labels = [tree.label or "" for tree in names]
    if not is_chain or not all(labels) or value.names - {"pi"} or value.has("unread", "matrix"):
        return False
    if any(is_kernel_name(label) or label[-1] in "ij" for label in labels):
        return False
    scope.definitions |= {(label, 0): Definition(value, clause.line) for label in labels}
    return True


def choose_points(scope: Scope, points: list[Tree], line: int) -> None:
    for key in [key for key in scope.definitions if re.fullmatch(r"x_\d+", key[0])]:
        del scope.definitions[key]
    scope.definitions |= {(f"x_{at}", 0): Definition(p, line) for at, p in enumerate(points, 1)}


def declare_list(clause: Clause, scope: Scope) -> bool:
    """Takes in `x_1 < ... < x_n`, `(x_1, x_2) = (0, 1)` and `c = c_1, ..., c_n`."""
    sides, signs = [tree.bare for tree in clause.trees], {link.sign for link in clause.links}
    members = [side for side in sides if side.stem and side.stem[1]]
    if signs <= {"<", "<="} and len(members) > 1 and any(side.kind == "dots" for side in sides):
        letter = (members[0].stem or ("",))[0]
        if not scope.is_point(letter):
            scope.lost[letter] = clause.line
            return True
        low, high = scope.domain or said.EVERYWHERE
        ends = (
            value_of(scope, side) if not side.names - {"pi"} and side.kind != "dots" else None
            for side in (sides[0], sides[-1])
        )
        first, last = ends
        scope.is_sorted, scope.domain = (
            True,
            (low if first is None else first, high if last is None else last),
        )
        return True
    if signs != {"="} or len(clause.links) != 1:
        return False
    if clause.more and sides[0].kind == "name" and (sides[1].stem or ("",))[0] == sides[0].text:
        return True
    listed = (sides[-1], *clause.more)
    if (
        clause.more
        and sides[0].text == "x"
        and not any(v.names - {"pi"} or v.has("dots") for v in listed)
    ):
        choose_points(scope, list(listed), clause.line)  # as in x = 0, 1, 2
        return True
    names = sides[0].args if sides[0].kind == "list" else sides[:-1]
    values = sides[-1].args if sides[0].kind == "list" else (sides[-1], *clause.more)
    if not 1 < len(names) == len(values) or any(v.names - {"pi"} or v.has("dots") for v in values):
        return False
    if not all(n.label and not is_kernel_name(n.label) and "lambda" not in n.label for n in names):
        return False
    if any(scope.is_defined(letter_of(n.label or "")) for n in names):
        return False
    scope.definitions |= {
        (n.label or "", 0): Definition(v, clause.line) for n, v in zip(names, values, strict=True)
    }
    return True


def declare_bounds(clause: Clause, scope: Scope) -> bool:
    """Takes in `a, b >= 0` or `0 < p <= 2`, if the names have no definition yet."""
    links, subjects = list(clause.links), [s.bare for s in clause.subjects if s.kind != "dots"]
    bounds = [(link.sign, link.side) for link in links]
    if subjects and not subjects[0].names - {"pi"}:
        turned = links[0].sign.translate(str.maketrans("<>", "><"))
        bounds, subjects = [(turned, subjects[0]), *bounds[1:]], [links[0].side.bare]
    labels = list(map(_family, subjects))
    if not labels or any(
        not label
        or scope.is_defined(label)
        or scope.is_defined(letter_of(label))
        or is_kernel_name(label)
        and label != "k"
        for label in labels
    ):
        return False
    ends = [None if side.names - {"pi"} else value_of(scope, side) for _, side in bounds]
    if not all(sign in ("<", "<=", ">", ">=") for sign, _ in bounds):
        return False
    for label in filter(None, labels):
        low, high = scope.ranges.get(label, said.EVERYWHERE)
        for (sign, _), end in zip(bounds, ends, strict=True):
            if end is not None and is_number(end):
                low, high = (max(low, end), high) if ">" in sign else (low, min(high, end))
        if low >= high:
            low, high = (
                (max(filter(None, ends), default=0), math.inf)
                if ">" in bounds[0][0]
                else (-math.inf, high)
            )
        is_points = scope.is_point(letter_of(label)) and (len(labels) > 1 or subjects[0].args)
        is_matrix = scope.says(label, said.MATRIX, said.SYMMETRIC) or re.search(
            "succ|⪰|≻", clause.text
        )
        if is_points:
            before = scope.domain or said.EVERYWHERE
            scope.domain = (low, high) if (low, high) != said.EVERYWHERE else before
        elif letter_of(label)[0].isupper() and (is_matrix or label in scope.habits.matrices):
            scope.declare(label, said.PSD)
        elif (low, high) != said.EVERYWHERE:
            scope.ranges[label] = float(low), float(high)
    return all(end is not None for end in ends) or all(
        label in "ijkl" for label in filter(None, labels)
    )


def suppose_semidefinite(sentence: Sentence, scope: Scope) -> None:
    """To say so of a matrix of letters is a condition on them."""
    found = _SEMIDEFINITE.search(sentence.words)
    clause = sentence.clauses[int(found[1] or found[2])] if found else None
    if clause is None or not clause.subjects:
        return
    known = scope.definitions.get((clause.subjects[-1].label or "", 0))
    table = known.body if known and not clause.links else clause.trees[-1]
    if table and table.kind == "matrix" and table.names and not table.has("call", "dots", "sub"):
        least = Tree("function", LEAST_EIGENVALUE, (table,))
        scope.conditions.append(Tree("relation", ">=", (least, Tree("number", "0"))))


def apply_period(sentences: list[Sentence], scope: Scope) -> None:
    """A function that is said to be periodic repeats the stretch on which it was defined."""
    for sentence in sentences:
        found = re.search(
            r"period (?:is |of )?§(\d+)|§(\d+) ?-? ?periodic", " ".join(sentence.words.split())
        )
        trees = sentence.clauses[int(found[1] or found[2])].trees if found else []
        if not trees or (period := value_of(scope, trees[-1])) is None or not is_number(period):
            continue
        intervals = [
            t
            for s in sentences
            for c in s.clauses
            for t in c.trees
            if t.kind == "list" and len(t.args) == 2
        ]
        spans = [space.within for space in (_space(scope, tree) for tree in intervals) if space]
        start = next((low for low, high in spans if np.isclose(high - low, period)), -period / 2)
        for key, definition in list(scope.definitions.items()):
            if (
                key[1] == 1
                and definition.body
                and not definition.body.has("sum")
                and not definition.indices
            ):
                scope.definitions[key] = replace(definition, period=(start, period))
