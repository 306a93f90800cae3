"""Finds the mathematics in text that has no dollar signs."""

import re
from collections.abc import Iterator
from typing import Any

from symkern.worksheet.documents.tokens import is_plain_word

_RELATION = re.compile(r"(?<![-=])[=<>≤≥≠≈∈](?!>)")
_ROW = re.compile(
    r"(?P<before>.*?)[\[|(]\s*(?P<cells>[^\s\[\]|,;]+(?:,?\s+[^\s\[\]|,;]+)+)\s*[\]|)](?P<after>[\s,.]*(?:=.*)?)"
)
_NESTED_ROWS = re.compile(r"\[ *\[[^\[\]]*\](?:,?\s*\[[^\[\]]*\])+\s*\].*")
_PRODUCT = re.compile(
    r"[a-z]?[xyz]{2,}|[ac-z][xz]|[acd-ln-z]y|uv|d[tuxs]|[A-Z]{1,2}[cvxz]|[A-Z]{2,3}"
)
_BARE_NAME = re.compile(  # in prose, without its dollar signs
    r"(?<![\w\\(/'’-])((?:[kK](?:_?\d)?|[ABGMd])(?= (?:is|has|were|must|cannot|to be)\b)"
    r"|(?:(?<=value of )|(?<=eigenvalue of ))[a-zK]\b(?! [a-z]{3}))"
)
_INITIALS = {
    "PSD",
    "PD",
    "RBF",
    "SVM",
    "QED",
    "NOT",
    "IS",
    "OK",
    "LHS",
    "RHS",
    "YES",
    "NO",
    "HW",
    "SPD",
}
_OPERATOR = "-+*/^=<>_≤≥·×−"


def with_matrices_in_line(text: str) -> str:
    """Rows in brackets, one under another, become one matrix on the line that names it."""
    text = _NESTED_ROWS.sub(lambda m: " ".join(m[0].split()) + "\n" * m[0].count("\n"), text)
    lines = text.split("\n")
    at = 0
    while at < len(lines):
        rows: list[Any] = []
        while at + len(rows) < len(lines) and (row := _ROW.fullmatch(lines[at + len(rows)])):
            rows.append(row)
        cells = [row["cells"].replace(",", " ").split() for row in rows]
        named = [n for n, row in enumerate(rows) if row["before"].strip()]
        is_spaced = not any(cell in _OPERATOR for row in cells for cell in row)
        if len(rows) > 1 and len(named) <= 1 and len(set(map(len, cells))) == 1 and is_spaced:
            home = named[0] if named else 0
            whole = rows[home]["before"] + "[" + "; ".join(map(", ".join, cells)) + "]"
            whole += " ".join(row["after"] for row in rows if "=" in row["after"])
            lines[at : at + len(rows)] = [whole if n == home else "" for n in range(len(rows))]
        at += len(rows) or 1
    return "\n".join(lines)


def _is_english(words: list[str], at: int) -> bool:
    word = words[at].strip("()[],.:;!?*\"'`")
    before, after = words[at - 1] if at else "", words[at + 1] if words[at + 1 :] else ""
    is_operand = (
        before[-1:] in list(_OPERATOR) or after[:1] in list(_OPERATOR) and after[:2] != "=>"
    )
    if (
        not re.fullmatch(r"[^\W\d_]+(?:[-'’./][^\W\d_]+)*", word)
        or not word.isascii()
        and len(word) < 3
    ):
        is_product = words[at] == "*" and before and after
        return not word and words[at][0] in "*`" and not is_product
    if len(word) == 1 or re.fullmatch(r"\w(?:[-/']\w)+", word):
        is_article = word in ("a", "A", "I") and re.match(r"[A-Za-z]{2}", after) and not is_operand
        return (
            bool(is_article)
            and after not in ("is", "and", "are", "be", "in", "has")
            and words[at] == word
        )
    if word in ("By", "My") and (is_operand or f"({word})" in words[at]):
        return False
    if word == "in" and "{" in before and "}" not in before:  # under a sum
        return False
    if word == "in":
        return not re.match(r"[RNZ]\b|[RNZ][\^_+]|[\[({]-?\w+,|\\", after)
    if word in ("trace", "rank") and re.fullmatch(r"[A-Z](_?\d)?", after):
        return False
    if word in ("norm", "sum") and _RELATION.fullmatch(after):
        return before in ("has", "have", "its", "Its", "the", "The", "with", "of")
    if is_plain_word(word):
        return (
            not is_operand
            and "(" not in words[at][1:]
            and (
                word in ("sum", "norm", "dot", "trace", "sign", "rank", "integral", "infinity")
                or bool(re.match("[a-z]{2}", after))
                and after != "is"
            )
        )
    return word in _INITIALS or not _PRODUCT.fullmatch(word) or word.isupper() and not is_operand


def pieces_of(text: str, needs_relation: bool) -> Iterator[tuple[bool, str, int]]:
    """Words and formulas in turn: whether each is a formula, its text, and its line from 0.

    With `needs_relation`, a line that states nothing is left as words, but for its subjects.
    """
    for number, line in enumerate(text.split("\n")):
        if number:
            yield False, "\n", number
        if needs_relation and not _RELATION.search(line):
            pieces = enumerate(_BARE_NAME.split(line))
            yield from ((bool(at % 2), piece, number) for at, piece in pieces)
            continue
        found = list(re.finditer(r"\S+", line))
        words, start, at = [word[0] for word in found], 0, 0
        while at < len(words):
            end = at
            while end < len(words) and not _is_english(words, end):
                end += 1
                if re.search(r"[^.]\.$|:$", words[end - 1]):
                    break
            if end > at:
                low, high = _trimmed(line, found[at].start(), found[end - 1].end())
                if low < high:
                    yield False, line[start:low], number
                    yield True, line[low:high], number
                    start = high
            at = max(end, at + 1)
        yield False, line[start:], number


def _trimmed(line: str, low: int, high: int) -> tuple[int, int]:
    """Without a label or bullet before it, or stops and brackets that belong to the sentence."""
    label = re.compile(
        r"(?:(?:\d*\(?)(?:\d+|[a-h]|[ivx]+)\)|\d+[a-h]?[.:](?!\d)|[*•]+|Q\d+\b)(?:\s+|$)|\*\*"
    ).match(line, low, high)
    is_last_word = (
        label and label[0].rstrip()[-1] in ".:" and line[:low].strip()
    )  # as in "1 and 3."
    if label and not is_last_word:
        return _trimmed(line, label.end(), high)  # it may have two, as in "Q1 d)"
    while low < high:
        inside = line[low:high]
        excess = inside.count("(") - inside.count(")") + inside.count("[") - inside.count("]")
        if (
            inside[-1] in ",.:;? *"
            and not inside.endswith("...")
            or inside[-1] == ")"
            and excess < 0
        ):
            high -= 1
        elif inside[0] == "(" and excess > 0:
            low += 1
        elif tag := re.search(r"\s{2,}\([\d*]+\)$", inside):
            high = low + tag.start()
        else:
            break
    return low, high
