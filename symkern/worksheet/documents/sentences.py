"""Groups the spans of a document into sentences, in which each formula is a clause."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symkern.worksheet.documents import plain
from symkern.worksheet.documents.brackets import MENDED, balanced, depths, sides_of, split
from symkern.worksheet.documents.parser import parse
from symkern.worksheet.documents.rows import (
    LAYOUT,
    ends_sentence,
    joined_signs,
    rows_of,
    statements_of,
    unwrapped,
    with_angles,
    with_cases,
    with_colon_as_relation,
)
from symkern.worksheet.documents.shapes import as_matrix_of_entries
from symkern.worksheet.documents.spans import BREAK, DISPLAY, INLINE, PART, TEXT, Span
from symkern.worksheet.documents.tokens import (
    RELATION,
    WORDS,
    Lexer,
    Token,
    without_raised_digits,
)
from symkern.worksheet.documents.trees import NOTHING, Tree, Unreadable, free_indices, name
from symkern.worksheet.documents.wording import in_one_spelling

_CASES = re.compile(
    r"§(\d+)[ ,]*(?:if|for|when|whenever|on) +§(\d+)[ ,;]*(?:and|but|while)?(?: +is)? *§(\d+)[ ,]*"
    r"(?:otherwise|else(?:where)?|if not|(?:if|for|when|whenever) +§(\d+))"
)
_ELSE = re.compile(r"§(\d+)[ ,]*(?:if|when) +§(\d+)[ ,;]*(?:and )?(?:else|otherwise) +§(\d+)")
_MOST_TOKENS = 1500


@dataclass(frozen=True)
class Link:
    """A relation sign, and the side after it."""

    sign: str
    side: Tree
    line: int
    text: str


@dataclass(frozen=True)
class Clause:
    """A chain `a = b <= c`. In `x, y >= 0` it has two subjects, and in `= c` none.

    A remark stands beside a row of a display.
    """

    subjects: tuple[Tree, ...]
    links: tuple[Link, ...]
    line: int
    text: str
    is_display: bool = False
    is_remark: bool = False
    more: tuple[Tree, ...] = ()  # as in n = 0, 1, 2

    @property
    def trees(self) -> list[Tree]:
        return [*self.subjects, *(link.side for link in self.links)]


@dataclass
class Sentence:
    """`words` is in lower case, with §0, §1 and so on for the clauses.

    `lines` has one for each letter.
    """

    cell: int | None
    rank: int | None = None  # of the part that starts here
    words: str = ""
    lines: list[int] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)

    def add(self, words: str, line: int) -> None:
        self.words += words
        self.lines += [line] * len(words)

    def rewrite(self, start: int, end: int, words: str) -> None:
        self.lines[start:end] = [self.lines[min(start, len(self.lines) - 1)]] * len(words)
        self.words = self.words[:start] + words + self.words[end:]

    def completes_last(self, clause: Clause) -> bool:
        """Joins `$= b$` to the `$a$` just before it."""
        last = (
            self.clauses[-1] if self.words.rstrip().endswith(f"§{len(self.clauses) - 1}") else None
        )
        if last is None or last.links or last.is_remark or clause.subjects or not clause.links:
            return False
        first = replace(clause.links[0], text=f"{last.text} {clause.links[0].text}")
        links, text = (first, *clause.links[1:]), f"{last.text} {clause.text}"
        self.clauses[-1] = replace(clause, subjects=last.subjects, links=links, text=text)
        return True

    def shown(self, start: int, end: int) -> str:
        """A stretch of the words, with its formulas."""
        text = re.sub(
            r"§(\d+)", lambda mark: self.clauses[int(mark[1])].text, self.words[start:end]
        )
        return " ".join(text.split())


class _Reader:
    def __init__(self, is_plain: bool) -> None:
        self.is_plain, self.sentences = is_plain, [Sentence(None)]
        self.may_end = False  # whether a capital letter or a display now starts a sentence
        self.hanging: list[Token] = []  # the relation that ended the last formula

    def start(self, cell: int | None, rank: int | None = None) -> None:
        if self.sentences[-1].words.strip() or rank is not None:
            self.sentences.append(Sentence(cell, rank))
        self.sentences[-1].cell, self.may_end = cell, False

    def take(self, span: Span) -> None:
        if span.kind == PART or span.cell != self.sentences[-1].cell or span.content == "heading":
            self.start(span.cell, int(span.content) if span.kind == PART else None)
        if span.kind == BREAK:
            self.may_end = True
        elif span.kind == TEXT:
            text = without_raised_digits(span.content)
            text = plain.with_matrices_in_line(text) if self.is_plain else text
            for is_formula, piece, offset in plain.pieces_of(text, not self.is_plain):
                if is_formula:
                    self.formula(piece, span.line + offset, False, True)
                else:
                    self.words(piece, span.line + offset)
        elif span.kind != PART:
            self.formula(
                without_raised_digits(span.content), span.line, span.kind == DISPLAY, False
            )

    def words(self, text: str, line: int) -> None:
        self.may_end |= self.is_plain and text == "\n"
        self.hanging = [] if text.strip() else self.hanging
        if self.may_end and re.match(r"\W*[A-Z]", text):
            self.start(self.sentences[-1].cell)
        self.may_end = (
            self.may_end
            and not re.search(r"\w", text)
            or bool(re.search(r"\bp\.(s\.)?d\.\s*$", text))
        )
        text = in_one_spelling(text)
        for piece in re.findall(r".*?[.!?](?=[\s)]|$)|.+", text):
            self.sentences[-1].add(piece, line)
            if piece[-1] in ".!?":
                self.start(self.sentences[-1].cell)

    def formula(self, source: str, line: int, is_display: bool, is_plain: bool) -> None:
        is_complete = re.search(
            r"\w\s*$" if self.is_plain else r"§\d+\s*$", self.sentences[-1].words
        )
        if self.may_end and is_complete:
            self.start(self.sentences[-1].cell)
        tokens = with_angles(joined_signs(list(Lexer(source, line, is_plain).tokens())))
        tokens = with_cases(tokens)
        tokens = balanced(tokens) if any(token.kind == RELATION for token in tokens) else tokens
        for row, remark in rows_of(tokens):
            self._row(source, self._continued(row), is_display, False)
            self._row(source, remark, is_display, True)
        if (
            tokens
            and [t for t in tokens if not LAYOUT.fullmatch(t.text)][-1:]
            and ends_sentence(tokens)
        ):
            self.start(self.sentences[-1].cell)
        self.may_end = is_display

    def _continued(self, row: list[Token]) -> list[Token]:
        """`$a =$ $b$` is read as `$a$ $= b$`."""
        if not row:
            return row
        if self.hanging and row[0].kind != RELATION:
            row = [self.hanging[0]._replace(at=row[0].at, end=row[0].end), *row]
        self.hanging = row[-1:] if row[-1].kind == RELATION else []
        return row[:-1] if self.hanging else row

    def _row(self, source: str, tokens: list[Token], is_display: bool, is_remark: bool) -> None:
        run: list[Token] = []
        for token, depth in [*zip(tokens, depths(tokens), strict=True), (None, 0)]:
            is_label = run and run[-1].is_sign("_", "^")
            if token is not None and (depth or token.kind != WORDS or is_label):
                run.append(token)
                continue
            for at, clause in enumerate(_clauses(source, run, is_display, is_remark)):
                sentence = self.sentences[-1]
                if not at and sentence.completes_last(clause):
                    continue
                sentence.add(f"{' ,' if at else ''} §{len(sentence.clauses)} ", clause.line)
                sentence.clauses.append(clause)
            run = []
            for at, piece in enumerate(token.text.split("$") if token else ()):
                assert token is not None
                if at % 2:
                    self._row(piece, list(Lexer(piece, token.line, False).tokens()), False, True)
                else:
                    self.may_end = False
                    self.words(re.sub(r"\\(eq)?ref\{[^}]*\}", "(above)", piece), token.line)


def sentences_of(spans: list[Span], is_plain: bool) -> list[Sentence]:
    reader = _Reader(is_plain)
    for span in _with_formulas_joined(spans):
        reader.take(span)
    for sentence in reader.sentences:
        _join_cases(sentence)
    return [s for s in reader.sentences if s.words.strip() or s.rank is not None]


def _with_formulas_joined(spans: list[Span]) -> list[Span]:
    """`$a$ + $b$` and `$a$$b$` are each one formula."""
    found: list[Span] = []
    for span in spans:
        has_sign = (
            found[1:] and found[-1].kind == TEXT and found[-1].content.strip(" ") in tuple("+*/·×")
        )
        before = found[-2:] if has_sign else found[-1:]
        if (
            span.kind == INLINE
            and before
            and before[0].kind == INLINE
            and before[0].cell == span.cell
        ):
            content = " ".join(part.content for part in (*before, span))
            found[-len(before) :] = [replace(before[0], content=content)]
        else:
            found.append(span)
    return found


def _join_cases(sentence: Sentence) -> None:
    """Makes one definition of "f = a if p, and f = b otherwise"."""
    if not (found := _CASES.search(sentence.words) or _ELSE.search(sentence.words)):
        return
    places = [int(at) for at in found.groups() if at]
    first, condition, second, *others = (sentence.clauses[at] for at in places)
    is_again = not second.links or second.subjects == first.subjects and len(second.links) == 1
    has_conditions = all(len(c.subjects) == 1 and c.links for c in (condition, *others))
    if [link.sign for link in first.links] != ["="] or not is_again or not has_conditions:
        return
    tests = [
        Tree("relation", " ".join(link.sign for link in c.links), tuple(c.trees))
        for c in (condition, *others)
    ]
    cases = Tree("cases", "", (first.trees[-1], tests[0], second.trees[-1], [*tests, NOTHING][1]))
    link = replace(first.links[0], side=cases, text=sentence.shown(*found.span()))
    sentence.clauses[places[0]] = replace(first, links=(link,))
    for at in places[1:]:
        clause = sentence.clauses[at]
        sentence.clauses[at] = replace(clause, subjects=(cases,), links=(), is_remark=True)


def _clauses(
    source: str, tokens: list[Token], is_display: bool, is_remark: bool
) -> Iterator[Clause]:
    for statement in statements_of(tokens):
        if (
            is_remark
            or len(statement) > 2
            and statement[0].is_sign("(")
            and sides_of(statement[1:-1])[1]
        ):
            statement = unwrapped(statement)
        groups: list[list[list[Token]]] = [[]]
        for item in filter(None, split(statement, ",")):
            if sides_of(item)[1] and any(sides_of(other)[1] for other in groups[-1]):
                last = max(at for at, other in enumerate(groups[-1]) if sides_of(other)[1])
                groups[-1:] = [groups[-1][: last + 1], groups[-1][last + 1 :]]
            groups[-1].append(item)
        yield from (_clause(source, group, is_display, is_remark) for group in groups if group)


def _source(source: str, tokens: list[Token]) -> str:
    start = min(t.at for t in tokens)
    opening = re.search(
        r"(\\(?!begin|text)[a-zA-Z]+\{|\\left|\\[Bb]igg?l?)$", source[max(0, start - 20) : start]
    )
    text = source[start - len(opening[0] if opening else "") : max(t.end for t in tokens)]
    return " ".join(text.split())


def _clause(source: str, items: list[list[Token]], is_display: bool, is_remark: bool) -> Clause:
    tokens = [token for item in items for token in item]
    shell = {"text": _source(source, tokens), "is_display": is_display, "is_remark": is_remark}
    at = next((at for at, item in enumerate(items) if sides_of(item)[1]), len(items) - 1)
    sides, signs = sides_of(with_colon_as_relation(items[at]))
    links = []
    for count, (sign, side) in enumerate(zip(signs, sides[1:], strict=True)):
        text = _source(source, [*(sides[0] if not count else []), sign, *side])
        links.append(Link(sign.text, _tree(side), sign.line, text))
    subjects = tuple(map(_tree, filter(None, [*items[:at], sides[0]])))
    if links and subjects and subjects[-1].stem and not free_indices(subjects[-1]):
        links[0] = replace(links[0], side=as_matrix_of_entries(links[0].side))
    more = tuple(map(_tree, items[at + 1 :]))
    if [link.sign for link in links[:2]] == [
        ":",
        "|->",
    ] and subjects:  # phi: x -> ... defines phi(x)
        subjects = (Tree("call", "", (subjects[0], links[0].side)),)
        links = [Link(":=", links[1].side, links[1].line, str(shell["text"])), *links[2:]]
    return Clause(subjects, tuple(links), tokens[0].line, more=more, **shell)  # type: ignore[arg-type]


def _tree(tokens: list[Token]) -> Tree:
    """One that cannot be read keeps the cause as its text, and the names in it."""
    try:
        if len(tokens) > _MOST_TOKENS:
            raise Unreadable("it is too long")
        kept = [token for token in tokens if not token.is_sign(MENDED)]
        tree = _parsed(kept)
        return tree if len(kept) == len(tokens) else Tree("mended", "", (tree,))
    except (Unreadable, RecursionError) as error:
        cause = str(error) if isinstance(error, Unreadable) else "it is nested too deeply"
        return Tree("unread", cause, tuple(name(t.text) for t in tokens if t.kind == "name"))


def _parsed(tokens: list[Token]) -> Tree:
    try:
        return parse(tokens)
    except Unreadable as error:
        # In |a||b| the double bar is two single ones.
        singles = [[t._replace(text="|")] * 2 if t.is_sign("||") else [t] for t in tokens]
        with suppress(Unreadable):
            return parse([token for pair in singles for token in pair])
        raise error
