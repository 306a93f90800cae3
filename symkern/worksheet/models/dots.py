"""Fills in dots, from the pattern that the items around them share."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.values import Mismatch, OutOfRange, Value, number, whole

if TYPE_CHECKING:
    from symkern.worksheet.models.world import Local, World

Path = tuple[int, ...]
_ENDLESS = 40
_UNCLEAR = "the dots show no clear pattern: give the general term"


def _differences(first: Tree, second: Tree, path: Path = ()) -> list[Path] | None:
    """Where two items differ, if the first has a whole number in each such place."""
    if first == second:
        return []
    if first.kind == "number" and first.text.isdigit():
        return [path]
    if (first.kind, first.text, len(first.args)) != (second.kind, second.text, len(second.args)):
        return None
    pairs = enumerate(zip(first.args, second.args, strict=True))
    is_indexed = first.kind in ("sub", "upper")  # then it may count from a letter, as a_r does
    found = [
        [(*path, at)] if is_indexed and at and a != b else _differences(a, b, (*path, at))
        for at, (a, b) in pairs
    ]
    return None if None in found else [place for places in found for place in places or ()]


def _at(tree: Tree, path: Path) -> Tree:
    return _at(tree.args[path[0]], path[1:]) if path else tree


def _with(tree: Tree, values: dict[Path, int], path: Path = ()) -> Tree:
    if path in values:
        return Tree("number", str(values[path]))
    args = (_with(arg, values, (*path, at)) for at, arg in enumerate(tree.args))
    return Tree(tree.kind, tree.text, tuple(args))


def _numbers(world: "World", tree: Tree, places: list[Path], local: "Local") -> list[int]:
    return [whole(world(_at(tree, place), local | {"#index": True})) for place in places]


def filled(world: "World", trees: tuple[Tree, ...], local: "Local") -> list[Value]:
    """A failure of the result may be one of the pattern, so it is noted as a guess."""
    done: list[Tree] = []
    rest = list(trees)
    while rest:
        if (tree := rest.pop(0)).kind != "dots":
            done.append(tree)
        elif not done:
            raise Mismatch(_UNCLEAR)
        elif not rest or rest[0].kind == "dots":
            done += itertools.takewhile(partial(_exists, world, local), _endless(world, done[:]))
        else:
            last = rest.pop(0)
            if last == done[-1] and set(done) == {last} and not rest:  # (1, ..., 1)
                done = [last] * world.count
                break
            places = next((p for item in done[::-1][:3] if (p := _differences(item, last))), None)
            if places is None:
                raise Mismatch(_UNCLEAR)
            run = list(itertools.takewhile(partial(_is_like, last), done[::-1]))[::-1]
            if not run:
                raise Mismatch(_UNCLEAR)
            done[-len(run) :] = _run(world, run, last, local)
    return [world(tree, local) for tree in done]


def _exists(world: "World", local: "Local", item: Tree) -> bool:
    """A list of coordinates ends with the last."""
    with suppress(OutOfRange):
        return not item.has("sub") or world(item, local) is not None
    return False


def _run(world: "World", run: list[Tree], last: Tree, local: "Local") -> Iterator[Tree]:
    places = _differences(run[-1], last) or []
    first, ends = (_numbers(world, tree, places, local) for tree in (run[0], last))
    moves = (
        [b - a for a, b in zip(first, _numbers(world, run[1], places, local), strict=True)]
        if run[1:]
        else []
    )
    if len(places) == 2 and (
        0 in moves or world.choose("pairs", "", "the dots run over pairs") and not moves
    ):
        order = (
            world.choose("triangle", "", "the dots run over i <= j") if first[0] == first[1] else 2
        )
        for i, j in itertools.product(range(min(first), max(ends) + 1), repeat=2):
            if not order or i < j or i == j and order == 1:
                yield _with(last, dict(zip(places, (i, j), strict=True)))
        return
    moves = moves or [1] * len(places)
    if not moves[0]:
        raise Mismatch(_UNCLEAR)
    for step in range(max(0, (ends[0] - first[0]) // moves[0] + 1)):
        yield _with(last, {p: a + step * m for p, a, m in zip(places, first, moves, strict=True)})


def _endless(world: "World", done: list[Tree]) -> Iterator[Tree]:
    world.is_guess = True
    before, last = done[-2:] if done[1:] else done * 2
    places = _differences(before, last)
    if not places or not all(_at(t, p).text.isdigit() for p in places for t in (before, last)):
        highest = max((p.text for p in last.walk() if p.kind == "number"), default="")
        places = [path for path in _paths(last) if _at(last, path) == Tree("number", highest)]
        if len(places) > 1:  # the base of 2^2/2! stays as it is
            fixed = world.choose("constant", *[""] * (min(len(places), 4) + 1))
            places = [place for at, place in enumerate(places, 1) if at != fixed]
        before = _with(last, dict.fromkeys(places, int(highest) - 1 if highest.isdigit() else 0))
    if not places:
        raise Mismatch(_UNCLEAR)
    ends = [(int(_at(before, place).text), int(_at(last, place).text)) for place in places]
    for step in range(1, _ENDLESS):
        yield _with(last, {p: b + step * (b - a) for p, (a, b) in zip(places, ends, strict=True)})


def _paths(tree: Tree, path: Path = ()) -> Iterator[Path]:
    """Of every part, but for the order of a root."""
    yield path
    for at, arg in enumerate(tree.args[:1] if tree.text == "root" else tree.args):
        yield from _paths(arg, (*path, at))


def matrix(world: "World", rows: list[tuple[Tree, ...]], local: "Local") -> Value:
    """From its corners."""
    corner, last = rows[0][0], rows[-1][-1]
    across, down = _differences(corner, rows[0][-1]), _differences(corner, rows[-1][0])
    if not across or not down or set(across) & set(down):
        raise Mismatch(_UNCLEAR)
    height, width = (_numbers(world, last, places[:1], local)[0] for places in (down, across))

    def entry(i: int, j: int) -> Value:
        return number(
            world(_with(corner, dict.fromkeys(down, i) | dict.fromkeys(across, j)), local)
        )

    return np.array([[entry(i + 1, j + 1) for j in range(width)] for i in range(height)])


def _is_like(model: Tree, item: Tree) -> bool:
    return bool(_differences(item, model))
