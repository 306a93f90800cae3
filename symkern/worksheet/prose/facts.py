"""What the words of a sentence say of a matrix, as in "its determinant is -3"."""

import re
from dataclasses import replace

import numpy as np

from symkern.worksheet.documents.shapes import times
from symkern.worksheet.documents.trees import Tree, name, numeral
from symkern.worksheet.models.scope import Scope
from symkern.worksheet.models.trials import FAILS, HOLDS, example_in
from symkern.worksheet.models.values import Value
from symkern.worksheet.prose import doubts, matrices, spectra
from symkern.worksheet.prose.integral_spectra import mark_of_operator
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.prose.spoken import (
    ADVERBS,
    END,
    VALUE,
    VALUES,
    ZERO,
    Marker,
    Phrase,
    unless_vague,
)
from symkern.worksheet.report import PLAUSIBLE, UNKNOWN, WRONG, Mark

_OF = r"(?: +of +(?P<of>§\d+)| of (?:the|this) (?:gram |kernel |integral )?(?:matrix|operator))?"
_IS = r"(?: +(?:is|are|equals?|gives|(?:comes?|works?|turns?) out (?:as|to|to be))| *:)?"
_IS += r"(?: +(?:then|thus|therefore|clearly|also|just|equal to))*"
_SIGNS = {"negative": "<", "positive": ">=", "nonnegative": ">=", "at most": "<=", "about": "~"}
_SIGNS |= {"approximately": "~", "at least": ">="}
_EIGENVALUES = (
    rf"\b(?:(?P<which>smallest|least|largest|negative|other|only) )?eigenvalues?{_OF}{_IS}"
    rf"(?: about| approximately)? +(?P<values>{VALUES}){END}"
)


def _stated_value(phrase: Phrase) -> tuple[str, Tree] | None:
    mark, sign = phrase.found["value"], _SIGNS.get(phrase.found.groupdict().get("sign") or "", "=")
    values = phrase.values("value") if mark else [ZERO]
    if mark and mark[0] == "§" and not phrase.clause(mark).subjects:
        link = phrase.clause(mark).links[0]
        sign, values = link.sign, [link.side]
    is_value = len(values) == 1 and not values[0].stem and not values[0].has("unread")
    return (sign, values[0]) if is_value else None


def _mark_as(phrase: Phrase, what: str, scope: Scope, formulas: list[Tree]) -> Mark | None:
    """It holds if the value that it states is that of any of the formulas."""
    if (stated := _stated_value(phrase)) is None:
        return None
    marks = []
    for relation in (Relation(formula, *stated, 0) for formula in formulas):
        if (outcome := relation.tried(scope)).status == HOLDS:
            is_concrete = not outcome.world.sampled
            phrase.progress.argument.note(
                scope, stated[0], relation.left, stated[1], False, is_concrete
            )
            return Mark(PLAUSIBLE, [f"The {what} is as it says (numerical)."])
        marks.append(doubts.not_holding(scope.copy(), relation, outcome, False))
    return (
        Mark(marks[0].status, [f"It was read as the {what}. ", *marks[0].words]) if marks else None
    )


def _quantity(phrase: Phrase) -> Mark | None:
    """A determinant, a trace or a rank."""
    what, (scope, trees, is_sure) = phrase.found["quantity"], phrase.matrices()
    if not any(value.names for value in phrase.values("value")):  # then it is at some values
        trees = [tree for tree in trees if matrices.fixed_matrix(scope, tree) is not None]
    formulas = [Tree("function", what.replace("determinant", "det"), (tree,)) for tree in trees]
    return unless_vague(_mark_as(phrase, f"{what} of the matrix", scope, formulas), is_sure)


def _weights(phrase: Phrase) -> tuple[Tree | None, bool]:
    """Those that were chosen last, and whether this very sentence gives them."""
    if found := re.search(r"\bvector +(§\d+) +$", phrase.before):
        return phrase.clause(found[1]).trees[-1], True
    labels = (label for (label, count), _ in reversed(phrase.progress.defined) if not count)
    vector = next((name(label) for label in labels if label in (*"acuvwz", "alpha")), None)
    return vector, any(vector in clause.subjects for clause in phrase.sentence.clauses)


def _form(phrase: Phrase) -> Mark | None:
    """Its value at the weights that were chosen last."""
    scope, trees, is_plain = phrase.in_hand()
    vector, is_at_hand = _weights(phrase)
    size = np.size(matrices.fixed_value(scope, vector)) if vector else 0
    is_number = not any(value.names - {"e", "pi"} for value in phrase.values("value"))
    is_named = "form" in phrase.found[0]
    if vector is None or size < 2 or not is_number or vector.text in scope.chosen:
        return None
    if not (is_named or is_at_hand or "sum" in phrase.found[0]):
        return None
    row = Tree("function", "vec", (vector,))
    fitting = (t for t in trees if np.size(matrices.fixed_matrix(scope, t)) == size**2)
    forms = [Tree("inner", "", (row, times([Tree("bracket", "", (t,)), row]))) for t in fitting]
    return unless_vague(_mark_as(phrase, "quadratic form", scope, forms), is_plain and is_named)


def _combination(phrase: Phrase) -> Mark | None:
    """Of the matrices that were written out before it."""
    clause, words = phrase.clause(phrase.found["value"]), phrase.found["operation"]
    *tables, last = [t for t in phrase.progress.mentioned if matrices.is_written_out(t)] or [ZERO]
    if clause.trees != [last] or len(tables) != (1 if words == "inverse" else 2):
        return None
    if words == "inverse":
        formulas = [Tree("power", "", (tables[0], numeral("-1")))]
    elif words == "difference":
        formulas = [
            Tree("add", "", (a, Tree("negative", "-", (b,)))) for a, b in (tables, tables[::-1])
        ]
    else:
        formulas = [Tree(*(("add", "") if words == "sum" else ("join", "o")), tuple(tables))]
    return _mark_as(phrase, words, phrase.progress.scope, formulas)


def _approximation(phrase: Phrase) -> Mark | None:
    """Of the last side above, if that is a number."""
    scope, above = phrase.progress.scope, phrase.progress.above
    if (
        above is None
        or above.names - {"e", "pi"}
        or above.has("list", "matrix")
        or above.text == "0"
    ):
        return None
    return _mark_as(phrase, "value", scope, [above])


def _unwritten(phrase: Phrase) -> Mark | None:
    """A result that only words tie to what it is the value of."""
    if any(phrase.clause(mark).links for mark in re.findall(r"§\d+", phrase.found["value"])):
        return None
    return Mark(UNKNOWN, ["A value that is given in words is not checked. Write an equation."])


def _eigenvalues(phrase: Phrase) -> Mark | None:
    place = {"smallest": 0, "least": 0, "largest": -1}.get(phrase.found["which"])
    values = phrase.values("values")
    test = spectra.has_eigenvalues(phrase.progress.scope, values, None if values[1:] else place)
    mark = phrase.tested(test) if test else _symbolic_eigenvalues(phrase, values)
    is_of_matrix = "matrix" in phrase.progress.words or phrase.subject
    return mark or (None if is_of_matrix else mark_of_operator(phrase.progress, values))


def _symbolic_eigenvalues(phrase: Phrase, values: list[Tree]) -> Mark | None:
    """Of the last matrix, if they are in its letters."""
    scope, trees, is_sure = phrase.matrices()
    table = next(filter(matrices.is_written_out, trees), None)
    letters = frozenset[str]().union(*(value.names for value in values))
    if table is None or not set() < letters <= table.names:
        return None
    for value in values:
        outcome = Relation(_shifted_determinant(table, value), "=", ZERO, 0).tried(scope)
        if outcome.status == FAILS and not letters & scope.lost.keys():
            words = f"{example_in(outcome.world)}one of them is no eigenvalue (numerical)."
            return unless_vague(Mark(WRONG, [words]), is_sure)
    return None


def _shifted_determinant(matrix: Tree, shift: Tree) -> Tree:
    less = Tree("negative", "-", (times([Tree("bracket", "", (shift,)), name("I")]),))
    return Tree("function", "det", (Tree("add", "", (matrix, less)),))


def _one_eigenvalue(phrase: Phrase) -> Mark | None:
    scope, trees, is_plain = phrase.in_hand()
    test = spectra.has_eigenvalues(scope, phrase.values("values"))
    return unless_vague(spectra.mark_of_any(scope, trees, test), is_plain)


def _eigenvectors(phrase: Phrase) -> Mark | None:
    words, (scope, trees, is_plain) = phrase.sentence.words, phrase.in_hand()
    stated = re.search(_EIGENVALUES, words) if words.count("eigenv") == 2 else None
    values = Phrase(phrase.progress, phrase.sentence, stated).values("values") if stated else []
    values = phrase.values("own") if phrase.found.groupdict().get("own") else values
    test = spectra.has_eigenvectors(scope, phrase.values("vectors"), values, "respectiv" in words)
    return unless_vague(spectra.mark_of_any(scope, trees, test), is_plain)


def _signs_of_eigenvalues(phrase: Phrase) -> Mark | None:
    is_rounded = any("." in part.text for t in phrase.progress.mentioned for part in t.walk())
    words, slack = phrase.found[0], 1e-2 if is_rounded else 1e-9
    if "definite" in words:
        signs = (-1, 1) if "indefinite" in words else (-1,)
        return phrase.tested(spectra.has_signs(signs, () if signs[1:] else (1,), slack))
    if re.search(r"are (\w+ )*negative", words):
        return phrase.tested(spectra.has_signs((-1,), (1,), slack))
    if re.search(r"\bnegative", words):
        return phrase.tested(spectra.has_signs((-1,), (), slack))
    return phrase.tested(spectra.has_signs((), (-1,), slack))


def _minors(phrase: Phrase) -> Mark | None:
    scope, trees, _ = phrase.in_hand()
    return spectra.mark_of_any(scope, trees, spectra.has_minors(scope, phrase.values("values")))


def _characteristic(phrase: Phrase) -> Mark | None:
    """Either sign convention will do."""
    scope, trees, is_sure = phrase.matrices()
    letters = {label for value in phrase.values("value") for label in value.names}
    if letters not in ({"lambda"}, {"t"}) or scope.is_defined(min(letters)):
        return None
    fixed = (tree for tree in trees if matrices.fixed_matrix(scope, tree) is not None)
    dets = [_shifted_determinant(tree, name(min(letters))) for tree in fixed]
    scope = replace(scope, universal=scope.universal | letters)
    signed = [*dets, *(Tree("negative", "-", (det,)) for det in dets)]
    return unless_vague(_mark_as(phrase, "characteristic polynomial", scope, signed), is_sure)


def _regularity(phrase: Phrase) -> Mark | None:
    is_singular = (phrase.found["word"] == "singular") != bool(phrase.found["not"])

    def test(matrix: Value) -> tuple[bool, str]:
        scaled = matrix / np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-300)
        rank = np.linalg.matrix_rank(scaled)
        return bool(rank < len(matrix)) == is_singular, f"the rank is {rank}"

    return phrase.tested(test)


OF_MATRICES: dict[str, Marker] = {
    rf"\b(?P<quantity>determinant|trace|rank){_OF}{_IS}(?: +(?P<sign>{'|'.join(_SIGNS)}))?"
    rf"(?: +(?P<value>{VALUE})|(?<=tive)){END}": _quantity,
    rf"\b(?:(?:quadratic form|double sum){_IS}|we get|gives|the sum is)"
    rf" +(?P<value>{VALUE}){END}": _form,
    rf"\bleading (?:principal )?minors{_OF}{_IS} +(?P<values>{VALUES}){END}": _minors,
    rf"\bcharacteristic polynomial{_OF}{_IS} +(?P<value>§\d+){END}": _characteristic,
    rf"^\W*(?:so |hence |thus )?the (?:\w+ )?(?:distance|norm)\b[^,.]* is(?: at most)?"
    rf" +(?P<value>{VALUE})\W*$": _unwritten,
    r"\b(?:their|its) (?P<operation>sum|difference|(?:hadamard|entrywise) product|inverse) is"
    rf" +(?P<value>§\d+){END}": _combination,
    rf"\b(?:this|which) is (?P<sign>about|approximately) +(?P<value>{VALUE}){END}": _approximation,
    _EIGENVALUES: _eigenvalues,
    rf"(?<![\w§])(?P<values>{VALUE}) +is an eigenvalue": _one_eigenvalue,
    rf"\beigenvectors?(?: for +(?P<own>{VALUE}))?{_OF}{_IS}"
    rf" +(?P<vectors>{VALUES}){END}": _eigenvectors,
    rf"\b(?:eigenvalue|for) +(?P<own>{VALUE}) +(?:has|the) (?:the )?eigenvector(?: is)?"
    r" +(?P<vectors>§\d+)": _eigenvectors,
    r"(?P<vectors>§\d+) +is an eigenvector": _eigenvectors,
    rf"\beigenvalues{_OF} +are {ADVERBS}(?:all |both )?(?:positive|(?:non)?negative){END}"
    rf"|(?<=has a )negative eigenvalue{END}"
    rf"|\bis {ADVERBS}(?:negative (?:semi)?|in)definite{END}": _signs_of_eigenvalues,
    rf"\b(?:is (?:psd and )?|has ){ADVERBS}(?P<not>not )?"
    rf"(?P<word>invertible|nonsingular|singular|full rank){END}": _regularity,
}
