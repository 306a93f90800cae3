"""Short solutions, mostly in pairs of a sound one and the nearest faulty one."""

import json
from pathlib import Path

import pytest
from support import statuses

import symkern as sk

CASES = [
    json.loads(line) for line in Path(__file__).with_name("prose.jsonl").read_text().splitlines()
]
AGAINST = {"wrong", "gap"}


def texts(expected):
    found = [case["text"] for case in CASES if case["expect"] == expected]
    return pytest.mark.parametrize("text", found)


@texts("ok")
def test_a_sound_text_is_ok(text):
    report = sk.check_proof(text, 200)
    assert report.ok, report


@texts("fault")
def test_a_fault_is_marked(text):
    assert statuses(text) & AGAINST


@texts("not ok")
def test_a_doubtful_text_does_not_pass(text):
    assert not sk.check_proof(text, 200).ok


@texts("no alarm")
def test_a_sound_text_has_no_mark_against_it(text):
    assert not statuses(text) & AGAINST


def test_a_worksheet_in_latex_stays_strict_among_comments():
    text = "Let $k = (1+xy)^2$.\nWe now expand the kernel $k$.\n$k$ is a kernel by sum"
    assert [step.status for step in sk.check_proof(text, 200).steps] == ["unchecked", "gap"]


def test_a_word_between_two_equations_of_a_worksheet_is_no_variable():
    (step,) = sk.check_proof("let k = x^2*y\nk(1, 2) = 2 but k(2, 1) = 4", 200).steps
    assert step.status == "error" and "several claims" in step.message


def test_closing_words_of_a_worksheet_are_no_rule():
    assert sk.check_proof("let k = x*y\nk is a kernel. This completes the proof.", 200).ok


def test_a_gap_stands_where_the_fallacy_is_given():
    text = "$$K(x,z) = K_1(x,z)K_2(x,z)$$ is a kernel.\n\nAll its values are nonnegative."
    assert [s.line for s in sk.check_proof(text, 200).steps if s.status == "gap"] == [3]


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize("length", ["10^{-6}", "1", "10^{6}"])
def test_eigenvalues_of_the_min_kernel_agree_with_their_closed_form(n, length):
    text = rf"Let $k(x,y)=\min(x,y)$ on $[0,{length}]$. Its operator has the eigenvalue $$@$$"
    value = rf"\frac{{@({length})^2}}{{{2 * n - 1}^2\pi^2}}"
    assert sk.check_proof(text.replace("@", value.replace("@", "4")), 200).ok
    assert "wrong" in statuses(text.replace("@", value.replace("@", "5")))


@pytest.mark.parametrize("scale", ["10^{-6}", "10^{6}"])
@pytest.mark.parametrize(
    "words, right, wrong",
    [("determinant is", "-3(@)^2", "-2(@)^2"), ("smallest eigenvalue is", "-@", "-2\\cdot @")],
)
def test_a_fact_is_judged_on_the_scale_of_its_matrix(scale, words, right, wrong):
    text = rf"Let $$K=\begin{{pmatrix}}@&2\cdot @\\2\cdot @&@\end{{pmatrix}}$$ The {words} $#$."
    assert sk.check_proof(text.replace("#", right).replace("@", scale), 200).ok
    assert "wrong" in statuses(text.replace("#", wrong).replace("@", scale))


def test_a_sentence_of_too_many_facts_is_not_passed():
    text = (
        r"Let $$K=\begin{pmatrix}1&2\\2&1\end{pmatrix}$$ " + "the trace is 2 and " * 30 + "so on."
    )
    assert "states too much" in str(sk.check_proof(text, 200))


def test_eigenvalues_of_a_narrow_kernel_are_not_judged():
    text = r"Let $k(x,y)=e^{-(x-y)^2}$ on $[0,1000]$. Its operator has the eigenvalue $$1.77$$"
    assert statuses(text) == {"unchecked", "unknown"}
