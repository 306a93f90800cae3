"""How a part of a solution uses its names, as all of its formulas show, the later ones too."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from symkern.worksheet.documents.trees import NOTHING, Tree

POINTS = ("x", "y", "z", "x'", "y'", "z'", "x''", "~x")
_REALS = ("setR", "calR", "R")
_USUAL_WEIGHTS = ("a", "b", "c", "w", "alpha", "beta")
_EDGED = ("min", "max", "log", "ln", "gcd")


@dataclass(frozen=True)
class Habits:
    points: frozenset[str] = frozenset(POINTS)
    has_vectors: bool = False
    lists_points: bool = False  # whether x_i is likelier a point than a coordinate
    listed: str = "x"  # the letter of the points of a Gram matrix
    vectors: frozenset[str] = frozenset()  # labels, as phi_1 and x_i, that are surely no numbers
    functions: frozenset[str] = frozenset()  # letters that are applied to a point
    weights: frozenset[str] = frozenset()
    counts: frozenset[str] = frozenset("nd")
    exponents: frozenset[str] = frozenset()
    has_sets: bool = False
    has_sections: bool = False  # whether functions are vectors of a space, as k(., x) is
    interval: tuple[Tree, ...] = ()  # the ends of the one on which functions are multiplied
    needs_domain: bool = False  # whether the formulas may hold only for positive points
    counts_by_i: bool = False
    has_ring: bool = False  # whether it has a sign for the entrywise product
    columns: frozenset[str] = frozenset()  # the v of v^T A
    called: frozenset[str] = frozenset()  # letters that stand before two arguments
    matrices: frozenset[str] = frozenset()  # capitals that are surely no numbers
    indexed: frozenset[str] = frozenset()  # letters that stand with a running index
    coordinates: int = 0  # how many there are, if each is written out
    dimensions: frozenset[str] = frozenset()  # the n of R^n
    length: int = 0  # the number of weights, if a sum over them gives it
    map_letter: str = "phi"  # that of the map of an arbitrary kernel

    @classmethod
    def of(cls, trees: Iterable[Tree]) -> "Habits":
        parts = [part for tree in trees for part in tree.walk()]
        pairs: list[tuple[Tree, ...]]
        pairs = [p.args[1:] for p in parts if p.kind == "call" and len(p.args) == 3]
        sets = [p.args for p in parts if p.kind == "join" and p.text in ("cap", "cup", "triangle")]
        pairs += [p.args[:2] for p in parts if p.text in ("min", "max") and p.names == {"s", "t"}]
        stems = [arg.stem for pair in pairs + sets for arg in pair if arg.stem]
        points = frozenset(POINTS) | {letter for letter, _ in stems if letter not in "ijlmn"}
        weights = frozenset().union(*map(weights_in, parts)) - {"x", "y", "x'"}
        vectors = frozenset(filter(None, (label for p in parts for label in _vectors_in(p))))
        lists = any(indices for _, indices in stems) or any(map(_lists_points, parts))
        lists |= bool(vectors & {"x_i", "x_j"})
        listed = Counter(letter for letter, indices in stems if indices and letter in points)
        calls = [p.args for p in parts if p.kind == "call" and len(p.args) == 2]
        products = (itertools.pairwise(p.args) for p in parts if p.kind == "times")
        factors = {f.text for product in products for f, after in product if after.kind == "call"}
        calls = [(f, at) for f, at in calls if f.text not in factors & set("abc")]  # a(x)^T y
        return cls(
            points,
            any(_shows_vector(part, points - weights) for part in parts),
            lists,
            "x" if "x" in listed else max(listed, key=listed.__getitem__, default="x"),
            vectors,
            frozenset(
                f.text for f, at in calls if f.kind == "name" and at.stem and at.stem[0] in points
            ),
            weights,
            frozenset(name for limit in _limits(parts) for name in limit.names) - set("ij")
            or frozenset("nd"),
            frozenset(
                p.args[1].bare.text for p in parts if p.kind == "power" and p.args[0].text != "e"
            ),
            any(arg.stem or arg.kind == "power" for pair in sets for arg in pair),
            any(p.kind == "slot" or p.label in ("K_x", "k_x", "calH") for p in parts),
            next(_intervals(parts, points), ()),
            any(_has_edge(part, points) for part in parts),
            any(p.kind in ("sub", "factorial") and p.args[-1].text == "i" for p in parts),
            any(p.kind == "join" and p.text == "o" for p in parts),
            frozenset(name for part in parts for name in _columns_in(part)),
            frozenset(p.args[0].text for p in parts if p.kind == "call" and len(p.args) > 2),
            frozenset(label for part in parts for label in _matrices_in(part) if label),
            frozenset(
                p.args[0].text for p in parts if p.kind == "sub" and p.args[1].text in tuple("ijkl")
            ),
            _coordinates_in(parts, points),
            frozenset(
                p.args[1].text for p in parts if p.kind == "power" and p.args[0].text in _REALS
            ),
            _length_in(parts, weights),
            "psi" if {p.text for p in parts} & {"phi", "Phi", "psi"} == {"psi"} else "phi",
        )


def _limits(parts: list[Tree]) -> list[Tree]:
    limits = [p.args[2] for p in parts if p.kind in ("sum", "prod", "family")]
    limits += [p.args[1] for p in parts if p.kind == "power" and p.args[0].text == "setR"]
    ends = [p.args[-1] for p in parts if p.has("dots") and p.args]
    ends = [end.args[-1] if end.kind == "list" else end for end in ends]  # of a column
    return limits + [end.args[-1] for end in ends if end.stem and end.args]


def _intervals(parts: list[Tree], points: frozenset[str]) -> Iterator[tuple[Tree, ...]]:
    """That of L^2[a, b], or else of an integral."""
    for part in parts:
        if part.kind == "times" and part.args[0].names == {"L"} and len(part.args[-1].args) == 2:
            yield part.args[-1].args
    for part in parts:
        if part.kind == "integral" and part.args[2] != NOTHING:
            if points.isdisjoint(part.args[1].names | part.args[2].names):
                yield part.args[1:]


def _has_edge(tree: Tree, points: frozenset[str]) -> bool:
    if tree.kind == "fraction":
        return bool(tree.args[1].names & points)
    return tree.kind in ("integral", "indicator") or tree.kind == "function" and tree.text in _EDGED


def factors_of(tree: Tree) -> list[Tree]:
    is_product = tree.kind in ("times", "bracket") or tree.kind == "join" and tree.text == "*"
    return [factor for arg in tree.args for factor in factors_of(arg)] if is_product else [tree]


def weights_in(tree: Tree) -> set[str]:
    """The c of c^T K c, of c K c^T and of c_i*c_j."""
    factors = factors_of(tree) if tree.kind in ("times", "join") else []
    turned = [(at, f.args[0]) for at, f in enumerate(factors) if f.kind == "transpose"]
    found = {c.text for at, c in turned if c in factors[at + 2 :] or c in factors[: max(at - 1, 0)]}
    calls = (
        f.args[0].args[0] for f in factors if f.kind == "either" and f.args[0].kind == "transpose"
    )
    found |= {c.args[0].text for c in calls if c.kind == "call" and c.args[0] in factors}
    heads = (f.args[1].args[0] for f in factors if f.kind == "either" and f.args[1].args)
    factors += [h for h in heads if h.stem and h.stem[0] in _USUAL_WEIGHTS]  # c_i c_j (x_i - x_j)
    stems = [f.stem for f in factors if f.kind == "sub" and f.stem and f.args[-1].kind == "name"]
    found |= {a for a, i in stems for b, j in stems if a == b and i != j and len(i) == 1}
    return {letter for letter in found if not letter[:1].isupper()}


def _columns_in(tree: Tree) -> Iterator[str]:
    first = tree.args[0].bare if tree.kind == "times" else tree
    if first is not tree and first.kind == "transpose" and (stem := first.args[0].stem):
        yield stem[0]


def _matrices_in(tree: Tree) -> list[str | None]:
    if tree.kind == "transpose" or tree.kind == "function" and tree.text in ("det", "tr", "trace"):
        factors = factors_of(tree.args[0])
        return [factors[-1].label]
    factors = factors_of(tree) if tree.kind == "times" else []
    turned = next((at for at, f in enumerate(factors) if f.kind == "transpose"), len(factors))
    return [factor.label for factor in factors[turned + 1 : -1]]


def _length_in(parts: list[Tree], weights: frozenset[str]) -> int:
    ends = {p.args[2].text for p in parts if p.kind == "sum" and p.args[0].names & weights}
    return int(min(ends)) if len(ends) == 1 and min(ends) in tuple("234567") else 0


def _coordinates_in(parts: list[Tree], points: frozenset[str]) -> int:
    subscripts = {p.args[-1].text for p in parts if p.kind == "sub" and p.args[0].text in points}
    return max((int(text) for text in subscripts if text in ("2", "3", "4")), default=0)


def _vectors_in(tree: Tree) -> Iterator[str | None]:
    is_operand = tree.kind in ("transpose", "norm", "inner")
    for part in tree.args if is_operand else tree.args[:1] if tree.kind == "sub" else ():
        for term in part.bare.args if part.bare.kind == "add" else [part]:
            term = term.args[0].bare if term.kind == "negative" else term.bare
            if term.kind == "call" or is_operand:
                yield (term.args[0] if term.kind == "call" else term).label


def _lists_points(tree: Tree) -> bool:
    is_argument = tree.kind == "call" and len(tree.args) == 2 and tree.args[1].kind == "sub"
    return is_argument and tree.args[1].args[0].text == "x" and tree.args[1].args[1].kind == "name"


def _shows_vector(tree: Tree, points: frozenset[str]) -> bool:
    def is_point(part: Tree) -> bool:
        terms = part.bare.args if part.bare.kind in ("add", "negative") else ()
        return any(map(is_point, terms)) or bool(part.bare.stem and part.bare.stem[0] in points)

    data = Tree("name", "X")
    if tree.kind == "times" and set(tree.args) == {data, Tree("transpose", "", (data,))}:
        return True
    is_named = tree.kind == "function" and tree.text in ("dot", "norm")
    if is_named or tree.kind in ("transpose", "norm", "inner"):
        return any(map(is_point, tree.args))
    if tree.kind == "sub" and tree.args[0].kind == "upper":
        return is_point(tree)
    if tree.kind == "times":  # x_1*y_1
        bases = (p.args[0] if p.kind == "power" else p for p in tree.args)
        stems = [f.stem for f in bases if f.kind == "sub" and f.stem]
        return any(a != b and i == j and {a, b} <= points for a, i in stems for b, j in stems)
    return False
