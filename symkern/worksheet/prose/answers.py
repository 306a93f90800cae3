"""Writes out the verdict that "Yes", "False" or "and so is f" stands for."""

import itertools
import re
from dataclasses import replace

from symkern.worksheet.documents.sentences import Sentence

_NOUN = r"(?:an? )?(?:valid |mercer |psd |positive \w*definite )?(?P<noun>kernel|psd|\w*definite)"
_ASKED = re.compile(
    rf"\bis +(?:§(?P<at>\d+)|it|this) +(?:necessarily |always |also )?{_NOUN}(?: function)?"
    r"(?: +on +§\d+| for all kernels[^?]*)? *\?\W*$"
)
_STATED = re.compile(rf"§(?P<at>\d+) +is (?:necessarily |always |also )?{_NOUN}(?: function)?\W*$")
_ANSWER = re.compile(
    r"^\W*(?:answer\W+|(?:this|that|\w+ statement|\w+ claim) is )?"
    r"(yes|no|true|false)\b(?= *[,.:;!]|$)"
)
_LAST_WORD = re.compile(r"\W*(?:so |hence )?(?:(?:the )?answer(?: is)?\W+)?(yes|no)(?=\W*$)")
_OPERATION = r"(the \w+ of (?:two )?(?:valid )?kernels)"
_ASKED_RULE = re.compile(
    rf"\bis {_OPERATION} (?:always |necessarily )?a (?:valid )?kernel\?"
    rf"|true or false\W+{_OPERATION} is (?:always )?a (?:valid )?kernel"
)
_VERDICT = re.compile(r"\W*(?:answer\W+|so the statement is )?(yes|no|true|false)(?= *[,.]|$)")
_MERCER = re.compile(
    r"\b(?:so|hence|thus|therefore),? (mercer['’]s condition (?:holds|is satisfied))"
)
_LIKEWISE = re.compile(r"\bso is +(§\d+)")
_AFTER_A_COLON = re.compile(r"^\W*(?:\w\W+)?§\d+ *(:) *(?=(?:not )?(?:an? )?(?:valid |kernel))")


def write_out(sentences: list[Sentence]) -> None:
    """In place, for the sentences of one part."""
    for sentence in sentences:
        _write_likewise(sentence)
        if found := _MERCER.search(sentence.words):
            sentence.rewrite(*found.span(1), "it is a kernel")
        if found := _AFTER_A_COLON.match(sentence.words):
            sentence.rewrite(*found.span(1), " is ")
    for question, answer in itertools.pairwise(sentences):
        if reply := _ANSWER.match(answer.words):
            _write_answer(question, answer, reply)
    asking = [sentence for sentence in sentences if _ASKED_RULE.search(sentence.words)]
    for answer in sentences[sentences.index(asking[0]) + 1 :] if len(asking) == 1 else ():
        _write_rule(asking[0], answer)
    questions = [sentence for sentence in sentences if _ASKED.search(sentence.words)]
    if len(questions) == 1 and (reply := _LAST_WORD.match(sentences[-1].words)):
        _write_answer(questions[0], sentences[-1], reply)


def _write_rule(question: Sentence, answer: Sentence) -> None:
    """A question in words alone, as whether the sum of two kernels is one."""
    found, reply = _ASKED_RULE.search(question.words), _VERDICT.match(answer.words)
    if found and reply:
        verb = "is not" if reply[1] in ("no", "false") else "is"
        answer.rewrite(0, reply.end(), f"{found[1] or found[2]} {verb} a kernel, ")


def _write_likewise(sentence: Sentence) -> None:
    found = _LIKEWISE.search(sentence.words)
    nouns = re.findall(
        r"\b(kernel|psd|\w*definite)s?\b", sentence.words[: found.start()] if found else ""
    )
    if found and nouns:
        noun = "a kernel" if nouns[-1] == "kernel" else "psd"
        sentence.rewrite(*found.span(), f"so {found[1]} is {noun}")


def _write_answer(question: Sentence, answer: Sentence, reply: re.Match[str]) -> None:
    is_denial = reply[1] in ("no", "false")
    asked = _ASKED.search(question.words)
    stated = _STATED.search(question.words) if reply[1] != "yes" else None
    if reply[1] == "false" or stated and is_denial:  # what it answers was only quoted
        question.add("?", question.lines[-1] if question.lines else 1)
    if (found := asked or stated) is None or stated and not is_denial:
        return
    if re.search(r"\b(kernel|psd|\w*definite)\b", answer.words):
        return
    claim = f"is {'not ' * is_denial}{'a kernel' if found['noun'] == 'kernel' else 'psd'}"
    if not found["at"]:
        answer.rewrite(reply.end(), reply.end(), f": it {claim}")
    elif (clause := question.clauses[int(found["at"])]).subjects:
        answer.rewrite(reply.end(), reply.end(), f": §{len(answer.clauses)} {claim}")
        text = clause.text.partition("=")[0]
        answer.clauses.append(replace(clause, subjects=clause.subjects[-1:], links=(), text=text))
