"""What a solution says in words of its domain, its constants and its cases counts."""

import pytest
from support import statuses

import symkern as sk

SUM = r"Then $z^T K z = a z^T K_1 z + b z^T K_2 z \ge 0$. So $k$ is a kernel."
ROOT = r"Take $\phi(x) = (x, \sqrt{c})$. Then $k(x,y) = \langle\phi(x),\phi(y)\rangle$. "
BUT = r"But $k(-1,-1) = -2 < 0$. So $k$ is not a kernel."


@pytest.mark.parametrize(
    "text",
    [
        rf"Let $k(x,y) = xy + c$ with $c$ a negative constant. {ROOT}So $k$ is a kernel.",
        rf"Let $k(x,y) = xy + c$, where $c$ is any real number. {ROOT}So $k$ is a kernel.",
        rf"Let $k_1, k_2$ be kernels and $a, b$ real numbers. Let $k = a k_1 + b k_2$. {SUM}",
        r"Let $k(x,y) = xy + \min(x,y)$ on $[0,1]$. The sum $k$ is a kernel on $\mathbb{R}$.",
        r"Let $K_1, K_2$ be positive semidefinite matrices. Then the matrix product $K_1 K_2$ is "
        r"positive semidefinite.",
        r"Let $A$ and $B$ be $n \times n$ matrices. Then $(AB)^T = A^T B^T$.",
        r"Let $k(x,y) = \sin(xy)$. Then $k(1,-1) = -\sin(1) < 0$, so $k$ is not a kernel.",
        r"Let $k(x,y) = \max(x,y)$. Then $k(0,1) = 1 > 0$, so $k$ is not a kernel.",
        r"Let $k(x,y) = (1+xy)^p$ on $[0,1]$ for real $p > 0$. So $k$ is a kernel by the rules.",
        r"Let $k_1$ be a kernel and $p$ a polynomial with real coefficients. Then $p(k_1(x,y))$ "
        r"is a kernel.",
        r"Let $k(x,y) = x + y$. Suppose that $k$ is a kernel. But $k(-1,-1) = -3$. So $k$ is not "
        r"a kernel.",
        r"Case 1: $x \le y$. Then $\min(x,y) = x$. Case 2: $x > y$. Then $\min(x,y) = x$.",
    ],
)
def test_a_fault_against_the_words_is_found(text):
    assert statuses(text) & {"wrong", "gap"}


@pytest.mark.parametrize(
    "text",
    [
        rf"Let $k_1, k_2$ be kernels and $a, b$ positive reals. Let $k = a k_1 + b k_2$. {SUM}",
        r"We know that $1 - |x-y|$ is a kernel on $[0,1]$, but $1 - |x-y|$ is "
        r"not a kernel on $\mathbb{R}$.",
        r"Let $k(x,y) = 2 - \|x-y\|^2$ on the unit sphere. Then $k(x,y) = 2 x^T y$. So $k$ is a "
        r"kernel.",
        rf"Let $k(x,y) = x + y$. If $k$ were a kernel, then $k(x,x) \ge 0$. {BUT}",
        rf"Let $k(x,y) = x + y$. Assume that $k$ is a kernel. Then $k(x,x) \ge 0$. {BUT}",
        r"Without loss of generality $x \le y$. Then $\min(x,y) = x$ and $|x-y| = y - x$.",
        r"Case 1: $x \le y$. Then $\min(x,y) = x$. Case 2: $x > y$. Then $\min(x,y) = y$.",
        r"Let $k(x,y) = x - y$. Then $k(1,0) = 1$ and $k(0,1) = -1$. It is not symmetric, so $k$ "
        r"is not a kernel.",
    ],
)
def test_what_holds_under_the_words_passes(text):
    report = sk.check_proof(text, 200)
    assert report.ok, report


@pytest.mark.parametrize(
    "text",
    [
        r"Let $k(x,y) = \min(x,y)$ on $\{1,2,3\}$. Take $x = -1$. Then $k(x,x) = -1 < 0$, so $k$ "
        r"is not a kernel.",
        r"Let $k(x,y) = x + y$ on $[0,1]$. Then $k(-1,-1) = -2 < 0$, so $k$ is not a kernel.",
        r"Let $k(x,y) = 1/(1 - x^T y)$ on the open unit ball. Then $k$ is a kernel.",
        r"Let $x, y$ lie on the unit circle. Then $\|x-y\|^2 = 2 - 2\langle x,y\rangle$.",
        r"For $x,y \in \{0,1\}$ we have $$\min(x,y) = xy.$$",
        r"Let $P$ be a projection matrix. Then $$P^2 = P.$$",
    ],
)
def test_what_was_not_taken_in_leaves_a_line_unknown(text):
    found = statuses(text)
    assert "unknown" in found and not found & {"wrong", "gap"}
