"""A text is marked by what it means: no other reading rescues a false one or sinks a sound one."""

import pytest
from support import statuses

import symkern as sk

SUBSETS = r"Let $A, B \subseteq \{1,\dots,n\}$. Then "
BALANCED = r"$\sum_{i,j} c_i c_j (x_i - x_j)^2 = -2 (\sum_i c_i x_i)^2$"


@pytest.mark.parametrize(
    "text",
    [
        "Let $K(x,y) = x + y$.\n$K(x,y) = K(y,x)$.\nThe function is symmetric, so $K$ is a kernel.",
        "let K(x,y) = x + y\nThe function is symmetric, so K is a kernel",
        "Let $K(x,y) = x+y$. Then $K(x,y) = K(y,x)$. So by definition $K$ is a kernel.",
        "Let $K(x,y) = x+y$. Then $K(x,y) = K(y,x)$. So by Mercer's condition $K$ is a kernel.",
        "Let $K(x,y) = x^2y^2 - xy$. $K(x,y) = xy(xy - 1)$.\nThis is a product, hence a kernel.",
        r"Let $K(x,y) = (x-y)^2$. Then $K(x,y) \ge 0$, so $K \succeq 0$.",
        "Let $K_1, K_2$ be PSD matrices. Then $K_1 K_2$ is PSD.",
        r"Let $K_1, K_2$ be PSD matrices. Then $z^T K_1 K_2 z \ge 0$.",
        "Let $K_1$, $K_2$ be kernels. $z^TKz = z^TK_1z - z^TK_2z$. So $K$ is a kernel.",
        r"Let $K_1$ be a kernel. $z^T K z = -z^T K_1 z \le 0$. So $K$ is a kernel.",
        r"Let $K(x,y) = (1+xy)^2$. Then $\partial_x \partial_y K(x,y) = 7 + 2xy$, a kernel.",
        "Any linear combination of kernels is a kernel. So $K(x,y) = 3xy + 1$ is a kernel.",
        "Any scalar multiple of a kernel is a kernel. So $K(x,y) = 3xy$ is a kernel.",
        "Let $K(x,y) = x+y$. $K(x,y) = K(y,x)$. Thus, by the definition of a kernel, it is one.",
        "Let $K(x,y) = \\cos(x+y)$.\n$K(x,y) = \\cos x \\cos y - \\sin x \\sin y$.\n"
        "Each term is of the form $f(x)f(y)$, so this is a kernel.",
        "A symmetric matrix with positive determinant is PSD. Let $K(x,y) = xy$. So $K(1,1) = 1$.",
        "The matrix product of two PSD matrices is PSD. Let $K(x,y) = xy$. So $K(1,1) = 1$.",
        r"Let $f>0$, $m=\min_i f(x_i)$. So $$\sum_{i,j}f(x_i)f(x_j)c_ic_jk(x_i,x_j) "
        r"\ge m^2\sum_{i,j}c_ic_jk(x_i,x_j)$$",
        "Let $k(x,y)=(1+xy)^2$.\n"
        "$k(x,y)=1+2xy+x^2y^2$.\n"
        "So $k$ is a kernel with feature map $\\phi(x)=(1,2x,x^2)$.",
        r"Let $k_1$ be a kernel with feature map $\phi_1$ and $k=ck_1$, $c>0$. Then $k$ has "
        r"feature map $\phi(x)=c\phi_1(x)$. So $k$ is a kernel.",
        r"Let $K=\begin{pmatrix}1&2\\2&1\end{pmatrix}$. $\det K=-3$. So $K$ is strictly "
        r"positive definite.",
        r"Let $K=\begin{pmatrix}1&a\\a&1\end{pmatrix}$. $\det K=1-a^2$. So $K$ is PSD if and "
        r"only if $a\le1$.",
        r"Let $k(x,y)=1+axy$. $k(0,0)=1$. Thus $k$ is a kernel iff $a\le0$.",
        r"Let $k$ be a kernel with feature map $\phi$. Let $\tilde "
        r"k(x,y)=\frac{k(x,y)}{\sqrt{k(x,x)k(y,y)}}$ and $\psi(x)=\phi(x)/\|\phi(x)\|^2$. Then "
        r"$\tilde k(x,y)=\langle\psi(x),\psi(y)\rangle$.",
        r"Let $k_1$ be a kernel and $k(x,y)=k_1(x,y)+c$. For any real $c$, "
        r"$\sum_{i,j}a_ia_jk(x_i,x_j)=a^TK_1a+c(\sum_ia_i)^2\ge0$. So $k$ is a kernel.",
        r"Let $K=\begin{pmatrix}1&1\\1&1\end{pmatrix}$. The eigenvalues are $\lambda_1=2$, "
        r"$\lambda_2=2$.",
        r"Let $K=\begin{pmatrix}1&0&-1\\0&1&0\\-1&0&1\end{pmatrix}$. The eigenvalues are "
        r"$0,1,1$.",
        r"Let $k(x,y)=\frac1{1+(x-y)^2}$. Then $\lim_{y\to\infty}k(x,y)=7$.",
        r"So $$\sum_{i,j}c_ic_j(x_i\cdot x_j)^3 = \|\sum_i c_ix_i\|^2(x_i\cdot x_j)^2$$",
        "Let $k(x,y)=x+y$. A kernel must be symmetric, and $k(1,2)=5$. So $k$ is not a kernel.",
        r"Let $K=\begin{pmatrix}1&1\\1&1\end{pmatrix}$. So $K$ is strictly positive definite.",
        r"Take $A = \{3\}$. Then $|A| = 3$.",
        SUBSETS + r"$|A \cup B| = n - |A \cap B|$.",
        r"Let $K_1, K_2$ be PSD matrices and $M=\begin{pmatrix}K_1&0\\0&-K_2\end{pmatrix}$."
        " Then $M$ is PSD.",
    ],
)
def test_a_false_text_is_wrong(text):
    assert "wrong" in statuses(text)


@pytest.mark.parametrize(
    "text",
    [
        "For any $z$,\n$z^T K z = z^T K_1 z + z^T K_2 z \\ge 0$.\nSo $K$ is a kernel.",
        "Let $K(x,y) = -xy$. $K(1,1) = -1$, so $K$ is not a kernel.",
        "Let $K(x,y) = x - y$. $K(1,0) = 1$ but $K(0,1) = -1$, so $K$ is not a kernel.",
        "Let $K(x,y) = x + y$ on $[0,1]$ and $f(x) = 3 - 5x$. Then "
        r"$\int_0^1\int_0^1 f(x) K(x,y) f(y) \,dx\,dy = -1/6 < 0$, so $K$ is not a kernel.",
        r"Let $K(x,y) = (1+xy)^2$. Then $\partial_x \partial_y K(x,y) = 2 + 4xy$.",
        r"Let $K(x,y) = xy$. Then $K(x,y) = K(y,x)$, and $K \succeq 0$.",
        r"(a) $K = K_1 + K_2$, so $z^T K z = z^T K_1 z + z^T K_2 z \ge 0$." "\n"
        "(b) $z^T K z = z^T K_1 z - z^T K_2 z$, which can be negative.",
        r"Let $\phi(x) = (1, x)$, so $\phi(x)^T\phi(y) = 1 + xy$. "
        r"Another feature map is $\phi(x) = (x, 1)$, which also gives $\phi(x)^T\phi(y) = 1 + xy$.",
        f"Suppose the weights sum to zero. Then {BALANCED}.",
        f"Take weights summing to zero. Then {BALANCED}.",
        rf"We have {BALANCED}, since $\sum_i c_i = 0$.",
        r"Assume $x$ and $y$ are normalized. Then $\|x-y\|^2 = 2 - 2 x^T y$.",
        r"Let $x$ and $y$ have norm one. Then $\|x-y\|^2 = 2 - 2 x^T y$.",
        r"Let $k(x,y)=xy-1$. By definition, a kernel satisfies "
        r"$\sum_{i,j}c_ic_jk(x_i,x_j)\ge0$. But $k(0,0)=-1<0$. So $k$ is not a kernel.",
        r"Let $k(x,y)=x-y$. Kernels are symmetric: $k(x,y)=k(y,x)$. But $k(1,0)=1$ and "
        r"$k(0,1)=-1$. So $k$ is not a kernel.",
        r"Let $k(x,y)=\max(x,y)$. Take $x_1=1,x_2=2$. Then $\det K=-2$. So $k$ is not a kernel.",
        'Let $k(x,y)=x-y$.\n'
        '$k(y,x)=y-x\\ne k(x,y)$.\n'
        'So $k$ is not a kernel.',
        r"Let $k$ be a kernel with $k(x,x)=1$ for all $x$. Then "
        r"$\|\phi(x)-\phi(y)\|^2=2-2k(x,y)$.",
        r"Let $k$ be a kernel. Choose $c_1=1$, $c_2=-1$. Then "
        r"$\sum_{i,j}c_ic_jk(x_i,x_j)=k(x_1,x_1)-2k(x_1,x_2)+k(x_2,x_2)$.",
        r"Let $K=\sum_m\lambda_mu_mu_m^T$. Then $K_{ij}=\sum_m\lambda_mu_{mi}u_{mj}$.",
        r"Let $K=XX^T$ and $\lambda>0$. Then $(X^TX+\lambda I)^{-1}X^T=X^T(K+\lambda I)^{-1}$.",
        'Let $K=\\begin{pmatrix}1&2\\\\2&1\\end{pmatrix}$.\n'
        '$\\det(K-\\lambda I)=(1-\\lambda)^2-4=0$\n'
        '$\\Rightarrow 1-\\lambda=\\pm2$\n'
        '$\\Rightarrow \\lambda=3$ or $\\lambda=-1$.',
        r"Let $k(x,y)=1+axy$. So $k(x,y) - 1 = axy$. Thus $k$ is a kernel iff $a\ge0$.",
        r"Let $K(x,z)=(x{\cdot}z)^p$. Suppose $p=k+1$. So $$K(x,z) = (x\cdot z)^k(x\cdot z)$$",
        r"Let $K(x,y)=xy$, and $K=[K(x_i,x_j)]_{m\times m}$. So $$z^TKz=\qty(\sum_i z_ix_i)^2$$",
        r"So $$e^{-x^2}(x')^2 e^{x} = e^{x-x^2}(x')^2$$",
        r"Let $K=\begin{pmatrix}10^{14}&0\\0&1\end{pmatrix}$. So $K$ is strictly PD.",
        "Let $K(x,y)=10^{-12}(x-y)$. $K(1,0)=10^{-12}$, $K(0,1)=-10^{-12}$. "
        "So $K$ is not a kernel.",
        r"Let $k(x,y)=e^{xy}$. So $\lim_{n\to\infty}(1+xy/n)^n = k(x,y)$.",
        r"Take $A = \{2\}$. Then $|A| = 1$.",
        SUBSETS + r"$|A \cap B| = \sum_{i=1}^n 1_A(i) 1_B(i)$.",
        SUBSETS + r"$|A \cup B| = n - |A^c \cap B^c|$.",
        r"Let $K(A,B) = |A \cap B|$. Then $K(A,B) = \sum_{x} 1_A(x) 1_B(x)$.",
        r"Let $K$ be a kernel. Then $z^T [K(x_i,x_j)] z \ge 0$ for all $z$.",
        r"Let $K$ be a kernel. Then $\det [K(x_i,x_j)] \ge 0$.",
        r"Let $K_1, K_2$ be PSD matrices and $M=\begin{pmatrix}K_1&0\\0&K_2\end{pmatrix}$."
        " Then $M$ is PSD.",
    ],
)  # fmt: skip
def test_a_sound_text_passes(text):
    report = sk.check_proof(text, 200)
    assert report.ok, report


@pytest.mark.parametrize(
    "text",
    [
        "Let $K_1(x,y) = xy$, $K_2(x,y) = 2xy$. Then $K_1(1,1) - K_2(1,1) = -1 < 0$, "
        "so the difference is not a kernel.",
        "Let $K(x,y) = xy$. Now look at $-K$. It is not a kernel, since $-K(1,1) = -1 < 0$.",
        "Let $K(x,y) = -(x-y)^2$. Its exponential is the Gaussian, which is a kernel.",
        "$K(x,y) = xy$ is a kernel.\n$K(x,y) = x + y$ is not a kernel, as $K(-1,-1) = -2 < 0$.",
        r"Let $A$ be positive definite. Define $\langle x, y \rangle_A = x^T A y$. "
        r"So $\langle x, x\rangle_A = x^TAx$.",
        r"Let $\langle u, v \rangle = \sum_k \lambda_k u_k v_k$ with $\lambda_k > 0$. "
        r"So $\|u\|^2 = \sum_k \lambda_k u_k^2$.",
        "First, $K(x,y) = xy$ is a kernel. Similarly $K(x,y) = x^2y^2$ is a kernel.",
        "For the linear kernel, $K(x,y) = xy$. For the quadratic kernel, $K(x,y) = x^2y^2$.",
        "- $K(x,y) = xy$ is a kernel, with $\\phi(x) = x$.\n"
        "- $K(x,y) = x + y$ is not a kernel, as $K(-1,-1) = -2 < 0$.",
        "Let $K(x,y) = -(x-y)^2$. Consider $e^{K(x,y)}$. It is a kernel, as Gaussians are.",
        "Let $K_1(x,y) = xy$ and $K_2(x,y) = x + y$. The first function is a kernel.",
        r"Let $K$ be PSD and $M = \begin{pmatrix} K & K \\ K & K \end{pmatrix}$. Then $M$ is PSD.",
        r"Assume the data are normalized to length one. Then $\|x-y\|^2 = 2 - 2 x^T y$.",
        "The square of the absolute value of a kernel is a kernel, as $|K(x,y)|^2 = K(x,y)^2$.",
        "Kernels are closed under sums whereas differences can fail. So $xy + 1$ is a kernel.",
        r"Assume that the points are mutually orthogonal. Then $$\|x+y\|^2 = \|x\|^2 + \|y\|^2$$",
        r"Suppose the features have mean zero. Then $$\sum_i \phi(x_i)^T\phi(y) = 0$$",
        r"Let $x$ and $y$ be orthogonal. Then $$\|x+y\|^2 = \|x\|^2 + \|y\|^2$$",
        r"Since $u$ is orthogonal to $v$, $$\|u+v\|^2 = \|u\|^2 + \|v\|^2$$",
        r"Let $u$ and $v$ be parallel vectors. Then $$(u^Tv)^2 = \|u\|^2 \|v\|^2$$",
        "Let $n$ be even. Then $$(-1)^n = 1$$",
        "Let $f$ be symmetric. Then $$f(x) = f(-x)$$",
        r"Let $k(x,y)=x+y$. If $k$ were a kernel then $k(x,y)^2\le k(x,x)k(y,y)$, i.e. "
        r"$(x+y)^2\le4xy$. So $k$ is not a kernel.",
        r"Let $k(x,y)=x^2+y^2$. Take $x=0$, $y=1$. Cauchy-Schwarz would give $1\le0$, which is "
        r"false. So $k$ is not a kernel.",
        r"Let $K=\begin{pmatrix}a&b\\b&c\end{pmatrix}$ be a matrix that is PSD. Then "
        r"$ac-b^2\ge0$.",
        r"Let $w=u+v$ where $u$ is in the span of the data and $v\perp u$. Then "
        r"$\|w\|^2=\|u\|^2+\|v\|^2$.",
        r"Let $K$ be PSD, so $K_{ij}=\sum_k\lambda_kv_{ki}v_{kj}$. Let "
        r"$\phi(x_i)=(\sqrt{\lambda_k}v_{ki})_{k=1}^n$.",
        r"Let $k(x,y)=(1+x^Ty)^2$ and $x=(1,0)$, $y=(0,1)$. The squared distance is "
        r"$d^2=4+4-2=6$.",
        r"Let $k(x,y)=\frac{x^Ty}{\|x\|\|y\|}$. Then $k(x,y)=\cos\theta$. With "
        r"$\phi(x)=x/\|x\|$, $k(x,y)=\phi(x)^T\phi(y)$.",
        r"Let $H=I-\frac1n11^T$. Then $H1=1-\frac1n11^T1=1-1=0$.",
        r"Soit $x$ un vecteur unitaire, alors pour tout $a$ il est clair que $$\|ax\|^2 = a^2$$",
        r"设向量已经归一化，则有 $$\|x-y\|^2 = 2 - 2x^Ty$$",
        r"Let $K(x,y)=e^{xy}$. By its series, $$K(x,y) = \sum_{i=0}^n \frac{(xy)^i}{i!}$$",
        r"Take $K(x,y)=xy$, and $K(x,y)=c+xy$. We start with the first: $$K(x,y)=xy$$",
        "We disprove that the difference of two kernels is a kernel.\n"
        "Let $K(x,y) = 0 - xy$. Then $K(1,1) = -1 < 0$.",
        "It is tempting to think that the difference of two kernels is a kernel. "
        "Let $K(x,y) = 0 - xy$. Then $K(1,1) = -1 < 0$.",
    ],
)
def test_a_sound_text_that_is_hard_to_follow_raises_no_alarm(text):
    assert not statuses(text) & {"wrong", "gap"}


@pytest.mark.parametrize(
    "ending",
    [
        "This makes it a valid kernel.",
        "We conclude that we have a valid kernel.",
        "Therefore $K$ satisfies Mercer's condition.",
        "Therefore $K$ is a kernel when restricted to this interval.",
        "This shows positive definiteness.",
    ],
)
def test_a_conclusion_in_other_words_passes_only_if_it_is_true(ending):
    text = r"Let $K(x,y) = \@(x,y)$ on $[0,1]$. $K(x,x) = x \ge 0$. " + ending
    assert sk.check_proof(text.replace("@", "min"), 200).ok
    assert not sk.check_proof(text.replace("@", "max"), 200).ok


def test_a_form_that_is_negative_in_few_directions_is_found():
    text = r"Let $K(x,y) = e^{xy}$. Then $$z^TKz \ge @\,(\sum_i z_i)^2$$"
    assert "wrong" not in statuses(text.replace("@", "1"))
    assert "wrong" in statuses(text.replace("@", r"\frac{11}{10}"))


def test_a_product_in_a_form_must_say_that_it_is_entrywise():
    text = r"Let $K(x,y) = K_1(x,y)K_2(x,y)$. @ $z^TKz = z^TK_1K_2z \ge 0$, so $K$ is a kernel."
    assert sk.check_proof(text.replace("@", "With the Hadamard product,"), 200).ok
    assert not sk.check_proof(text.replace("@", "Then"), 200).ok


@pytest.mark.parametrize("value", "01")
def test_a_limit_is_not_read_from_inside_a_wide_bump(value):
    text = r"Let $k(x,y)=e^{-(x-y)^2/10^{16}}$. Then $\lim_{y\to\infty}k(x,y)=" + value + "$."
    step = sk.check_proof(text, 200).steps[-1]
    assert step.status == "unknown" and "could not be tested" in step.message
