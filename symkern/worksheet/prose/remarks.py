"""What the words of a sentence say of a function, as in "k is symmetric"."""

import re

from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.scope import MAPS, Scope, is_kernel_name
from symkern.worksheet.models.trials import FAILS, HOLDS
from symkern.worksheet.models.values import is_symmetric
from symkern.worksheet.prose import doubts, features
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.prose.spoken import ADVERBS, END, VALUE, ZERO, Marker, Phrase
from symkern.worksheet.report import UNCHECKED, UNKNOWN, WRONG, Mark


def _at(label: str, *points: str) -> Tree:
    return Tree("call", "", tuple(map(name, (label, *points))))


def _refutation(scope: Scope, relation: Relation) -> Mark | None:
    """A remark in words gets a mark only if it fails."""
    if (outcome := relation.tried(scope)).status != FAILS:
        return None
    mark = doubts.not_holding(scope.copy(), relation, outcome, False)
    return mark if mark.status != UNCHECKED else None


def _symmetry(phrase: Phrase) -> Mark | None:
    scope, subject, is_denied = phrase.progress.scope, phrase.subject, bool(phrase.found["not"])
    head = subject and (subject.args[0] if subject.bare.kind == "call" else subject).label
    is_the_function = re.search(r"\b(the|this|our) (function|kernel) +$", phrase.before)
    is_it = re.search(r"\bkernel,? (because|since|as) it +$", phrase.before) and not scope.matrix
    label = scope.kernel if is_the_function or is_it else head
    if not label or (label, 2) not in scope.definitions or label in phrase.progress.stale:
        mark = phrase.tested(lambda m: (is_symmetric(m) != is_denied, "the opposite holds"))
        return mark if mark and mark.status == WRONG and subject else None
    relation = Relation(_at(label, "x", "y"), "=", _at(label, "y", "x"), 0)
    if not is_denied:
        return _refutation(scope, relation)
    outcome = relation.tried(scope)
    is_definite = outcome.status == HOLDS and outcome.world.sampled.keys() <= {"x", "y"}
    return Mark(WRONG, ["It is symmetric wherever tested (numerical)."]) if is_definite else None


def _sign(phrase: Phrase) -> Mark | None:
    """Of a formula. That a name is positive is a hypothesis, and that a kernel is means more."""
    subject, scope = phrase.subject, phrase.progress.scope
    if not subject or subject.stem or not subject.names & scope.habits.points:
        return None
    if subject.bare.kind == "call":
        label = subject.bare.args[0].label or ""
        if not scope.is_defined(label) or is_kernel_name(label) and not phrase.found["always"]:
            return None
    return _refutation(scope, Relation(subject, ">=", ZERO, 0))


def _dimension(phrase: Phrase) -> Mark | None:
    """A space may be named by its span, so another size is only a doubt."""
    scope, sizes = phrase.progress.scope, [size.text for size in phrase.values("size")]
    maps = [d.body.bare for (n, _), d in scope.definitions.items() if n in MAPS and d.body]
    is_listed = len(maps) == 1 and maps[0].kind == "list" and not maps[0].has("dots", "call", "sub")
    if not is_listed or scope.has_vectors or not "".join(sizes).isdigit():
        return None
    count = str(len(maps[0].args))
    return Mark(UNKNOWN, [f"The map above has {count} features."]) if sizes != [count] else None


def _triangle(phrase: Phrase) -> Mark | None:
    scope, subject = phrase.progress.scope, phrase.subject
    is_of_d = subject is None and "satisfies" in phrase.found[0] or subject == name("d")
    if not is_of_d or ("d", 2) not in scope.definitions or "root" in phrase.sentence.words:
        return None
    around = Tree("add", "", (_at("d", "x", "y"), _at("d", "y", "z")))
    return _refutation(scope, Relation(_at("d", "x", "z"), "<=", around, 0))


def _feature_map(phrase: Phrase) -> Mark | None:
    """Of a formula. A map may stand without its point, as in phi_1 + phi_2."""
    scope, kernel = phrase.progress.scope, phrase.clause(phrase.found["owner"]).trees[-1]
    if phrase.found["map"]:
        offered = phrase.clause(phrase.found["map"])
        map_ = offered.trees[-1] if not offered.links else None
    else:
        defined = [label for (label, _), _ in phrase.progress.defined if label in MAPS]
        map_ = name(defined[-1]) if defined else None
    if map_ is None or (map_ := _with_its_point(scope, map_)) is None:
        return None
    is_general = not features.points_in(kernel) and any(map(is_kernel_name, kernel.names))
    is_known = scope.is_defined(kernel.label) if kernel.label else is_general
    is_kernel = is_known or features.is_of_two_points(kernel)
    return features.mark_as_map(scope, kernel, map_) if is_kernel else None


def _with_its_point(scope: Scope, map_: Tree) -> Tree | None:
    """None for a name that only stands for whatever map there is."""
    head = map_.bare.args[0] if map_.bare.kind == "call" else map_
    if head.stem:
        return head if scope.is_defined(head.label or "") else None
    if not features.points_in(map_):
        bare = (part for part in map_.walk() if part.stem and part.stem[0] in MAPS)
        map_ = map_.replaced({part: Tree("call", "", (part, name("x"))) for part in bare})
    return map_ if len(features.points_in(map_)) == 1 else None


def _rewriting(phrase: Phrase) -> Mark | None:
    """Words for an equals sign. A pronoun on their left may point elsewhere, so it is no fault."""
    clause, subject = phrase.clause(phrase.found["side"]), phrase.subject
    if clause.links or len(clause.subjects) != 1:
        return None
    mentioned, (right,) = phrase.progress.mentioned, clause.subjects
    before = mentioned[: len(mentioned) - mentioned[::-1].index(right) - 1][-1:]
    is_pronoun = re.search(r"\b(this|which) +$", phrase.before)
    left = subject or (before[0] if before and is_pronoun else None)
    if not left or not left.args or left.stem or not right.args or not left.names & right.names:
        return None
    mark = _refutation(phrase.progress.scope, Relation(left, "=", right, 0))
    if mark and mark.status == WRONG and (not subject or "equivalent" in phrase.found[0]):
        return Mark(UNKNOWN, ["It is not equal to the formula before it. Write an equation."])
    return mark if mark and mark.status == WRONG else None


OF_FUNCTIONS: dict[str, Marker] = {
    rf"(?:(?P<map>§\d+)|\bthis) +is a feature map (?:of|for) +(?P<owner>§\d+){END}": _feature_map,
    r"\b(?:equals|is (?:equal|equivalent) to|(?:simplifies|expands) to|can be (?:re)?written as)"
    rf":? +(?P<side>§\d+){END}": _rewriting,
    rf"\bis {ADVERBS}(?P<not>not )?symmetric{END}": _symmetry,
    rf"\bis {ADVERBS}(?P<always>always )?(?:positive|nonnegative){END}": _sign,
    rf"(?:feature space has dimension|of the feature space is) +(?P<size>{VALUE}){END}": _dimension,
    rf"\b(?:satisfies the triangle inequality|is {ADVERBS}a (?:pseudo-?)?metric){END}": _triangle,
    rf"(?P<owner>§\d+) +(?:is a (?:valid )?kernel,? with|has) "
    rf"(?:the )?feature (?:map|vector) +(?P<map>§\d+){END}": _feature_map,
}
