"""What one part of a solution has shown so far, and whether a conclusion follows from that."""

import re
from dataclasses import dataclass, field

from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.scope import Scope, is_kernel_name

# Words that name a reason for which something may be a kernel.
_REASON = re.compile(
    r"\b(closure|closed under|rules?|propert(y|ies)|(?<!mercer's )theorem|lemma|proposition|part"
    r"|exercise"
    r"|lecture|class"
    r"|schur|hadamard|bochner|features?|(inner|dot|scalar) products?|sums? of|products? of"
    r"|combinations?"
    r"|multipl\w+|scal(e|ed|ing)|compos\w+|limit|series|linear kernel|polynomial|squares|above"
    r"|previous"
    r"|sums?|adding|addition|gram matrix of|eigenvalues of §|no matter|whatever)\b|\(\w\)"
)
_ON_MATRICES = re.compile(r"minor|eigen|sylvester|cholesky|dominan|rank|pivot|gershgorin|block")
_RESULT = re.compile(
    r"\bby the \w+ rule|\bis the (gaussian|laplac\w+|rbf) kernel"
    r"|is the covariance|bochner|it factors"
)
_LABEL = re.compile(r"^\W*(?:(?:sub ?)?(?:problem|part|exercise|question) *)?[\d.]* *(?:\(\w\))?")
NON_NEGATIVE = "Values that are not negative do not make a kernel: [[1, 2], [2, 1]] is indefinite."
LONE_ENTRY = (
    "A value off the diagonal refutes nothing alone: x*y is a kernel, and is -1 at (1, -1)."
)
_ONE_MATRIX = (
    "One Gram matrix can refute a kernel but cannot prove one: that needs every set of points."
)
_MINORS = (
    "Two points, or 2 by 2 minors, are not enough: a matrix with all those >= 0 may be indefinite."
)
_FALLACIES = {
    r"(nonnegative|positive|(without|no) negative) (entr|value|element)"
    r"|\b(entries|values?|elements)"
    r"( \S+){0,4} (are|is) (\w+ )?(nonnegative|positive)\b(?! (semi)?def)|(always"
    r"|everywhere) (nonnegative|positive)\b(?! (semi)?def)": NON_NEGATIVE,
    r"eigenvalues\b.{0,40}\b(because|since|as) (§|it|(each|every) \w+) is (a square|squared)"
    r"|eigenvalues\b[^,§]{0,30}\b(are|equal) (just )?(the|its) (squared )?(values|entries)": (
        "The eigenvalues of a matrix are not its entries: [[1, 2], [2, 1]] has the eigenvalue -1."
    ),
    r"\bkernel (because|since|as) (squares|exponentials) are (always )?(nonnegative|positive)"
    r"|(because|since|as) (every|each|all) (the )?terms? (is|are) (nonnegative|positive)": (
        NON_NEGATIVE
    ),
    r"2 ?(x|by|×) ?2|(any|all|every) (two|pairs? of) points": _MINORS,
}
_MATRIX_PRODUCT = re.compile(
    r"(?<!hadamard )(?<!schur )(?<!wise )product of (two )?(symmetric )?(psd|pd"
    r"|positive \w*definite) matrices is"
)


@dataclass
class Argument:
    """`fallacy` is what the text has offered that does not make a kernel."""

    has_general_step: bool = False  # an identity, or a quadratic form at any points
    has_form: bool = False  # a quadratic form was led down to 0, or a feature map was checked
    has_reason: bool = False
    has_refutation: bool = False
    is_indefinite: bool = False  # of a matrix that was written out
    has_idle_test: bool = False  # a form or a determinant came out >= 0
    has_example: bool = False
    is_closed: bool = False
    fallacy: str = ""
    is_fallacy_the_reason: bool = False  # whether it follows "is a kernel because"
    is_reason_last: bool = False  # whether a known result is cited after the fallacy
    fallacy_line: int = 0  # where words first offered it
    fault: int | None = None  # the first line that is wrong
    fault_cell: int = 0
    used: set[str] = field(default_factory=set)  # the definitions that were put to a test
    entries: set[tuple[Tree, ...]] = field(default_factory=set)  # where the kernel was evaluated
    grounds: set[str] = field(default_factory=set)  # for a matrix: its determinant, or more
    signs: int = 0  # how many inequalities held
    has_several_entries: bool = False  # in one relation, as in a form or a determinant

    def has_only_lone_entries(self) -> bool:
        has_pair = any(points[::-1] in self.entries for points in self.entries)
        return (
            self.has_example and bool(self.entries) and not (has_pair or self.has_several_entries)
        )

    def hear(self, words: str, line: int) -> None:
        words = re.sub(r"\bnone? negative", "nonnegative", _LABEL.sub("", " ".join(words.split())))
        self.has_reason |= bool(_REASON.search(words))
        self.has_refutation |= bool(
            re.search(r"negative|not symmetric|asymmetric|violat|contradict", words)
        )
        self.grounds |= {"more"} if self.has_reason or _ON_MATRICES.search(words) else set()
        is_dismissed = re.search(
            r"\b(not (enough|suffic|imply|mean)|diagonal|weights|coefficients)", words
        )
        self.is_reason_last = self.is_reason_last or bool(self.fallacy and _RESULT.search(words))
        for pattern, fallacy in _FALLACIES.items() if not words.endswith("?") else ():
            if re.search(pattern, words) and not is_dismissed:
                self.is_reason_last = False
                self.fallacy, self.fallacy_line = fallacy, self.fallacy_line or line
                self.is_fallacy_the_reason |= bool(re.search(r"kernel (because|since|as)\b", words))
        if _MATRIX_PRODUCT.search(words) and not re.search("hadamard|schur|wise", words):
            self.fallacy = (
                "It is the entrywise product that is needed, and the product of two "
                "semidefinite matrices need not be one."
            )
            self.has_reason = False

    def note(
        self, scope: Scope, sign: str, left: Tree, right: Tree, has_weights: bool, is_concrete: bool
    ) -> None:
        """A relation that holds."""
        larger = right if sign.startswith("<") else left
        is_order = sign in ("<", "<=", ">", ">=")
        parts = [part for side in (left, right) for part in side.walk()]
        calls = {p.args[1:] for p in parts if p.kind == "call" and p.args[0].label == scope.kernel}
        self.entries |= calls
        is_whole = left.text == "det" and left.args[:1] == (Tree("name", scope.matrix or ""),)
        self.grounds |= {"determinant"} if is_whole else {"more"} if left.names else set()
        self.grounds |= {"more"} if not left.names and is_order and self.signs else set()
        self.signs += is_order
        self.has_several_entries |= len(calls) > 1 or any(
            p.kind in ("matrix", "sum", "integral", "transpose") or p.text in ("det", "lambda")
            for p in parts
        )
        if sign.startswith("!") or is_order and larger.kind == "number":
            self.has_refutation = True
        if is_concrete:
            self.has_example = True
            is_test = left.text == "det" or left.kind == "times" and left.has("transpose")
            self.has_idle_test |= is_test and sign == "=" and right.kind == "number"
            self.has_refutation |= self.has_several_entries and right.kind == "negative"
            self.fallacy = self.fallacy or _ONE_MATRIX * bool(scope.chosen or scope.matrix)
        elif is_order and has_weights and not _has_two_points(left, right):
            is_bare = not self.has_general_step and scope.kernel in larger.names  # the claim itself
            self.has_general_step, self.has_form = True, self.has_form or not is_bare
        elif is_order and (
            larger.has("function")
            and "det" in repr(larger)
            or _is_minor(left, right)
            or has_weights
        ):
            self.fallacy = _MINORS
        elif (
            is_order
            and sign[0] == ">"
            and right.text == "0"
            and not left.has("sum")
            and len(left.names & scope.habits.points) > 1
        ):
            self.fallacy = NON_NEGATIVE
        elif _is_restated(scope, right) or _is_diagonal(scope, left):
            return
        elif not is_order and not _is_symmetry(left, right) and "det" not in repr(left):
            self.has_general_step = True
            self.has_form |= right.has("inner", "sum", "integral") or any(
                n.lower() in ("phi", "psi") for n in right.names
            )

    def gap(self) -> str | None:
        """Why a true claim that something is a kernel does not follow, if it does not."""
        if self.fallacy and not self.has_form and not (self.has_general_step and self.has_reason):
            is_cited = self.has_reason and self.fallacy == _ONE_MATRIX and self.has_general_step
            return None if is_cited else self.fallacy
        return None


def _is_restated(scope: Scope, side: Tree) -> bool:
    """Whether it is the kernel's own formula again, at whatever points."""

    def outline(tree: Tree) -> object:
        if tree.stem and (scope.is_point(tree.stem[0]) or tree.stem[0].startswith("#")):
            return "point"
        return tree.kind, tree.text, [outline(arg) for arg in tree.args]

    own = scope.definitions.get((scope.kernel or "", 2))
    is_evident = side.has("sum", "inner", "integral", "call", "either")  # it may be the proof
    return bool(own and own.body and not is_evident and outline(own.body) == outline(side))


def _is_diagonal(scope: Scope, side: Tree) -> bool:
    """Whether it is k(x, x) for a kernel that has an explicit formula."""
    own = scope.definitions.get((scope.kernel or "", 2))
    is_own = side.kind == "call" and side.args[0].label == scope.kernel and side.args[2:]
    return bool(is_own and side.args[1] == side.args[2] and own and own.body)


def _has_two_points(left: Tree, right: Tree) -> bool:
    """Whether a quadratic form is written out for two points alone."""
    labels = {part.label for side in (left, right) for part in side.walk() if part.kind == "sub"}
    is_listed = not any(
        side.has("sum", "dots", "transpose", "norm", "integral") for side in (left, right)
    )
    return is_listed and any(
        label and label.endswith("_2") and not is_kernel_name(label) for label in labels
    )


def _is_minor(left: Tree, right: Tree) -> bool:
    calls = [
        p for side in (left, right) for p in side.walk() if p.kind == "call" and len(p.args) == 3
    ]
    return len({call.args[1] for call in calls if call.args[1] == call.args[2]}) == 2


def _is_symmetry(left: Tree, right: Tree) -> bool:
    def symbols(tree: Tree) -> list[str]:
        return sorted(part.text for part in tree.walk() if not part.args)

    sides = (left.bare, right.bare)
    return (
        symbols(left) == symbols(right)
        and not left.has("sum")
        or any(s.kind == "call" for s in sides[1:])
    )
