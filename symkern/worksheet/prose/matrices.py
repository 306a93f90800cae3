"""The matrices that a text has in hand, which need not have a name."""

import re

import numpy as np

from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.scope import Definition, Scope, is_kernel_name, letter_of
from symkern.worksheet.models.trials import Trial
from symkern.worksheet.models.values import Identity, Value
from symkern.worksheet.models.world import World

UNNAMED, GRAM = "the matrix", "#gram"
_MOST_RECALLED = 12
_PART = re.compile(
    r"\b(minors?|sub-?matri\w+|blocks?|corner|inverse"
    r"|(restrict|delet|remov|drop|replac|chang"
    r"|squaring|doubl(?=ing))\w*|first (two|three)|cent(e?r)ed|normali[sz]ed)\b"
)


def is_written_out(tree: Tree) -> bool:
    """Whether it is a square table with all its entries, or a number times one."""
    if tree.kind == "times" and len(tree.args) == 2 and not tree.args[0].has("name", "list"):
        return is_written_out(tree.args[1])
    rows = tree.bare.args if tree.bare.kind in ("matrix", "list") else ()
    is_square = all(row.kind == "list" and len(row.args) == len(rows) for row in rows)
    return len(rows) > 1 and is_square and not tree.has("dots")


def fixed_value(scope: Scope, tree: Tree) -> Value:
    """Of a formula in which nothing is arbitrary, under its first reading with one; else None."""
    found = []

    def test(world: World) -> tuple[bool, str]:
        value = world(tree, {})
        found.extend([] if world.sampled or isinstance(value, Identity) else [value])
        return True, ""

    Trial(scope, test, 1).run()
    return found[0] if found and np.isfinite(found[0]).all() else None


def fixed_matrix(scope: Scope, tree: Tree) -> Value:
    value = fixed_value(scope, tree)
    return value if np.ndim(value) == 2 and len(value) == len(value.T) > 1 else None


def with_gram(scope: Scope, kernel: str) -> Scope:
    """In it, GRAM names the Gram matrix at the points in hand."""
    other = scope.copy()
    other.definitions[GRAM, 0] = Definition(None, 0, compute=lambda world: world.names.gram(kernel))
    return other


def in_hand(scope: Scope, mentioned: list[Tree]) -> tuple[Scope, list[Tree]]:
    """All that "it" or "the matrix" may be, the latest first, and a scope that knows them."""
    formulas = [t for t in mentioned[::-1] if is_written_out(t) or any(map(_is_capital, t.names))]
    formulas = list(dict.fromkeys(formulas))[:_MOST_RECALLED]
    formulas += [name(label) for label in (scope.matrix, scope.kernel) if label]
    if scope.kernel and scope.chosen[1:]:
        scope, formulas = with_gram(scope, scope.kernel), [*formulas, name(GRAM)]
    return scope, [t for t in formulas if is_written_out(t) or fixed_matrix(scope, t) is not None]


def _is_capital(label: str) -> bool:
    return letter_of(label)[:1].isupper()


def speaks_of_another(words: str) -> bool:
    """Whether the words may mean a matrix that is made from one in hand."""
    return bool(_PART.search(words))


def arbitrary_kernel_of(scope: Scope, label: str) -> str | None:
    """The k_1 whose Gram matrix K_1 is, if the kernel in hand is made of any such k_1."""
    own = scope.definitions.get((scope.kernel or "", 2)) or scope.definitions.get(
        (scope.kernel or "", 0)
    )
    suffix = label.removeprefix(letter_of(label))
    if not (own and own.body and suffix[1:].isdigit() and letter_of(label) in "kKGM"):
        return None
    labels = (part.label for part in own.body.walk() if part.label)
    kernels = (k for k in labels if is_kernel_name(k) and k.endswith(suffix))
    return next((k for k in kernels if (k, 2) not in scope.definitions), None)
