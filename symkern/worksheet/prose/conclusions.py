"""Finds the sentences that say that something is, or is not, a kernel or semidefinite."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symkern.worksheet.documents.sentences import Clause, Sentence
from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.prose.moods import ASSERTED, CHOSEN, CONDITION, GOAL, mood_at

_SEMIDEFINITE = (
    r"psd|pds?|sps?d|positive (?:semi)?defin(?:ite|ed?)|semi-?positive definite"
    r"|nonnegative definite"
)
_CLAIM = re.compile(
    r"(?:\b(?P<verb>is|are|remains|defines|must be|cannot be|can not be|fails? to be|(?:need"
    r"|may|might) not be"
    r"|makes? +(?P<object>§\d+))|^\W*(?:\w[.):]\W*)?(?=(?:yes|no|not|valid)\b)"
    r"|(?:=>|so|thus|hence|therefore) +(?=valid|not |an? (?:valid )?kernel\W*$))"
    r"(?P<middle>(?:[ ,(]*\b(?:yes|no|not|never|also|indeed|still|always|necessarily|again"
    r"|clearly|therefore|thus|then|(?<!not )strictly"
    r"|itself|both|all|in general|an?|symmetric and|symmetric|guaranteed to be|valid|mercer"
    r"|real|legitimate|(?:inner|dot)[- ]product"
    rf"|proper|reproducing|(?:{_SEMIDEFINITE})(?= +kernel))\b\)?)*) *"
    rf"\b(?P<noun>kernels?(?! +(?:matri|trick|method|of))|covariance function"
    rf"|(?:(?<=valid )|(?<=not a )|(?<=not be a ))(?:gram|kernel) matrix(?! +(?:of|for))"
    rf"|{_SEMIDEFINITE}"
    rf"|valid(?!\s*[a-z])|one(?= too|\W*$))\b"
)
_FORMULAS = re.compile(
    r"((?:§\d+ *(?:,|and|, and) *)*§\d+)(?: +on +(?:§\d+|the \w+ \w+))?(?: *,? *which)? *$"
)
_PRONOUN = re.compile(
    r"(?:^\W*|\b(?:it|this|that|which|(?:the|this|our|their|its|every|s) (?:\w+ ){0,2}(?:gaussian"
    r"|function|kernel|matrix|result|answer|difference|similarity)"
    r"|the gaussian|so|, and))\W*$"
)
_PREPOSITION = re.compile(
    r"(?<!matrix )\b(of|than|in|to|with|by|from|at|on|for|times|between|each|every|any) +$"
)
_BY_A_REASON = re.compile(
    r"\b(so|hence|thus|therefore)\W+by [^§,.]{0,30}\b(definition|condition)( of [a-z ]+,)?\W*$"
)
_CONCLUDING = (
    r"\b(therefore|thus|hence|so|conclude|shows|proves|makes|follows)\b.*"
    r"\b(kernel|mercer|definite(ness)?|semidefinite(ness)?|psd|answer is yes)\b"
)
_ON_CONDITION = re.compile(
    r" +(?P<words>iff|if and only if|(?:only |exactly |precisely )?(?:if|when)"
    r"|(?:only |exactly )?for) +§(?P<clause>\d+)\W*$"
)
_ANOTHER = re.compile(
    r"\b(difference|gaussian|which|first|former|resulting matrix|new matrix|shifted)\b"
)
# A subject that is made from what is in hand, to which a later "it" points.
_DERIVED = re.compile(
    r"(?:^\W*|, +|\b(?:then|but|and) +)(?:(?:its|their) (?!det|eigen|trace|gram|kernel|diagonal"
    r"|entr|minor|feature|value|quadratic)|the (?:first|second|entrywise|elementwise) "
    r"|the (?:numerator|denominator|exponent|term|factor) "
    r"|(?:add|subtract|shift|multiply|divid|scal|negat|squar)ing\b)"
)
_ASKING = re.compile(
    r"\b(look(ing)? for|find all|determine|for wh(ich|at)"
    r"|give an example|thought|guessed)\b"
)


@dataclass(frozen=True)
class Conclusion:
    """With no `subject` it is about the kernel, or the matrix, in hand."""

    subject: Tree | None
    is_denied: bool
    is_of_matrix: bool
    is_premise: bool  # it is given as the reason for something else
    line: int
    text: str
    place: int
    domain: Tree | None = None
    is_supposed: bool = False
    is_vague: bool = False  # its words may point to another function than the one in hand
    condition: Clause | None = None  # under which alone it is claimed
    is_strict: bool = False
    is_sufficient: bool = True  # of that condition
    is_necessary: bool = False
    hypotheses: frozenset[str] | None = None  # the names after its "if", if it follows "then"


def conclusions_in(sentence: Sentence) -> Iterator[Conclusion]:
    words = sentence.words
    for found in _CLAIM.finditer(words) if not words.rstrip().endswith("?") else ():
        before = found["object"] or words[: found.start()]
        formulas, pronoun = _FORMULAS.search(before), _PRONOUN.search(before)
        if re.match("thus|hence|therefore", found[0]):
            formulas, pronoun = (
                re.search(r"(§\d+)(?= +is an? [^§]*$)", before),
                re.search("$", before),
            )
        start = (
            formulas.start()
            if formulas and not found["object"]
            else pronoun.start()
            if pronoun
            else found.start()
        )
        is_hedged = re.match(
            r"[ ,]*(\w+ ){0,2}(iff|if|when|only|unless|provided|as long|exactly|strict)\b",
            words[found.end() :],
        ) or re.search(r"\b(iff|only if|(exactly|precisely) (when|if|for))\b", words[found.end() :])
        is_hedged = is_hedged or re.match(r"\W*(false\b|no\W*$|t/f)", words[found.end() :])
        bound = _ON_CONDITION.match(words, found.end())
        condition = sentence.clauses[int(bound["clause"])] if bound else None
        if bound and condition and bound["words"] == "for" and condition.trees[0].kind != "bars":
            bound = condition = None  # the scope has taken in that bound
        is_hedged = (None if condition else is_hedged) or _ASKING.search(words, 0, start)
        mood = ASSERTED if _BY_A_REASON.search(words, 0, start) else mood_at(words, start)
        is_conditional = mood == CONDITION and re.search(
            r"\b(if|when|whenever)\b[^,]*$", words[:start]
        )
        if mood == GOAL or is_conditional or is_hedged or not formulas and not pronoun:
            continue
        if formulas and not found["object"] and _PREPOSITION.search(words[:start]):
            continue
        clauses = (
            [sentence.clauses[int(at)] for at in re.findall(r"§(\d+)", formulas[1])]
            if formulas
            else []
        )
        clauses = [c for c in clauses if not c.links] if found["verb"] == "are" else clauses[-1:]
        trees = [tree for clause in clauses for tree in clause.subjects or clause.trees[-1:]]
        trees = [part for t in trees for part in (t.args if t.text == "{}" else [t])]
        if any(tree.text == "\\{\\}" for tree in trees):  # "for any set {...} is psd"
            continue
        subjects: list[Tree | None] = [*trees]
        is_denied = bool(re.search(r"\b(not|never|cannot|fails?|is +no)\b", found[0]))
        is_premise = (
            bool(re.search(r"\b(since|because|as|both|each)\W*$", words[:start]))
            and not (found["verb"] == "is" and formulas and "," in formulas[1])
            or bool(re.match(r" *, *so (?:we can write )?§", words[found.end() :]))
            and not start
            or mood != ASSERTED
            and not is_denied
        )
        is_of_matrix = "matrix" in words[start : found.end()] or bool(
            re.fullmatch(_SEMIDEFINITE, found["noun"])
        )
        line = sentence.lines[found.start("noun")]
        named = re.match(r" +(?:on|over) +(?:all of +)?§(\d+)", words[found.end() :])
        named = named or re.match(r"\W*(?:but )?(?:on|over) +(?:all of +)?§(\d+)", words)
        domain = sentence.clauses[int(named[1])] if named else None
        # "It" is the formula that the sentence opens with, if it opens with one.
        opening = re.match(r"\W*§(\d+)", words)
        first = sentence.clauses[int(opening[1])] if opening and not formulas else None
        is_topic = (
            first
            and not first.links
            and len(first.subjects) == 1
            and len(first.subjects[0].names & set(POINTS)) == 2
        )
        topic = first.subjects[0] if first and is_topic else None
        is_vague = _ANOTHER.search(words, start, found.start()) or _DERIVED.search(words, 0, start)
        for subject in subjects if formulas else [topic]:
            yield Conclusion(
                subject,
                is_denied,
                is_of_matrix,
                is_premise,
                line,
                sentence.shown(start, found.end()).lstrip(",.:;) "),
                found.end(),
                domain.subjects[0] if domain and not domain.links else None,
                mood == CHOSEN,
                subject is None and bool(is_vague),
                condition,
                "strictly" in found[0],
                not (bound and bound["words"].startswith("only")),
                bool(bound and bound["words"] not in ("if", "when", "for")),
                _hypotheses(sentence, found.start()),
            )


def _hypotheses(sentence: Sentence, end: int) -> frozenset[str] | None:
    if not (found := re.search(r"\bif\b(.*)\bthen\b", sentence.words[:end])):
        return None
    clauses = (sentence.clauses[int(at)] for at in re.findall(r"§(\d+)", found[1]))
    heads = (t for c in clauses if not c.links or c.links[0].side.stem for t in c.subjects)
    return frozenset(tree.label or "" for tree in heads)


def speaks_of_a_derived_one(words: str) -> bool:
    return bool(
        re.search(
            r"\b(its|their) (negative|reciprocal|difference|inverse|product)\b"
            r"|\bof (each|every) entry",
            words,
        )
    )


def asks_for_a_proof(sentence: Sentence) -> bool:
    words = sentence.words
    return any(re.search(r"\b(show|prove)\b", words[: m.start()]) for m in _CLAIM.finditer(words))


def hints_at_a_conclusion(sentence: Sentence) -> bool:
    """Whether it may say that the function in hand is a kernel, in words that are not read."""
    found = re.search(_CONCLUDING, sentence.words)
    is_hedged = re.search(r"\b(not?|never|cannot|fails?|if|iff|unless|would)\b|\?", sentence.words)
    return bool(found and not is_hedged)
