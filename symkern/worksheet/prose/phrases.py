"""Writes as one clause what is spread over words and formulas, as "k -> 0 as t -> 1" is."""

import re
from dataclasses import replace

from symkern.worksheet.documents.sentences import Clause, Link, Sentence
from symkern.worksheet.documents.trees import NOTHING, Tree, name, numeral
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import MAPS, letter_of

_MAP = re.compile(
    r"^[^§]*\b(?:the|our|its|a) feature (?:map|vector)(?: is| is given by| is therefore|:)? +§0"
)
_QUANTITIES = {"det": "determinant", "tr": "trace", "trace": "trace", "rank": "rank"}
_QUANTITY_WORDS = tuple(_QUANTITIES.values())
_OF_IT = re.compile(
    r"\b(?:it is a kernel with feature map|so the features are)"
    r" +(§\d+(?: *(?:,|and) +§\d+)*) *(?:\W*$|, and)"
)
_PRODUCT = re.compile(r"\b(?:this|which) is the (?:inner|dot) product of +§(\d+) +and +§(\d+)")
_EQUALITY = re.compile(r"§(\d+)[ ,]*with equality (?:only if|only for|iff|if and only if) +§(\d+)")
_APPROACH = r"\bas +§(\d+)"


def write_out(sentences: list[Sentence]) -> None:
    """In place, for the sentences of one part."""
    trees = (tree for s in sentences for clause in s.clauses for tree in clause.trees)
    has_map = any(letter_of(label) in MAPS for tree in trees for label in tree.names)
    for sentence in sentences:
        _write_limits(sentence)
        _write_quantities(sentence)
        _write_lets(sentence)
        _write_product(sentence)
        _write_strictness(sentence)
        if not has_map and _MAP.match(sentence.words):
            _name_the_map(sentence, 0)
        elif not has_map and (found := _OF_IT.search(sentence.words)):
            _name_the_map(sentence, *map(int, re.findall(r"\d+", found[1])))


def _as_equation(clause: Clause, left: Tree, sign: str, right: Tree, text: str) -> Clause:
    return replace(clause, subjects=(left,), links=(Link(sign, right, clause.line, text),))


def _arrow(clause: Clause) -> Tree | None:
    is_alone = len(clause.subjects) == 1 and not clause.links
    return clause.subjects[0] if is_alone and clause.subjects[0].text == "->" else None


def _write_limits(sentence: Sentence) -> None:
    """Only where one approach is named, so that it is clear what each arrow depends on."""
    named = [sentence.clauses[int(at)] for at in re.findall(_APPROACH, sentence.words)]
    approaches = [clause for clause in named if _arrow(clause)]
    if len(approaches) != 1:
        return
    variable, target = (below := approaches[0].subjects[0]).args
    if variable.kind == "bars" and variable.names == {"x", "y"} and target.kind == "infinity":
        below = replace(below, args=(name("y"), target))
    if below.args[0].kind != "name":
        return
    for found in re.finditer(
        r"§(\d+) +(?:tends|goes|converges) to +(?:§(\d+)|(\d+))\W*$", sentence.words
    ):
        clause = sentence.clauses[int(found[1])]
        end = numeral(found[3]) if found[3] else sentence.clauses[int(found[2])].trees[0]
        if len(clause.trees) == 1:
            written = Tree("join", "->", (clause.trees[0], end))
            text = sentence.shown(*found.span())
            sentence.clauses[int(found[1])] = replace(clause, subjects=(written,), text=text)
    for at, clause in enumerate(sentence.clauses):
        arrow = _arrow(clause)
        if (
            arrow
            and clause not in approaches
            and arrow.args[0].args
            and not arrow.args[1].has("infinity")
        ):
            limit = Tree("limit", "", (arrow.args[0], below, NOTHING))
            text = f"{clause.text} as {approaches[0].text}"
            sentence.clauses[at] = _as_equation(clause, limit, "=", arrow.args[1], text)


def _write_quantities(sentence: Sentence) -> None:
    """Both `det = a = b` and "determinant = a = b" become "determinant" and `a = b`."""
    for at, clause in enumerate(sentence.clauses):
        start = re.search(rf" *§{at}\b", sentence.words)
        if start is None or not clause.links:
            continue
        if word := clause.subjects and _QUANTITIES.get(clause.subjects[-1].label or ""):
            sentence.rewrite(start.start(), start.start(), f" {word}")
        elif clause.subjects or not sentence.words[: start.start()].endswith(_QUANTITY_WORDS):
            continue
        first, *rest = clause.links
        sentence.clauses[at] = (
            replace(clause, subjects=(first.side,), links=tuple(rest))
            if first.sign == "="
            else replace(clause, subjects=())
        )


def _write_lets(sentence: Sentence) -> None:
    for found in re.finditer(r"\blet +§(\d+) +be +§(\d+) *(?:[.,;]|$|and|so)", sentence.words):
        first, second = (sentence.clauses[int(at)] for at in found.groups())
        if len(first.trees) == len(second.trees) == 1 and not first.links + second.links:
            sides = sorted((*first.trees, *second.trees), key=lambda side: not side.stem)
            text = sentence.shown(found.start(1) - 1, found.end(2))
            sentence.clauses[int(found[1])] = _as_equation(first, sides[0], "=", sides[1], text)
            sentence.clauses[int(found[2])] = replace(second, subjects=(sides[0],))


def _write_product(sentence: Sentence) -> None:
    """ "This is the inner product of a and b" goes on from the formula above."""
    if found := _PRODUCT.search(sentence.words):
        first, second = (sentence.clauses[int(at)] for at in found.groups())
        vectors = (*first.trees, *second.trees)
        if len(vectors) == 2 and all(vector.has("list", "matrix") for vector in vectors):
            link = Link("=", Tree("inner", "", vectors), first.line, sentence.shown(*found.span()))
            sentence.clauses[int(found[1])] = replace(first, subjects=(), links=(link,))
            sentence.clauses[int(found[2])] = replace(second, is_remark=True)
            sentence.rewrite(*found.span(), f"this is §{found[1]} §{found[2]}")


def _write_strictness(sentence: Sentence) -> None:
    """A form that is ">= 0, with equality only if c = 0" is said to be strictly positive."""
    if found := _EQUALITY.search(sentence.words):
        form, case = (sentence.clauses[int(at)] for at in found.groups())
        is_null = [link.side.text for link in case.links] == ["0"] and case.trees[0].kind == "name"
        if is_null and form.links and (form.links[-1].sign, form.trees[-1].text) == (">=", "0"):
            links = (*form.links[:-1], replace(form.links[-1], sign=">"))
            sentence.clauses[int(found[1])] = replace(form, links=links)
            sentence.clauses[int(found[2])] = replace(case, links=())


def _name_the_map(sentence: Sentence, *places: int) -> None:
    """It may be given as one formula, or as a list of them."""
    clauses = [sentence.clauses[at] for at in places]
    parts = tuple(tree for clause in clauses for tree in clause.subjects)
    if not parts or any(clause.links for clause in clauses):
        return
    features = Tree("list", "()", parts) if parts[1:] else parts[0]
    points = features.names & set(POINTS)
    if features.has("list", "matrix", "function") and len(points) == 1:
        call = Tree("call", "", (name("phi"), name(min(points))))
        sentence.clauses[places[0]] = _as_equation(
            clauses[0], call, ":=", features, clauses[0].text
        )
