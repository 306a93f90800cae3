"""What the words of a sentence say of a matrix or a formula, as in "its determinant is -3"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from symkern.worksheet.documents.sentences import Clause, Sentence
from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.scope import MAPS, Scope, is_kernel_name
from symkern.worksheet.models.trials import FAILS, HOLDS
from symkern.worksheet.models.values import Value, is_symmetric
from symkern.worksheet.prose import doubts, matrices, spectra
from symkern.worksheet.prose.moods import ASSERTED, GLOSS, mood_at
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.report import PLAUSIBLE, UNCHECKED, UNKNOWN, WRONG, Mark

_COUNTS = ("zero", "one", "two", "three", "four")
_VALUE = rf"(?:§\d+|-?\d+(?:\.\d+)?|{'|'.join(_COUNTS)})"
_VALUES = rf"{_VALUE}(?: *(?:, +and|,|and) +{_VALUE})*"
_OF = r"(?: +of +(?P<of>§\d+)| of (?:the|this) (?:gram |kernel )?matrix)?"
_IS = r"(?: +(?:is|are|equals?|:))?(?: +(?:then|thus|therefore|clearly|also|just|equal to))*"
_ADVERBS = r"(?:(?:clearly|obviously|also|indeed|therefore|thus|still) )*"
_SIGNS = {"negative": "<", "positive": ">=", "nonnegative": ">=", "at most": "<=", "about": "~"}
_SIGNS |= {"approximately": "~", "at least": ">="}
_END = r"(?= *(?:[.,;:()!]|$|(?:and|so|which|with|hence|thus|therefore|while|but|because|since)\b))"
_HEDGED = re.compile(r"\b(if|iff|when\w*|unless|would|were|must|suppos\w+|assum\w+|provided)\b|\?")
_SUBJECT = re.compile(r"(§\d+)\W*(?:(?:which|that) +)?(?:ha(?:s|ve)|with|whose)? *(?:an? |the )?$")
_PRONOUN = re.compile(
    r"(?:^\W*|[,;:] *|\b(?:so|and|hence|thus|therefore|then|but|since|because|as|that|clearly) +)"
    r"(?:(?:it|this|which|(?:the|this) (?:gram |kernel )?matrix) +(?:has +(?:an? |the )?)?"
    r"|(?:its|whose|the|all(?: its| the| three| four)?|both|with) +)?$"
)
_ZERO = Tree("number", "0")


@dataclass(frozen=True)
class _Phrase:
    progress: Progress
    sentence: Sentence
    found: re.Match[str]

    def clause(self, mark: str) -> Clause:
        return self.sentence.clauses[int(mark[1:])]

    def values(self, group: str) -> list[Tree]:
        """Those of a name that is given one, as in "lambda = 3", are its last sides."""
        trees: list[Tree] = []
        for mark in re.findall(_VALUE, self.found[group] or ""):
            if mark[0] == "§":
                clause = self.clause(mark)
                equal = [link.side for link in clause.links[:1] if link.sign == "="]
                is_named = not clause.subjects or clause.subjects[0].stem
                trees += [*equal, *clause.more] if equal and is_named else clause.subjects
            else:
                size = Tree("number", str(_COUNTS.index(mark) if mark in _COUNTS else mark))
                turned = Tree("negative", "-", (Tree("number", mark[1:]),))
                trees.append(turned if mark[0] == "-" else size)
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

    def matrices(self) -> tuple[Scope, list[Tree], bool]:
        """Those that it may speak of, and whether it surely means one of them."""
        scope, found = matrices.in_hand(self.progress.scope, self.progress.mentioned)
        is_plain = not matrices.speaks_of_another(self.sentence.words)
        if (subject := self.subject) and (
            matrices.is_written_out(subject) or matrices.fixed_matrix(scope, subject) is not None
        ):
            return scope, [subject], is_plain
        if subject and any(label[0].isupper() for label in subject.names):
            return scope, [], False  # some matrix that is not given in numbers
        return scope, found, is_plain and bool(subject or _PRONOUN.search(self.before))


def _against(is_sure: bool, mark: Mark) -> Mark:
    if is_sure or mark.status != WRONG:
        return mark
    return Mark(UNKNOWN, ["It fits no matrix above. Write out the one that it speaks of."])


def of_matrices(scope: Scope, trees: list[Tree], test: spectra.Test | None) -> Mark | None:
    """It holds if it does of any of them. None if none is given in numbers."""
    values = (matrices.fixed_matrix(scope, tree) for tree in trees)
    results = [test(value) for value in values if value is not None] if test else []
    if any(holds for holds, _ in results):
        return Mark(PLAUSIBLE, ["It holds as computed (numerical)."])
    return Mark(WRONG, [f"Here {results[0][1]} (numerical)."]) if results else None


def _tested(phrase: _Phrase, test: spectra.Test | None) -> Mark | None:
    scope, trees, is_sure = phrase.matrices()
    mark = of_matrices(scope, trees, test)
    return mark and _against(is_sure, mark)


def _quantity(phrase: _Phrase) -> Mark | None:
    """A determinant, a trace or a rank."""
    progress, found = phrase.progress, phrase.found
    function, sign = found["quantity"].replace("determinant", "det"), _SIGNS.get(found["sign"], "=")
    values = phrase.values("value") if found["value"] else [_ZERO]
    if found["value"] and found["value"][0] == "§" and not phrase.clause(found["value"]).subjects:
        link = phrase.clause(found["value"]).links[0]
        sign, values = link.sign, [link.side]
    if len(values) != 1 or values[0].stem or values[0].has("unread"):
        return None
    scope, trees, is_sure = phrase.matrices()
    is_general = not values[0].names  # then a matrix with letters may be meant at some of them
    trees = [t for t in trees if not is_general or matrices.fixed_matrix(scope, t) is not None]
    marks = []
    for tree in trees:
        relation = Relation(Tree("function", function, (tree,)), sign, values[0], 0)
        if (outcome := relation.tried(scope)).status == HOLDS:
            progress.argument.note(
                scope, sign, relation.left, values[0], False, not outcome.world.sampled
            )
            return Mark(PLAUSIBLE, [f"The {found['quantity']} is as it says (numerical)."])
        marks.append(doubts.not_holding(scope.copy(), relation, outcome, False))
    words = [f"It was read as the {found['quantity']} of the matrix. "]
    return _against(is_sure, Mark(marks[0].status, [*words, *marks[0].words])) if marks else None


def _eigenvalues(phrase: _Phrase) -> Mark | None:
    place = {"smallest": 0, "least": 0, "largest": -1}.get(phrase.found["which"])
    values = phrase.values("values")
    test = spectra.has_eigenvalues(phrase.progress.scope, values, None if values[1:] else place)
    return _tested(phrase, test)


def _eigenvectors(phrase: _Phrase) -> Mark | None:
    stated = re.search(_EIGENVALUES, phrase.sentence.words)
    is_one_list = stated and phrase.sentence.words.count("eigenv") == 2
    values = stated and is_one_list and _Phrase(phrase.progress, phrase.sentence, stated)
    scope, trees = matrices.in_hand(phrase.progress.scope, phrase.progress.mentioned)
    eigenvalues = values.values("values") if values else []
    mark = of_matrices(
        scope, trees, spectra.has_eigenvectors(scope, phrase.values("vectors"), eigenvalues)
    )
    return mark and _against(not matrices.speaks_of_another(phrase.sentence.words), mark)


def _signs_of_eigenvalues(phrase: _Phrase) -> Mark | None:
    is_rounded = any("." in part.text for t in phrase.progress.mentioned for part in t.walk())
    is_negative = bool(re.search(r"\bnegative", phrase.found[0]))
    return _tested(phrase, spectra.has_least_eigenvalue(is_negative, 1e-2 if is_rounded else 1e-9))


def _regularity(phrase: _Phrase) -> Mark | None:
    is_singular = (phrase.found["word"] == "singular") != bool(phrase.found["not"])

    def test(matrix: Value) -> tuple[bool, str]:
        scaled = matrix / np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-300)
        rank = np.linalg.matrix_rank(scaled)
        return bool(rank < len(matrix)) == is_singular, f"the rank is {rank}"

    return _tested(phrase, test)


def _symmetry(phrase: _Phrase) -> Mark | None:
    scope, subject, is_denied = phrase.progress.scope, phrase.subject, bool(phrase.found["not"])
    head = subject and (subject.args[0] if subject.bare.kind == "call" else subject).label
    is_the_function = re.search(r"\b(the|this|our) (function|kernel) +$", phrase.before)
    label = scope.kernel if is_the_function else head
    if not label or (label, 2) not in scope.definitions or label in phrase.progress.stale:
        mark = _tested(phrase, lambda m: (is_symmetric(m) != is_denied, "the opposite holds"))
        return mark if mark and mark.status == WRONG and subject else None
    x, y = name("x"), name("y")
    sides = [Tree("call", "", (name(label), *pair)) for pair in ((x, y), (y, x))]
    relation = Relation(sides[0], "=", sides[1], 0)
    outcome = relation.tried(scope)
    if is_denied:
        is_definite = outcome.status == HOLDS and outcome.world.sampled.keys() <= {"x", "y"}
        return (
            Mark(WRONG, ["It is symmetric wherever tested (numerical)."]) if is_definite else None
        )
    return _refutation(scope, relation) if outcome.status == FAILS else None


def _refutation(scope: Scope, relation: Relation) -> Mark | None:
    """A remark in words gets a mark only if it fails."""
    if (outcome := relation.tried(scope)).status != FAILS:
        return None
    mark = doubts.not_holding(scope.copy(), relation, outcome, False)
    return mark if mark.status != UNCHECKED else None


def _sign(phrase: _Phrase) -> Mark | None:
    """Of a formula. That a name is positive is a hypothesis, and that a kernel is means more."""
    subject, scope = phrase.subject, phrase.progress.scope
    if not subject or subject.stem or not subject.names & {*scope.habits.points}:
        return None
    if subject.bare.kind == "call":
        label = subject.bare.args[0].label or ""
        if not scope.is_defined(label) or is_kernel_name(label) and not phrase.found["always"]:
            return None
    return _refutation(scope, Relation(subject, ">=", _ZERO, 0))


def _dimension(phrase: _Phrase) -> Mark | None:
    """A space may be named by its span, so another size is only a doubt."""
    scope = phrase.progress.scope
    maps = [d.body.bare for (n, _), d in scope.definitions.items() if n in MAPS and d.body]
    is_listed = len(maps) == 1 and maps[0].kind == "list" and not maps[0].has("dots", "call", "sub")
    (size,) = phrase.values("size")[:1] or [_ZERO]
    if not is_listed or scope.has_vectors or size.kind != "number":
        return None
    count = len(maps[0].args)
    return (
        Mark(UNKNOWN, [f"The map above has {count} features."]) if size.text != str(count) else None
    )


_EIGENVALUES = (
    rf"\b(?:(?P<which>smallest|least|largest|negative|other|only) )?eigenvalues?{_OF}{_IS}"
    rf"(?: about| approximately)? +(?P<values>{_VALUES}){_END}"
)
_Marker = Callable[[_Phrase], Mark | None]
_FACTS: dict[str, _Marker] = {
    rf"\b(?P<quantity>determinant|trace|rank){_OF}{_IS}(?: +(?P<sign>{'|'.join(_SIGNS)}))?"
    rf"(?: +(?P<value>{_VALUE})|(?<=tive)){_END}": _quantity,
    _EIGENVALUES: _eigenvalues,
    rf"(?:feature space has dimension|of the feature space is) +(?P<size>{_VALUE}){_END}": (
        _dimension
    ),
    rf"\beigenvectors?{_OF}{_IS} +(?P<vectors>{_VALUES}){_END}": _eigenvectors,
    r"(?P<vectors>§\d+) +is an eigenvector": _eigenvectors,
    rf"\beigenvalues{_OF} +are (?:all |both )?(?:positive|nonnegative){_END}"
    rf"|(?<=has a )negative eigenvalue{_END}": _signs_of_eigenvalues,
    rf"\bis {_ADVERBS}(?P<not>not )?(?P<word>invertible|nonsingular|singular){_END}": _regularity,
    rf"\bis {_ADVERBS}(?P<not>not )?symmetric{_END}": _symmetry,
    rf"\bis {_ADVERBS}(?P<always>always )?(?:positive|nonnegative){_END}": _sign,
}


def _phrases(sentence: Sentence) -> Iterator[tuple[re.Match[str], _Marker]]:
    words = sentence.words
    for pattern, mark_it in _FACTS.items() if not _HEDGED.search(words) else ():
        for found in re.finditer(pattern, words):
            is_denied = re.search(r"\b(not|no|never)\b[^,;]*$", words[: found.start()])
            if mood_at(words, found.start()) in (ASSERTED, GLOSS) and not is_denied:
                yield found, mark_it


def mark_facts(progress: Progress, sentence: Sentence) -> None:
    for found, mark_it in _phrases(sentence):
        subject = _SUBJECT.search(sentence.words[: found.start()])
        start = subject.start() if subject and found[0].startswith("is") else found.start()
        line, text = sentence.lines[found.end() - 1], sentence.shown(start, found.end())
        progress.guarded(line, text, partial(mark_it, _Phrase(progress, sentence, found)))
