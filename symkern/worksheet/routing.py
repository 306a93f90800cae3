"""How well the strict reader of worksheets would take a text, which may be prose instead."""

import re

from symkern.core.budget import NotEstablished, OutOfTime, deadline
from symkern.core.terms.limits import bounded_nesting, check_length
from symkern.core.terms.nodes import op
from symkern.errors import SymkernError
from symkern.worksheet import lines
from symkern.worksheet.lines import KernelClaim, Written
from symkern.worksheet.marking import looks_like_definition, read_statement
from symkern.worksheet.reasons import read_reason
from symkern.worksheet.sheet import Sheet

_VERDICT = re.compile(
    r"(?i)\$|\b(kernel|psd|mercer|valid|definite|eigen\w+|determinant|distance|yes|no)\b"
)
# A second sentence that claims something of its own, or a series with no start.
_UNLIKE_A_WORKSHEET = re.compile(r"\$\. +[A-Z].*\$|\\sum_[a-z]\^\\infty")


def unread_lines(text: str) -> tuple[int, int]:
    """How many lines of mathematics it would lose, and how many declarations it takes."""
    sheet, lost, declared, wordy, has_rule = Sheet(), 0, 0, 0, False
    for line in lines.written_lines(text):
        try:
            with deadline(1), bounded_nesting():
                check_length(line.content)
                content = lines.without_latex(line.content, sheet.count)[0]
                if found := lines.declaration(content):
                    declare = {"on": sheet.on, "assume": sheet.assuming, "let": sheet.letting}
                    sheet = declare[found[0]](found[1])
                    declared += line.text[0].islower()
                    continue
                claim = lines.kernel_claim(content)
                lost += _is_lost(line, content, claim, sheet, text)
                wordy += "$" in text and _is_wordy(line, content, claim, sheet)
                has_rule |= claim is not None and _cites_a_rule(claim)
        except (SymkernError, NotEstablished, OutOfTime):
            lost += 1
            declared += bool(re.fullmatch(r"on \S+", line.text))
    # Whoever cites a rule by its name wants the strict marks, and has the other words as comments.
    return lost + (0 if has_rule else wordy), declared


def _is_lost(
    line: Written, content: str, claim: KernelClaim | None, sheet: Sheet, text: str
) -> bool:
    is_latex = "$" in line.text
    if lines.is_prose(claim.formula if claim else content, sheet.names):
        return lines.has_relation(content) or "$" in text and claim is not None
    if claim and "*" in claim.formula and len(text.split("\n")) < 3:
        return False  # it is typed as a worksheet, whose reader names the fault
    lines.check_is_one_statement(content)
    if claim and is_latex and "on" in claim.clauses:
        sheet.on(claim.clauses["on"])  # a sentence may go on where a domain should
    parsed = read_statement(sheet, claim.formula if claim else lines.clauses(content)[0])
    is_definition = not claim and op(parsed) == "==" and looks_like_definition(parsed, sheet)
    is_implicit = is_latex and _is_left_implicit(content, claim, sheet)
    return is_implicit or sheet.has_unit(parsed) or is_definition


def _is_left_implicit(content: str, claim: KernelClaim | None, sheet: Sheet) -> bool:
    """Whether it needs an undefined kernel, a formula in its reason, or a "for some"."""
    if claim:
        return lines.has_relation(claim.clauses.get("by", ""))
    is_undefined = bool(set(re.findall(r"\bK(?:_\d)?\b", content)) - set(sheet.names))
    is_some = "!=" in content or "≠" in content
    return is_undefined or is_some or lines.has_relation(lines.clauses(content)[1].get("by", ""))


def _is_wordy(line: Written, content: str, claim: KernelClaim | None, sheet: Sheet) -> bool:
    """Whether its words say something that only the reader of prose would take in."""
    if lines.is_prose(claim.formula if claim else content, sheet.names):
        return bool(_VERDICT.search(line.text))
    has_other_words = claim is not None and "by" in claim.clauses and not _cites_a_rule(claim)
    return has_other_words or bool(_UNLIKE_A_WORKSHEET.search(line.text))


def _cites_a_rule(claim: KernelClaim) -> bool:
    reason = claim.clauses.get("by", "")
    return bool(read_reason(reason)) and not claim.stray.startswith(".") and "(" not in reason[1:]
