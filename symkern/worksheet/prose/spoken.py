"""A phrase that states a fact in words: its numbers, its subject, and whether it is asserted."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from symkern.worksheet.documents.sentences import Clause, Sentence
from symkern.worksheet.documents.trees import Tree, numeral
from symkern.worksheet.models.scope import Scope, is_kernel_name
from symkern.worksheet.prose import matrices, spectra
from symkern.worksheet.prose.moods import ASSERTED, GLOSS, mood_at
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.report import UNKNOWN, WRONG, Mark

_COUNTS = ("zero", "one", "two", "three", "four")
VALUE = rf"(?:§\d+|-?\d+(?:[./]\d+)?|{'|'.join(_COUNTS)})"
VALUES = rf"{VALUE}(?: *(?:, +and|,|and) +{VALUE})*"
ADVERBS = r"(?:(?:clearly|obviously|also|indeed|therefore|thus|still) )*"
END = (  # of a phrase, so that nothing qualifies it
    r"(?= *(?:[,;:()!]|\.(?!\d)|$|(?:and|so|which|with|hence|thus|therefore|while|but|because|since"
    r"|respectively|not)\b))"
)
ZERO = Tree("number", "0")
_HEDGED = re.compile(r"\b(if|iff|when\w*|unless|would|were|must|suppos\w+|assum\w+|provided)\b|\?")
_DENIED = re.compile(r"\b(not|no|never)\b((?!because|since)[^,;])*$")
_MOST_PHRASES = 20
_TOO_LONG = Mark(UNKNOWN, ["The sentence states too much to follow. Split it."])
_SUBJECT = re.compile(r"(§\d+)\W*(?:(?:which|that) +)?(?:ha(?:s|ve)|with|whose)? *(?:an? |the )?$")
_PRONOUN = re.compile(
    r"(?:^\W*|[,;:] *|\b(?:so|and|hence|thus|therefore|then|but|since|because|as|that|clearly) +)"
    r"(?:(?:it|this|which|(?:the|this) (?:gram |kernel )?matrix) +(?:has +(?:an? |the )?)?"
    r"|(?:its|whose|the|all(?: its| the| three| four)?|both|with|(?:comput|calculat)ing the) +)?$"
)


@dataclass(frozen=True)
class Phrase:
    progress: Progress
    sentence: Sentence
    found: re.Match[str]

    def clause(self, mark: str) -> Clause:
        return self.sentence.clauses[int(mark[1:])]

    def values(self, group: str) -> list[Tree]:
        """Of a name that is given one, as in "lambda = 3", it is the side after the name."""
        trees: list[Tree] = []
        for mark in re.findall(VALUE, self.found[group] or ""):
            if mark[0] != "§":
                trees.append(numeral(str(_COUNTS.index(mark)) if mark in _COUNTS else mark))
                continue
            clause = self.clause(mark)
            equal = [link.side for link in clause.links[:1] if link.sign == "="]
            is_named = not clause.subjects or clause.subjects[0].stem
            trees += [*equal, *clause.more] if equal and is_named else clause.subjects
        return trees

    @property
    def before(self) -> str:
        return self.sentence.words[: self.found.start()]

    @property
    def subject(self) -> Tree | None:
        """The formula of which it speaks, if it names one."""
        owner = self.found.groupdict().get("of")
        marks = [owner] if owner else _SUBJECT.findall(self.before)
        return self.clause(marks[0]).trees[-1] if marks else None

    def in_hand(self) -> tuple[Scope, list[Tree], bool]:
        """All the matrices above, and whether it cannot mean one that is made from them."""
        scope, found = matrices.in_hand(self.progress.scope, self.progress.mentioned)
        return scope, found, not matrices.speaks_of_another(self.progress.words)

    def matrices(self) -> tuple[Scope, list[Tree], bool]:
        """Those that it may speak of, and whether it surely means one of them."""
        scope, found, is_plain = self.in_hand()
        if (subject := self.subject) and (
            matrices.is_written_out(subject) or matrices.fixed_matrix(scope, subject) is not None
        ):
            return scope, [subject], not matrices.speaks_of_another(self.sentence.words)
        if subject and any(
            label[0].isupper() or is_kernel_name(label) and subject.args[1:]
            for label in subject.names
        ):
            return scope, [], False  # some matrix that is not given in numbers
        return scope, found, is_plain and bool(subject or _PRONOUN.search(self.before))

    def tested(self, test: spectra.Test | None) -> Mark | None:
        scope, trees, is_sure = self.matrices()
        return unless_vague(spectra.mark_of_any(scope, trees, test), is_sure)


Marker = Callable[[Phrase], Mark | None]


def unless_vague(mark: Mark | None, is_sure: bool) -> Mark | None:
    if is_sure or mark is None or mark.status != WRONG:
        return mark
    return Mark(UNKNOWN, ["It fits no matrix above. Write out the one that it speaks of."])


def mark_phrases(progress: Progress, sentence: Sentence, markers: Mapping[str, Marker]) -> None:
    words = sentence.words
    patterns = markers.items() if not _HEDGED.search(words) else ()
    phrases = ((m, marker) for pattern, marker in patterns for m in re.finditer(pattern, words))
    for count, (found, mark_it) in enumerate(phrases):
        before, line = words[: found.start()], sentence.lines[found.end() - 1]
        if count == _MOST_PHRASES:
            return progress.guarded(line, found[0], lambda: _TOO_LONG)
        if mood_at(words, found.start()) in (ASSERTED, GLOSS) and not _DENIED.search(before):
            subject = _SUBJECT.search(before) if found[0].startswith("is") else None
            text = sentence.shown((subject or found).start(), found.end())
            progress.guarded(line, text, partial(mark_it, Phrase(progress, sentence, found)))
