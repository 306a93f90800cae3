"""Feature maps that a text offers, and that no equation of its own puts to the test."""

from dataclasses import replace

from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import MAPS, Definition, Scope, is_kernel_name
from symkern.worksheet.models.trials import HOLDS
from symkern.worksheet.prose import doubts, relations
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.report import Mark

_FORMULA, _MAP = "K_#", "phi_#"


def points_in(formula: Tree) -> tuple[str, ...]:
    return tuple(point for point in POINTS if point in formula.names)


def is_of_two_points(formula: Tree) -> bool:
    return len(points_in(formula)) == 2 and not formula.has("unread", "list", "matrix", "relation")


def _claim(scope: Scope, kernel: Tree, features: Tree) -> tuple[Scope, Relation]:
    """That `kernel`, a name or a formula, has the map `features`, a name or a formula too."""
    trial = scope.copy()
    trial.habits = replace(scope.habits, points=scope.habits.points | {"#x", "#y"})
    if not kernel.stem:
        trial.definitions[_FORMULA, 2] = Definition(kernel, 0, (), points_in(kernel) or ("x", "y"))
    if not features.stem:
        trial.definitions[_MAP, 1] = Definition(features, 0, (), points_in(features))
    head, map_ = (
        kernel if kernel.stem else name(_FORMULA),
        features if features.stem else name(_MAP),
    )
    pair = name("#x"), name("#y")
    product = Tree("inner", "", tuple(Tree("call", "", (map_, point)) for point in pair))
    return trial, Relation(Tree("call", "", (head, *pair)), "=", product, 0)


def is_map_of(scope: Scope, kernel: Tree, features: Tree) -> bool:
    trial, relation = _claim(scope, kernel, features)
    return relation.tried(trial).status == HOLDS


def mark_as_map(scope: Scope, kernel: Tree, features: Tree) -> Mark:
    trial, relation = _claim(scope, kernel, features)
    if (outcome := relation.tried(trial)).status == HOLDS:
        return relations.holding(trial, relation, outcome, False)
    found = doubts.not_holding(trial, relation, outcome, False)
    words = [part.replace("#", "") if isinstance(part, str) else part for part in found.words]
    owner = f" of {kernel.label}" if kernel.stem else ""
    return Mark(found.status, [f"It was read as a feature map{owner}. ", *words])


def owner_of_maps(scope: Scope, topics: list[Tree]) -> Tree | None:
    """The kernel in hand if it is a function, or else the one formula that the text works on."""
    if scope.kernel is None:
        return topics[0] if len(set(topics)) == 1 else None
    own = scope.definitions.get((scope.kernel, 2)) or scope.definitions.get((scope.kernel, 0))
    is_function = own and (
        own.variables or own.body and not own.body.has("matrix", "list", "transpose", "sum")
    )
    return name(scope.kernel) if is_function and not scope.kernel[-1].isdigit() else None


def defined_maps(scope: Scope) -> dict[str, Definition]:
    """Those with a formula, of which the kernel in hand is not itself made."""
    kernels = (d for (label, _), d in scope.definitions.items() if label == scope.kernel)
    ingredients = frozenset[str]().union(*(definition.names for definition in kernels))
    found = {n: scope.definitions.get((n, 1)) or scope.definitions.get((n, 2)) for n in MAPS}
    return {
        n: d for n, d in found.items() if d and d.body and not d.is_curried and n not in ingredients
    }


def other_kernels(scope: Scope, formulas: list[Tree]) -> list[Tree]:
    """What was met on the way, and may own a map."""
    labels = (label for label, _ in scope.definitions if label != scope.kernel)
    return [*map(name, filter(is_kernel_name, labels)), *filter(is_of_two_points, formulas[-6:])]
