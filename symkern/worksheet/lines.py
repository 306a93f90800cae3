"""Takes a worksheet apart into lines, and tells declarations, claims, relations and prose apart."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from symkern.core.checker.judgements import KERNEL, NEGATIVE_TYPE
from symkern.core.terms.limits import FORMULA_CHARACTERS
from symkern.core.terms.names import GREEK
from symkern.errors import NotationError
from symkern.notation.applications import function_name
from symkern.notation.tex import is_latex
from symkern.notation.tokens import ascii_spelling, reading_warnings

_LABEL = re.compile(
    r"(?:(?:step|line)\s*\d+\s*[.:)]?|\d+(?:\.\d+)*(?:\.(?=\s|$)|[:)])|(?:[a-h]|[ivx]{1,4})\)"
    r"|\((?:\d+|[a-h]|iv|i{1,3})\)(?=$|\s+(?!-\s)[^\s*/^+])|\[\d+\](?=\s)|[*•](?=\s)|\\item\b)\s*",
    re.IGNORECASE,
)
_BULLET = re.compile(r"(\d+|-)(\.(?!\d)|\s|$)\s*")
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{(?:align|aligned|equation|gather|split|proof)\*?\}|\\\\\s*$"
    r"|(?<!\\)\\[\[\]]|&(?=\s*(?:[=<>≤≥]|\\[lg]e))|\\q?quad\b|\\qed\b|[∎□\u200b\ufeff]"
)
# As in "the function is symmetric, so K is a kernel".
_AFTER_A_SENTENCE = re.compile(
    r"(?i)(?!.*\b(?:if|suppose|assume|would)\b)[a-z]{2,} [^=<>]+\b(?:so|hence|thus|therefore) +"
    r"(\$?\w(?:_\w+)?(?:\([\w', ]+\))?\$? +is (?:not )?an? (?:valid )?kernel.*)"
)
_LEAD_IN = re.compile(
    r"(?:(?:and|but|so|hence|thus|therefore|then|now|also|finally|first|next|clearly|similarly"
    r"|evidently|obviously|trivially|certainly|surely|plainly|furthermore|likewise|accordingly|lastly"
    r"|in\s+(?:particular|fact|conclusion)|of\s+course|as\s+a\s+result|from\s+this|by\s+[^,=<>]{1,40},"
    r"|moreover|consequently|indeed|we\s+(?:have|get|obtain)|(?:note|observe|recall)(?:\s+that)?"
    r"|(?:it\s+follows|this\s+(?:shows|proves|means)|we\s+(?:conclude|see|know))(?:\s+that)?)"
    r"[\s,:]+|(?:=>|⇒|⟹|∴)\s*)+",
    re.IGNORECASE,
)
_INFERENCE = re.compile(
    r"\W*(?:(?:and )?(?:so|hence|thus|therefore|consequently)\b|=>|⇒|⟹|∴)", re.I
)
_DECLARATION = re.compile(
    r"(on|assume|suppose|let|define|fix(?=.*[<>∈≤≥]|.* in ))(?:\s+that\b|\s*:|\b)\s*(.*)", re.I
)
_CLAIM = re.compile(
    r"(?P<formula>.+?)\s+is\s*(?P<denial>not\s+|n't\s+)?(?:(?:also|always|necessarily|indeed)\s+)?"
    r"(?:an?\s+)?(?:(?P<negative>(?:kernel\s+)?(?:of\s+)?negative[\s-]type"
    r"|conditionally\s+negative\s+(?:semi-?)?definite)(?:\s+kernel)?"
    r"|(?:(?:valid|symmetric|psd|p\.?d\.?|mercer|positive\s+(?:semi-?)?definite)\s+)*kernel"
    r"(?:\s+function)?|psd|positive\s+semi-?definite)\b"
    r"(?:,?\s+(?:too|again|in\s+general|as\s+(?:well|claimed|required|desired))\b)?(?P<rest>.*)",
    re.IGNORECASE,
)
_CONDITIONAL = ("for", "if", "when", "whenever", "where", "provided", "assuming", "as long as")
_CLAUSE = re.compile(
    rf"[\s,]\(?(by|since|because|using|at|with|on|over|{'|'.join(_CONDITIONAL)})"
    r"(?:\s+that\b)?(?:\s*:\s*|\s+|$)",
    re.IGNORECASE,
)
# What a reason may end in: a domain or an inequality, but not "on (3)" or "where F(x) = x^2".
_AFTER_REASON = re.compile(
    r"[\s,](?:(?:on|over)\s+(?:[\[(][^)]*,|(?-i:[RNZSBℝℕℤ])\b|(?:the|all)\s+(?!right|left"
    r"|line \d)|sets\b|\$|\\)"
    rf"|(?:{'|'.join(_CONDITIONAL)})\s+\w[^=<>]*[<>≤≥])",
    re.IGNORECASE,
)
_SEVERAL = re.compile(
    r"\b(?:iff|unless|except|(?:only|exactly|precisely)\s+(?:if|when|for|on))\b"
    r"|(?:\b(?:so|hence|thus|therefore)|^(?:(?!kernel).)*kernel,?\s+(?:and|but))"
    r"\s.*(?:[=<>≤≥]|\bis\s.*kernel)"
    r"|[=<>≤≥].*\b(?:but|while|whereas|yet|(?:al)?though|vs|also|exceeds)\b.*[=<>≤≥]",
    re.IGNORECASE,
)
_SAME_CLAUSE = {
    **dict.fromkeys(["since", "because", "using"], "by"),
    **dict.fromkeys(_CONDITIONAL, "for"),
    "over": "on",
}
_DOMAIN_IN_WORDS = re.compile(
    r"(?:[\w-]+ ){0,3}(?:interval|reals|(?:real|half).line|integers|sphere|circle|ball|simplex"
    r"|plane|orthant|(?:real|natural) numbers)",
    re.IGNORECASE,
)
_CLOSING_WORDS = re.compile(r"\. +This (?:completes|ends|finishes) the proof$")
_COMMENT = re.compile(r"(?<!\\)#.*", re.DOTALL)
_RELATION = re.compile(r"[=<>≤≥⩽⩾≠]|\\(?:[lgn]eq?|[lg]t|[lg]eqslant)(?![a-zA-Z])")
_WORD = re.compile(r"(?<![\w\\])[^\W\d_]{2,}(?![\w(])")


@dataclass(frozen=True)
class Written:
    number: int
    text: str  # as typed, without its comment
    content: str  # without numbering, layout, lead-in or closing stop
    is_inferred: bool = False  # whether it opens with "so" or the like


@dataclass(frozen=True)
class KernelClaim:
    formula: str
    property: str
    is_denied: bool
    clauses: dict[str, str]
    stray: str  # words after the claim that no keyword opens


def written_lines(text: str) -> Iterator[Written]:
    rows = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    typed = {at: kept for at, row in enumerate(rows, 1) if (kept := _COMMENT.sub("", row).strip())}
    is_listed = _is_listed(list(typed.values()))
    for number, row in typed.items():
        if len(row) > FORMULA_CHARACTERS:  # it will be refused, so no pattern need wade through it
            yield Written(number, f"{row[:60]}...", row)
            continue
        content = _without(_BULLET, row) if is_listed else row
        content = re.sub(r"\\(?:text(?:rm|bf|it)?|mbox)\{(\s[^{}]*|[^{}]*\s)\}", r" \1 ", content)
        content = " ".join(_without(_LABEL, content.strip()).split())
        content = _LAYOUT.sub(" ", content).strip()
        if _bare(content).strip("$ "):
            is_inferred = bool(_INFERENCE.match(content))
            yield Written(number, " ".join(row.split()), _bare(content), is_inferred)


def _bare(content: str) -> str:
    content = re.sub(
        r"(?i)^(?:we\s+(?:work|are)|working)\s+(?:on|in|over)\b", "on", content.strip()
    )
    if claimed := re.match(r"(?:[A-Za-z]{2,}[ ,]+){1,8}that\s+(?=\S*[$\\(*^].*\sis\s)", content):
        is_hedged = re.search(r"(?i)\b(suppose|assume|show|prove|if|not|false|let)\b", claimed[0])
        content = content if is_hedged else content[claimed.end() :]
    if reasoned := _AFTER_A_SENTENCE.fullmatch(content.strip()):
        content = reasoned[1]
    return re.sub(r"[\s.,;]+(?:QED\.?)?$", "", _without(_LEAD_IN, content.strip()))


def without_latex(content: str, count: str) -> tuple[str, list[str]]:
    """A line in the typed notation, with the readings taken. `count` ends a sum with no limits."""
    if not is_latex(content):
        return content, []
    content = re.sub(r"(?i)(\bby\s*)\\\w+\{([^{}]*)\}", r"\1 \2", content)
    without_dollars = content.replace("$", " ")
    for text in (content, f"${without_dollars}$" if "\\" not in content else without_dollars):
        with suppress(NotationError):
            return _bare(ascii_spelling(text, count)), reading_warnings(text)
    return _bare(without_dollars), []  # it is prose, or its reader will name the fault


def _without(prefix: re.Pattern[str], text: str) -> str:
    match = prefix.match(text)
    return text[match.end() :] if match else text


def _is_listed(rows: list[str]) -> bool:
    """Whether each row opens with a dash or a bare number that cannot all be mathematics."""
    starts = [match for row in rows if (match := _BULLET.match(row))]
    has_keyword = any(
        _DECLARATION.match(row[m.end() :]) for row, m in zip(rows, starts, strict=False)
    )
    is_set_off = len(rows) > 1 and all(m[1] != "-" and m[2] in ".\t" for m in starts)
    return len(starts) == len(rows) and (has_keyword or is_set_off)


def declaration(content: str) -> tuple[str, str] | None:
    """The keyword (on, assume or let) and what follows it."""
    match = _DECLARATION.fullmatch(content)
    if not match:
        return None
    keyword, rest = match[1].lower(), match[2]
    if keyword in ("let", "define") and re.match(r"[^=<>!]*?:?=", rest):
        return "let", rest.replace(":=", "=", 1)
    if keyword == "on":
        return "on", rest
    keywords = r"\b(is|are|be|in|and|or|for all)\b"
    rest = re.sub(keywords, lambda word: word[0].lower(), rest, flags=re.IGNORECASE)
    return "assume", re.sub(r"\bbe\b", "are", re.sub(r"\bbe(?= an? )", "is", rest))


def kernel_claim(content: str) -> KernelClaim | None:
    match = _CLAIM.fullmatch(content)
    if not match:
        return None
    rest = _CLOSING_WORDS.sub("", match["rest"])
    stray, found = clauses(rest)
    if stray := stray.strip(" ,:"):
        found = {"by": rest.strip(" ,:"), **found}
    if match["denial"] and re.fullmatch(r"(?!c)\w+\s*[=<>][^,]*", found.get("with", "")):
        _add_clause(found, "for", found.pop("with"))  # the value of a parameter, not a weight
    if not match["denial"] and (aside := found.pop("with", None)):
        if "feature" in aside or not has_relation(aside):
            found.setdefault("by", aside)
        else:
            _add_clause(found, "for", aside)
    wanted = NEGATIVE_TYPE if match["negative"] else KERNEL
    return KernelClaim(match["formula"], wanted, bool(match["denial"]), found, stray)


def clauses(content: str) -> tuple[str, dict[str, str]]:
    """A statement, and what follows each of by, at, with, on and for."""
    matches = list(_CLAUSE.finditer(content))
    if reason := next((match for match in matches if _keyword(match) == "by"), None):
        end = _AFTER_REASON.search(content, reason.end())
        resumes = end.start() if end else len(content)
        matches = [m for m in matches if not reason.start() < m.start() < resumes]
    found: dict[str, str] = {}
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        text = content[match.end() : following.start() if following else None].strip(" ,")
        ends_aside = sum(map(text.count, ")]")) > sum(map(text.count, "(["))
        _add_clause(found, _keyword(match), text.removesuffix(")") if ends_aside else text)
    return content[: matches[0].start()].rstrip(" ,") if matches else content, found


def _keyword(clause: re.Match[str]) -> str:
    return _SAME_CLAUSE.get(clause[1].lower(), clause[1].lower())


def _add_clause(found: dict[str, str], keyword: str, text: str) -> None:
    found[keyword] = f"{found[keyword]}; {text}" if keyword in found else text


def check_is_one_statement(content: str) -> None:
    if _SEVERAL.search(content):
        raise NotationError("this line makes several claims: give each one a line of its own")


def has_relation(content: str) -> bool:
    return bool(_RELATION.search(content))


def is_prose(content: str, known: Collection[str]) -> bool:
    """Whether the text opens as a sentence does, or is words with no relation among them."""
    words = [word for word in _WORD.finditer(content) if _is_english(word[0], known)]
    if not words:
        return False
    first = words[0]
    opens = re.fullmatch(r"\W*|[AI] ", content[: first.start()]) and not has_relation(
        content[: first.start()]
    )
    if opens and re.match(r"$|[:!?']|[,.]?\s+[\w\\(|‖⟨]", content[first.end() :]):
        return True
    return len(words) > 1 and not has_relation(content) and not re.search(r"[*^+/]", content)


def is_sentence(text: str, known: Collection[str]) -> bool:
    """Whether what follows on, assume or let is words, as in "Let us expand the square"."""
    words = [word for word in _WORD.findall(text) if _is_english(word, known)]
    is_mathematics = has_relation(text) or re.search(r"[\[({^]|\b(in|is|are)\b", text)
    if _DOMAIN_IN_WORDS.fullmatch(text):
        return False
    return len(words) > 1 and not is_mathematics or bool(re.match(r"(['’]s|us|the|we) ", text))


def _is_english(word: str, known: Collection[str]) -> bool:
    is_product = re.fullmatch(r"[a-z]?[xyz]{2,}|[ac-z][xz]|[acd-ln-z]y|uv|oo|inf", word)
    is_name = word in known or word in GREEK.values() or function_name(word)
    is_latin = all(unicodedata.name(letter, "").startswith("LATIN") for letter in word)
    return not is_product and not is_name and is_latin
