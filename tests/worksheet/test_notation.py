"""Each way of writing is read: a true text passes, and the same with one slip does not."""

import pytest

import symkern as sk

FORM = r"\sum_{i,j} c_i c_j"
SPACE = (
    r"Take functions with $f(0)=0$, and $\langle f,g\rangle=\int_0^1 f'(t)g'(t)\,dt$ on $[0,1]$. "
    r"Let $m_x(t)=\min(t,x)$. Then "
)
EVENTS = r"Let $k(A,B) = P(A\cap B) - P(A)P(B)$ and $Z_A = 1_A - P(A)$. Then "

# The text, with @ for the place of the slip; what is right there; and the slip.
PAIRS = [
    # families
    (r"Let $\phi(x) = (x_ix_j)_{i,j=1}^d$. So $\phi(x)^T\phi(y) = (x^Ty)^@$.", "2", "3"),
    (r"Let $\phi(x) = (x^n/\sqrt{n!})_{n\ge0}$. So $\langle\phi(x),\phi(y)\rangle = e^{@}$.",
     "xy", "2xy"),
    (r"For kernels $K_1, K_2$: $$[K_1(x_i,x_j) + K_2(x_i,x_j)]_{i,j=1}^n = K_1 @ K_2$$", "+", "-"),
    (r"Let $\phi(x)=\left<1,@ x,x^2\right>$. So $\phi(x)\cdot\phi(y) = (1+xy)^2$.",
     r"\sqrt2", "2"),
    (r"For $x,z\in\mathbb R^d$, $$\prod_{i=1}^d(1 @ x_iz_i) = \sum_{S\subseteq\{1,\dots,d\}}"
     r"\prod_{i\in S}x_i\prod_{i\in S}z_i$$", "+", "-"),
    # calculus
    (r"We have $$\frac{d}{du}\frac{1}{1+u^2} = \frac{@}{(1+u^2)^2}$$", "-2u", "2u"),
    (r"We get $$\int_0^1\int_0^1 \min(s,t)\,ds\,dt = \frac1@$$", "3", "2"),
    (r"Let $f_x(t) = t^x$ in $L^2[0,1]$, for $x,y>0$. So $\langle f_x,f_y\rangle = \frac1{@}$.",
     "x+y+1", "x+y"),
    (r"For $x,y \in [0,1]$, $$\int_0^1 1_{t\le x}1_{t\le y}\,dt = @(x,y)$$", r"\min", r"\max"),
    (r"Let $G_t(x,y)=e^{-t(x-y)^2}$. So $$\int_0^\infty e^{-t}G_t(x,y)dt=\frac1{@+(x-y)^2}$$",
     "1", "2"),
    (SPACE + r"$$\langle f,m_x\rangle = \int_0^1 f'(t)m_x'(t)dt = @$$", "f(x)", "f(1)-f(x)"),
    (r"Let $k(x,y)=\frac{\sin(x-y)}{x-y}$. So $$k(x,x) + k(y,y) = @$$", "2", "0"),
    # sets
    (r"Let $k(A,B)=|A\cup B|$ on subsets of $E$. So $|A\cup B| = |E| @ |A^c\cap B^c|$.", "-", "+"),
    (EVENTS + r"$$P(A\cup B) = P(A) + P(B) @ P(A\cap B)$$", "-", "+"),
    (r"We count: $$|A\cap B| = \sum_{u\in U}\chi_A(u)@\chi_B(u)$$", "", "2"),
    # hypotheses on weights and points
    (rf"Whenever $\sum_i c_i = 0$, we get $${FORM}\|x_i-x_j\|^2 = @\|\sum_i c_ix_i\|^2$$",
     "-2", "2"),
    (r"Let $v$ be a unit vector. So $v^T(K + 3I)v = v^TKv + @$.", "3", "9"),
    (r"Assume $0\le x_1\le\dots\le x_n$. So $\min(x_1,x_2) = @$.", "x_1", "2x_1"),
    (r"On the unit ball, $$\frac1{1-\langle x,y\rangle}=\sum_{n=@}^\infty\langle x,y\rangle^n$$",
     "0", "1"),
    (r"Let $A,B\succeq0$ be matrices. So $$\sum_{i,j} A_{ij}B_{ij} = @\operatorname{tr}(AB)$$",
     "", "2"),
    # names that are implied
    (r"We have $$z^TKz = z^T(K_1+K_2)z$$ and so $$z^TKz = z^TK_1z @ z^TK_2z$$", "+", "-"),
    (rf"Let $K(x,y)=f(x)f(y)$. So $${FORM} K(x_i,x_j) = (\sum_i c_if_i)^@$$", "2", "4"),
    (r"Let $\phi(x)_{ij} = x_ix_j$ for $x\in\mathbb R^d$. "
     r"So $$\sum_i\sum_j\phi(x)_{ij}\phi(z)_{ij} = (x^Tz)^@$$", "2", "3"),
    (r"We solve $t^2 - 4t - 1 = 0$. This gives $t = 2 \pm \sqrt{@}$.", "5", "3"),
    (r"Let $q(t)=(t-1)(t-5)$. So $q(t) = t^2-6t+5$. The roots are $t = 3 \pm @$.", "2", "1"),
    (r"Let $K=@f(x)f(z)$, which is a valid kernel as $K$ is a product.", "", "-"),
    (r"At $x=y=\sqrt\pi$ we get $\cos(xy)=@$, and $\cosh(x^2)<\infty$.", "-1", "1"),
    (r"For $t\ne0$, $\int_0^1\cos(st)ds=\frac{@\sin t}{t}$, and for $t=0$ it is $1$.", "", "2"),
    (r"Let $m=\min_i f(x_i)$. So $\sum_i c_i^2f(x_i) @ m\sum_i c_i^2$.", r"\ge", r"\le"),
    (r"Let $K=\begin{pmatrix}2&1\\1&2\end{pmatrix}$. So $K(1,1)^T=(3,@)^T$.", "3", "2"),
    # habits of writing
    (r"We get $$\cos(x-y)=\begingroup\sin(x).\sin(y)@\cos(x).\cos(y)\endgroup$$", "+", "-"),
    (r"We have $K^1$ and $K^2$, kernels. So $$g'(K^1+K^2)g = g'K^1g @ g'K^2g$$", "+", "-"),
    (r"We get $$\underset{i}{\sum}\underset{j}{\sum}c_ic_j = (\sum_i c_i)^@$$", "2", "3"),
    (r"So $$\frac{|x||y|}{|xy|} = @$$", "1", "2"),
    (r"So $(x+y)^2$ + $(x-y)^2$ = $@(x^2+y^2)$.", "2", "4"),
    (r"\newcommand{\p}{x}Thus $\langle\p,\p\rangle = \|x\|^@$.", "2", "3"),
    ("Take the matrix S = [1 2; 2 1] here.\nThen det(S + eps*I) = (1+eps)^2 - @", "4", "2"),
    ("We use the matrix G = [[1, 1],\n     [1, 2]]\nwith v = (1, -1), and so find v' G v = @",
     "1", "3"),
    ("Let k(x,y) = 1 + x * y on the reals.\nWe find k(1,1) = 2      k(2,2) = @", "5", "4"),
    # matrices that are no numbers, and products that are not entrywise
    (r"Let $K = FF^T$. Then $$BKB^T = (BF)(@)^T$$", "BF", "FB"),
    (r"Let $A$, $B$ be matrices. So $$(A\circ B)^T = @$$", r"A^T\circ B^T", "B^TA^T"),
    (r"For any $v$, $$v^TA(vv^T)Bv = @$$", "(v^TAv)(v^TBv)", "(v^Tv)v^TABv"),
    (r"Let $k(x,y)=xy$. Take the points $1$ and $2$. So "
     r"$K=\begin{pmatrix}1&2\\2&@\end{pmatrix}$.", "4", "3"),
    (r"Let $A=\begin{pmatrix}2&@\\@&2\end{pmatrix}$. All its eigenvalues are positive.", "1", "3"),
]  # fmt: skip


def marks_in_order(text):
    return [step.status for step in sk.check_proof(text, 200).steps]


@pytest.mark.parametrize(("text", "right", "slip"), PAIRS, ids=lambda part: part[-30:])
def test_a_slip_is_found_and_the_true_text_passes(text, right, slip):
    sound = sk.check_proof(text.replace("@", right), 200)
    assert sound.ok, sound
    faulty = sk.check_proof(text.replace("@", slip), 200)
    assert "wrong" in [step.status for step in faulty.steps], faulty


@pytest.mark.parametrize(
    "text",
    [
        EVENTS + r"$E[Z_A Z_B] = k(A,B)$.",
        r"So $$\langle x, y\rangle (\langle x, y\rangle + 1 = (x^Ty)^2 + x^Ty$$",
        rf"We have $${FORM} f(x_i)k_1(x_i,x_j)f(x_j) = \sum_{{i,j}} h_ih_jk_1(x_i,x_j) \ge 0$$",
        r"Let $k(x,y)=xy$. So $k(x,y)=k(y,x)$. Next, $k(x,y)=f(x)f(y)+c$, and $k(x,y)=k(y,x)$.",
        r"Let $K = cK_1$. So $$K(x,y) = cK_1(x,y) = c\,\phi(x)^T\phi(y)$$",
        r"So $$\|\phi(x)-\phi(y)\|^2 = \|\phi(x)\|^2 + \|\phi(y)\|^2 - 2(\phi(x),\phi(y))$$",
        "<font color=red>So $(x+y)^2 \\ge 0$, [see](https://example.org/a?b=c).</font>\n# End",
    ],
)
def test_what_is_left_implicit_is_followed(text):
    report = sk.check_proof(text, 200)
    assert report.ok, report


@pytest.mark.parametrize(
    "text",
    [
        rf"So $${FORM} f(x_i)f(x_i) = (\sum_i c_if(x_i))^2$$",  # one index has slipped
        r"Let $K(x,z)=f(x)f(z)$. So $a^TKa = a_if_if_ja_j$.",
        r"Let $k(x,y)=\phi(x)^T\phi(y)$. Then $\phi(x) = 2\phi(x)$.",
        r"Suppose $K(x,y)=g(|x-y|)$ is a valid kernel. So $g(2|x-y|)$ is a kernel.",
        r"Let $A$ be a unipotent matrix. Then $\det A = 1$.",
        r"Let $L$ be a matrix. The constant vector gives $f^TLf = 0$.",
        r"So $$(x + y)(x - y = x^2 + y^2$$",
        r"Let $K(x,y)=f(x)f(y)$. So $$z^TKz = \sum_{i,j}z_if(x_i)f(x_j)z_j = (z^Tx)^2$$",
        r"Let $\phi(u)=(u,u^2)$. So $$\phi(x)^T\phi(x) = X^2 + X^4$$",
        r"Let $K_1$ be a kernel. So $$2x^TK_1(x,z)x \ge 0$$",
        "### 1\nSo $z^TK_1z \\ge 0$.\n### 2\nA map $\\phi$ cannot exist, as products always add.",
        r"Let $K_1, K_2$ be kernels. So $$z^TK_1z \ge 0 + z^TK_2z \ge 0$$",
        r"Let $K' = \cos(x_i^2 - y_i^2)$. So $$K'$$ is a kernel.",
        "### 1\n$K$ is not a kernel.",
    ],
)
def test_what_may_mean_something_else_is_unknown(text):
    found = set(marks_in_order(text))
    assert "unknown" in found and not found & {"wrong", "gap"}


@pytest.mark.parametrize(
    ("rule", "is_false"),
    [
        ("Kernels are closed under products, and therefore also under quotients.", True),
        ("The difference of two kernels is again a kernel.", True),
        ("A symmetric matrix whose entries are all positive is positive semidefinite.", True),
        (rf"Consider ${FORM}x_ix_j$. Without loss of generality every $c_i \ge 0$.", True),
        (r"For any $u$, $u^TKu = u^TK(uu^T)^{-1}u$.", True),
        ("Kernels are closed under sums and products.", False),
        ("Kernels are not closed under differences.", False),
        ("The difference of two kernels is a kernel only if it is semidefinite.", False),
        ("The reals are closed under subtraction.", False),
    ],
)
def test_a_false_rule_is_marked_where_it_is_stated(rule, is_false):
    found = marks_in_order(f"\\section{{One}}\nWe have $xy = yx$.\n{rule}")
    assert bool({"wrong", "gap"} & set(found)) == is_false


def test_a_fault_is_found_after_a_step_that_was_unclear():
    text = (
        r"Let $K(x,y)=f(x)f(y)$. \begin{align} z^TKz &= z^TK_{ij}z \\"
        r"&= \sum_{i,j}z_if(x_i)f(x_j)z_j \\ &= \sum_i (z_if(x_i))^2 \end{align}"
    )
    assert marks_in_order(text)[1:] == ["unknown", "plausible", "wrong"]
