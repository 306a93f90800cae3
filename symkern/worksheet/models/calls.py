"""What a bracket or a superscript after a name means: a call or a product, a power or a label."""

from typing import TYPE_CHECKING

import numpy as np

from symkern.worksheet.documents.trees import MEASURES, VARIABLE, Tree
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.products import is_entrywise
from symkern.worksheet.models.scope import FUNCTION_LETTERS, is_kernel_name, letter_of
from symkern.worksheet.models.subsets import as_set
from symkern.worksheet.models.values import (
    SLOT,
    Identity,
    Mismatch,
    Value,
    flat,
    is_number,
    is_row,
    number,
    raised,
    transposed,
)

if TYPE_CHECKING:
    from symkern.worksheet.models.world import Local, World


def power(world: "World", tree: Tree, local: "Local") -> Value:
    base, exponent = tree.args
    if world.scope.habits.has_sets and exponent.bare.text in ("c", "C"):
        return 1 - as_set(world(base, local))
    if base == Tree("name", "e") and ("e", 0) in world.scope.definitions and exponent.text != "2":
        return np.exp(number(world(exponent, local)))
    if (
        exponent == Tree("name", "t")
        and "t" not in local
        and not is_number(value := world(base, local))
    ):
        return transposed(value)
    if (
        base.kind == "call"
        and len(base.args) == 2
        and base.args[0].kind in ("sub", "name")
        and exponent.kind in ("number", "name")
    ):
        if (
            (stem := base.args[0].stem)
            and letter_of(stem[0]) in said.MAPS
            and world.choose("upper", "", "a superscript numbers the maps")
        ):
            letter, indices = stem
            head = Tree("sub", "", (Tree("name", letter), exponent, *indices))
            return world(Tree("call", "", (head, base.args[1])), local)
    numbered = Tree("sub", "", tree.args)
    is_known = is_kernel_name(base.text) and world.scope.says(numbered.label or "", said.KERNEL)
    if is_known and world.choose("upper", "", "a superscript numbers the kernels"):
        return world(numbered, local)
    value = world(base, local)
    if np.ndim(value) == 2 and not is_row(value) and is_entrywise(world, base):
        return value ** number(world(exponent, local))
    if base.stem and np.ndim(value) == 1 and exponent.text in ("i", "j"):  # x^i for x_i
        return world(Tree("upper", "", (base, exponent)), local)
    if base.text == "10" and not exponent.names:
        world.unit = min(world.unit, 10.0 ** -abs(number(world(exponent, local))))
    return raised(value, world(exponent, local))


def call(world: "World", tree: Tree, local: "Local") -> Value:
    inside = local | {"#argument": True}
    if world.scope.inner and tree.has("slot"):
        tree = tree.replaced({Tree("slot"): VARIABLE})
    arguments = [SLOT if a.kind == "slot" else None for a in tree.args[1:]]
    values = world.each(tuple(a for a in tree.args[1:] if a.kind != "slot"), inside)
    values = [flat(v) if is_row(v) else v for v in values]
    given = tuple([SLOT, *values] if any(a is SLOT for a in arguments) else values)
    if any(isinstance(value, Identity) or np.ndim(value) > 1 for value in values):
        raise Mismatch("a function is applied to a matrix")
    return world.names.value(tree.args[0], local, given)


def either(world: "World", tree: Tree, local: "Local") -> Value:
    call = next(part for part in tree.args[0].walk() if part.kind == "call")
    label, letter = call.args[0].label or "", (call.args[0].stem or ("",))[0]
    is_constant = letter == "i" or letter == "e" and not world.scope.is_defined(label)
    if is_constant or letter in local and is_number(local[letter]):
        return world(tree.args[1], local)
    scope = world.scope
    if tree.args[0].kind == "transpose" and letter in scope.habits.weights - scope.habits.functions:
        return world(tree.args[1], local)  # g^T (K_1 + K_2) g
    if lacks_comma(scope, label, call):
        raise Mismatch(f"{label} needs a comma between its two points")
    is_known = any(
        (name, count) in scope.definitions
        for name in (label, letter, letter.rstrip("'"))
        for count in (1, 2, 3)
    )
    # Nobody puts brackets around a lone point in order to multiply by it.
    argument = call.args[1].stem if len(call.args) == 2 else None
    is_map = letter_of(letter) in said.MAPS and letter.islower()
    is_applied = is_map or argument and scope.is_point(argument[0])
    is_applied = is_applied and not scope.is_point(letter) and (label, 0) not in scope.definitions
    is_said = scope.says(label, said.MAP, said.FUNCTION)
    is_said = is_said or scope.habits.has_sets and label in MEASURES
    is_number_named = label in scope.ranges and letter not in ("f", "g")  # f > 0 is a function
    if is_known and not is_kernel_name(letter) or is_said or is_applied and not is_number_named:
        return world(tree.args[0], local)
    is_likely = (
        letter_of(letter) in FUNCTION_LETTERS
        and label not in scope.ranges
        or len(call.args) > 2
        or (label, 1) in scope.definitions
    )
    if (
        scope.is_point(letter)
        or not is_likely
        and (
            scope.is_defined(label)
            or label in scope.ranges
            or letter in ("pi", "e", *scope.habits.counts)
        )
    ):
        return world(tree.args[1], local)
    options = ["", f"{label}(...) is a product"] if is_likely else ["", f"{label} is a function"]
    return world(tree.args[world.choose(label + "(", *options) == is_likely], local)


def lacks_comma(scope: said.Scope, label: str, call: Tree) -> bool:
    """As `k(x y)` does, unless k was defined as a function of one number."""
    pair = call.args[1].args if len(call.args) == 2 and call.args[1].kind == "times" else ()
    is_pair = len(pair) == 2 and all(p.stem and scope.is_point(p.stem[0]) for p in pair)
    return is_pair and is_kernel_name(label) and (label, 1) not in scope.definitions
