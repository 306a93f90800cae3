"""A quadratic form that is >= 0 indeed, but not for any reason that the text gives."""

import re

from symkern.worksheet.documents.sentences import Sentence
from symkern.worksheet.documents.trees import Tree, free_indices
from symkern.worksheet.models.habits import factors_of
from symkern.worksheet.models.scope import MAPS, is_kernel_name, letter_of
from symkern.worksheet.models.trials import FAILS, Outcome
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.report import GAP, UNKNOWN, Mark

CIRCULAR = "That it has a feature map is the claim itself: the map must be given."
_CITED = re.compile(
    r"schur|hadamard|wise|kronecker|tensor|products? of|\b(part|lemma|theorem|rule|lecture|class"
    r"|propert\w+|above|previous\w*|closed|closure|shown?|proved|covariance)\b|\S +\(\w\)"
)
_ITS_MAP = re.compile(r"\b(be|is|with|using) (its|the|an?) (\w+ )?feature map")


def may_use_schur(sentences: list[Sentence]) -> bool:
    """Whether a part cites a result on products, or takes a kernel apart and so may prove one."""
    trees = (tree for s in sentences for clause in s.clauses for tree in clause.trees)
    letters = {letter_of(label) for tree in trees for label in tree.names}
    has_factors = not letters.isdisjoint((*MAPS, "lambda", "Lambda", *"fgABLQUVX"))
    return has_factors or any(_CITED.search(sentence.words) for sentence in sentences)


def in_form(progress: Progress, relation: Relation, outcome: Outcome) -> Mark | None:
    """Of a relation that holds for any weights."""
    if relation.sign not in (">=", ">") or relation.right.text != "0":
        return None
    if not progress.may_use_schur and _has_product_of_entries(relation.left):
        why = "It is true, but it is the very claim: nothing above shows it for a product."
        return Mark(GAP, [why])
    functions = {label for label, (value, _) in outcome.world.sampled.items() if value is None}
    before, progress.form = progress.form, (relation.left, functions)
    is_rewritten = before and before[1] == functions and len(functions) > 1
    if before and is_rewritten and not re.search("[a-z]", progress.sentence):
        if Relation(before[0], "=", relation.left, 0).tried(progress.scope).status == FAILS:
            return Mark(UNKNOWN, ["It holds, but its left side is not that of the line before."])
    return None


def is_circular(progress: Progress, outcome: Outcome) -> bool:
    """Whether it rests on a feature map of the very kernel in question, which is never given."""
    scope = progress.scope
    own = scope.definitions.get((scope.kernel or "", 2))
    is_explicit = own and own.body and not own.body.has("call")
    is_given = progress.has_concluded or any(
        letter_of(label) in MAPS for label, _ in progress.later
    )
    is_assumed = any(way.endswith(f"feature map of {scope.kernel}") for way in outcome.reading)
    return bool(is_explicit and is_assumed and not is_given and _ITS_MAP.search(progress.words))


def _has_product_of_entries(form: Tree) -> bool:
    """Of two kernels, under a sum over the points."""
    while form.kind == "sum":
        form = form.args[0]
    entries = [f.bare for f in factors_of(form) if set(free_indices(f)) >= {"i", "j"}]
    heads = [entry.args[0] if entry.kind == "call" else entry for entry in entries]
    return sum(is_kernel_name(head.label or "") for head in heads) > 1
