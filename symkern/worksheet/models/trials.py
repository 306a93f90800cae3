"""Tries a statement in several worlds, under each way of reading it, until one reading holds."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.scope import Scope
from symkern.worksheet.models.values import (
    Identity,
    Mismatch,
    Undefined,
    Value,
    alike,
    is_number,
    is_row,
    is_semidefinite,
    shown,
)
from symkern.worksheet.models.world import TooLong, World

HOLDS, FAILS, UNTESTED = "holds", "fails", "untested"
# True or False in one world, with what to say of a failure.
Test = Callable[[World], tuple[bool, str]]
# Questions on which one answer is about as likely as another.
_ORDINARY = re.compile(
    r"subscripts|signs|domain|size|rows?|columns|design|ring|(bare|length) .*|.* shape|._i|."
)
_MOST_READINGS, _MOST_SEEDS = 70, 150
_ENOUGH_STEPS, _MOST_STEPS = 20_000, 300_000


@dataclass
class Outcome:
    """`world` is the last one tried, and `detail` the failure, or why nothing could be tested."""

    status: str
    world: World
    detail: str = ""
    count: int = 0
    is_strained: bool = False  # only a reading far from the likeliest made any sense

    @property
    def reading(self) -> list[str]:
        answers = (
            options[self.world.choose(q, *options)] for q, options in self.world.asked.items()
        )
        return list(dict.fromkeys(filter(None, answers)))


class Trial:
    """With `is_existential`, a statement holds if it does in some world."""

    def __init__(self, scope: Scope, test: Test, worlds: int, is_existential: bool = False) -> None:
        self.scope, self.test, self.worlds, self.is_existential = (
            scope,
            test,
            worlds,
            is_existential,
        )
        self.steps = 0

    def run(self) -> Outcome:
        """The readings are tried by how far they stray from the likeliest."""
        waiting, seen, outcomes = (
            deque([dict[str, int]()]),
            {frozenset[tuple[str, int]]()},
            list[Outcome](),
        )
        while waiting and len(outcomes) < _MOST_READINGS and self.steps < _MOST_STEPS:
            reading = waiting.popleft()
            asked: dict[str, tuple[str, ...]] = {}
            outcomes.append(outcome := self._under(reading, asked))
            if outcome.status == HOLDS:
                return outcome
            for question, options in asked.items():
                for other in (reading | {question: at} for at in range(1, len(options))):
                    if question not in reading and frozenset(other.items()) not in seen:
                        seen.add(frozenset(other.items()))
                        waiting.append(other)
        is_unsettled = outcomes[0].status == UNTESTED and outcomes[0].count < 0
        failures = (outcome for outcome in outcomes if outcome.status == FAILS and not is_unsettled)
        found = next(failures, outcomes[0])
        strays = [question for question in found.world.reading if not _ORDINARY.fullmatch(question)]
        found.is_strained = len(found.world.reading) > 2 or bool(strays)
        return found

    def holds_under(self, reading: Mapping[str, int]) -> bool:
        return self._under(dict(reading), {}).status == HOLDS

    def _under(self, reading: dict[str, int], asked: dict[str, tuple[str, ...]]) -> Outcome:
        start, passed, failure = self.steps, 0, None
        world = World(self.scope, reading, 0)
        for tried, world in enumerate(self._worlds(reading, asked), 1):
            try:
                with np.errstate(all="ignore"):
                    holds, detail = self.test(world)
            except Undefined:
                continue
            except (Mismatch, np.linalg.LinAlgError) as error:
                if passed or tried < 3 and world.size != world.count:
                    continue  # such as x_3 in a world of two dimensions
                return Outcome(UNTESTED, world, str(error))
            except (TooLong, RecursionError):
                return Outcome(UNTESTED, world, "it is too long to evaluate", -1)
            finally:
                self.steps += world.steps
                asked |= world.asked
            passed += 1
            if holds == self.is_existential:
                return Outcome(HOLDS if holds else FAILS, world, detail, passed)
            failure = failure or Outcome(FAILS, world, detail)
            is_enough = passed >= self.worlds or passed >= 3 and self.steps - start > _ENOUGH_STEPS
            if (
                is_enough
                or not world.sampled
                and not world.used - set(self.scope.chosen)
                and passed > 1
            ):
                break
        if not passed:
            return Outcome(UNTESTED, world, "it had no value at the points tried")
        return failure if self.is_existential and failure else Outcome(HOLDS, world, "", passed)

    def _worlds(
        self, reading: dict[str, int], asked: dict[str, tuple[str, ...]]
    ) -> Iterator[World]:
        """Those that meet the conditions of the scope."""
        start = self.steps
        for seed in range(_MOST_SEEDS):
            if self.steps - start > 8 * _ENOUGH_STEPS:
                return
            probe = World(self.scope, reading, seed)
            try:
                with np.errstate(all="ignore"):
                    is_met = all(probe.holds(condition, {}) for condition in self.scope.conditions)
            except (Mismatch, Undefined, TooLong):
                is_met = False
            self.steps += probe.steps
            asked |= probe.asked
            if is_met:
                yield World(self.scope, reading, seed)


def value_of(scope: Scope, tree: Tree) -> Value:
    """In the first world, under the first reading that gives one; else None."""
    found = []

    def test(world: World) -> tuple[bool, str]:
        found.append(world(tree, {}))
        return True, ""

    Trial(scope, test, 1).run()
    return found[0] if found else None


def compared(
    world: World, sign: str, left: Value, right: Value, is_of_matrices: bool = False
) -> tuple[bool, str]:
    """Whether a relation holds, up to rounding and to the digits that were written."""
    if sign == "<" and is_number(right) and right == np.inf and np.isfinite(left).all():
        return True, ""
    is_order = sign.lstrip("!") in ("<", "<=", ">", ">=")
    if is_order and is_number(right) and not is_number(left) and not isinstance(left, Identity):
        right = right + 0 * left
    left, right = alike(left, right)
    if not (np.isfinite(left).all() and np.isfinite(right).all()):
        raise Undefined
    terms = max(world.largest, 1e-4) * float(np.clip(1e4 * world.unit, 1e-8, 1))
    size = max(np.abs(left).max(), np.abs(right).max(), terms)
    allowed = 1e-7 * size + world.slack * max(1.0, min(size, 10.0))
    if sign == "~" or sign == "=" and world.rounding < 0.1:
        allowed += (
            2
            * (world.rounding or 0.05 * (sign == "~") * size)
            * (1 + (size > 4 * np.abs(right).max()))
        )
    allowed += 0.03 * (sign == "=" and world.rounding == 0.1 and not world.sampled)
    if world.slack > 0.1 * max(size, 1.0):
        raise Undefined  # anything would pass
    gap = left - right
    if not is_order:
        holds = (np.abs(gap).max() <= allowed) == (sign != "!=")
    elif np.abs(np.imag(gap)).max() > allowed:
        raise Mismatch("complex numbers have no order")
    else:
        excess = np.real(gap) * (1 if ">" in sign else -1)
        is_strict = "=" not in sign and not world.sampled and not world.slack
        is_matrix = np.ndim(excess) == 2 and not is_row(excess)
        orders = ("the order of matrices is the semidefinite one", "entries are compared")
        if is_matrix and (is_of_matrices or not world.choose("order", *orders)):
            holds = is_semidefinite(excess)
        else:
            holds = bool(np.all(excess > 1e-12 * size if is_strict else excess >= -allowed))
        holds = holds != sign.startswith("!")
    return bool(holds), f"the left side is {shown(left)} and the right side is {shown(right)}"


def example_in(world: World) -> str:
    """The values that the names had, as the start of a sentence."""
    values = [f"{label} = {shown(v)}" for label, (v, _) in world.sampled.items() if v is not None]
    functions = [label for label, (value, _) in world.sampled.items() if value is None]
    parts = values[:7] + ([f"an example of {' and '.join(functions[:3])}"] if functions else [])
    return f"With {', '.join(parts)}, " if parts else "Here "
