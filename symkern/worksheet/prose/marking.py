"""Goes through a solution part by part, and marks each statement under what stands above it."""

import itertools
import re
from functools import partial

from symkern.worksheet.documents.sentences import Clause, Sentence
from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.habits import Habits
from symkern.worksheet.models.scope import (
    Definition,
    Scope,
    is_kernel_name,
)
from symkern.worksheet.prose import (
    answers,
    conclusions,
    declarations,
    descriptions,
    leaps,
    phrases,
    subjects,
)
from symkern.worksheet.prose.argument import Argument
from symkern.worksheet.prose.clauses import take_clause
from symkern.worksheet.prose.definitions import Key, as_definition
from symkern.worksheet.prose.facts import OF_MATRICES
from symkern.worksheet.prose.false_rules import mark_false_rules
from symkern.worksheet.prose.matrices import UNNAMED
from symkern.worksheet.prose.moods import (
    CASE,
    CONDITION,
    GLOSS,
    GOAL,
    is_about_names,
    moods_of,
)
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.remarks import OF_FUNCTIONS
from symkern.worksheet.prose.spoken import mark_phrases
from symkern.worksheet.report import (
    UNKNOWN,
    Step,
    printable,
)

_UNMET = "No argument for this could be followed. Give the steps, and end with the conclusion."
_NO_EXAMPLE = "No counterexample could be followed. Give one, with its points and values."
_DENIAL = re.compile(r"\bcannot exist|not necessarily +(an? )?(valid|kernel|psd|positive)")
_OF_ALL_MATRICES = re.compile(r"\b(any|every|all|larger|general) (\w+ )?matri")
_REFUTING = re.compile(r"contradict|absurd|impossible|\b(this|which) (fails|is false)")
_RESTATING = re.compile(r"\W*(that is|equivalently|in other words|this is the same as)\b")
_OF_A_SIZE = r"\b(?:dim|dimension of|size of|length of) +§(\d+)"  # dim phi(x) = n defines no phi
_NEXT_CASE = r", +(?:and|but|while) +(?:for|if|when) +§(\d+) *,? *[\w§]"
_SUPPOSITION = re.compile(
    r"\b(if|suppos\w*|assum\w*)\b[^.]{0,40}\b(were|was|is|be) (an? )?(valid |mercer )?"
    r"(kernel|psd|positive \w*definite)|(suppos|assum)\w* [^.]{0,20}ha[sd] a feature map"
    r"|(for|by|towards) (a |the sake of )?contradiction"
)


def marked(given: list[Sentence], sentences: list[Sentence], seconds: float) -> list[Step]:
    """`given` states the problem, and gets no marks."""
    parts: list[list[Sentence]] = [[]]
    for sentence in sentences:
        parts += [[]] if sentence.rank is not None else []
        parts[-1].append(sentence)
    earlier: dict[Key, Definition] = {}
    stack = [(-1, _Part(given, Scope(), [], earlier, seconds).run())]
    steps: list[Step] = []
    done: list[_Part] = []
    is_foreign = descriptions.is_foreign(sentences)
    for group in filter(None, parts):
        rank, before = group[0].rank or 0, stack[-1][1]
        while stack[-1][0] >= rank:
            stack.pop()
        parent = stack[-1][1]
        part = _Part(group, parent.scope.copy(), parent.trees, earlier, seconds)
        part.progress.is_foreign = is_foreign
        # Numbered steps of one argument look like parts, but have no kernel of their own.
        if (
            not any(is_kernel_name(key[0]) for key in part.progress.later)
            and not before.progress.argument.is_closed
        ):
            part.progress.scope, part.progress.argument = (
                before.scope.copy(),
                before.progress.argument,
            )
            part.trees += before.own_trees
            part.progress.stale = {
                k[0] for k in before.scope.definitions.keys() - parent.scope.definitions.keys()
            }
        for key in [key for key, found in part.scope.definitions.items() if found.is_inferred]:
            del part.scope.definitions[key]
            part.progress.argument = Argument()
        stack.append((rank, part.run()))
        steps += part.progress.steps
        done.append(part)
        earlier |= {
            k: found for k, found in part.scope.definitions.items() if not found.is_inferred
        }
    steps += [step for part in done for step in _bare_denial(part)]
    steps += _unmet_goal(sentences, [part.progress for part in done])
    distinct = {(s.cell, s.line, s.text, s.status): s for s in steps}
    return sorted(distinct.values(), key=lambda step: (step.cell or 0, step.line))


def _unmet_goal(sentences: list[Sentence], parts: list[Progress]) -> list[Step]:
    """Lines that all hold are not yet the proof that was asked for."""
    if any(part.has_concluded or part.argument.has_general_step for part in parts):
        return []
    asked = (s for s in sentences if conclusions.asks_for_a_proof(s))
    return [
        Step(s.lines[0], printable(s.shown(0, len(s.words))), UNKNOWN, [_UNMET], s.cell)
        for s in itertools.islice(asked, 1)
    ]


def _bare_denial(part: "_Part") -> list[Step]:
    """Only an example shows that something need not be so."""
    has_formula = any(clause.links for s in part.sentences for clause in s.clauses)
    denials = (s for s in part.sentences if _DENIAL.search(s.words) and "?" not in s.words)
    return [
        Step(s.lines[0], printable(s.shown(0, len(s.words))), UNKNOWN, [_NO_EXAMPLE], s.cell)
        for s in itertools.islice(denials, not has_formula and not part.progress.steps)
    ]


def _tells_points_apart(sentence: Sentence) -> bool:
    has_sign = any(
        link.sign == "!=" and link.side.text != "0" for c in sentence.clauses for link in c.links
    )
    return has_sign or bool(re.search(r"distinct|differ(ent)?\b|off.diagonal", sentence.words))


def _definitions_in(clauses: list[Clause]) -> dict[Key, Definition]:
    """The first equation for each name that has the shape of a definition."""
    shapes = (
        as_definition(c.subjects[-1], c.links[0].side, c.line)
        for c in clauses
        if c.subjects and c.links and c.links[0].sign in ("=", ":=")
    )
    return dict(reversed(list(filter(None, shapes))))


class _Part:
    def __init__(
        self,
        sentences: list[Sentence],
        scope: Scope,
        trees: list[Tree],
        earlier: dict[Key, Definition],
        seconds: float,
    ) -> None:
        self.sentences = sentences
        phrases.write_out(sentences)
        answers.write_out(sentences)
        clauses = [clause for sentence in sentences for clause in sentence.clauses]
        self.own_trees = [tree for clause in clauses for tree in clause.trees]
        self.own_trees += [
            Tree("list", "", clause.subjects) for clause in clauses if clause.subjects[1:]
        ]
        self.trees = [*trees, *self.own_trees]
        stated = [c for s in sentences for c in conclusions.conclusions_in(s)]
        is_denied = any(c.is_denied and c.condition is None for c in stated)
        is_denied |= any(_REFUTING.search(sentence.words) for sentence in sentences)
        self.progress = Progress(scope, seconds, earlier, _definitions_in(clauses), is_denied)
        is_affirmed = any(not (c.is_denied or c.is_premise) for c in stated)
        has_turn = any(re.match(r"\W*(but|here|however)\b", s.words) for s in sentences)
        self.progress.is_refuting = (is_denied or has_turn) and not is_affirmed
        self.moods: list[str] = []  # of the last sentence
        self.shared: int | None = None  # how many conditions hold in all its cases

    @property
    def scope(self) -> Scope:
        return self.progress.scope

    def run(self) -> "_Part":
        self.scope.habits = Habits.of(self.trees)
        self.progress.is_complex = any("setC" in tree.names for tree in self.trees) or any(
            re.search(r"complex (numbers|plane|vectors)", s.words) for s in self.sentences
        )
        if self.scope.habits.length:
            self.scope.sizes["#points"] = self.scope.habits.length
        self.scope.has_derivatives = any(
            re.search(r"derivative|differentia|slope", s.words) for s in self.sentences
        ) or any(tree.has("derivative") for tree in self.trees)
        self.progress.may_use_schur = leaps.may_use_schur(self.sentences)
        self.scope.has_distinct_points |= any(map(_tells_points_apart, self.sentences))
        for sentence in self.sentences:
            self.progress.cell, self.progress.words = (
                sentence.cell,
                self.progress.words[-120:] + sentence.words,
            )
            self.progress.guarded(
                sentence.lines[0] if sentence.lines else 1,
                sentence.shown(0, 60),
                partial(self._sentence, sentence),
                False,
            )
        self.progress.close()
        is_refuting = self.progress.has_concluded and self.progress.is_denied
        unread = (s for s in self.sentences[::-1] if not any(conclusions.conclusions_in(s)))
        hints = () if is_refuting or self.progress.argument.fault else unread
        for sentence in itertools.islice(filter(conclusions.hints_at_a_conclusion, hints), 1):
            text, self.progress.cell = sentence.shown(0, len(sentence.words)), sentence.cell
            self.progress.guarded(sentence.lines[0], text, self.progress.doubt_the_kernel)
        return self

    def _sentence(self, sentence: Sentence) -> None:
        self.progress.sentence = sentence.words
        descriptions.declare_by_words(sentence, self.scope)
        self.progress.borrowed = set()
        if self.scope.matrix == UNNAMED and _OF_ALL_MATRICES.search(sentence.words):
            self.scope.matrix = None
        if CASE.match(sentence.words):  # it ends the case before it
            self.shared = len(self.scope.conditions) if self.shared is None else self.shared
            del self.scope.conditions[self.shared :]
        is_unreal = self.progress.is_denied or " were " in sentence.words
        is_supposing = is_unreal and _SUPPOSITION.search(sentence.words)
        self.progress.is_supposing |= bool(is_supposing)
        declarations.suppose_semidefinite(sentence, self.scope)
        is_restated = GOAL in self.moods and _RESTATING.match(sentence.words)
        self.moods = [GOAL if is_restated else mood for mood in moods_of(sentence)]
        pairs = [
            (clause, CONDITION if self._is_balance(clause) and mood != GOAL else mood)
            for clause, mood in zip(sentence.clauses, self.moods, strict=True)
        ]
        sizes = {int(at) for at in re.findall(_OF_A_SIZE, sentence.words)}
        for at in map(int, re.findall(r"§(\d+) [a-z -]*\bmatrix", sentence.words)):
            is_size = re.search(r"= ?\w ?(x|×|\\times) ?\w$", sentence.clauses[at].text)
            sizes |= {at} if is_size else set()  # as in "J = n x n matrix of ones"
        pairs = [pair for at, pair in enumerate(pairs) if at not in sizes]
        forward = {int(at) for at in re.findall(_NEXT_CASE, sentence.words)}
        later = [clause for at, clause in enumerate(sentence.clauses) if at in forward]
        # "..., where f(x) = ..." and "... for a > 0" hold before the formula that they follow.
        early = [
            (c, mood)
            for c, mood in pairs
            if mood in (GLOSS, CONDITION) and c.links and self._is_declarative(c, mood)
            if c not in later
        ]
        conditions, self.progress.ranges = len(self.scope.conditions), dict(self.scope.ranges)
        definitions, above = dict(self.scope.definitions), self.progress.above
        for clause, mood in early:
            self.progress.place = sentence.clauses.index(clause)
            take_clause(self.progress, clause, mood)
        local = [
            key
            for key in self.scope.definitions.keys() - definitions.keys()
            if not key[1] and self.scope.is_point(key[0]) and self.scope.definitions[key].names
        ]
        self.progress.above = above
        for clause, mood in (pair for pair in pairs if pair not in early):
            following = sentence.clauses[sentence.clauses.index(clause) + 1 :][:1]
            self.progress.pending = {key[0] for key in _definitions_in(following) if key[1] == 1}
            self.progress.place = sentence.clauses.index(clause)
            take_clause(self.progress, clause, mood)
            if "period" in sentence.words:
                declarations.apply_period(self.sentences, self.scope)
        if "period" in sentence.words:
            declarations.apply_period(self.sentences, self.scope)
        mark_phrases(self.progress, sentence, OF_MATRICES | OF_FUNCTIONS)
        mark_false_rules(self.progress, sentence)
        self.progress.argument.hear(
            re.sub(
                r"§(\d+)",
                lambda m: (
                    "2x2"
                    if re.fullmatch(r"2 ?\\times ?2", sentence.clauses[int(m[1])].text)
                    else "§"
                ),
                sentence.words,
            ),
            sentence.lines[-1] if sentence.lines else 0,
        )
        topic, stated = self.progress.topic, conclusions.conclusions_in(sentence)
        for conclusion in (
            *subjects.claims_on_pieces(sentence, self.progress.above),
            *(subjects.with_subject(c, sentence, self.scope, topic) for c in stated),
        ):
            self.progress.guarded(
                conclusion.line, conclusion.text, partial(self.progress.conclude, conclusion)
            )
        if any(mood == CONDITION for _, mood in early) and re.search(
            r"\b(if|when)\b", sentence.words
        ):
            del self.scope.conditions[conditions:]
            self.scope.ranges = self.progress.ranges
        for key in local:
            del self.scope.definitions[key]
        if re.search(r"\bif\b.*\bthen\b", sentence.words):  # one case, which ends here
            self.scope.definitions |= {
                key: old for key, old in definitions.items() if old.names and not key[1]
            }

    def _is_balance(self, clause: Clause) -> bool:
        """Whether it says that arbitrary weights sum to 0, which can only be a hypothesis."""
        if [(link.sign, link.side.text) for link in clause.links] != [("=", "0")]:
            return False
        stems = [tree.args[0].stem for tree in clause.subjects if tree.kind == "sum"]
        letters = {stem[0] for stem in stems if stem} & self.scope.habits.weights
        return any(not self.scope.is_defined(letter) for letter in letters)

    def _is_declarative(self, clause: Clause, mood: str) -> bool:
        if clause.links[0].sign not in ("=", ":="):
            return (
                is_about_names(clause)
                or mood == CONDITION
                and len(clause.links) == 1
                and not clause.is_display
            )
        is_constraint = len(clause.links) == 1 and clause.links[0].side.kind == "number"
        if is_constraint and mood == CONDITION and not is_about_names(clause):
            return True
        found = (
            clause.subjects
            and len(clause.links) == 1
            and as_definition(clause.subjects[-1], clause.links[0].side, 0)
        )
        return bool(
            found and not is_kernel_name(found[0][0]) and found[0] not in self.scope.definitions
        )
