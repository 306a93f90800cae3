"""`check_proof`: tells a worksheet from a solution in prose, and has it marked."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from symkern.errors import DataError, LimitError
from symkern.search.options import checked_seconds
from symkern.text import decoded
from symkern.worksheet.documents.sentences import Sentence, sentences_of
from symkern.worksheet.documents.spans import NOTEBOOK, PLAIN, Span, format_of, spans_of
from symkern.worksheet.marking import marked_lines
from symkern.worksheet.page import paragraphs_of
from symkern.worksheet.prose.marking import marked
from symkern.worksheet.report import ERROR, UNCHECKED, Mark, Report
from symkern.worksheet.routing import unread_lines
from symkern.worksheet.typesetting import worksheet_line

FILE_BYTES = 1_000_000
_NOTEBOOK_BYTES = 30 * FILE_BYTES  # most of a notebook is its pictures
_LAYOUT = re.compile(
    r"\$\$|\\(documentclass|(sub)*section|newcommand|textbf|begin\{(document|[pb]matrix))"
)


def check_proof(
    text: str | bytes | os.PathLike[str],
    seconds: float = 20,
    *,
    hints: bool = True,
    given: Any = None,
) -> Report:
    """Marks each statement of a written proof as proved, plausible, gap, wrong, unknown or error.

    Args:
        text: The proof, or the `Path` of its file: LaTeX, Markdown, a notebook or plain text.
        seconds: A statement is unknown once it has taken this long.
        hints: Without them the marks stay, and the messages give nothing away.
        given: The setting of the problem in worksheet lines, as text, a list or a `Path`.

    Examples:
        >>> import symkern as sk
        >>> report = sk.check_proof("Let $k(x,y) = (1+xy)^2$. Then $k(x,y) = 1 + xy + x^2y^2$.")
        >>> report.ok, report.steps[-1].status
        (False, 'wrong')
    """
    suffix = Path(text).suffix if isinstance(text, os.PathLike) else ""
    return check_text(as_text(text), suffix, checked_seconds(seconds), hints, as_text(given or ""))


def most_bytes(suffix: str) -> int:
    return _NOTEBOOK_BYTES if suffix.lower() == ".ipynb" else FILE_BYTES


def as_text(source: object) -> str:
    name = "the proof"
    if isinstance(source, os.PathLike):
        name = str(path := Path(source))
        try:
            if path.stat().st_size > most_bytes(path.suffix):
                raise LimitError(f"{name} has more than {most_bytes(path.suffix):,} bytes")
            source = path.read_bytes()
        except OSError as error:
            raise DataError(f"cannot read {name}: {error.strerror}") from None
    if isinstance(source, list | tuple):
        return "\n".join(map(as_text, source))
    if not isinstance(source, str | bytes):
        raise DataError(f"a proof is text, not {type(source).__name__}")
    text = decoded(source, name) if isinstance(source, bytes) else source.removeprefix("\ufeff")
    return re.sub(r"\r\n?", "\n", text)


def check_text(text: str, suffix: str, seconds: float, hints: bool, given: str) -> Report:
    kind = format_of(text, suffix)
    if (solution := _as_solution(given, text, kind)) is None:
        steps = marked_lines(given, text, seconds)
        rows = ((at, row) for at, row in enumerate(text.split("\n"), 1) if row.strip())
        prose = {step.line for step in steps if step.status in (UNCHECKED, ERROR)}
        paragraphs = [worksheet_line(row, at, at in prose) for at, row in rows]
    else:
        setting = format_of(given)
        steps = marked(
            sentences_of(spans_of(given, setting), setting == PLAIN), solution[1], seconds
        )
        paragraphs = list(paragraphs_of(solution[0], kind == PLAIN))
    if not hints:
        steps = [replace(s, _words=Mark(s.status, s._words).without_hints().words) for s in steps]
    return Report(tuple(steps), tuple(paragraphs))


def _as_solution(given: str, text: str, kind: str) -> tuple[list[Span], list[Sentence]] | None:
    """None for a worksheet: a text whose lines that stricter reader takes at least as well."""
    is_laid_out = kind == NOTEBOOK or bool(_LAYOUT.search(text))
    lost, declared = (
        (1, 0)
        if kind == NOTEBOOK or len(text) > 2000 and is_laid_out
        else unread_lines(f"{given}\n{text}")
    )
    if given and not is_laid_out:
        declared -= unread_lines(given)[1]
    has_reasons = re.search(r"(?mi)^[^$\n]* is (a kernel|of negative type) by [\w -]+$", text)
    if not lost or not is_laid_out and (declared or has_reasons):
        return None
    spans = spans_of(text, kind)
    sentences = sentences_of(spans, kind == PLAIN)
    clauses = [clause for sentence in sentences for clause in sentence.clauses]
    unread = sum(
        any(tree.has("unread") for tree in clause.trees) for clause in clauses if clause.links
    )
    # Mathematics alone, one statement to a line, is a worksheet with mistakes in it.
    has_prose = kind != PLAIN or any(
        len(re.findall(r"[a-z]{2,}", s.words)) > 2 and s.clauses for s in sentences
    )
    defines = re.match(r"(?s).*\b[Kk]\w*\(\w, ?[\w']+\) *=", text)
    return (spans, sentences) if is_laid_out or unread < lost and (has_prose or defines) else None
