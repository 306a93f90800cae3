"""A relation that fails is wrong only if nothing suggests that the student meant something else."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from symkern.worksheet.documents.trees import NOTHING, ONE, Tree, bound_by, free_indices, name
from symkern.worksheet.models.habits import factors_of
from symkern.worksheet.models.scope import Scope, is_kernel_name, letter_of
from symkern.worksheet.models.trials import FAILS, Outcome, example_in
from symkern.worksheet.models.values import is_number
from symkern.worksheet.models.world import World
from symkern.worksheet.prose.relations import Relation, reading_of
from symkern.worksheet.report import UNCHECKED, UNKNOWN, WRONG, Mark

_MOST_SLIPS = 12


def not_holding(scope: Scope, relation: Relation, outcome: Outcome, is_head: bool) -> Mark:
    """`is_head` says that the left side opens its chain."""
    world = outcome.world
    if outcome.status != FAILS and (singular := _inverted_singular(scope, relation)):
        return Mark(WRONG, [singular])
    is_closed = relation.sign == "=" and {"i", "j"}.isdisjoint(free_indices(relation.left))
    if is_closed and _leaves_its_sums(relation.right):
        return Mark(WRONG, ["A factor that depends on i and j stands outside the sums over them."])
    if outcome.status != FAILS:
        return Mark(UNKNOWN, [f"It could not be tested: {outcome.detail}."])
    on_left, on_right = loose_names(scope, outcome)
    counts = (relation.left.names | relation.right.names) & scope.habits.counts
    domain = {"*"} if world.sampled else set()
    if lost := [
        scope.lost[n]
        for n in {*world.sampled, *world.used, *map(letter_of, world.sampled), *counts, *domain}
        if n in scope.lost
    ]:
        return Mark(UNKNOWN, [f"It may need line {min(lost)}, which was not taken in."])
    numbers = [label for label in world.sampled if letter_of(label) in ("lambda", "mu")]
    if relation.sign == "=" and len(world.sampled) == 1 and numbers and not all(world.sides):
        return Mark(UNCHECKED, [f"It was read as an equation to be solved for {numbers[0]}."])
    only_left = world.sides[0] - world.sides[1] if len(world.sides) == 2 else set()
    if (
        on_right and any(map(is_kernel_name, only_left)) and scope.kernel is None
    ):  # the problem is not restated
        on_left, is_head = set(filter(is_kernel_name, only_left)), True
    if on_left and is_head and relation.sign in ("=", "~"):
        scope.lost |= dict.fromkeys(on_left, relation.line)
        return Mark(
            UNCHECKED, [f"Nothing above says what {min(on_left)} is, so this was taken as given."]
        )
    if loose := on_left | on_right:
        scope.lost |= dict.fromkeys(loose, relation.line)
        return Mark(
            UNKNOWN,
            [f"It depends on {min(loose)}: define that first, as in `let {min(loose)} = ...`."],
        )
    if _may_be_a_condition(scope, relation, world):
        scope.lost |= dict.fromkeys(world.sampled.keys() - scope.habits.points, relation.line)
        return Mark(UNKNOWN, ["It is no identity, but may be an equation that is to be solved."])
    if doubt := _other_meaning(scope, relation, world, is_head):
        functions = (n for n, (value, _) in world.sampled.items() if value is None)
        scope.lost |= dict.fromkeys(functions, relation.line)  # it may have said something of them
        return Mark(UNKNOWN, [doubt])
    if doubt := _loose_notation(scope, relation, outcome):
        return Mark(UNKNOWN, [doubt])
    return Mark(WRONG, [f"{example_in(world)}{outcome.detail} (numerical).{reading_of(outcome)}"])


def _inverted_singular(scope: Scope, relation: Relation) -> str | None:
    for part in (part for side in (relation.left, relation.right) for part in side.walk()):
        if part.kind == "power" and part.args[1].bare == Tree("negative", "-", (ONE,)):
            base = part.args[0]
            *first, last = factors_of(base.args[1] if base.kind == "call" else base)  # K(uu^T)^-1
            vector = last.args[0] if last.kind == "transpose" else last
            if (
                vector is not last
                and vector.text in scope.habits.weights
                and first in ([], [vector])
            ):
                return f"{'A matrix of rank 1' if first else 'A row'} has no inverse."
    return None


def _loose_notation(scope: Scope, relation: Relation, outcome: Outcome) -> str | None:
    world, advice = outcome.world, "If a name stands for two things, give each its own."
    if function := _function_of_one_side(relation, world):
        return f"Only one side depends on {function}. {advice}"
    for label, (value, _) in world.sampled.items():
        is_called = any(key[0] == label and key[1] for key in scope.definitions)
        if value is not None and (is_called or label in scope.habits.called - scope.habits.points):
            return f"{label} is a function elsewhere. {advice}"
        if (
            value is not None
            and is_number(value)
            and label in scope.habits.indexed - scope.habits.points
        ):
            return f"{label} has an index elsewhere. {advice}"
    sums = (side for side in (relation.left, relation.right) if side.kind == "add")
    if relation.sign != "=" and any(side.args[0] == Tree("number", "0") for side in sums):
        return "It seems to add two inequalities. Write their sum as one."
    if twin := _twin_on_one_side(world):
        return f"{twin} Give one thing one name."
    others = (relation.right, relation.left)
    for own, theirs, other in zip(world.sides, world.sides[::-1], others, strict=False):
        indices = {i for i in (own - theirs) & set("ijkl") if world.sampled[i][0] is not None}
        if indices and other.has("sum", "transpose", "inner"):
            return f"{min(indices)} is summed on one side alone. Write each sum out."
    if slip := _slip_of_the_pen(scope, relation, world):
        return f"It fails as written, but holds with {slip} in one place: correct the index."
    names = [side - scope.habits.counts for side in world.sides]
    if relation.sign != "=" and len(names) == 2 and all(names) and names[0].isdisjoint(names[1]):
        return "Its sides share no name, so it may follow from a hypothesis that was not taken in."
    if world.is_guess:
        return f"It fails as what it leaves out was filled in: {outcome.detail}. Write that out."
    if outcome.is_strained:
        return f"Its likeliest reading makes no sense, and another fails.{reading_of(outcome)}"
    return None


def _leaves_its_sums(side: Tree) -> bool:
    """Whether a factor in i and j was taken out of the sums over them, which is no mere habit."""
    if side.kind == "add" or side.kind == "sum" and {"i", "j"}.isdisjoint(bound_by(side.args[1])):
        terms = side.args if side.kind == "add" else side.args[:1]
        return side.args[1] != NOTHING and any(map(_leaves_its_sums, terms))
    factors = factors_of(side) if side.kind != "sum" else []
    bound = {i for f in factors for p in f.walk() if p.kind == "sum" for i in bound_by(p.args[1])}
    outside = (set(free_indices(f)) for f in factors if not f.has("sum"))
    return bool(bound & {"i", "j"}) and any(indices >= {"i", "j"} for indices in outside)


def _twin_on_one_side(world: World) -> str | None:
    """An X for x, or an x for the list of the x_i, that only one side has."""
    for own, theirs in zip(world.sides, world.sides[::-1], strict=True):
        for label in sorted((own - theirs) & {"x", "X"}):
            if label.swapcase() in theirs - own:
                return "One side has x, and the other X."
            if f"{label}_1" in theirs - own:
                return f"One side has {label}, and the other the points {label}_i."
    return None


def _slip_of_the_pen(scope: Scope, relation: Relation, world: World) -> str | None:
    """An i where j was meant, or a series that ends at n, which a marker would pass over."""
    whole = Tree("list", "", (relation.left, relation.right))
    subscripts = {i.text for p in whole.walk() if p.kind in ("sub", "upper") for i in p.args[1:]}
    letters = sorted(subscripts & set("ijklmn")) if relation.sign == "=" else []
    for old, new in itertools.permutations(letters, 2):
        for changed in itertools.islice(_with_one_index(whole, name(old), name(new)), _MOST_SLIPS):
            other = replace(relation, left=changed.args[0], right=changed.args[1])
            if other.trial(scope).holds_under(world.reading):
                return f"{new} for {old}"
    for part in (p for p in whole.walk() if p.kind == "sum" and p.has("factorial")):
        endless = replace(part, args=(*part.args[:2], Tree("infinity")))
        left, right = whole.replaced({part: endless}).args
        other = replace(relation, left=left, right=right)
        if part.args[2].kind == "name" and other.trial(scope).holds_under(world.reading):
            return f"∞ for {part.args[2].text}"
    return None


def _with_one_index(tree: Tree, old: Tree, new: Tree) -> Iterator[Tree]:
    for at, arg in enumerate(tree.args[:1] if tree.kind == "either" else tree.args):
        is_index = at and arg == old and tree.kind in ("sub", "upper")
        for other in [new] if is_index else _with_one_index(arg, old, new):
            yield replace(tree, args=(*tree.args[:at], other, *tree.args[at + 1 :]))


def _other_meaning(scope: Scope, relation: Relation, world: World, is_head: bool) -> str | None:
    """Equals signs that join two steps of an argument, and not two equal formulas."""
    if relation.sign != "=" or len(world.sides) != 2:
        return None
    left, right = world.sides
    names = relation.left.names
    if is_head and names and not relation.right.names and names <= {"d"} - world.used:
        return "It does not say what d is."
    if not is_head and relation.left == Tree("number", "0") and right:
        return "It may continue the 0 or the side before it. Put the inequality last."
    if (
        left
        and not relation.right.names
        and sum(p.kind == "number" for p in relation.right.walk()) > 3
    ):
        return "It seems to put in numbers. Name them first, as in `take x = 2`."
    lists = [
        {letter_of(n) for n in side if "_" in n and scope.is_point(letter_of(n))}
        for side in (left, right)
    ]
    if all(lists) and lists[0] != lists[1]:
        letter = max(lists[0] ^ lists[1])
        return f"It seems to change the points to {letter}. Say first what those are."
    if is_kernel_name(relation.left.label or "") and not relation.right.names and "x" in left:
        return "It does not say at which points."
    is_of_gram = relation.left.text == "det" and "x_1" in left and not relation.left.has("matrix")
    if is_of_gram and not relation.right.names and relation.right.text != "0":
        return "It does not say at which points."
    kernels = [n for n in left if is_kernel_name(n) and "_" in n]
    is_concrete = bool(right) and all(world.sampled[n][0] is not None for n in right)
    if kernels and is_concrete and relation.left.has("call"):
        return f"It seems to choose a kernel. Do that first, as in `take {min(kernels)} = ...`."
    return None


def _as_map(label: str) -> str:
    """An arbitrary K_1 and its phi_1 are one thing."""
    is_either = is_kernel_name(label) or letter_of(label) in ("Phi", "psi")
    return "phi" + label.removeprefix(letter_of(label)) if is_either else label


def _function_of_one_side(relation: Relation, world: World) -> str | None:
    """Sides that speak of different functions may use a letter anew, or bring in one that fits."""
    sides = [{_as_map(n) for n in side if world.sampled[n][0] is None} for side in world.sides]
    is_comparable = relation.sign == "=" and len(sides) == 2 and all(sides)
    return min(sides[0] ^ sides[1], default=None) if is_comparable else None


def _may_be_a_condition(scope: Scope, relation: Relation, world: World) -> bool:
    """Such as <w, phi(x_i)> = y_i, or a gradient that is set to 0."""
    if relation.sign != "=" or len(world.sides) != 2:
        return False
    left, right = relation.left.bare, relation.right.bare
    is_of_kernel = any(is_kernel_name(n) or n == scope.matrix for n in left.names)
    if right.kind == "matrix" and not right.names and any(map(is_kernel_name, world.sides[0])):
        return True  # it chooses the values of an arbitrary kernel
    if right.kind == "number":
        return right.text == "0" and not is_of_kernel and len(world.sides[0]) > 2
    if left.label and left.label in right.names and not is_of_kernel:
        return True
    head = (
        right.args[0].args[0]
        if right.kind == "either"
        else right.args[0]
        if right.kind == "call"
        else right
    )
    if head.stem is None or is_kernel_name(head.stem[0]):
        return False
    return (
        bool(world.sides[1] - world.sides[0])
        or head is not right
        and left.has("inner", "integral")
        and not is_of_kernel
    )


def loose_names(scope: Scope, outcome: Outcome) -> tuple[set[str], set[str]]:
    """On each side, the names that only it has, and of which nothing was said."""
    world = outcome.world
    sides = [*world.sides, set(), set()][:2]

    def is_loose(label: str) -> bool:
        is_said = label in scope.universal or label in scope.ranges or label in scope.qualities
        is_said = is_said or all(_as_map(label) in map(_as_map, side) for side in sides)
        return not is_said and not world.sampled.get(label, (None, False))[1]

    return {n for n in sides[0] - sides[1] if is_loose(n)}, {
        n for n in sides[1] - sides[0] if is_loose(n)
    }
