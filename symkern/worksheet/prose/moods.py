"""What the words before a formula make of it: a claim, a choice, a condition or a goal."""

import re

from symkern.worksheet.documents.sentences import Clause, Sentence

ASSERTED, CHOSEN, GLOSS, CONDITION, POSSIBLE, GOAL = (
    "asserted", "chosen", "gloss", "condition", "possible", "goal",
)  # fmt: skip
# The last cue before a formula decides.
_CUES = {
    ASSERTED: r"then|so(?! that)|hence|thus|therefore|gives?|yields?|get|obtain|have|has|find"
    r"|see|since"
    r"|because|as|implies|says|becomes?|equals?|satisfies|follows|holds|but|indeed|know|note|observe"
    r"|compute|expand\w*|means|means that",
    CHOSEN: r"let(?!['’]?s\b| us)|suppos\w+|assum\w+|fix|tak(?:e|ing)|choos\w+|chose(?= +$)|pick\w*"
    r"|set(?:ting)?|put"
    r"|defin(?:e|ing|ed)|consider\w*|try|denote|call|for example|for instance|counter ?example"
    r"|told|say|without loss of generality|wlog",
    GLOSS: r"where|(?<!left )(?<!up )with|use|using|given|here|at|writ(?:e|ing)"
    r"|such that|so that|on",
    CONDITION: r"if|when|whenever|provided|for(?! example| instance| some)|as long as|unless"
    r"|case|every|each|otherwise|else",
    POSSIBLE: r"for some|there (?:exists?|is|are)|may|might|could|possibl\w+|can (?:be|have"
    r"|make|happen)",
    GOAL: r"(?:exactly|precisely) (?:when|if|for)"
    r"|(?:show|prove|(?<!as a )(?<!sanity )(?<!cross-)"
    r"check(?! *:| with| for)|verify|showing|proving)(?: that| whether| if)?|needs?|want"
    r"|must show|requir\w+"
    r"|whether|iff|if and only if|only if|would|goal|enough|suffices|(?:not"
    r"|cannot)(?: \w+)? (?:true|guarantee|have|say|hold)"
    r"|solv\w+|contradict\w*|violat\w+|condition|(?<!by )(?<!by the )definition|necessarily",
}
_CUE = re.compile("|".join(rf"\b(?P<{mood}>{cues})\b" for mood, cues in reversed(_CUES.items())))
CASE = re.compile(r"^\W*case \(?\w{1,3}\)? ?[:,]")
_CONTINUING = re.compile(
    r"\W*(?:(?:which|this|that|it|and|so|is|always|clearly|also|then|hence|thus|therefore)\W+)*"
)
_JOINING = re.compile(r"[\s,;:]*(?:(?:and|or|be|are|is|an?|all|any|the|also)\b[\s,]*)*")


def mood_at(words: str, end: int) -> str:
    """Of what starts at `end`, by the words alone."""
    cues = list(_CUE.finditer(words, 0, end))
    return str(cues[-1].lastgroup) if cues else ASSERTED


def moods_of(sentence: Sentence) -> list[str]:
    words, moods, start = sentence.words, [ASSERTED], 0
    is_hypothetical = words.rstrip().endswith("?") or re.search(
        r"\biff\b|only if|contradiction", words
    )
    for mark in re.finditer(r"§(\d+)", words):
        between, clause = words[start : mark.start()], sentence.clauses[int(mark[1])]
        cues = list(_CUE.finditer(between))
        if cues:
            mood = str(cues[-1].lastgroup)
            # "For any vector, ..." ends its condition at the comma.
            if mood in (CONDITION, GLOSS) and re.search(r"\w.*[,:]\s*$", between[cues[-1].end() :]):
                mood = CHOSEN if CASE.search(between) and len(moods) == 1 else ASSERTED
        elif not _JOINING.fullmatch(between):
            mood = moods[-1] if moods[-1] in (CHOSEN, GOAL) and not clause.is_display else ASSERTED
        else:
            is_listed = "and" in between or is_about_names(clause) and ":" not in between
            is_goal = moods[-1] == GOAL and clause.subjects  # a further row starts a calculation
            is_new = moods[-1] == GOAL and not sentence.clauses[int(mark[1]) - 1].subjects
            mood = (
                moods[-1]
                if (is_listed or is_goal) and not (is_new and clause.subjects)
                else ASSERTED
            )
        is_chain = len(clause.links) > 1 or not clause.subjects
        if not clause.subjects and not clause.is_display and not _CONTINUING.fullmatch(between):
            mood = GOAL  # its subject is in the words, as in "the form has to be >= 0"
        if re.match(r" *(must|has to|needs to|should) (hold|be)", words[mark.end() :]):
            mood = GOAL
        moods.append(GOAL if is_hypothetical and mood == ASSERTED and not is_chain else mood)
        start = mark.end()
    return moods[1:]


def is_about_names(clause: Clause) -> bool:
    """Whether it has the shape of a declaration, as `a, b > 0` and `f(x) = ...` do."""
    heads = [s.bare.args[0] if s.bare.kind == "call" else s.bare for s in clause.subjects]
    is_bounded = len(clause.links) == 2 and clause.links[0].side.stem is not None
    return bool(heads) and (is_bounded or all(head.stem or head.kind == "dots" for head in heads))
