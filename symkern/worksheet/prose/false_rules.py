"""Rules that students state in words. A false one is wrong, and an unfamiliar one unknown."""

import re
from collections.abc import Iterator

from symkern.worksheet.documents.sentences import Sentence
from symkern.worksheet.models.habits import factors_of
from symkern.worksheet.models.scope import Scope, is_kernel_name
from symkern.worksheet.prose.argument import NON_NEGATIVE
from symkern.worksheet.prose.moods import GOAL, mood_at
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.report import GAP, UNKNOWN, WRONG, Mark

_PSD = r"(?:psd|pd|positive \w*definite)"
_ANY = r"\b(?:an?|any|every|all)"
_OPERANDS = (
    rf"(?:(?:an?|any|every|one|two|three|several|valid|mercer|symmetric|strictly|{_PSD}|positive"
    rf"|nonnegative|nonzero) )*(?:kernels?(?: functions?)?|(?P<matrix>(?:{_PSD}|gram|kernel) "
    r"matri(?:x|ces)))(?: (?:by|and|with|from) another(?: one| kernel)?)?"
)
_IS_ONE = (
    r" (?:is|are|gives|yields|produces|remains|results in|will be) (?:again |also |always |still "
    rf"|itself )*(?:an? |another )?(?:valid |{_PSD} )?(?:kernels?|one|valid|{_PSD})\b(?! matri| of)"
)
_RULES = (
    re.compile(rf"(?P<operation>(?:\b[a-z-]+ ){{1,7}})of {_OPERANDS}{_IS_ONE}"),
    re.compile(rf"\b(?P<operation>[a-z]+ing) {_OPERANDS}{_IS_ONE}"),
    re.compile(
        r"(?:kernels|(?P<matrix>psd|definite matrices))\b[^§]*?\bclosed under "
        r"(?P<operation>(?:(?!whereas|while|though|although|except|but|not?\b|if|when|provided"
        r"|as long)[a-z]+,? ?){1,14})"
    ),
    re.compile(r"(?:kernel|(?P<matrix>psd)),? and so (?:is|are) (?:their|its) (?P<operation>\w+)"),
)
_LEAD_IN = re.compile(r".*\b(?:that|since|because|as|so|then|thus|hence|therefore|and|is|by)\b")
_SERIES = "Only a power series with coefficients >= 0 takes every kernel to a kernel."
_BAD_FOR_BOTH = {
    r"differences?|subtract\w+|negat(ive|ion)$": (
        "A difference of kernels need not be one: 0 - x*y is not."
    ),
    r"matrix product": (
        "That holds for the entrywise product. The matrix product need not be symmetric."
    ),
}
_BAD_FOR_KERNELS = {
    r"quotients?|divi(sion|ding)|ratios?|reciprocals?": (
        "A quotient of kernels need not be one: 1/(1 + x*y) fails at the points 0 and 1."
    ),
    r"max|maximum|maxima|min|minimum|minima": (
        "The larger or the smaller of two kernels need not be one."
    ),
    r"log|logarithms?|square roots?|absolute values?|(co)?sine$|tanh"
    r"|(increasing|monotone|continuous|convex|any|every)( positive)? function": _SERIES,
    r"(an?|any|every) positive function$": _SERIES,
}
# These are right with a sign or a whole exponent, which students often state elsewhere.
_BAD_IF_ANY = {
    r"(linear combination|(real |scalar )*multiple)$": (
        "The coefficients must be >= 0: -x*y is no kernel."
    ),
    r"(polynomial|real power)$": _SERIES,
}
_RESTRICTED = re.compile(r"\b(nonnegative|positive(?! \w*definite)|integer|natural)\b|§")
_KNOWN = re.compile(
    r"\b(sums?|addition|products?|multipl\w+|combinations?|mixtures?|averages?|means?|integrals?"
    r"|expectations?|limits?|exp\w*|powers?|squares?|cubes?|polynomials?|series|coefficients"
    r"|compositions?|scal\w+|rescaling|normali\w+|restrictions?|pullback|warping|matri(x|ces)"
    r"|versions?|definition|functions?|family|set|cone|class|number|sequence)$"
)
_FALSE_FACTS = {
    r"eigenvalues of (?:§\d+|a sum|the sum) are (?:just )?the sums? of (?:the|their) eigenvalues": (
        "That needs common eigenvectors: diag(1, 0) + [[1, 1], [1, 1]] has irrational ones."
    ),
    rf"{_ANY} (?:symmetric )?matrix (?:whose entries are|with) (?:all |only )?"
    rf"(?:positive|nonnegative)(?: entries)?{_IS_ONE}": NON_NEGATIVE,
    rf"{_ANY} (?:symmetric )?matrix with (?:a )?(?:positive|nonnegative) determinant{_IS_ONE}": (
        "A determinant does not decide it: that of [[-1, 0], [0, -1]] is 1."
    ),
    rf"{_ANY} symmetric (?:function|matrix){_IS_ONE}": (
        "Symmetry is not enough: [[1, 2], [2, 1]] is indefinite."
    ),
    rf"(?:{_ANY} (?:gram|kernel|psd|positive semidefinite) matrix is|(?:gram|kernel|psd) matrices "
    r"are) (?:always )?(?:invertible|nonsingular)\b": (
        "A semidefinite matrix may be singular, as [[1, 1], [1, 1]] is."
    ),
    rf"(?:{_ANY} (?:valid )?(?:kernel|psd matrix)|(?:^|(?<=since )|(?<=because )|(?<=all ))kernels)"
    r" (?:only |always )?(?:takes?|ha(?:s|ve)) (?:only )?(?:positive|nonnegative)"
    r" (?:values|entries)(?! on| along| at)": (
        "A kernel may take negative values: x*y is -1 at (1, -1)."
    ),
}
_HEDGED = re.compile(
    r"\b(not|never|no|cannot|false|wrong|whether|if|unless|would|were|unlike|but|here|case)\b|\?"
    r"|\b(disprov|refut|tempt|think|thought|guess|expect|hope|claim|statement|counterexample)"
)
_QUALIFIED = re.compile(
    r"(?!.*\b(by zero|nonzero|vanish))"  # that a quotient has a value does not make it a kernel
    r" *,? *(only|if|when|provided|unless|as long|for|with|is false)"
)
_WITHOUT_LOSS = re.compile(
    r"without loss of generality|\bwlog\b|(suffices|enough) to (consider|check|take)"
)
_AS_MATRIX_PRODUCT = re.compile(
    r"\b(it|gram matrix( of §\d+)?) is (just |simply )?the (ordinary |usual )?matrix product"
)
_DENIED_RULE = re.compile(
    r"\W*(?:so |hence |thus )?(the (?:sum|product) of (?:two )?(?:valid )?kernels "
    r"(?:is not(?: always| necessarily)?|need not be) a (?:valid )?kernel)"
)
_BY_LEADING_MINORS = re.compile(
    r"(nonnegative|none (of them )?is negative)\b[^.§]*\b(so|hence|thus|therefore)\b[^.]*"
    r"\b(psd|semidefinite)\b"
)


def mark_false_rules(progress: Progress, sentence: Sentence) -> None:
    words = " ".join(sentence.words.split())
    has_signs = bool(progress.scope.ranges) or "positive" in progress.words
    for found, mark in _flaws_in(words, has_signs) if not words.endswith("?") else ():
        is_hedged = _HEDGED.search(words, 0, found.end()) or _QUALIFIED.match(words, found.end())
        if not is_hedged and mood_at(words, found.end()) != GOAL:
            _mark(progress, sentence, found[0], mark)
    if found_loss := _WITHOUT_LOSS.search(words):
        for clause in sentence.clauses:
            is_sign = [(link.sign[0], link.side.text) for link in clause.links] == [(">", "0")]
            stem = clause.subjects[-1].stem if clause.subjects else None
            if is_sign and stem and stem[1] and stem[0] in progress.scope.habits.weights:
                why = "Weights of mixed signs are the ones that matter, and cannot be left out."
                _mark(progress, sentence, found_loss[0], Mark(GAP, [why]))
    if (denied := _DENIED_RULE.match(words)) and not words.endswith("?"):
        why = "Sums and products of kernels are always kernels."
        _mark(progress, sentence, denied[1], Mark(WRONG, [why]))
    as_product = _AS_MATRIX_PRODUCT.search(words)
    if as_product and _is_product(progress.scope) and not _HEDGED.search(words):
        why = "The Gram matrix of a product of kernels is the entrywise product."
        _mark(progress, sentence, as_product[0], Mark(WRONG, [why]))
    by_minors = _BY_LEADING_MINORS.search(words)
    if by_minors and "leading" in progress.words and not re.search(r"\b(not|if)\b", words):
        why = "Leading minors must be > 0 to decide it: those of [[0, 0], [0, -1]] are all 0."
        _mark(progress, sentence, by_minors[0], Mark(GAP, [why]))


def _is_product(scope: Scope) -> bool:
    """Whether the kernel in hand is one of two kernels."""
    own = scope.definitions.get((scope.kernel or "", 2))
    calls = [f for f in factors_of(own.body) if f.kind == "call"] if own and own.body else []
    return sum(is_kernel_name(call.args[0].label or "") for call in calls) == 2


def _flaws_in(words: str, has_signs: bool) -> Iterator[tuple[re.Match[str], Mark]]:
    """`has_signs` says that the text has given some constant a sign."""
    for pattern, why in _FALSE_FACTS.items():
        if found := re.search(pattern, words):
            yield found, Mark(WRONG, [why])
    for rule in _RULES:
        for found in rule.finditer(words):
            if mark := _mark_of_rule(found, words, has_signs):
                yield found, mark


def _mark_of_rule(found: re.Match[str], words: str, has_signs: bool) -> Mark | None:
    """None for a rule that holds."""
    is_named = found.re is _RULES[0]  # then its last word is the operation
    operation = (_LEAD_IN.sub("", found["operation"]) if is_named else found["operation"]).strip()
    bad = _BAD_FOR_BOTH | ({} if found["matrix"] else _BAD_FOR_KERNELS)
    if re.match(r"(any|every) ", operation) and not _RESTRICTED.search(words):
        bad |= _BAD_IF_ANY
    why = next((why for p, why in bad.items() if re.search(rf"\b({p})\b", operation)), None)
    if why and " of " not in operation:
        return Mark(WRONG, [why])
    if operation.endswith(("linear combination", "linear combinations")) and not why:
        is_signed = _RESTRICTED.search(words.replace("§", "")) or has_signs
        return None if is_signed else Mark(UNKNOWN, ["That needs coefficients >= 0. Say so."])
    is_rule = is_named and re.match(r"(the|an?|any|every) ", operation) and " are " not in found[0]
    if why or is_rule and not (found["matrix"] or _KNOWN.search(operation)):
        return Mark(UNKNOWN, ["This is no rule that is known. State it as a formula."])
    return None


def _mark(progress: Progress, sentence: Sentence, words: str, mark: Mark) -> None:
    line = sentence.lines[max(0, sentence.words.find(words.split()[0]))]
    progress.guarded(line, words, lambda: mark)
