"""What "it" and "each term" stand for in a conclusion."""

import re
from collections.abc import Iterator
from dataclasses import replace

from symkern.worksheet.documents.sentences import Sentence
from symkern.worksheet.documents.shapes import times
from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.habits import factors_of
from symkern.worksheet.models.scope import Scope
from symkern.worksheet.prose.conclusions import Conclusion
from symkern.worksheet.prose.features import is_of_two_points, points_in
from symkern.worksheet.prose.matrices import fixed_matrix
from symkern.worksheet.prose.moods import ASSERTED, mood_at

_PIECES = re.compile(
    r"\b(?:each|every|all|both)(?: of)?(?: the| these)?(?: (?P<count>two|three))? "
    r"(?P<piece>term|summand|factor)s? (?:is|are) (?:itself |also )?(?:an? )?(?:valid )?kernels?\b"
)


def with_subject(
    conclusion: Conclusion, sentence: Sentence, scope: Scope, topic: Tree | None
) -> Conclusion:
    """`topic` is the last formula of two points that the text worked on."""
    if conclusion.subject is not None:
        return conclusion
    places = re.findall(r"§(\d+)", sentence.words[: conclusion.place])
    heads = (tree for at in places[::-1] for tree in sentence.clauses[int(at)].subjects[-1:])
    for head in heads if conclusion.is_of_matrix and scope.matrix else ():
        matrix = head.args[0].bare if head.kind == "function" else head
        if fixed_matrix(scope, matrix) is not None:
            return (
                conclusion if matrix.label == scope.matrix else replace(conclusion, subject=matrix)
            )
    for at in re.findall(r"§(\d+) +(?:is|has)\b", sentence.words[: conclusion.place])[-1:]:
        clause = sentence.clauses[int(at)]
        if (
            not clause.links
            and clause.trees == [topic]
            and scope.kernel
            and "matrix" not in conclusion.text
        ):
            return replace(conclusion, is_vague=True)
    if topic and not scope.kernel and not scope.matrix:
        return replace(conclusion, subject=topic, is_vague=True, is_premise=True)
    return conclusion


def claims_on_pieces(sentence: Sentence, formula: Tree | None) -> Iterator[Conclusion]:
    """One for each term or factor of the formula above, if they are all called kernels."""
    found = _PIECES.search(sentence.words)
    if not found or not formula or not is_of_two_points(formula) or formula.has("dots"):
        return
    if mood_at(sentence.words, found.start()) != ASSERTED or "?" in sentence.words:
        return
    line, is_sure = sentence.lines[found.end() - 1], bool(found["count"])
    for piece in _pieces(formula.bare, found["piece"] == "factor", found["count"]):
        yield Conclusion(
            piece, False, False, True, line, found[0], found.end(), is_vague=not is_sure
        )


def _pieces(formula: Tree, is_product: bool, count: str | None) -> list[Tree]:
    if not is_product:
        return list(formula.args) if formula.kind == "add" else []
    factors = factors_of(formula)
    if len(factors) == {"two": 2, "three": 3, None: 0}[count]:
        return factors
    outer = [f for f in factors if len(points_in(f)) == 1]  # as in g(x)*k(x, y)*g(y)
    return [f for f in factors if f not in outer] + ([times(outer)] if outer else [])
