"""Expands the macros that a document defines. Every line keeps its number, and nothing is run."""

import re
from dataclasses import dataclass
from functools import partial

from symkern.errors import LimitError

_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|(DeclareMathOperator)|(DeclarePairedDelimiter))\*?\s*"
    r"\{?\s*\\([A-Za-z]+)\s*\}?\s*(?:\[(\d)\])?\s*(?:\[([^\]]*)\])?"
    r"|\\def\s*\\([A-Za-z]+)\s*((?:#\d)*)"
)
_ENVIRONMENT = re.compile(
    r"\\newenvironment\{(\w+)\}\s*\{(\\begin\{\w+\*?\})\}\s*\{(\\end\{\w+\*?\})\}"
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_OLD_REALS = re.compile(r"\\Re(?=\s*(?:[$^_,]|\\(?:times|to|mapsto|rightarrow)\b))")  # no real part
_DEEPEST, _MOST_GROWTH = 12, 200_000
_INNER = r"\langle #1, #2\rangle"
# What the packages physics and braket, and most preambles that are left out, would define.
_USUAL = {
    "norm": (1, r"\left\|#1\right\|"), "abs": (1, r"\left|#1\right|"), "R": (0, r"\mathbb{R}"),
    "RR": (0, r"\mathbb{R}"), "N": (0, r"\mathbb{N}"), "Z": (0, r"\mathbb{Z}"), "T": (0, r"\top"),
    "Reals": (0, r"\mathbb{R}"), "reals": (0, r"\mathbb{R}"), "X": (0, r"\mathcal{X}"),
    **dict.fromkeys(("ind", "indic", "one", "1"), (0, r"\mathbb{1}")),
    "mc": (1, r"\mathcal{#1}"),
    **dict.fromkeys(("trans", "tran", "transp", "transpose"), (0, r"^\top")),
    **dict.fromkeys(
        "inner innerproduct innerprod ip inp inprod iprod dotp dotprod scal braket lra".split(),
        (2, _INNER),
    ),
}  # fmt: skip


@dataclass(frozen=True)
class _Macro:
    count: int
    body: str
    default: str | None = None  # of a first argument that may be left out


def argument_at(text: str, at: int) -> tuple[str, int]:
    """A group's inside, a command or one character, and where it ends."""
    while text[at : at + 1].isspace():
        at += 1
    if command := _COMMAND.match(text, at):
        return command[0], command.end()
    if text[at : at + 1] != "{":
        return text[at : at + 1], min(at + 1, len(text))
    depth = 0
    for mark in re.compile(r"\\.|[{}]", re.DOTALL).finditer(text, at):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if not depth:
            return text[at + 1 : mark.start()], mark.end()
    return text[at + 1 :], len(text)


class Macros:
    """One document's macros. In a notebook they carry over from cell to cell."""

    def __init__(self) -> None:
        self.known = {name: _Macro(*usual) for name, usual in _USUAL.items()}
        self.growth = 0

    def expanded(self, source: str) -> str:
        text = self._expand(self._without_definitions(_with_environments_as_macros(source)), 0)
        return _OLD_REALS.sub(r"\\mathbb{R}", text)

    def _without_definitions(self, source: str) -> str:
        parts, at = [], 0
        while found := _DEFINITION.search(source, at):
            body, end = argument_at(source, found.end())
            count = int(found[4] or len(found[7] or "") // 2)
            if found[1]:
                body = rf"\operatorname{{{body}}}"
            elif found[2]:
                closer, end = argument_at(source, end)
                body, count = f"{body} #1 {closer} ", 1
            self.known[found[3] or found[6]] = _Macro(count, body.replace("\n", " "), found[5])
            parts += [source[at : found.start()], "\n" * source.count("\n", found.start(), end)]
            at = end
        return "".join([*parts, source[at:]])

    def _expand(self, text: str, depth: int) -> str:
        parts, at = [], 0
        while found := _COMMAND.search(text, at):
            if (macro := self.known.get(found[1])) is None:
                parts.append(text[at : found.end()])
                at = found.end()
                continue
            arguments, end = _arguments(macro, text, found.end())
            body = re.sub(r"#(\d)", partial(_nth, arguments), macro.body)
            self.growth += len(body) + 1
            if depth >= _DEEPEST or self.growth > _MOST_GROWTH + 4 * len(text):
                raise LimitError(f"the macro \\{found[1]} expands without end, or to too much")
            lines = "\n" * (text.count("\n", found.start(), end) - body.count("\n"))
            space = (
                " "
                if re.search(r"\\[A-Za-z]+$", text[max(0, found.start() - 30) : found.start()])
                else ""
            )
            expansion = self._expand(body, depth + 1)
            after = " " if re.search(r"\\[A-Za-z]+$", expansion) else ""
            parts += [text[at : found.start()], space, expansion, after, lines]
            at = end
        return "".join([*parts, text[at:]])


def _with_environments_as_macros(source: str) -> str:
    """Those that only rename a mathematical one."""
    for found in list(_ENVIRONMENT.finditer(source))[:_DEEPEST]:
        source = source.replace(found[0], "\n" * found[0].count("\n"))
        for sign, inside in (("begin", found[2]), ("end", found[3])):
            source = source.replace(f"\\{sign}{{{found[1]}}}", inside)
    return source


def _nth(arguments: list[str], slot: re.Match[str]) -> str:
    """Its first use keeps an argument's line breaks, since it may be a whole answer."""
    if not 0 <= (at := int(slot[1]) - 1) < len(arguments):
        return ""
    argument, arguments[at] = arguments[at], arguments[at].replace("\n", " ")
    return f" {argument} "


def _arguments(macro: _Macro, text: str, at: int) -> tuple[list[str], int]:
    arguments = []
    if macro.count and text[at : at + 1] == "*":
        at += 1
    if macro.default is not None:
        optional = re.compile(r"\[([^\]]*)\]").match(text, at)
        arguments, at = ([optional[1]], optional.end()) if optional else ([macro.default], at)
    while len(arguments) < macro.count:
        argument, at = argument_at(text, at)
        arguments.append(argument)
        if macro.body is _INNER and "," in argument and text[at : at + 1] != "{":
            return [argument.partition(",")[0], argument.partition(",")[2]], at  # both in one
    return arguments, at
