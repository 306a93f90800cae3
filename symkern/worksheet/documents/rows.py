"""Cuts the tokens of a formula into rows, statements and remarks."""

import itertools
import re
from collections.abc import Iterator

from symkern.worksheet.documents.brackets import depths, sides_of, split
from symkern.worksheet.documents.tokens import (
    NAME,
    RELATION,
    SIGN,
    WORDS,
    Token,
)

LAYOUT = re.compile(r"(begin|end) (?!\w*matrix|array|\w*cases).*")


def ends_sentence(tokens: list[Token]) -> bool:
    return [t for t in tokens if not LAYOUT.fullmatch(t.text)][-1].is_sign(".")


def joined_signs(tokens: list[Token]) -> list[Token]:
    """`\\not \\ge` is one sign, and so is a relation or a prime in braces."""
    found: list[Token] = []
    for token in tokens:
        if token.kind == RELATION and found and found[-1].is_sign("not"):
            found[-1] = token._replace(text="!" + token.text)
        elif (
            token.is_sign("}")
            and found[1:]
            and (found[-1].kind == RELATION or found[-1].is_sign("'"))
            and found[-2].is_sign("{")
            and not (found[-1].kind == RELATION and found[2:] and found[-3].is_sign("_", "^"))
        ):
            found[-2:] = found[-1:]
        elif token[:2] == (RELATION, "other") and found and found[-1].is_sign("_", "^"):
            found.append(token._replace(kind=NAME))  # as in f_\perp
        elif token.kind == NAME and _ends_a_quantifier(found, token):
            found += [token._replace(kind=SIGN, text=":"), token]
        elif token.is_sign("}") and found and found[-1].is_sign("{"):
            found.pop()
        elif token.is_sign("*", ".") and [t.text for t in found[-2:]] == [token.text] * 2:
            found[-2:] = [token._replace(text="...")]
        else:
            found.append(token)
    return found


def _ends_a_quantifier(found: list[Token], token: Token) -> bool:
    """As the second z does in "for all z z^T K z >= 0"."""
    is_after = len(found) > 1 and found[-2][:2] == (WORDS, " for all ") and found[-1].kind == NAME
    return is_after and token.at > found[-1].end


def with_cases(tokens: list[Token]) -> list[Token]:
    """An array after a lone brace is a list of cases."""
    texts = [token.text for token in tokens]
    for at in range(len(tokens) - 1):
        if texts[at] == "\\{" and texts[at + 1].startswith("begin ") and "\\}" not in texts[at:]:
            opening = tokens[at + 1]._replace(text="begin cases")
            closing = "end " + texts[at + 1].removeprefix("begin ")
            end = texts.index(closing, at) if closing in texts[at:] else len(tokens) - 1
            closer = tokens[end]._replace(text="end cases")
            return [*tokens[:at], opening, *tokens[at + 2 : end], closer, *tokens[end + 1 :]]
    return tokens


def _ends_no_side(token: Token) -> bool:
    is_layout = token.is_sign("row", "gap") or bool(LAYOUT.fullmatch(token.text))
    return is_layout or token.kind in (RELATION, WORDS)


def _with_closing_angles(tokens: list[Token]) -> list[Token]:
    """In `<u, v>= ...` the sign is two. No inequality starts a side, so that `<` is a bracket."""
    found, is_open = list[Token](), False
    for token in tokens:
        if is_open and token[:2] == (RELATION, ">=") and token.end - token.at == 2:
            middle = token.at + 1
            found += [token._replace(text=">", end=middle), token._replace(text="=", at=middle)]
            is_open = False
            continue
        if token.kind == RELATION:
            is_open = token.text == "<" and (not found or _ends_no_side(found[-1]))
        found.append(token)
    return found


def with_angles(tokens: list[Token]) -> list[Token]:
    """`<u, v>` as an inner product, where nothing but one comma stands between the signs."""
    tokens = _with_closing_angles(tokens)
    levels, opened = depths(tokens), []
    for at, token in enumerate(tokens):
        if token[:2] == (RELATION, "<"):
            opened.append(at)
        elif token[:2] == (RELATION, ">") and opened and levels[opened[-1]] == levels[at]:
            start = opened.pop()
            inside = tokens[start + 1 : at]
            is_pair = (
                len(split(inside, ",")) == 2 and all(split(inside, ",")) and not sides_of(inside)[1]
            )
            is_bound = [t.text for t in tokens[at + 1 :]] == ["0"]
            if is_pair and not is_bound:
                tokens[start] = tokens[start]._replace(kind=SIGN, text="<<")
                tokens[at] = token._replace(kind=SIGN, text=">>")
    return tokens


def rows_of(tokens: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each statement of a display, joined over its rows, and the remarks beside it."""
    tokens = [t for t in tokens if t.kind != SIGN or not LAYOUT.fullmatch(t.text)]
    tokens = _without_frames(tokens)
    pairs = itertools.pairwise(t for t in tokens if not t.is_sign("&"))
    doubled = {second for first, second in pairs if first[:2] == second[:2] == (RELATION, "=")}
    tokens = [t for t in tokens if t not in doubled]
    current: list[Token] = []
    remarks: list[Token] = []
    for row in split(_without_long_breaks(tokens), "row"):
        row, remark = _with_remark(row)
        if not row:
            remarks += remark
            continue
        goes_on = row[0].kind == RELATION or row[0].is_sign("+", "*", "x", "/")
        goes_on |= row[0].is_sign("-") and not any(s.text == "=" for s in sides_of(row)[1])
        hangs = current and (
            current[-1].kind == RELATION or current[-1].is_sign("+", "-", "*", "x")
        )
        if hangs and row[0][:2] == current[-1][:2]:
            row = row[1:]  # the sign is repeated after the break
        if current and not goes_on and not hangs:
            yield current, remarks
            current, remarks = [], []
        while current and current[-1].is_sign(",", ".", "gap"):
            current.pop()
        current, remarks = current + row, remarks + remark
    yield current, remarks


def _without_frames(tokens: list[Token]) -> list[Token]:
    """`\\boxed{a = b}` leaves braces around a whole statement."""
    levels, frames = depths(tokens), set[int]()
    for at, token in enumerate(tokens):
        starts_row = (
            not at or tokens[at - 1].kind == WORDS or tokens[at - 1].is_sign("row", "&", "gap")
        )
        if token.is_sign("{") and levels[at] == 1 and starts_row:
            ends = (
                end
                for end in range(at, len(tokens))
                if levels[end] == 1 and tokens[end].is_sign("}")
            )
            if (end := next(ends, None)) and sides_of(tokens[at + 1 : end])[1]:
                frames |= {at, end}
    return [token for at, token in enumerate(tokens) if at not in frames]


def _without_long_breaks(tokens: list[Token]) -> list[Token]:
    """A bracket may run over several rows.

    Only in a matrix or under a sum does a row then count.
    """
    found, inside = [], 0
    for at, (token, depth) in enumerate(zip(tokens, depths(tokens), strict=True)):
        inside += token.text.startswith("begin ") - token.text.startswith("end ")
        is_in_script = (
            token.is_sign("row") and not tokens[at + 1 : at + 2][0].is_sign("&", "+", "-", "gap")
            if tokens[at + 1 :]
            else False
        )
        if not (depth and not inside and token.is_sign("row", "&") and not is_in_script):
            found.append(token)
    return found


def _with_remark(row: list[Token]) -> tuple[list[Token], list[Token]]:
    """A remark starts at words, or at a gap, that follow the last side of a row."""
    levels, kept = depths(row), list[Token]()
    for at, token in enumerate(row):
        if levels[at]:
            kept.append(token)
            continue
        is_after_side = (
            kept
            and kept[0].kind == RELATION
            or "&" in (t.text for t in row[:at])
            and sides_of(kept)[1]
        )
        is_gap = (
            token.is_sign("gap")
            or token.is_sign("&")
            or token.kind == WORDS
            and token.text != " so "
        )
        follows = [t for t in row[at + 1 :] if not t.is_sign("&", "gap")][:1]
        is_operand = (
            token.kind != WORDS
            and follows
            and (follows[0].kind == RELATION or follows[0].is_sign("+", "-", "*"))
        )
        if (
            is_gap
            and is_after_side
            and kept[-1].kind != RELATION
            and not kept[-1].is_sign("_", "^", "+", "-")
            and not is_operand
        ):
            return kept, [
                t
                for t, depth in zip(row[at:], levels[at:], strict=True)
                if depth or not t.is_sign("&")
            ]
        if not token.is_sign("&") and (kept or not token.is_sign("gap")):
            kept.append(token)
    return kept, []


def statements_of(tokens: list[Token]) -> Iterator[list[Token]]:
    """Gaps and stops part two statements, but not a sign from its side."""
    current: list[Token] = []
    is_signature = any(token.is_sign("->", "|->") for token in tokens)
    for piece in filter(None, split(tokens, "gap", ";", ".", *[] if is_signature else [":"])):
        is_joined = (
            piece[0].kind == RELATION or piece[0].is_sign("+", "-", "*") and not sides_of(piece)[1]
        )
        if current and not is_joined and current[-1].kind != RELATION:
            yield current
            current = []
        current += piece
    yield from [current] if current else []


def unwrapped(tokens: list[Token]) -> list[Token]:
    """Without brackets around a whole remark."""
    is_wrapped = tokens[0].is_sign("(", "[") and all(depths(tokens)) and sides_of(tokens[1:-1])[1]
    return [t for t in tokens[1:-1] if t.kind != WORDS] if is_wrapped else tokens


def with_colon_as_relation(tokens: list[Token]) -> list[Token]:
    texts = [token.text for token in tokens]
    if {"=", ":", "->"} <= set(texts) and texts.index("=") < texts.index(":") < texts.index("->"):
        return tokens[: texts.index(":")]  # a definition, and then its domain and range
    is_signature = any(t.is_sign(":") for t in tokens[:6]) and any(
        t.is_sign("->", "|->") for t in tokens
    )
    if not is_signature:
        return [
            t
            for t, depth in zip(tokens, depths(tokens), strict=True)
            if depth or not t.is_sign(":")
        ]
    has_sets = any(t.text.startswith(("set", "cal")) for t in tokens)
    marks = (":",) if has_sets else (":", "|->")
    return [
        t._replace(kind=RELATION)
        if t.is_sign(*marks)
        else t._replace(text="->")
        if t.is_sign("|->")
        else t
        for t in tokens
    ]
