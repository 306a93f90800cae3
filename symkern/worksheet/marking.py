"""Goes down a worksheet, and marks each line under what stands above it."""

import re
from contextlib import suppress
from dataclasses import replace

from sympy import Basic, Expr

from symkern.core.budget import NotEstablished, OutOfTime, deadline
from symkern.core.terms.build import free, scalar, substitute
from symkern.core.terms.limits import bounded_nesting, check_length
from symkern.core.terms.nodes import COMPARISONS, Condition, op
from symkern.display.document import as_text
from symkern.errors import NotationError, SymkernError
from symkern.notation.applications import function_name
from symkern.notation.tokens import tokenize
from symkern.worksheet import families, lines
from symkern.worksheet.claims import Assertion, mark_claim
from symkern.worksheet.denials import mark_denial
from symkern.worksheet.faults import Faults, check_can_hold, with_unit_doubted
from symkern.worksheet.history import Fact, History, Link
from symkern.worksheet.indexed import Indexed
from symkern.worksheet.lines import KernelClaim, Written
from symkern.worksheet.problems import Problem
from symkern.worksheet.prose.argument import NON_NEGATIVE
from symkern.worksheet.reasons import read_reason
from symkern.worksheet.relations import mark_relation
from symkern.worksheet.report import (
    ERROR,
    GAP,
    PLAUSIBLE,
    PROVED,
    UNCHECKED,
    UNKNOWN,
    WRONG,
    Mark,
    Source,
    Step,
    printable,
    worst,
)
from symkern.worksheet.sheet import ARGUMENTS, Sheet

_PROSE = Mark(UNCHECKED, ["This is prose."])
_FORMULA = Mark(UNCHECKED, ["This formula claims nothing."])
_SEARCH_SHARE = 0.75  # the rest is for a proof from the earlier lines
_BARE_NAME = re.compile(r"and|any|all|real|points|weights|\w'?(_\w)?", re.IGNORECASE)
_ABOVE = scalar("above0")


def marked_lines(given: str, text: str, seconds: float) -> list[Step]:
    """The lines of `given` come first, and get no marks."""
    marker, steps = _Marker(seconds), list[Step]()
    for line in lines.written_lines(given):
        if (mark := marker.mark(replace(line, number=0))) is not None and mark.status == ERROR:
            raise NotationError(f"line {line.number} of the problem: {as_text([mark.words])}")
    for line in lines.written_lines(text):
        if (mark := marker.mark(line)) is not None:
            if mark.status in (WRONG, ERROR):
                marker.note_missing_let(line)
            if marker.is_continuing and steps and steps[-1]._words is _FORMULA.words:
                steps.pop()  # that formula is the left side of this line
            steps.append(Step(line.number, printable(line.text), mark.status, mark.words))
    return steps


class _Marker:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.sheet = seconds, Sheet()
        self.history, self.faults = History(), Faults()
        self.above: Expr | Source | None = None  # what a leading relation continues
        # Why that may not be all that the student means to continue:
        self.prose_doubt = self.condition_doubt = ""
        self.is_continuing = False
        self.labels: set[int] = set()  # the numbers that the lines above have given themselves

    def note_missing_let(self, line: Written) -> None:
        """After `K = ...` with no `let`, what is said of K is not refuted by some other K."""
        if named := re.match(r"\$?\\?(\w+)(\([\w', ]*\))?\s*:?=", line.content):
            if named[1] not in self.sheet.names | self.sheet.points and not function_name(named[1]):
                self.faults.note("assume", named[1], line.number)

    def mark(self, line: Written) -> Mark | None:
        """None for a declaration that was taken in."""
        self.is_continuing = False
        self.labels |= {int(label) for label in re.findall(r"^\D{0,6}(\d{1,9})[.:)]", line.text)}
        try:
            with deadline(self.seconds), bounded_nesting():
                check_length(line.content)
                content, self.sheet.warnings[:] = lines.without_latex(
                    line.content, self.sheet.count
                )
                mark = self._mark(replace(line, content=content))
        except SymkernError as error:
            self.above = Source(line.number, ERROR)
            problem = printable(str(error).partition("\n")[0] + _excerpt(str(error)))
            return Mark(ERROR, [families.as_typed(problem, self.sheet.families)])
        except OutOfTime:
            return Mark(UNKNOWN, ["The check ran out of its time."])
        except (NotEstablished, MemoryError):
            return Mark(UNKNOWN, ["It is too large or too unusual to check."])
        except Exception as error:  # a fault of ours must not cost a student the other lines
            return Mark(
                UNKNOWN, [f"The check failed with {type(error).__name__}: please report the line."]
            )
        if mark is None or mark.status == UNCHECKED:
            return mark
        notes = [f" Note: {warning}." for warning in dict.fromkeys(self.sheet.warnings)]
        stems = self.sheet.families
        words = [families.as_typed(part, stems) for part in mark.words]
        return Mark(mark.status, [*words, *notes])

    def _mark(self, line: Written) -> Mark | None:
        if declared := lines.declaration(line.content):
            return self._declare(*declared, line)
        claim = lines.kernel_claim(line.content)
        if lines.is_prose(claim.formula if claim else line.content, self.sheet.names):
            if re.search(r"[=<>^*/+]|\w\(", line.content):
                self.prose_doubt = f"It may continue line {line.number}, which is prose."
            return _PROSE
        lines.check_is_one_statement(line.content)
        if blocked := self.faults.blocking(line.content):
            self.above = Source(line.number, UNKNOWN)
            return blocked
        return self._claim(claim, line) if claim else self._relation(line)

    def _declare(self, keyword: str, text: str, line: Written) -> Mark | None:
        if blocked := keyword == "let" and self.faults.blocking(text.partition("=")[2]):
            self.faults.note(keyword, text, line.number)
            return blocked
        sheet = None
        try:
            read = {"on": self.sheet.on, "assume": self.sheet.assuming, "let": self.sheet.letting}
            sheet = read[keyword](text)
            if keyword != "let":
                check_can_hold(sheet)
        except (SymkernError, NotEstablished, OutOfTime):
            if sheet is not None and keyword == "assume":
                self.faults.contradicted.add(line.number)
            is_prose = lines.is_sentence(text, self.sheet.names)
            self.faults.note(keyword, text, line.number, is_prose)
            if is_prose:
                return _PROSE
            if keyword == "on":
                self.sheet = replace(self.sheet, domain=None)
            raise
        self.faults.clear(keyword, text)
        self.sheet = sheet
        if keyword == "let":
            self.above = sheet.definitions[tokenize(text)[0].text].body
            self.prose_doubt = self.condition_doubt = ""
        return None

    def _local(self, clauses: dict[str, str]) -> Sheet:
        """The declarations, with what the line adds by `on` and `for`."""
        sheet = self.sheet.on(clauses["on"]) if "on" in clauses else self.sheet
        for clause in clauses.get("for", "").split("; "):
            condition = re.sub(r"^(all|any|each|every)\b\s*", "", clause, flags=re.IGNORECASE)
            is_quantified = condition != clause
            if re.fullmatch(r"real x(, ?y| and y)?|x (in|∈) ?[Rℝ]", condition):
                sheet = sheet.on("R")
            elif (
                domain := re.fullmatch(r"x((?:, ?| and )y)? (?:in|∈|\\in) ?(.*)", condition)
            ) and (
                domain[1]
                or is_quantified
                and not sheet.domain == sheet.on(domain[2].replace("X", "R")).domain
            ):
                sheet = sheet.on(domain[2]) if domain[2] != "X" else sheet
            elif is_quantified and (
                real := re.fullmatch(r"real ([A-Za-z]+)|([A-Za-z]+) in R", condition)
            ):
                sheet = sheet.releasing(real[1] or real[2])
            elif not all(map(_BARE_NAME.fullmatch, condition.replace(",", " ").split())):
                sheet = sheet.assuming(condition)
        if sheet is not self.sheet:
            check_can_hold(sheet)
        return sheet

    def _claim(self, claim: KernelClaim, line: Written) -> Mark:
        sheet = self._local(claim.clauses).with_bounds_as_domain()
        formula, marks = self._claimed_formula(claim.formula, sheet, line)
        if isinstance(formula, Condition) or families.members(formula):
            raise NotationError("a kernel is a formula in two points, such as x and y")
        if formula.is_Symbol and formula.name in ("k", "K") and formula.name not in sheet.names:
            return Mark(
                UNKNOWN,
                [f"Nothing says what {formula} is: define it, as in `let {formula} = ...`."],
            )
        assertion = Assertion(sheet, formula, claim.property, _SEARCH_SHARE * self.seconds)
        if claim.is_denied:
            mark = mark_denial(assertion, claim.clauses.get("at"), claim.clauses.get("with"))
            if "by" in claim.clauses:
                self.sheet.warnings.append("the reason was not checked; give it as at POINTS")
            if mark.status == PROVED and re.match(
                r"(?i)all|any|each|every", claim.clauses.get("for", "")
            ):
                mark = _denied_throughout(assertion, mark)
        else:
            mark = mark_claim(assertion, claim.clauses.get("by"), self.history)
            if mark.status in (PROVED, PLAUSIBLE):
                mark = (
                    self._miscited(claim, line) or self._from_values(assertion, claim, line) or mark
                )
        is_restricted = any(not families.members(c) for c in sheet.restrictions)
        if is_restricted and (claim.is_denied or mark.status == WRONG):
            mark = Mark(UNKNOWN, ["An assumption restricts the points: give a domain with on."])
        if mark.status == WRONG and claim.stray and not read_reason(claim.stray):
            mark = Mark(UNKNOWN, [f"The words {claim.stray!r} may change the claim: reword them."])
        mark = with_unit_doubted(mark, formula, sheet)
        mark = worst([self.faults.tempered(mark, formula, claim.is_denied), *marks])
        if not claim.is_denied:
            self.history.facts.append(
                Fact(assertion.claim, sheet, Source(line.number, mark.status))
            )
        return mark

    def _miscited(self, claim: KernelClaim, line: Written) -> Mark | None:
        """A line that is cited must stand above, counted in the file or by its label."""
        cited = re.search(
            r"(?i)\b(?:lines?|steps?) ((?:\(?\d+\)?(?:,| and)? ?)+)", claim.clauses.get("by", "")
        )
        for number in map(int, re.findall(r"\d{1,9}", cited[1]) if cited else ()):
            if number >= line.number and number not in self.labels:
                return Mark(
                    GAP, [f"No line {number} stands above it. The statement itself is true."]
                )
        return None

    def _from_values(self, assertion: Assertion, claim: KernelClaim, line: Written) -> Mark | None:
        """After "so", a claim does not follow from the sign of its own values alone."""
        links = self.history.links
        if not line.is_inferred or "by" in claim.clauses or not links or self.history.facts:
            return None
        is_about_values = all(
            op(link.relation) != "==" and not families.members(link.relation) for link in links
        )
        return (
            Mark(GAP, [f"{NON_NEGATIVE} The statement itself is true."])
            if is_about_values
            else None
        )

    def _claimed_formula(self, text: str, sheet: Sheet, line: Written) -> tuple[Expr, list[Mark]]:
        """`k(x, y) = x*y is a kernel` names the formula, or claims an equation as well."""
        with suppress(NotationError):
            name = tokenize(text)[0].text
            if name not in sheet.names and re.match(r"[^=<>!]*=", text):
                named = sheet.letting(text)
                self.sheet = replace(self.sheet, definitions=named.definitions)
                return named.definitions[name].body, []
        formula = sheet.read(text)
        if op(formula) != "==":
            return formula, []
        return formula.args[1], [self._link(formula, sheet, line)]

    def _relation(self, line: Written) -> Mark | None:
        text, clauses = lines.clauses(line.content)
        above, prose_doubt, condition_doubt = self.above, self.prose_doubt, self.condition_doubt
        self.above = Source(line.number, UNKNOWN)  # in case this line is never read
        self.prose_doubt = self.condition_doubt = ""
        sheet = self._local(clauses)
        for condition in filter(None, map(clauses.get, ("at", "with"))):
            sheet = sheet.assuming(condition)
        if sheet is not self.sheet:
            condition_doubt = ""
            self.condition_doubt = f"It may need the condition of line {line.number}: repeat it."
        parsed = read_statement(sheet, text)
        if not isinstance(parsed, Condition):
            self.above = parsed
            return _FORMULA
        links = parsed.args if op(parsed) == "and" else (parsed,)
        if any(op(link) not in COMPARISONS for link in links):
            raise NotationError("write one equation or inequality, or a chain of them")
        self.above = links[-1].args[1]
        self.is_continuing = _ABOVE in free(parsed)
        if self.is_continuing:
            if above is None:
                raise NotationError("the line starts with a relation, but nothing stands above it")
            if isinstance(above, Source):
                return Mark(UNKNOWN, [f"It continues line {above.line}, which was not read."])
            links = tuple(substitute(link, {_ABOVE: above}) for link in links)
            self.condition_doubt = self.condition_doubt or condition_doubt
        doubt = (prose_doubt or condition_doubt) if self.is_continuing else ""
        return worst([self._link(link, sheet, line, doubt) for link in links])

    def _link(self, relation: Basic, sheet: Sheet, line: Written, doubt: str = "") -> Mark:
        if not sheet.points_in(relation, ARGUMENTS):
            sheet = sheet.with_bounds_as_domain()
        if families.members(relation):
            indexed = Indexed(sheet, relation, self.seconds / 2)
            mark, problem = indexed.mark(), indexed.example
        else:
            problem = Problem.of(sheet, relation)
            mark = mark_relation(problem)
            if mark.status == WRONG and looks_like_definition(relation, sheet):
                self.sheet.warnings.append(f"to define {relation.args[0]}, start the line with let")
        mark = self.faults.tempered(with_unit_doubted(mark, relation, sheet), relation)
        if doubt and mark.status == WRONG:
            mark = Mark(UNKNOWN, [doubt, " As it stands it fails. ", *mark.words])
        if problem is not None:
            source, domain = Source(line.number, mark.status), problem.setting.domain
            self.history.links.append(
                Link(
                    relation,
                    sheet,
                    domain,
                    source,
                    tuple(problem.narrowing),
                    free(problem.relation),
                )
            )
        return mark


def _denied_throughout(assertion: Assertion, mark: Mark) -> Mark:
    """One counterexample shows nothing of the other values of a parameter."""
    if not assertion.claim.setting.parameters(assertion.claim.formula):
        return mark
    return Mark(
        UNKNOWN,
        ["It fails for some values, which does not show that it fails for each. ", *mark.words],
    )


def looks_like_definition(relation: Basic, sheet: Sheet) -> bool:
    name, body = relation.args
    is_new = name.is_Symbol and name.name not in sheet.names | sheet.points
    return op(relation) == "==" and is_new and name not in free(body)


def read_statement(sheet: Sheet, text: str) -> Basic:
    """A leading < may open an inner product, or continue the line above."""
    sign = tokenize(text)[0].text
    if sign not in COMPARISONS:
        return sheet.read(text)
    if sign == "<":
        with suppress(NotationError):
            return sheet.read(text)
    return sheet.read_continuation(text, _ABOVE)


def _excerpt(message: str) -> str:
    """What stands at the caret of a syntax error, since the column counts from the formula."""
    _, *rest = message.split("\n")
    if len(rest) != 2 or not (near := rest[0][rest[1].find("^") :].strip()):
        return "."
    return f", at {near!r}."
