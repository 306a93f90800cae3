"""Equations that give a name its meaning: `phi(x) = ...`, and choices such as `A = B^T B`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from symkern.worksheet.documents.trees import (
    INDEX_LETTERS,
    NOTHING,
    Tree,
    free_indices,
    labelled,
    name,
)
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import MAPS, Definition, Scope, is_kernel_name, letter_of
from symkern.worksheet.models.values import Value, spectrum
from symkern.worksheet.models.world import World

Key = tuple[str, int]


def labels_in(tree: Tree) -> set[str]:
    """Each name as it is written, and without the indices that run."""
    found = set()
    for part in tree.walk():
        if part.stem and part.args:
            letter, indices = part.stem
            found |= {
                labelled(letter, [i.text for i in indices[:cut]])
                for cut in range(1, len(indices) + 1)
            }
    return found | set(tree.names)


def mentions(body: Tree, label: str) -> bool:
    """Whether it uses this very name: K_1 is not K, but K_ij is."""
    if body.stem:
        letter, indices = body.stem
        fixed = [i.text for i in indices if i.text not in INDEX_LETTERS]
        is_entry = len(indices) == 2 or letter in POINTS
        return label in (labelled(letter, fixed), body.label) or is_entry and letter == label
    return any(
        mentions(arg, label) for arg in (body.args[:1] if body.kind == "either" else body.args)
    )


def as_definition(head: Tree, body: Tree, line: int) -> tuple[Key, Definition] | None:
    """If the equation has the shape of one."""
    head = head.bare
    base = head.args[0].bare if head.kind == "power" and head.args[1].text == "2" else NOTHING
    if _is_distance(base) or base == name("d") and body.has("norm", "call"):
        return as_definition(head.args[0], Tree("function", "root", (body, head.args[1])), line)
    is_composed = (body.kind, body.text) == ("join", "o")
    is_composed = is_composed and all(letter_of(a.label or "") in MAPS for a in body.args)
    if is_composed and head.stem:  # psi o phi
        x = name("x")
        inner = Tree("call", "", (body.args[1], x))
        head, body = Tree("call", "", (head, x)), Tree("call", "", (body.args[0], inner))
    if head.kind == "sub" and (call := head.args[0].bare).kind == "call":  # phi(x)_i is phi_i(x)
        head = replace(
            call, args=(replace(head, args=(call.args[0], *head.args[1:])), *call.args[1:])
        )
    if curried := _curried(head, body):
        found = as_definition(curried, body, line)
        return found and (found[0], replace(found[1], is_curried=True))
    head = (
        head.args[0].bare
        if head.kind == "transpose" and body.bare.kind in ("list", "matrix")
        else head
    )
    stem, arguments = (head.args[0].stem, head.args[1:]) if head.kind == "call" else (head.stem, ())
    if (
        stem is None
        or (stem[0] in ("pi", "one") or stem[0] == "e" and not body.names and not body.has("list"))
        and not stem[1]
        or any(i.args for i in stem[1])
    ):
        return None
    if len(arguments) == 1 and (listed := arguments[0].bare).kind in (
        "list",
        "matrix",
        "transpose",
    ):
        arguments = tuple(part for part in listed.walk() if part.kind == "sub") or arguments
    is_of_features = _is_distance(head) and all(a.bare.kind == "call" for a in arguments)
    is_of_features = is_of_features and not _outside(body, arguments) & set(POINTS)
    if (
        any(a.stem is None for a in arguments)
        and not is_of_features
        or len(set(arguments)) < len(arguments)
    ):
        return None
    letter, written = stem
    runs = [
        _runs(i, body) or bool(written[1:]) and i.text in body.names & INDEX_LETTERS
        for i in written
    ]
    cut = runs.index(True) if True in runs else len(written)
    if not all(runs[cut:]) or len({i.text for i in written[cut:]}) < len(written[cut:]):
        return None
    label, indices = (
        labelled(letter, [i.text for i in written[:cut]]),
        tuple(i.text for i in written[cut:]),
    )
    if is_kernel_name(label) and len(indices) == 2 and not arguments:
        return _of_entries(label, indices, body, line)
    variables = tuple(a.text if a.kind == "name" else f"#{at}" for at, a in enumerate(arguments))
    body = body.replaced(
        {a: name(v) for a, v in zip(arguments, variables, strict=True) if a.kind != "name"}
    )
    is_pointwise = any(v.startswith("#") for v in variables) and set(free_indices(body)) & set(
        "ij"
    ) - set(indices)
    if mentions(body, label) or is_pointwise:
        return None
    if (
        letter in MAPS
        and len(variables) == 1
        and not indices
        and not body.has("sum", "list", "matrix", "family")
    ):
        # phi(x) = x^n/sqrt(n!) gives the general component.
        counted = (p.args[0].bare for p in body.walk() if p.kind == "factorial")
        indices = tuple({p.text for p in counted if p.text in INDEX_LETTERS})[:1]
    return (label, len(variables)), Definition(body, line, indices, variables)


def _is_distance(call: Tree) -> bool:
    is_of_pair = call.kind == "call" and len(call.args) == 3
    return is_of_pair and letter_of(call.args[0].label or "") in ("d", "D", "dist", "dis", "rho")


def _outside(body: Tree, parts: tuple[Tree, ...]) -> frozenset[str]:
    """The names that stand elsewhere than in these parts."""
    return body.replaced(dict.fromkeys(parts, NOTHING)).names


def _curried(head: Tree, body: Tree) -> Tree | None:
    """f(x, t) for f_x(t), and Z(A) for Z_A."""
    named, *arguments = head.args if head.kind == "call" else (head,)
    letter, written = named.stem or ("", ())
    if len(written) != 1 or written[0].text not in body.names or _runs(written[0], body):
        return None
    is_new = not is_kernel_name(letter) and written[0] not in arguments and letter not in POINTS
    is_family = (
        len(arguments) == 1
        or not arguments
        and (written[0].text in POINTS or written[0].text.isupper() and body.has("indicator"))
    )
    return Tree("call", "", (name(letter), *written, *arguments)) if is_new and is_family else None


def _runs(index: Tree, body: Tree) -> bool:
    """Whether it counts, and is no label or real parameter."""
    is_counter = (
        index.text in body.names & set("klmn")
        or index.text in free_indices(body)
        and index.text.islower()
    )
    is_counter = is_counter and index.text not in POINTS and len(index.text) == 1
    return index.kind == "name" and (index.text in ("i", "j") or is_counter)


def _of_entries(
    label: str, indices: tuple[str, ...], body: Tree, line: int
) -> tuple[Key, Definition] | None:
    """K_ij = f(x_i)*f(x_j) defines the function too."""
    points = {
        Tree(kind, "", (name(letter), name(i))): name(f"#{i}")
        for letter in POINTS
        for i in indices
        for kind in ("sub", "upper")
    }
    general = body.replaced(points)
    if mentions(body, label):
        return None
    if general.names & set(indices):
        return (label, 0), Definition(body, line, indices)
    return (label, 2), Definition(general, line, (), tuple(f"#{i}" for i in indices))


def define(scope: Scope, key: Key, definition: Definition) -> None:
    label, body = key[0], definition.body
    is_diagonal = body is not None and body.text == "diag" and not body.names
    is_value = not key[1] and body and not body.names and "_" not in label  # as K = (2) is
    is_function = key[1] == 2 or body and not body.has("matrix", "slot") and not is_diagonal
    if (
        is_kernel_name(label)
        and is_function
        and not (is_value and scope.kernel not in (None, label))
    ):
        for count in (0, 2):
            scope.definitions.pop((label, count), None)
        if (
            scope.kernel is None
            or "_" not in label
            or "_" in scope.kernel
            and label not in _used_by(scope, scope.kernel)
        ):
            scope.kernel = (
                scope.kernel if scope.kernel and label in _used_by(scope, scope.kernel) else label
            )
    elif key[1] == 2 and not (scope.kernel or letter_of(label) in MAPS or definition.is_curried):
        scope.kernel = label if label != "d" else None  # which is a distance
    scope.definitions[key] = definition
    scope.lost.pop(label, None)
    if label in scope.habits.dimensions and not key[1] and body and body.text.isdigit():
        scope.dimension = (
            int(body.text) if scope.has_vectors and int(body.text) < 9 else scope.dimension
        )
    if is_kernel_name(label):  # its map is no longer just any
        scope.universal.discard("phi" + label.removeprefix(letter_of(label)))
    if body is not None:
        scope.universal |= labels_in(body)
        scope.matrix = (
            label
            if is_diagonal or body.bare.kind == "matrix" and len(body.bare.args[0].args) > 1
            else scope.matrix
        )
        turned = (part.args[0].text for part in body.walk() if part.kind == "transpose")
        for factor in set(turned) & set("ABCFLRSPW") if not key[1] else ():
            if factor not in scope.qualities:
                scope.declare(factor, said.MATRIX)


def _used_by(scope: Scope, label: str) -> set[str]:
    bodies = [d.body for key, d in scope.definitions.items() if key[0] == label and d.body]
    return {used for body in bodies for used in labels_in(body) if mentions(body, used)}


def choices(scope: Scope, left: Tree, new: set[str], line: int) -> Iterator[Scope]:
    """Scopes in which the `new` names are a factor, the eigenpairs or the features of the left
    side.
    """
    call = left.bare
    kernel = (call.args[0] if call.kind == "call" else call).label or ""
    is_function = call.kind == "call" or (kernel, 2) in scope.definitions
    if kernel and is_function and (maps := [n for n in new if letter_of(n) in MAPS]):
        trial = scope.copy()
        trial.definitions[maps[0], 1] = Definition(
            None, line, compute=lambda world, point: world.names.section(kernel, point)
        )
        yield trial
        return
    is_entry = left.kind == "sub" and len(left.args) > 2
    whole = (
        (Tree("sub", "", left.args[:-2]) if len(left.args) > 3 else left.args[0])
        if is_entry
        else left
    )
    whole = call.args[0] if call.kind == "call" else whole
    scales = sorted(
        n for n in new if letter_of(n) in ("lambda", "Lambda", "D", "mu", "sigma", "Sigma", "d")
    )
    frames = sorted(new - set(scales))
    for form in range(3) if len(frames) == 1 and len(scales) < 2 else ():
        trial = scope.copy()

        def frame(world: World, form: int = form) -> Value:
            sizes, directions = spectrum(world(whole, {}))
            columns = (
                directions
                if scales
                else directions * np.sqrt(np.where(sizes > -1e-9, np.abs(sizes), np.nan))
            )
            return [columns.T, columns, columns @ directions.T][form]

        def diagonal(world: World, is_matrix: bool) -> Value:
            sizes = spectrum(world(whole, {}))[0]
            return np.diag(sizes) if is_matrix else sizes

        trial.definitions[frames[0], 0] = Definition(None, line, compute=frame)
        twins = [s.replace(a, b) for s in scales for a, b in ("Ll", "lL") if "ambda" in s]
        for scale in {*scales, *twins}:
            compute = partial(diagonal, is_matrix=letter_of(scale)[0].isupper())
            trial.definitions.setdefault((scale, 0), Definition(None, line, compute=compute))
        yield trial
