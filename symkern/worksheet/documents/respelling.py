"""Rewrites an author's own habits in the usual notation. Every line keeps its number.

A habit is told from the whole document: K^2 is a second kernel only where there is a K^1.
"""

import re

from symkern.worksheet.documents.macros import argument_at

_STACKED = re.compile(r"\\(under|over)set(?![A-Za-z])")
_OPERATOR = re.compile(r"\s*\\(sum|prod|int|lim|bigcup|bigcap)(?![A-Za-z])")
_NUMBERED = r"(?:(?<![A-Za-z])[KkG]|\\(?:var)?[Pp][hs]i|\\kappa)"
_MATRIX = r"(?:\\\w+\{\s*)?[A-Z](?:\s*\})?(?:_\w|_\{\w+\}|\^\d)?"
_VECTOR = r"(?:\\\w+\{\s*)?[a-z](?![a-z(])"
_PRIME = r"(?:'|\^\{?\s*(?:'|\\prime)\s*\}?)"
_REWRITES = [
    (r"(?<=[\w})\]])\\([_*])", r"\1"),  # as Markdown makes people write them
    (r"\.\^", "^"),
    (r"_(?:\{ *\\(?:parallel|\|) *\}|\\parallel(?![A-Za-z]))", r"_{\\text{parallel}}"),
    (r"_\{ *(?:(\w) *, *)?\( *(\w) *, *(\w) *\) *\}(?= *(?:\\left)?\()", r"_{\1\2\3}"),
    (r"((?:[Pp][hs]i|[φψ])[\w'{}]*\([\w'{}\\]+\))\[(\w)\]", r"\1_{\2}"),
    (r"(?<=[{, ])([a-z]) *\\in *\[(\w)\] *, *([a-z]) *\\in *\[\w\](?= *\})", r"\1,\3"),
    (r"\^,", "'"),
    (r"(?<=[=(+*-] )integral from ([\w.-]+) to ([\w.]+) of ", r"∫_{\1}^{\2} "),
    (r"(?<=[=(+*-] )sum over ([a-z](?:, ?[a-z])?) of ", r"∑_{\1} "),
    (r"(?<=[=(+*-] )sum from ([a-z]) ?= ?(\d) to (\w+) of ", r"∑_{\1=\2}^{\3} "),
    ("\u200b", ""),
    (r"(?<=[\])])_\{ *[a-zA-Z] *\\times *[a-zA-Z] *\}", ""),  # the size of a matrix
    (r"(?<=[\w}])\{\\(cdot|times|in)\}", r" \\\1 "),
    (r"(?<![A-Za-z\\])lim(?=_\{[a-zA-Z] *\\)", r"\\lim"),
    (r"\\qty(?=[(\[])", ""),
    (r"(?<![\d.])11(?=\^\{?(?:T|\\top))", r"\\mathbf{1}\\mathbf{1}"),
    (r"(?m)^( *)\\-(?= )", r"\1-"),  # lest Markdown start a list
    (r"\\\[ *\\\[", r"\\["),
    (r"\\partial_\{?([a-z])\}?(?![a-z^])", r"\\frac{\\partial}{\\partial \1}"),
    (r"(\|[A-Z]) n ([A-Z]\|)", r"\1 ∩ \2"),
    (r"(\|[A-Z]) [uU] ([A-Z]\|)", r"\1 ∪ \2"),
    (r"\\exp\s*\^(?=\{[^}]*[A-Za-z])", "e^"),
    (r"√([A-Za-z]\w?\([^()]*\))", r"√(\1)"),
    (r"\+/-|(?<= )\+-(?= )", "±"),
    (r"(?<=[A-Za-z}])_(ij|ji|ii|jj)(?![A-Za-z_])", r"_{\1}"),
    (r"_\{(\d)\s*\((\w+)\)\}", r"_{\1,\2}"),
    (r"\\(?:left|[Bb]igg?l?)\s*<", r"\\langle "),
    (r"\\(?:right|[Bb]igg?r?)\s*>", r"\\rangle "),
    (rf"(?<![A-Za-z])([a-z](?:\s*\}})?){_PRIME}(?=[ *]*{_MATRIX}[ *]*{_VECTOR})", r"\1^T "),
    (rf"(?<![A-Za-z])([a-z]){_PRIME}(?=[ *]*\({_MATRIX}[^()\n]*\)[ *]*\1(?![a-z']))", r"\1^T "),
    (rf"(?<![A-Za-z])([acuvw]){_PRIME}(?=[ *]*(?:\([^()\n]*\)[ *]*)?\1(?![a-z']))", r"\1^T "),
]  # fmt: skip


def respelled(source: str) -> str:
    source = _with_limits_in_place(source)
    for pattern, usual in _REWRITES:
        source = re.sub(pattern, usual, source)
    for letter in set(re.findall(rf"({_NUMBERED})\^(?:1(?!/)|\{{1\}})", source)):
        source = re.sub(rf"({re.escape(letter)})\^(?:(\d)|\{{(\d)\}})", r"\1^{(\2\3)}", source)
    for index in set(re.findall(r"\^\{\(([ijkmnN])\)\}", source)):  # k(x^i, x^(j))
        bare = rf"([(,] *[xyz]\^)(?:{index}|\{{{index}\}})(?= *[,)])"
        source = re.sub(bare, rf"\1{{({index})}}", source)
    if not re.search(r"x' *[,)_|]|[-,] *x'", source):  # then x' is no second point
        source = re.sub(r"(?<![A-Za-z])x'(?= *\*? *[xyz](?![a-z]))", "x^T ", source)
    return source


def _with_limits_in_place(source: str) -> str:
    r"""\underset{i}{\sum} as \sum_{i}, the innermost first."""
    for found in reversed(list(_STACKED.finditer(source))):
        limit, middle = argument_at(source, found.end())
        sign, end = argument_at(source, middle)
        if _OPERATOR.match(sign):
            script = "_" if found[1] == "under" else "^"
            source = f"{source[: found.start()]}{sign}{script}{{{limit}}}{source[end:]}"
    return source
