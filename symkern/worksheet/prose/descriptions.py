"""What the words of a sentence say of names: their kinds, signs and domains."""

import math
import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from symkern.worksheet.documents.sentences import Clause, Sentence
from symkern.worksheet.documents.trees import Tree, numeral
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.scope import Definition, Scope, is_kernel_name, letter_of
from symkern.worksheet.models.sets import Space
from symkern.worksheet.models.values import Value, spectrum
from symkern.worksheet.models.world import World
from symkern.worksheet.prose.declarations import choose_points, set_domain, take_domain

_QUALITIES = {
    said.KERNEL: r"kernels?(?! matri)", said.PSD: r"psd|pd|spd|positive (semi)?definite",
    said.SYMMETRIC: "symmetric", said.ORTHOGONAL: "orthogonal|orthonormal|unitary",
    said.DIAGONAL: "diagonal",
    said.MATRIX: "matri(x|ces)", said.VECTOR: "vectors?", said.WHOLE: "integers?|natural",
    said.REAL: "scalars?|constants?|reals?|numbers?", said.MAP: "maps?|mappings?",
    said.FUNCTION: "real-valued|polynomial", said.UNIT: "normali[sz]ed",
}  # fmt: skip
_SPOKEN_DOMAINS = {
    r"real line|(inputs|points) are (scalars|real numbers)|one-dimensional (inputs"
    r"|points|case)": Space(),
    r"positive (reals|half.line)|nonnegative reals|half.line": Space(said.POSITIVE),
    r"unit interval": Space((0.0, 1.0)),
    r"(on|over) the (natural numbers|positive integers)": Space((1.0, math.inf), (), True),
    r"(on|in) the plane": Space(shape=(2,)),
    r"(on|over) (the|a) (unit )?(hyper)?sphere": Space(shape=(-1,), region=said.SPHERE),
    r"unit ball": Space(shape=(-1,), region=said.BALL),
    r"simplex|probability vectors": Space(shape=(-1,), region=said.SIMPLEX),
    r"(binary|boolean) vectors": Space(shape=(-1,), region=said.CORNERS),
}
_UNTESTED_PROPERTIES = (
    r"\b((in|de)creasing|monoton\w+|convex|concave|(power|taylor) series|analytic|coefficients"
    r"|(even|odd|linear|bounded|periodic|definite|characteristic|density) functions?)\b"
)
_UNTESTED_DOMAINS = (
    r"unit (disc|disk|circle|cube|square|vectors?|norm|length)|hypercube|histograms?"
    r"|(binary|boolean)(?! vectors)|probability distributions?"
    r"|normali[sz]ed (data|points|inputs|vectors)|(data|points|inputs|vectors) (are|is) normali"
)
_UNTESTED_MATRICES = (
    r"projection|projector|idempotent|stochastic|permutation|rotation|triangular|skew|nilpotent"
    r"|commut\w+|laplacian|adjacency|correlation|cent(e?r)ing|rank"
)
_DESCRIBED = (
    r"(?:an?|any|some|every|two) ((?:[a-z-]+,? ){1,4}?)"
    r"(?:functions?|matri(?:x|ces)|maps?|kernels?|sequences?|vectors?|integers?)"
)
_PREDICATE = r" (?:be|is|are) ((?:[a-z]+ly )?[a-z-]+)(?: vectors?| to §\d+)? ?(?:[.,;]|$|then )"
_OF_MATRICES = (said.SYMMETRIC, said.ORTHOGONAL, said.DIAGONAL)
_HARMLESS = (
    "arbitrary|any|given|fixed|other|new|such|two|valid|mercer|and|of|the|feature|gram|kernel|finite"
    "|corresponding|column|row|square|smooth|continuous|differentiable|nonzero|non-zero|weight|data"
    "|coefficient|valued|dimensional|positive|nonnegative|semidefinite|definite|distinct|different"
    "|input|training|set|list|pair|collection|choice|number|n|d|m|unit|unknown|reproducing|polynomial"
    "|infinite|with|has|its|whose|associated|both|also|invertible|defined|[a-z]+ly"
)
_ALL_ONES = (
    r"§(\d+) (?:(?:be|is|denotes?|for) )?(?:the |an? )?(?:§\d+ )?"
    r"(?:all[- ]ones? (?:matrix|vector)|(?:matrix|vector) of (?:all )?ones)"
)
_ANAPHORA = (
    r"(\b(this|that|it|which) is an? [a-z ]+|call (it|this)[a-z ]*|(it|this)[a-z ]* by )§\d+"
)
_SUPPOSED = r"\b(?:assum\w+|suppos\w+) [a-z ]*\b(?:is|are|ha(?:s|ve)|lies?) [a-z -]+(?:[.,;]|$)"
_OF_NO_EFFECT = r"\b(kernels?|valid|psd|\w*definite|distinct|real|finite|arbitrary|true|false)\b"
_NOT_ENGLISH = (  # a letter of a script that mathematics does not use, or a common short word
    r"[\u0400-\u06ff\u0900-\u0e7f\u3040-\u9fff\uac00-\ud7af]|\b(?:soit|donc|alors|est|une?|les?|pour"
    r"|noyau|sei|ist|und|eine?|der|für|dann|entonces|una|que|para|por|então|uma?|quindi|allora)\b"
)
_TYPED_POINTS = (  # without dollar signs
    r"(?:\b(?:the|with|and) points|, points|^\W*at|matrix at)"
    r" (-?\d+(?:\.\d+)?(?:(?:,? and|,) -?\d+(?:\.\d+)?)+)"
)
_NAMED_KERNEL = (
    r"\b(?:for|be|is|with|take|use|consider) the "
    r"(gaussian|rbf|laplac\w+|linear|polynomial|min) kernel"
)
_LIST = r"§\d+(?: *(?:,|and|, and) *§\d+)*"
_SUPPOSED_KERNELS = (  # as that k_1 - k_2 is one
    rf"\b(?:let|suppose|assume|such that)(?: that)?(?: both)? ({_LIST}) (?:be|is|are) "
    r"(?:also |both )?(?:an? )?(?:kernel|psd)"
)
_CLAUSE_END = (
    r"§|[,.;:(]| (?:and|so|then|with|we|since|because|to|on|of|that|which|whose|is not|as) "
)


def is_foreign(sentences: list[Sentence]) -> bool:
    words = " ".join(sentence.words for sentence in sentences)
    return len(re.findall(_NOT_ENGLISH, words)) > 3


def names_in(sentence: Sentence, marks: str) -> Iterator[tuple[str, Clause]]:
    """The bare names that some clauses speak of."""
    for clause in (sentence.clauses[int(at)] for at in re.findall(r"§(\d+)", marks)):
        is_bounded = [link.side.text for link in clause.links if link.sign[0] == ">"] == ["0"]
        if is_bounded or all(link.sign in ("in", ":") for link in clause.links):
            heads = (s.bare.args[0] if s.bare.kind == "call" else s.bare for s in clause.subjects)
            yield from ((head.label, clause) for head in heads if head.label)


def declare_by_words(sentence: Sentence, scope: Scope) -> None:
    """A hypothesis in words alone that changes nothing was not understood, and may matter."""
    words = " ".join(sentence.words.split())
    supposed = re.search(_SUPPOSED, words)
    before = scope.copy() if supposed and not re.search(_OF_NO_EFFECT, supposed[0]) else None
    _take_in(sentence, words, scope)
    if before == scope:
        scope.lost["*"] = sentence.lines[0]


def _take_in(sentence: Sentence, words: str, scope: Scope) -> None:
    for pattern, space in _SPOKEN_DOMAINS.items():
        if re.search(pattern, words):
            set_domain(scope, space)
    if re.search(_UNTESTED_DOMAINS, _without_unit_vectors(sentence, words, scope)):
        scope.lost["*"] = sentence.lines[0]
    if re.search(r"hadamard|schur|(entry|element|point|component)[- ]?(wise|by)", words):
        scope.is_entrywise = True
    elif re.search(r"matrix (product|multiplication)", words):
        scope.is_entrywise = False
    for found in re.finditer(r"\breal §(\d+)", words):  # as in "for real p > 0"
        for subject in sentence.clauses[int(found[1])].subjects:
            if subject.kind == "name" and subject.text in scope.habits.exponents:
                scope.declare(subject.text, said.REAL)
            is_any = re.search(r"\b(any|all|every) $", words[: found.start()])
            is_bare = is_any and not sentence.clauses[int(found[1])].links
            if is_bare and subject.text in set("abc") - scope.habits.weights:
                scope.ranges.setdefault(subject.text, said.EVERYWHERE)
    for found in (
        re.finditer(r"\b(?:on|over|domain(?: is)?) §(\d+)", words) if "period" not in words else ()
    ):
        clause = sentence.clauses[int(found[1])]
        if not clause.links and clause.subjects[0].names.isdisjoint("xy"):  # not (0, x)
            take_domain(scope, clause.subjects[0], clause.line)
    for found in re.finditer(_LIST, words):
        before = " ".join(words[: found.start()].split()[-3:])
        before = re.split(r"§\d+|[,.;:]|\b(?:of|and|is|on|in|to|with|by|for|that)\b", before)[-1]
        after = re.sub(r"(symmetric) and|(definite) §\d+", r"\1\2", words[found.end() :] + " ")
        after = re.sub(r"(real )?§\d+( by §\d+)? (?=matri)", "", after)
        after = re.split(_CLAUSE_END, after)[0]
        _declare(
            scope,
            list(names_in(sentence, found[0])),
            before.replace("a kernel", "any kernel") + (after if "not" not in after else ""),
        )
        _note_properties(scope, list(names_in(sentence, found[0])), words)
        _note_adjectives(scope, list(names_in(sentence, found[0])), words, found)
    _bind_gram_matrices(sentence, words, scope)
    _note_named_kernel(sentence, words, scope)
    for found in re.finditer(r"\b(?:any|all|every) (?:real )?values? of §(\d+)", words):
        free = (n for n, clause in names_in(sentence, found[0]) if not clause.links)
        scope.ranges = dict.fromkeys(free, said.EVERYWHERE) | scope.ranges
    _note_supposed_kernels(sentence, words, scope)
    for found in re.finditer(_ALL_ONES, words):
        clause = sentence.clauses[int(found[1])]
        if label := clause.subjects and clause.subjects[-1].label:
            ones = partial(_ones, axes=2 if "matrix" in found[0] else 1)
            scope.definitions[label, 0] = Definition(None, clause.line, compute=ones)
    for found in re.finditer(_ANAPHORA, words):  # a name for something that the words point to
        for label, clause in names_in(sentence, found[0]):
            if not scope.is_defined(label) and not is_kernel_name(label):
                scope.lost[label] = clause.line
    if re.search(r"(sum|add)(s|m?ing)?( up)? to (zero|0)|zero[- ]sum", words):
        for label in scope.habits.weights:
            scope.declare(label, said.CENTRED)
    if listed := re.search(
        rf"\b(?:points|integers|numbers|inputs|samples?|vectors)(?: are|:)? ({_LIST})", words
    ):
        clauses = [sentence.clauses[int(at)] for at in re.findall(r"\d+", listed[1])]
        points = [tree for clause in clauses for tree in clause.trees]
        points = list(points[0].args) if points[0].text == "\\{\\}" else points
        is_plain = not any(c.links for c in clauses) and not any(
            p.names - {"pi"} or p.has("dots", "unread") for p in points
        )
        if is_plain and points[1:]:
            choose_points(scope, points, clauses[0].line)
    if typed := re.search(_TYPED_POINTS, words):
        numbers = re.findall(r"-?\d+(?:\.\d+)?", typed[1])
        choose_points(scope, list(map(numeral, numbers)), sentence.lines[0])
    if found_eigenvalues := re.search(rf"eigenvalues? ({_LIST})", words):
        for label, clause in names_in(sentence, found_eigenvalues[1]):
            if not clause.links and "_" in label:
                scope.definitions[letter_of(label), 0] = Definition(
                    None, clause.line, compute=_eigenvalues
                )


def _without_unit_vectors(sentence: Sentence, words: str, scope: Scope) -> str:
    """Takes them in where they are named."""

    def take(found: re.Match[str]) -> str:
        for label, _ in names_in(sentence, found[0]):
            if scope.is_point(letter_of(label)) and label not in scope.habits.weights:
                scope.region = said.SPHERE
            else:
                scope.declare(label, said.UNIT, said.VECTOR)
        return ""

    return re.sub(
        rf"{_LIST} (?:be|is|are|,) (?:an? |any )?unit vectors?|unit vectors? {_LIST}"
        rf"|{_LIST} ha(?:s|ve) (?:(?:norm|length) (?:one|1)|unit (?:norm|length))",
        take,
        words,
    )


def _note_adjectives(
    scope: Scope, names: list[tuple[str, Clause]], words: str, at: re.Match[str]
) -> None:
    """An adjective that is not known may be a hypothesis."""
    after = re.match(rf" (?:be|is|are|denotes?) {_DESCRIBED}", words[at.end() :])
    before = re.search(rf"\b{_DESCRIBED} $", words[: at.start()])
    alone = re.match(_PREDICATE, words[at.end() :])
    adjectives = " ".join(found[1] for found in (before, after, alone) if found)
    is_matrix = all(label[0].isupper() or is_kernel_name(label) for label, _ in names)
    known = [pattern for q, pattern in _QUALITIES.items() if is_matrix or q not in _OF_MATRICES]
    for pattern in (_HARMLESS, *known):
        adjectives = re.sub(rf"\b({pattern})\b", "", adjectives)
    for label, clause in names if re.search("[a-z]", adjectives) else ():
        if not scope.is_defined(label) and not (alone and is_kernel_name(label)):
            scope.lost[label] = clause.line


def _note_named_kernel(sentence: Sentence, words: str, scope: Scope) -> None:
    """A name alone leaves the constants open, so no example can stand for it."""
    for named in re.finditer(r"(§\d+) (?:be|is) the [a-z]+ kernel", words):
        labels = (label for label, _ in names_in(sentence, named[1]) if not scope.is_defined(label))
        scope.lost |= dict.fromkeys(labels, sentence.lines[0])
    found = re.search(_NAMED_KERNEL, words) if not scope.kernel else None
    for label in "kK" if found else ():
        scope.lost[label] = sentence.lines[0]
        if found and found[1][0] in "gr" or "laplac" in words:
            scope.declare(label, said.UNIT)


def _note_supposed_kernels(sentence: Sentence, words: str, scope: Scope) -> None:
    """To suppose that f(|x - y|) is a kernel is to say much of f."""
    for found in re.finditer(_SUPPOSED_KERNELS, words):
        trees = (t for at in re.findall(r"\d+", found[1]) for t in sentence.clauses[int(at)].trees)
        parts = (p for tree in trees if tree.kind in ("add", "negative") for p in tree.walk())
        labels = (
            p.label for p in parts if p.label and (is_kernel_name(p.label) or p.label.isupper())
        )
        scope.lost |= dict.fromkeys(
            (n for n in labels if not scope.is_defined(n)), sentence.lines[0]
        )
    supposing = r"\b(?:if|suppose|assume|given|let|since|know)\b[a-z ]{0,25}"
    for found in re.finditer(supposing + r"§(\d+) (?:is|be) (?:\w+ ){1,4}kernel", words):
        clause = sentence.clauses[int(found[1])]
        for call in (p for tree in clause.trees for p in tree.walk() if p.kind == "call"):
            label = call.args[0].label or ""
            is_of_pair = len(call.args) == 2 and len(call.args[1].names & scope.habits.points) > 1
            if is_of_pair and not scope.is_defined(label):
                scope.lost[label] = clause.line


def _note_properties(scope: Scope, names: list[tuple[str, Clause]], words: str) -> None:
    """An example that lacks a property which the text gave would refute nothing."""
    for label, clause in names:
        if (
            label[0].isupper()
            and not is_kernel_name(label)
            and re.search(_UNTESTED_MATRICES, words)
        ):
            scope.lost[label] = clause.line
        if letter_of(label) not in "fghpq" or scope.is_defined(label):
            continue
        if re.search(r"polynomials?\b.*\b(positive|nonnegative)( real)? coeff", words):
            scope.declare(label, said.FUNCTION, said.POLYNOMIAL)
        elif re.search(r"polynomials? with (real|arbitrary|any) coeff\w+\W*$", words):
            scope.declare(label, said.FUNCTION, said.SIGNED)
        elif re.search(_UNTESTED_PROPERTIES, words) and not scope.says(label, said.POLYNOMIAL):
            scope.lost[label] = clause.line


def _ones(world: World, axes: int) -> Value:
    return np.ones([world.count] * axes)


def _eigenvalues(world: World) -> Value:
    """Of the matrix in hand."""
    return spectrum(world(Tree("name", world.scope.matrix or "K"), {}))[0]


def _declare(scope: Scope, names: list[tuple[str, Clause]], words: str) -> None:
    qualities = [
        quality for quality, pattern in _QUALITIES.items() if re.search(rf"\b({pattern})\b", words)
    ]
    for label, _ in names:
        if said.UNIT in qualities and scope.is_point(letter_of(label)) and scope.has_vectors:
            scope.region = said.SPHERE
        if scope.is_defined(label) or scope.is_point(letter_of(label)):
            continue
        if said.KERNEL in qualities or is_kernel_name(label):
            # That K is a kernel may be the claim, so only "let" or a subscript makes it any kernel.
            is_given = "_" in label or re.search(r"\b(be|let|any|arbitrary|given)\b", words)
            if {said.KERNEL, said.PSD} & set(qualities) and is_given:
                scope.declare(label, said.KERNEL, *({said.UNIT} & set(qualities)))
            is_matrix = {said.MATRIX, said.PSD} <= set(qualities) and "K" not in scope.habits.called
            if is_matrix and re.search(r"\bbe\b", words) and not re.search("gram|kernel", words):
                scope.declare(label, said.MATRIX, said.PSD)
                scope.is_entrywise = scope.is_entrywise or False
        elif "gram" not in words and qualities:
            scope.declare(label, *qualities)
        if re.search(
            r"\b(positive(?! (semi)?def)|nonnegative(?! def))\b", words
        ) and not is_kernel_name(label):
            scope.ranges[re.sub(r"_[ijkn]$", "", label)] = said.POSITIVE
        elif said.REAL in qualities and not is_kernel_name(label) and label not in scope.ranges:
            if re.search(r"\bnegative (real )?(constant|number|scalar)", words):
                scope.ranges[label] = (-math.inf, 0.0)
            elif re.search(r"\breal (constant|number|scalar)s?\W*$", words):
                scope.ranges[label] = said.EVERYWHERE


def _bind_gram_matrices(sentence: Sentence, words: str, scope: Scope) -> None:
    """As in "let A and B be the Gram matrices of k_1 and k_2"."""
    gram = r"(?:gram|kernel) matri(?:x|ces)"
    links = (
        r"(?:of|for|corresponding to|associated (?:with|to)|from|induced by)(?: the)?(?: kernels?)?"
    )
    found = re.search(rf"({_LIST})[a-z ]{{0,30}}? {gram} {links} ({_LIST})", words)
    found = found or re.search(rf"{gram} ({_LIST}) {links} ({_LIST})", words)
    turned = re.search(rf"({_LIST})[a-z ,]{{0,30}}? (?:with|have|has) {gram} ({_LIST})", words)
    if lists := found.groups() if found else turned.groups()[::-1] if turned else ():
        matrices, kernels = (list(names_in(sentence, marks)) for marks in lists)
        for (matrix, clause), (kernel, _) in zip(matrices, kernels, strict=False):
            if matrix != kernel and len(matrices) == len(kernels):
                compute = lambda world, k=kernel: world.names.gram(k)  # noqa: E731
                scope.definitions[matrix, 0] = Definition(None, clause.line, compute=compute)
