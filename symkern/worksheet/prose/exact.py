"""Hands a statement to the exact checker, if the notation of worksheets can say it."""

import math
from contextlib import suppress

from symkern.core.budget import NotEstablished, OutOfTime, deadline, tick
from symkern.core.checker.judgements import KERNEL
from symkern.errors import SymkernError
from symkern.search.verdict import Verdict
from symkern.worksheet.claims import Assertion
from symkern.worksheet.documents.trees import NOTHING, Tree, bound_by
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.scope import Range, Scope, is_kernel_name, letter_of
from symkern.worksheet.problems import Problem
from symkern.worksheet.sheet import Sheet

NUMBER, COLUMN, ROW = range(3)
Typed = tuple[str, int]
Local = dict[str, Typed]
_FUNCTIONS = {
    name: name for name in "exp log sin cos tan sinh cosh tanh min max sinc gcd lcm abs erf".split()
}
_FUNCTIONS |= {
    "ln": "log",
    "arccos": "acos",
    "arcsin": "asin",
    "arctan": "atan",
    "binom": "binomial",
}
_RELATION_SECONDS, _CLAIM_SECONDS, _LONGEST = 0.5, 2.0, 3000


class Translation:
    """Arbitrary constants are taken to be positive if `is_positive`."""

    def __init__(self, scope: Scope, is_positive: bool) -> None:
        self.scope, self.is_positive = scope, is_positive
        self.names: dict[str, str] = {}
        self.assumptions: list[str] = []
        self.points = ["x", "y", "z"]
        self.has_undeclared, self.depth = False, 0

    def sheet(self) -> Sheet:
        scope = self.scope
        side = "N+" if scope.is_discrete else _interval(scope.domain or said.EVERYWHERE, "[]")
        size = scope.dimension if scope.dimension and scope.dimension > 0 else "d"
        if (
            scope.region
            or scope.habits.has_sets
            or scope.is_discrete
            and scope.domain != (1, math.inf)
        ):
            raise NotEstablished
        sheet = Sheet().on(f"{side}^{size}" if scope.has_vectors else side)
        for assumption in self.assumptions:
            sheet = sheet.assuming(assumption)
        return sheet

    def number(self, tree: Tree, local: Local) -> str:
        text, kind = self(tree, local)
        if kind != NUMBER:
            raise NotEstablished
        return text

    def __call__(self, tree: Tree, local: Local) -> Typed:
        tick()
        text, kind = self._typed(tree, local)
        if len(text) > _LONGEST:
            raise NotEstablished
        return f"({text})", kind

    def _typed(self, tree: Tree, local: Local) -> Typed:
        args = tree.args
        match tree.kind:
            case "number":
                return tree.text, NUMBER
            case "name" | "sub":
                return self._name(tree, local, None)
            case "bracket":
                return self(args[0], local)
            case "negative" if tree.text == "-":
                return _product(("-1", NUMBER), self(args[0], local))
            case "add":
                texts, kinds = zip(*(self(arg, local) for arg in args), strict=True)
                return " + ".join(texts), kinds[0]
            case "times" | "join" if tree.text in ("", "*"):
                product, *others = (self(arg, local) for arg in args)
                for factor in others:
                    product = _product(product, factor)
                return product
            case "fraction" | "slash":
                below = "*".join(self.number(arg, local) for arg in args[1:])
                return _product(self(args[0], local), (f"(1/({below}))", NUMBER))
            case "transpose":
                text, kind = self(args[0], local)
                return text, kind and COLUMN + ROW - kind
            case "power" if args[0] == Tree("name", "e"):
                return f"exp{self.number(args[1], local)}", NUMBER
            case "power":
                return "^".join(self.number(arg, local) for arg in args), NUMBER
            case "factorial":
                return f"factorial{self.number(args[0], local)}", NUMBER
            case "norm" | "bars" if not tree.text:
                text, kind = self(args[0], local)
                return f"{'norm' if kind else 'abs'}{text}", NUMBER
            case "inner" | "function" if tree.kind == "inner" or tree.text == "dot":
                return _product(
                    *((text, kind and COLUMN) for text, kind in (self(a, local) for a in args))
                )
            case "function" if tree.text == "root":
                return f"{self.number(args[0], local)}^(1/{self.number(args[1], local)})", NUMBER
            case "function" if tree.text in _FUNCTIONS:
                return (
                    f"{_FUNCTIONS[tree.text]}({', '.join(self.number(a, local) for a in args)})",
                    NUMBER,
                )
            case "list" | "matrix":
                cells = [
                    cell for row in args for cell in (row.args if tree.kind == "matrix" else [row])
                ]
                if len(cells) in (len(args), len(args[0].args)):
                    return ", ".join(self.number(cell, local) for cell in cells), COLUMN
            case "either":
                head = (
                    next(part for part in args[0].walk() if part.kind == "call").args[0].label or ""
                )
                is_call = (head, 1) in self.scope.definitions or letter_of(
                    head
                ) in said.FUNCTION_LETTERS
                return self(args[not is_call], local)
            case "call":
                return self._name(args[0], local, [self(arg, local) for arg in args[1:]])
            case "sum" if len(bound_by(args[1])) == 1 and args[1].text in ("=", *bound_by(args[1])):
                if args[2].kind == "infinity" and not args[1].args:
                    raise NotEstablished  # it may count from 0 or from 1
                index = f"j{len(local)}"
                low = self.number(args[1].args[1], local) if args[1].args else "1"
                is_whole = args[2] == NOTHING or args[2].text in self.scope.habits.counts
                high = (
                    "oo"
                    if args[2].kind == "infinity"
                    else self._size()
                    if is_whole
                    else self.number(args[2], local)
                )
                body = self.number(args[0], local | {bound_by(args[1])[0]: (index, NUMBER)})
                return f"sum({body}, ({index}, {low}, {high}))", NUMBER
        raise NotEstablished

    def _size(self) -> str:
        if not self.scope.has_vectors or self.scope.habits.lists_points:
            raise NotEstablished
        return str(self.scope.dimension) if (self.scope.dimension or 0) > 0 else "d"

    def _name(self, tree: Tree, local: Local, arguments: list[Typed] | None) -> Typed:
        scope, label = self.scope, tree.label or ""
        letter, indices = tree.stem or ("", ())
        if label in local:
            return local[label]
        if is_kernel_name(label) and arguments is None and "#0" in local:
            arguments = [local["#0"], local["#1"]]
        definition = scope.definitions.get((label, len(arguments or ()))) or scope.definitions.get(
            (label, 0)
        )
        if definition is not None:
            self.depth += 1
            if (
                definition.body is None
                or definition.indices
                or definition.period
                or self.depth > 60
            ):
                raise NotEstablished
            given = dict(zip(definition.variables, arguments or (), strict=False))
            pair = (
                dict(zip(("#0", "#1"), arguments, strict=True))
                if arguments and len(arguments) == 2
                else {}
            )
            if (
                arguments
                and not definition.variables
                and definition.body.names & scope.habits.points
            ):
                raise NotEstablished
            return self(definition.body, pair | given)
        if len(indices) == 1 and arguments is None and (letter in local or scope.is_point(letter)):
            self._size()
            return (
                f"{self(Tree('name', letter), local)[0]}[{self.number(indices[0], local)}]",
                NUMBER,
            )
        if (
            any(index.kind != "number" for index in indices)
            or scope.is_defined(letter)
            and not is_kernel_name(label)
        ):
            raise NotEstablished
        if arguments is not None:
            return self._arbitrary_call(label, arguments), NUMBER
        if label in ("pi", "e"):
            return "pi" if label == "pi" else "exp(1)", NUMBER
        return self._arbitrary(label)

    def _arbitrary_call(self, label: str, arguments: list[Typed]) -> str:
        is_kernel = len(arguments) == 2 and is_kernel_name(label)
        is_polynomial = self.scope.says(label, said.POLYNOMIAL)
        is_function = is_polynomial or letter_of(label) in "fgh"
        if not is_kernel and (
            len(arguments) > 1 or not is_function or self.scope.habits.has_sections
        ):
            raise NotEstablished
        if is_kernel and not (self.scope.says(label, said.KERNEL) or "_" in label):
            raise NotEstablished  # nothing says what it is
        if label not in self.names:
            self.names[label] = f"{'k' if is_kernel else 'f'}{len(self.names) + 1}"
            kind = "polynomial with non-negative coefficients" if is_polynomial else "function"
            self.assumptions.append(f"{self.names[label]} is a {'kernel' if is_kernel else kind}")
            # The checker is not told its range, so a counterexample may lie outside it.
            self.has_undeclared |= self.scope.ranges.get(label, said.EVERYWHERE) != said.EVERYWHERE
            self.has_undeclared |= label.endswith("'")  # it may be a derivative
        return f"{self.names[label]}({', '.join(text for text, _ in arguments)})"

    def _arbitrary(self, label: str) -> Typed:
        scope = self.scope
        if scope.is_point(label) and label not in scope.habits.weights:
            if label not in self.names and not self.points or label in scope.ranges:
                raise NotEstablished
            self.names[label] = self.names.get(label) or self.points.pop(0)
            return self.names[label], COLUMN * scope.has_vectors
        is_plain = (
            letter_of(label).islower()
            and not is_kernel_name(label)
            and label not in scope.habits.weights
        )
        is_vector = scope.says(label, said.VECTOR) or label in scope.habits.vectors
        if not is_plain or is_vector or label in "uvw" and scope.has_vectors:
            raise NotEstablished
        if label not in self.names:
            is_kept = label in ("a", "b", "c")  # so that a counterexample has the student's name
            own = self.names[label] = label if is_kept else f"a{len(self.names) + 1}"
            is_whole = scope.says(label, said.WHOLE) or label in {*"mn", *scope.habits.counts}
            self.has_undeclared |= label not in scope.ranges and not is_whole
            usual = said.POSITIVE if self.is_positive or label == "sigma" else said.EVERYWHERE
            self.assumptions.append(
                f"{own} in {'N+' if is_whole else _interval(scope.ranges.get(label, usual), '()')}"
            )
        return self.names[label], NUMBER


def _product(left: Typed, right: Typed) -> Typed:
    if left[1] and right[1]:
        if right[1] == ROW:
            raise NotEstablished
        return f"dot({left[0]}, {right[0]})", NUMBER
    return f"({left[0]}*{right[0]})", left[1] or right[1]


def _interval(within: Range, brackets: str) -> str:
    if within == said.EVERYWHERE:
        return "R"
    ends = [
        f"{end:.10g}".replace("inf", "oo")
        .replace("3.141592654", "pi")
        .replace("6.283185307", "2*pi")
        for end in within
    ]
    opening, closing = ("()"[at] if math.isinf(within[at]) else brackets[at] for at in (0, 1))
    return f"{opening}{ends[0]},{ends[1]}{closing}"


def is_proved(scope: Scope, sign: str, left: Tree, right: Tree, is_positive: bool) -> bool:
    with suppress(NotEstablished, SymkernError, OutOfTime), deadline(_RELATION_SECONDS):
        translation = Translation(scope, is_positive)
        sides = [translation.number(side, {}) for side in (left, right)]
        sheet = translation.sheet()
        problem = Problem.of(sheet, sheet.read(f" {sign} ".join(sides)))
        return problem.space.has_point() and problem.is_proved()
    return False


def verdict_on(
    scope: Scope, subject: Tree, variables: list[str], is_positive: bool
) -> tuple[Verdict | None, bool]:
    """Whether the subject is a kernel, and whether no constant or domain was guessed."""
    with suppress(NotEstablished, SymkernError, OutOfTime), deadline(_CLAIM_SECONDS):
        translation = Translation(scope, is_positive)
        pair = [(translation.points.pop(0), COLUMN * scope.has_vectors) for _ in range(2)]
        translation.points.clear()
        local = dict(zip(("#0", "#1"), pair, strict=True)) | dict(
            zip(variables, pair, strict=False)
        )
        text = translation.number(subject, local)
        sheet = translation.sheet()
        verdict = Assertion(sheet, sheet.read(text), KERNEL, _CLAIM_SECONDS).verdict
        is_guessed = (
            translation.has_undeclared
            or scope.conditions
            or scope.domain is None
            and scope.habits.needs_domain
        )
        return verdict if isinstance(verdict, Verdict) else None, not is_guessed
    return None, False
