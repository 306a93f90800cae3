"""Brings the words of a sentence to one spelling."""

import difflib
import re

_ABBREVIATIONS = [
    (r"\bp\.\s?s\.\s?d\.?", "psd"), (r"\bp\.\s?d\b\.?", "pd"), (r"\bi\.\s?e\.", "that is"),
    (r"\bw\.l\.o\.g\.?", "wlog"), (r"\bcase (\w{1,3})\.(?=\s*$)", r"case \1:"),
    (r"\be\.\s?g\.", "for example"), (r"\bs\.\s?t\.", "such that"),
    (r"\b(eq|cf|resp|thm|prop|def|w\.r\.t)\.", r"\1"),
    (r"\bsemi[- ]+(?=defin)", "semi"), (r"\bnon[- ](?=neg)", "non"),
    (r"\b(is|are)n['’]?t", r"\1 not"),
    (r"\bit['’]s\b", "it is"),
    (r"\bcan['’]?t\b", "cannot"), (r"\bpositive-(?=semi|def)", "positive "),
]  # fmt: skip
# A conclusion or a fallacy turns on these, so a slip of the keys must not hide one.
_KEY_WORDS = (
    "kernel", "kernels", "valid", "positive", "negative", "nonnegative", "definite", "semidefinite",
    "symmetric", "square", "matrix", "eigenvalues",
)  # fmt: skip


def in_one_spelling(text: str) -> str:
    """In lower case, with abbreviations written out and key words spelled right."""
    text = re.sub(r"[*_§\s]+", " ", text.lower())
    for pattern, meaning in _ABBREVIATIONS:
        text = re.sub(pattern, meaning, text)
    return re.sub(r"[a-z]{5,}", lambda word: _respelled(word[0]), text)


def _respelled(word: str) -> str:
    alike = [
        key
        for key in _KEY_WORDS
        if (key[0], key[-1]) == (word[0], word[-1]) and abs(len(key) - len(word)) < 2
    ]
    return next(iter(difflib.get_close_matches(word, alike, 1, 0.8)), word)
