"""The part of the parser that reads functions, indicators, sums and integrals."""

from contextlib import suppress
from dataclasses import replace

from symkern.worksheet.documents.brackets import depths, split
from symkern.worksheet.documents.scripts import ScriptReader
from symkern.worksheet.documents.shapes import (
    times,
)
from symkern.worksheet.documents.tokens import NAME
from symkern.worksheet.documents.trees import (
    MEASURES,
    NOTHING,
    ONE,
    VARIABLE,
    Tree,
    Unreadable,
    bound_by,
    name,
)

_RANDOM = ("omega", "w", "W", "h", "xi", "theta")


class OperatorReader(ScriptReader):
    def product(self) -> Tree:
        raise NotImplementedError

    def factors(self, is_argument: bool = False) -> list[Tree]:
        raise NotImplementedError

    def indicator(self, is_sure: bool) -> Tree | None:
        """Of a condition, an interval or a set. A plain 1 or I may be something else."""
        start = self.at
        if not self.sees("(", "[", "\\{", "_"):
            return None
        with suppress(Unreadable):
            is_below = self.sees("_")
            inside = self.script() if is_below and self.take() else self.primary()
            is_set = (
                inside.kind in ("list", "join", "power") or inside.stem and inside.stem[0].isupper()
            )
            is_set = is_set and is_below and inside.text not in ("N", "M", "x")
            has_point = self.sees("(") and self._holds_one_name()
            if conditions := [part for part in inside.walk() if part.kind == "relation"]:
                if has_point:  # as in 1_{t <= x}(t)
                    self.primary()
                return Tree("indicator", "", (conditions[0],))
            if is_set and (
                is_sure or inside.kind == "list" or has_point or self.tokens[start - 1].text != "I"
            ):
                point = self.primary().bare if has_point else VARIABLE
                return Tree("indicator", "", (Tree("relation", "in", (point, inside)),))
        self.at = start
        return None

    def expectation(self) -> Tree:
        below = (
            [token.text for token in self.script_tokens()] if self.sees("_") and self.take() else []
        )
        body = self.primary() if self.sees("[", "(", "\\{") else self.product()
        variable = next((letter for letter in (*below[:1], *_RANDOM) if letter in body.names), "")
        return self.scripted(Tree("mean", variable, (body, NOTHING, name("P"))))

    def _holds_one_name(self) -> bool:
        start = self.at
        inside, self.at = self.enclosed()[0], start
        return (
            bool(inside)
            and inside[0].kind == NAME
            and len(inside) in (1, 3)
            and not any(token.is_sign("+", "-") for token in inside)
        )

    def function(self, text: str) -> Tree:
        if self.next is None and text in ("det", "tr", "trace", "rank") and len(self.tokens) == 1:
            return name(text)  # of the matrix in hand
        exponent = base = None
        while self.sees("^", "_"):
            exponent, base = (
                (self.script(), base) if self.take().text == "^" else (exponent, self.script())
            )
        if self.next is None and text in ("min", "max", "gcd") and len(self.tokens) == 1:
            arguments: tuple[Tree, ...] = (name("x"), name("y"))  # as in "min is a kernel"
        elif self.sees("(", "[", "\\{", "{") or self.next and self.next.text.startswith("begin "):
            inside = self.primary()
            is_listed = inside.kind == "list" and text != "det"
            arguments = inside.args if is_listed else (inside,)
        else:
            is_negative = self.sees("-") and self.take()
            argument = times(self.factors(is_argument=True))
            arguments = (Tree("negative", "-", (argument,)) if is_negative else argument,)
        tree = Tree("function", text, arguments)
        if base is not None and text in ("min", "max") and set(bound_by(base)) & set("ijklmn"):
            return Tree("function", text, (Tree("family", "", (arguments[0], base, NOTHING)),))
        if base is not None and text != "log":
            raise Unreadable(f"{text} with a subscript is not read")
        if base is not None:
            tree = Tree("fraction", "", (tree, Tree("function", "log", (base,))))
        if text in ("sin", "cos", "tan") and exponent and exponent.bare.kind == "negative":
            tree, exponent = replace(tree, text=f"arc{text}"), None
        return self.scripted(tree if exponent is None else Tree("power", "", (tree, exponent)))

    def operator(self, text: str) -> Tree:
        below = above = condition = NOTHING
        while self.sees("^", "_"):
            if self.take().text == "^":
                above = self.script()
                continue
            indices, *rest = split(self.script_tokens(), ":")
            below, condition = self.inner(indices), self.inner(rest[0]) if rest else NOTHING
        kind = {"int": "integral", "lim": "limit"}.get(text, text)
        if below is NOTHING and self.sees("("):
            start, typed = self.at, self.primary()
            if typed.kind == "list" and len(typed.args[-1].args) == 3:  # sum(body, (i, 1, n))
                body, (index, low, high) = typed.args[0], typed.args[-1].args
                if kind == "integral":
                    return self.scripted(Tree(kind, index.text, (body, low, high)))
                return self.scripted(
                    Tree(kind, "", (body, Tree("relation", "=", (index, low)), high))
                )
            self.at = start
        if kind != "integral":
            is_negative = self.sees("-") and self.take()
            self.products += [below] if kind == "prod" else []
            body = self.product()
            del self.products[len(self.products) - (kind == "prod") :]
            if condition != NOTHING and kind == "sum":
                body = times([Tree("indicator", "", (condition,)), Tree("bracket", "", (body,))])
            return Tree(
                kind, "", (Tree("negative", "-", (body,)) if is_negative else body, below, above)
            )
        return self.integral(below, above)

    def integral(self, below: Tree, above: Tree) -> Tree:
        rest, open_ = self.tokens[self.at :], 1
        for at, depth in enumerate(depths(rest)):
            open_ += not depth and rest[at].is_sign("int")
            length = 3 if [t.text for t in rest[at : at + 3]] == ["{", "d", "}"] else 1
            is_d = length == 3 or not depth and rest[at][:2] == (NAME, "d")
            if is_d and rest[at + length :] and rest[at + length].kind == NAME:
                if not (open_ := open_ - 1):
                    self.at += at + length
                    body = self.inner(rest[:at]) if at else ONE
                    return self._with_differential(body, below, above)
        body = self.product()
        if variable := next((letter for letter in "tus" if letter in body.names), None):
            return Tree("mended", "", (Tree("integral", variable, (body, below, above)),))
        if body.names <= set("fgh") | {"phi", "psi"}:  # of functions without their variable
            return Tree("integral", VARIABLE.text, (body, below, above))
        raise Unreadable("an integral needs its dt")

    def _with_differential(self, body: Tree, below: Tree, above: Tree) -> Tree:
        """After its d. Against a measure, as in dP(x), that measure stands above the sign."""
        variable = self.take().text + ("'" if self.sees("'") and self.take() else "")
        if variable in MEASURES and variable not in body.names - {"P"} and above == NOTHING:
            has_point = self.sees("(") or self.next is not None and self.next.kind == NAME
            point = self.primary().bare if has_point else VARIABLE
            return Tree("mean", point.text, (body, below, name(variable)))
        return Tree("integral", variable, (body, below, above))
