"""The symbols of a formula as students write it, in LaTeX or as plain text."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from symkern.worksheet.documents.macros import argument_at

NUMBER, NAME, FUNCTION, SIGN, RELATION, WORDS, UNKNOWN = (
    "number", "name", "function", "sign", "relation", "words", "unknown",
)  # fmt: skip
GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell""".split()
FUNCTIONS = """arccos arcsin arctan sinh cosh tanh sech sinc exp log ln sin cos tan cot min max det
trace tr Tr diag rank sign sgn gcd lcm erf abs norm dot ind card vec Re Im eig eye ones""".split()
FONTS = """mathbf boldsymbol bm vec mathit mathrm mathsf mathtt pmb bold underline mathnormal
overrightarrow boxed cancel mathop mathord ensuremath smash substack mathbin vect mat matr vb bs
mb mbf bvec mtx""".split()
ACCENTS = {"tilde": "~", "widetilde": "~", "hat": "^", "widehat": "^", "bar": "-", "overline": "-"}
_SETS = ("mathbb", "mathcal", "mathscr", "mathfrak", "mathds", "mathbbm", "Bbb")
_SAME = {
    RELATION: {
        "=": "= == \\equiv ≡", ":=": ":= \\coloneqq \\triangleq \\doteq \\defeq ≔ ≜",
        "=:": "=: \\eqqcolon",
        "<=": "<= \\le \\leq \\leqslant \\leqq ≤ ⩽ \\preceq ⪯", "<": "< \\lt \\prec",
        ">=": ">= \\ge \\geq \\geqslant \\geqq ≥ ⩾ \\succeq \\succcurlyeq ⪰", ">": "> \\gt \\succ",
        "!=": "!= \\ne \\neq ≠", "~": "\\approx \\simeq ≈ ~=", "in": "\\in ∈",
        "subset": "\\subset \\subseteq ⊂ ⊆",
        "!>=": "\\ngeq \\nsucceq ≱", "!<=": "\\nleq",
        "other": "\\sim \\propto \\notin \\gg \\ll \\perp \\bot ⊥ ∼ ∝ ∉",
    },
    SIGN: {
        "*": "* \\cdot \\ast \\bullet \\cdotp · ⋅ ∙ • @", "x": "\\times \\cross ×", "-": "- − – —",
        "/": "/ \\div",
        "^": "**", "o": "\\circ \\odot ∘ ⊙ .*", "kron": "\\otimes ⊗", "stack": "\\oplus ⊕",
        "+-": "\\pm ±",
        "...": "... .. \\dots \\ldots \\cdots \\dotsc \\dotsb \\vdots \\ddots \\hdots … ⋯ ⋮ ⋱",
        "<<": "\\langle \\lang ⟨ 〈", ">>": "\\rangle \\rang ⟩ 〉",
        "|": "| \\vert \\lvert \\rvert \\mid",
        "||": "|| \\| \\Vert \\lVert \\rVert \\parallel ‖ ∥", "\\{": "\\{ \\lbrace",
        "\\}": "\\} \\rbrace",
        "[": "\\lbrack", "]": "\\rbrack", "sum": "\\sum ∑ Σ", "prod": "\\prod ∏", "int": "\\int ∫",
        "lim": "\\lim", "frac": "\\frac \\dfrac \\tfrac \\cfrac \\nicefrac \\sfrac",
        "sqrt": "\\sqrt √",
        "binom": "\\binom \\dbinom \\tbinom", "choose": "\\choose", "over": "\\over",
        "oo": "\\infty ∞",
        "->": "-> \\to \\rightarrow \\longrightarrow →", "|->": "\\mapsto \\longmapsto ↦",
        ":": "\\colon",
        "T": "\\top \\intercal \\dagger ⊤", "'": "' \\prime ′ ’", "cap": "\\cap ∩",
        "cup": "\\cup ∪",
        "minus": "\\setminus \\backslash ∖", "row": "\\\\ \\cr \\newline", "gap": "\\quad \\qquad",
        "brace": "\\underbrace \\overbrace", "not": "\\not \\centernot", "floor(": "\\lfloor",
        ")floor": "\\rfloor",
        "wedge": "\\wedge ∧", "vee": "\\vee ∨", "triangle": "\\triangle \\bigtriangleup △",
    },
    WORDS: {
        " so ": "=> ==> \\Rightarrow \\implies \\Longrightarrow \\therefore ⇒ ⟹ ∴",
        " iff ": "<=> \\iff \\Leftrightarrow \\Longleftrightarrow ⇔ ⟺",
        " since ": "\\because \\Leftarrow",
        " for all ": "\\forall ∀", " there exists ": "\\exists ∃", " and ": "\\land",
    },
}  # fmt: skip
_MEANINGS = {
    spelling: (kind, meaning)
    for kind, table in _SAME.items()
    for meaning, spellings in table.items()
    for spelling in spellings.split()
}
_IGNORED = re.compile(
    r"\\(?:(?:left|right|middle|[Bb]igg?[lrm]?)(?![A-Za-z])\.?|[,;:! \n]|(?:displaystyle"
    r"|textstyle|scriptstyle"
    r"|(?:no)?limits|nonumber|non|nn|notag|qed(?:here)?|(?:black)?square|Box|hfill|hline|checkmark|rm|bf|it|sf"
    r"|small|large|Large|enspace|thinspace|allowbreak|boldmath|(?:begin|end)group)(?![A-Za-z]))|[\s~$∎□✓\u200b\ufeff]"
)
_DROPPED: tuple[str, ...] = (
    "tag",
    "label",
    "phantom",
    "hphantom",
    "vphantom",
    "color",
    "textcolor",
    "hspace",
)
_DROPPED += ("overset", "stackrel", "underset", "eqref", "ref")  # of these, the first argument
_OWN_FUNCTION = re.compile(  # such as \text{flat}(A), which is no word between two formulas
    rf"\\text\{{(?!(?:{'|'.join(FUNCTIONS)}|if|for|and|so|where|with|then|since)\}})([a-z]+)\}}"
    r"(?=(?:\\left|\\[Bb]igg?l?)?\()"
)
_SYMBOL = re.compile(
    r"(?P<number>\d+\.\d+|\d+|\.\d+(?<!\.\.\d))|(?P<letters>[A-Za-z]+)|\\[A-Za-z]+\*?|\\.|"
    + "|".join(
        map(re.escape, sorted((s for s in _MEANINGS if s[0] != "\\"), key=len, reverse=True))
    )
    + "|.",
    re.DOTALL,
)
# English that people type into a formula, and functions that they name with a word.
_WORD = re.compile(
    r"(?<![A-Za-z\\_^{])(?:and|for|all|any|where|with|if|is|are|then|so|or|since|because|hence|thus"
    r"|therefore|otherwise|else|let|but)(?=[\s~$]|\\[ ,;:q]|$)"
)
_WORDY_NAME = re.compile(
    r"(?<![A-Za-z\\])(dis|dist|[Vv]ar|[Cc]ov|sim|[Kk]er|span)(?=(?:\\left)?(?:[(_\[]|\\\{))"
)
_DOT_PRODUCT = re.compile(
    r"(?<=[A-Za-z)\]}'])\.(?=[A-Za-z(\[]|\\(?:math|b|v|phi|psi|sin|cos|exp|sqrt|frac))"
)
_SHORT_MACRO = re.compile(
    r"(?:bf|vec|[bv])?([A-Za-z])|([A-Za-z])[bv]"
)  # as \bx, from a file not read
_PLAIN_WORDS = {
    "sum": (SIGN, "sum"),
    "prod": (SIGN, "prod"),
    "sqrt": (SIGN, "sqrt"),
    "oo": (SIGN, "oo"),
}
_PLAIN_WORDS |= {"inf": (SIGN, "oo"), "infinity": (SIGN, "oo"), "in": (RELATION, "in")}
_PLAIN_WORDS |= {"lam": (NAME, "lambda"), "sig": (NAME, "sigma"), "eps": (NAME, "epsilon")}
_PLAIN_WORDS |= {"integral": (SIGN, "int"), "int": (SIGN, "int")}


class Token(NamedTuple):
    """`at` and `end` are places in the source of the formula."""

    kind: str
    text: str
    line: int
    at: int
    end: int

    def is_sign(self, *texts: str) -> bool:
        return self.kind == SIGN and self.text in texts


def is_plain_word(word: str) -> bool:
    """Whether plain text would mean mathematics by it."""
    return word in _PLAIN_WORDS or word in GREEK or word in FUNCTIONS


def _greek(character: str) -> str | None:
    found = re.fullmatch(
        r"GREEK (?:(SMALL|CAPITAL) LETTER )?(\w+?)(?: SYMBOL)?", unicodedata.name(character, "")
    )
    name = found and found[2].lower().replace("lamda", "lambda")
    return name and (name.title() if found and found[1] == "CAPITAL" else name)


def without_raised_digits(text: str) -> str:
    """x² as x^{2}, x₁ as x_{1}, and other styled letters as plain ones."""
    for script, letters in (("^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿⁱʲᵏᵐᵖᵈᶜᵗˣʸᵀ"), ("_", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₙₘₚᵣₛₜₓ")):
        text = re.sub(f"[{letters}]+", script + r"{\g<0>}", text)
    for mark, accent in (("\u0302", "hat"), ("\u0303", "tilde"), ("\u0304", "bar")):
        text = re.sub(rf"(\w){mark}", rf"\\{accent}{{\1}}", text)
    text = re.sub("[𝟙𝟏]", r"\\mathbf{1}", text)
    text = re.sub("[ℝℕℤ𝔼]", lambda letter: rf"\mathbb{{{letter[0]}}}", text)
    return unicodedata.normalize("NFKC", text.replace("½", "(1/2)"))


class Lexer:
    def __init__(self, source: str, line: int, is_plain: bool) -> None:
        self.source, self.line, self.is_plain, self.at = source, line, is_plain, 0
        self.start = 0

    def _token(self, kind: str, text: str) -> Token:
        return Token(kind, text, self.line, self.start, self.at)

    def tokens(self) -> Iterator[Token]:
        while self.at < len(self.source):
            self.line += self.source.count("\n", self.start, self.at)
            self.start = self.at
            if own := _OWN_FUNCTION.match(self.source, self.at):
                self.at = own.end()
                is_flat = own[1] in ("flat", "flatten")
                yield self._token(FUNCTION, "vec") if is_flat else self._token(NAME, own[1])
                continue
            if word := _WORDY_NAME.match(self.source, self.at) or _WORD.match(self.source, self.at):
                self.at = word.end()
                yield (
                    self._token(NAME, word[1])
                    if word.groups()
                    else self._token(WORDS, f" {word[0]} ")
                )
                continue
            if self.is_plain and (wide := re.match(r" {3,}", self._rest)):
                self.at += wide.end()
                yield self._token(SIGN, "gap")
                continue
            if ignored := _IGNORED.match(self.source, self.at):
                self.at = ignored.end()
                continue
            found = _SYMBOL.match(self.source, self.at)
            assert found is not None  # its last case is any character
            self.at = found.end()
            if found["number"]:
                yield self._token(NUMBER, found[0])
            elif found["letters"]:
                yield from self._letters(found[0])
            elif found[0] in _MEANINGS:
                if found[0] == "\\\\" and (
                    gap := re.match(r"\*?\[[^\]]*(pt|em|ex|mm|cm)\]", self._rest)
                ):
                    self.at += gap.end()
                yield self._token(*_MEANINGS[found[0]])
            elif found[0][0] == "\\":
                yield from self._command(found[0][1:].rstrip("*"))
            elif (
                self.is_plain
                and found[0] in "_^"
                and (run := re.match(self._script(found[0]), self._rest))
            ):
                self.at += run.end()
                inside = Lexer(run[0], self.line, False).tokens()
                yield from (self._token(SIGN, found[0]), self._token(SIGN, "{"))
                yield from (self._token(t.kind, t.text) for t in inside)
                yield self._token(SIGN, "}")
            elif found[0] == "." and _DOT_PRODUCT.match(self.source, self.start):
                yield self._token(SIGN, "*")
            elif greek := "partial" if found[0] == "∂" else _greek(found[0]):
                yield self._token(NAME, greek)
            else:
                yield self._token(SIGN if found[0] in "+()[]{}_^,;.:!&" else UNKNOWN, found[0])

    @staticmethod
    def _script(sign: str) -> str:
        return r"[ijklmn\d]{1,2}(?![A-Za-z_])|\d+" if sign == "_" else r"-?\d+(\.\d+)?"

    @property
    def _rest(self) -> str:
        return self.source[self.at : self.at + 40]

    def _letters(self, run: str) -> Iterator[Token]:
        """Letters multiply, but for the names of functions, and in plain text those of Greek
        letters.
        """
        word = max(
            (w for w in (*FUNCTIONS, *GREEK, *_PLAIN_WORDS) if run.startswith(w)),
            key=len,
            default="",
        )
        is_call = word in FUNCTIONS and (len(word) > 2 or word == run)
        if is_call and (
            self.is_plain or word not in ("abs", "dot", "ind", "vec") or self._rest[:1] == "("
        ):
            kind, text = FUNCTION, word
        elif self.is_plain and word and (word == run or word in GREEK and len(word) > 2):
            kind, text = _PLAIN_WORDS.get(word, (NAME, word))
        else:
            kind, text, word = NAME, run[0], run[0]
        self.at = self.start + len(word)
        yield self._token(kind, text)
        is_numbered = self.is_plain or text == "K" or text == "k" and self._rest[1:2] == "("
        if is_numbered and kind == NAME and (digits := re.match(r"\d(?!\.?\d)", self._rest)):
            self.at += 1  # x1 is x_1
            yield from (self._token(SIGN, "_"), self._token(NUMBER, digits[0]))

    def _argument(self) -> str:
        argument, self.at = argument_at(self.source, self.at)
        return argument.strip()

    def _command(self, name: str) -> Iterator[Token]:
        if name in _DROPPED:
            self._argument()
        elif name.removeprefix("var") in (*GREEK, "partial"):
            yield self._token(NAME, name.removeprefix("var"))
        elif name in ("begin", "end"):
            environment = self._argument().rstrip("*")
            if name == "begin" and environment in ("array", "alignat", "alignedat", "IEEEeqnarray"):
                self._argument()
            yield self._token(SIGN, f"{name} {environment}")
        elif name in _SETS:
            letter = self._argument()
            is_one = letter in ("1", "I") and name != "mathcal"
            yield self._token(
                NAME, "one" if is_one else ("cal" if "cal" in name else "set") + letter
            )
        elif name in FONTS and name != "mathrm" or name in ACCENTS:
            if name in FONTS and re.match(r"\s*(1|\{\s*1\s*\})", self._rest):
                self._argument()
                yield self._token(NAME, "one")
            elif name in ACCENTS:
                yield self._token(SIGN, f"accent {ACCENTS[name]}")
        elif re.fullmatch(r"text\w*|mbox|hbox|mathrm|operatorname|(short)?intertext", name):
            yield from self._text(self._argument())
        elif name in FUNCTIONS:
            yield self._token(FUNCTION, name)
        elif name in ("emptyset", "varnothing"):
            yield self._token(NAME, "empty")
        elif name not in ("div", "lg") and (short := _SHORT_MACRO.fullmatch(name)):
            yield self._token(NAME, short[1] or short[2])
        else:
            yield self._token(UNKNOWN, f"\\{name}")

    def _text(self, inside: str) -> Iterator[Token]:
        if inside in FUNCTIONS:
            yield self._token(FUNCTION, inside)
        elif _WORDY_NAME.match(inside + "("):
            yield self._token(NAME, inside)
        elif re.fullmatch(r"\\?[A-Za-z]|\\[A-Za-z]+", inside):
            yield from (
                self._token(t.kind, t.text) for t in Lexer(inside, self.line, False).tokens()
            )
        elif inside:
            yield self._token(WORDS, f" {inside} ")
