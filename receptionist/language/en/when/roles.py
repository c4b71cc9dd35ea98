"""Gives each day and time its role. The model says which; a plain "not" needs no model."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from receptionist.language.en.when.day_mentions import DayMention
from receptionist.language.en.when.scanner import after, before
from receptionist.language.en.when.time_mentions import TimeMention
from receptionist.language.en.when.tokens import tokenise
from receptionist.language.en.when.vocabulary import BOOKING, HAPPENED, MOVE_VERB
from receptionist.language.meaning import Role
from receptionist.language.model.tagger import SURE, Tagged

CORRECTION = re.compile(r"\b(?:no|nope|sorry|wait|mean|meant|actually|rather|scratch|make (?:it|that)|oops|instead) ")
_LIMIT = re.compile(r" (?:before|by|after|within|between|from) ")  # said outright, and so read by the grammar
_GOES_ON = re.compile(rf"(?:\w+ )?{BOOKING} (?:at|on) |(?:(?:for|with|under) (?:\w+ ){{1,3}})?(?:, )+at ")
_OCCASION = r"(?:wedding|funeral|interview|prom|trip|holiday|vacation|cruise|graduation|recital|flight|pictures|photos)"
# Taking the wanted day for a deadline offers the wrong week, so a story or some word must bear the model out.
_SHOWN_BY: dict[Role, re.Pattern[str]] = {
    "deadline": re.compile(
        rf" (?:{_OCCASION}|before\w*|by|ahead|in time|ready|done|until|leav\w+|fl[yi]\w*|married|party|concert|photo\w*"
        r"|expires|runs out|ends|due|away|off to|graduat\w+|event|driving) "
    ),
    "after": re.compile(
        r" (?:after\w*|finish\w*|off|out|back|ends?|done|until|over|gets? in|lands?|drop|school"
        "|shift|free) "
    ),
}
_PAST = re.compile(r" (?:was|were|had|did|went|since|last|\w+[^e ]ed|open|close|wh\w+|how) ")
_GLUE = re.compile(r"(?:(?:at|on|in|the|of|or|nor|and|around|from|between|for|a|/|-) |(?<=at )about ){0,4}")
_FILLER = (
    r"(?:(?:on|at|in|the|for|a|an|any|anything|time|during|from|between|all|do|make|it|come|be|there|get|go|really|"
    r"free|available|able|to|want|like|manage|this|that|day|days|around|of|me|good|one|1|have|work|back|here) ){0,7}"
)
_REFUSAL = (
    r"(?:(?<!why )(?<!if )not|cant|couldnt|wont|dont|never|nothing|neither|except|excluding|besides|avoid|unable|"
    r"(?:other|rather) than|(?:apart|aside) from|instead of|(?:any|every)\w* (?:\w+ ){0,2}but|no good|doesnt work|"
    r"(?:im|i am|were|we are|ill be|i will be) (?:\w+ )?(?:busy|away|working|unavailable|at work|out of town|"
    rf"on (?:vacation|holiday)|tied up)|i work|"
    rf"i have (?:work|school|(?:a )?class|a meeting|something(?: else)?|plans)) {_FILLER}"
)
_NEGATIVE_QUESTION = (
    rf"(?:(?:do|can|could|would|have) you not|if (?:we|you|i) couldnt|is there nothing"
    rf"|(?:^ |[.,] )(?:you dont|dont you) have) {_FILLER}|not (?:this|that) (?:1|time) (?:the )?"
)
_REFUSED_AFTER = (
    r"(?:(?:1|really|just|also|actually|probably|definitely|though) ){0,2}"
    r"(?:(?:doesnt|dont|wont|wouldnt|(?:does|do|will|would) not|isnt going to|is not going to) (?:really )?"
    r"(?:work|suit|do|be (?:good|possible))|(?:isnt|arent|is not|are not|not) (?:\w+ )?"
    r"(?:good|great|possible|ideal|convenient|ok|okay|right|an option)|(?:is |are |would be )?"
    r"(?:no good|(?:a bit |a little |way )?too (?:early|late|soon|far))|(?:is|are|would be) (?:bad|out|impossible|"
    r"difficult|hard|tough|tricky|wrong)|"
    r"(?:i cant(?: do| make)?(?: it)?|im (?:busy|away|working)|i work)(?= $| [.,]| but)) "
)
_WE_ARE = r"(?:im|i am|were|we are|s?hes|s?he is|theyre|ill be|i will be) "
# Said before a day, these offer it, for all that they sound like a refusal.
_IS_FREE = (
    rf"(?<!so )(?:(?:can|could) only (?:\w+ ){{1,3}}|(?:i|ive) (?:have |got )+nothing "
    rf"|{_WE_ARE}(?:only )?(?:off(?: work| school)?|free|home(?: from \w+)?|in town|not (?:busy|working)) "
    r"|(?:i|we|s?he) (?:dont|doesnt|do not) (?:work|have (?:work|school|class|classes)) )(?:(?:on|in|the|all) ){0,2}"
)
_BY_THE_WORDS_BEFORE: tuple[tuple[Role, str], ...] = (
    ("background", rf"{HAPPENED}|and (?:pick|collect) (?:it|him|her|them) (?:up )?(?:at |around )?"),
    ("existing", rf"{MOVE_VERB} (?:\w+ ){{0,3}}from (?:the )?|(?:my|our) {BOOKING} (?:on|at|is) "),
    ("existing", rf"(?:{BOOKING} (?:that )?(?:i|we) (?:made|did|have|booked)|(?:i|we) made an? {BOOKING}) (?:for|on) "),
    ("existing", r"(?:im|am|were|its|was|got an? \w+) booked (?:in )?for |cancel .* (?:its|it is) (?:for|on) "),
    ("wanted", rf"{MOVE_VERB} (?:[\w:]+ ){{1,8}}to (?:the )?|(?:lets|before|after|so|,) say (?:, )?"),
    ("wanted", r"(?:an|any) (?:opening|slot|spot)s? (?:at|for) |anything (?:open|free|available) (?:at|for) "),
    ("after", rf"(?:{_WE_ARE}|(?:i|we) get )back from \w+ (?:on )?"),
)
_BEFORE_A_DAY_ALONE: tuple[tuple[Role, str], ...] = (
    ("deadline", rf"for (?:an?|my|our|his|her) (?:\w+ ){{0,2}}{_OCCASION} (?:on )?|the {_OCCASION}(?:s| is) (?:on )?"),
)
_BEFORE_A_TIME: tuple[tuple[Role, str], ...] = (
    ("after", r"(?:i|s?he|they) (?:finish\w*|gets? (?:off|out)|leave work|am done)(?: of)?(?: work| school)? at "),
    ("deadline", r"i (?:(?:have|need) to )?(?:pick (?:the kids |my \w+ )?up (?:\w+ ){0,2}|start work |be at work )at "),
    ("deadline", r"(?:have|need|got) to (?:be (?:out|done|finished|gone|back)|leave) (?:of \w+ )?(?:at )?"),
)
_WILL_COME = (
    r"(?:(?:ill|well|will|can|could|should|to) (?:be )?(?:come|coming|arrive|be there|get there)|arriving) "
    r"(?:in )?(?:at |on )?(?:around |about )?"
)
_DENIES = re.compile(r" (?:not|\w+nt|never|wrong|than|of|from|have|got|work|away|busy|too) ")
_WITHDRAWS = re.compile(r"(?:, )?(?:no |oh )?(?:, )?(?:wait|oh no|scratch that) ")
_AND_ANOTHER_THING = re.compile(r"and (?:the |a |my )?(?!free |off )\w+ on ")


@dataclass
class Group:
    """Mentions that are said in one breath, such as "Thursday or Friday at three", and so share a role."""

    start: int
    end: int
    days: list[DayMention] = field(default_factory=list)
    times: list[TimeMention] = field(default_factory=list)
    role: Role = "wanted"
    is_refused_outright: bool = False


def assign_roles(
    line: str, days: list[DayMention], times: list[TimeMention], turn: Tagged | None, is_asked_for: bool
) -> list[Group]:
    """With no `turn`, the words are known to be about what is wanted."""
    singles = [Group(day.start, day.end, days=[day]) for day in days]
    singles += [Group(moment.start, moment.end, times=[moment]) for moment in times]
    groups: list[Group] = []
    for single in sorted(singles, key=lambda group: group.start):
        if groups and _in_one_breath(line, groups[-1], single):
            groups[-1].end = max(groups[-1].end, single.end)
            groups[-1].days += single.days
            groups[-1].times += single.times
        else:
            groups.append(single)
    sources = turn.sources(line.split(), _spelled) if turn and groups else []
    only_asks = turn and len(turn.labelled("book", "give", "move")) == len(turn.clauses)
    for group in groups:
        words = sources[line.count(" ", 1, group.start) : line.count(" ", 1, group.end)]
        role = turn.role_of(words) if turn and words else "wanted"
        is_a_limit = role in ("deadline", "after") and _LIMIT.search(line, group.start - 1, group.end)
        # It takes a second clause for one to be the reason for another.
        may_explain = turn and (len(turn.clauses) > 1 or group.days)
        is_the_reason = turn and words and may_explain and turn.only_tells(words) and turn.labelled("book", "need")
        if role in _SHOWN_BY and not (_SHOWN_BY[role].search(line) or is_the_reason):
            role = "background" if len(groups) > 1 and not group.days else "wanted"
        if role in ("refused", "background") and turn and words and group is groups[-1] and _corrects(turn, words[0]):
            role = "wanted"
        if role == "after" and before(line, group.start, "(?:fly|flying|leave|leaving) (?:out )?(?:on )?"):
            role = "deadline" if group.days else role
        if role in _SHOWN_BY and group.days and turn and not (is_asked_for or is_a_limit or _asks_for_a_visit(turn)):
            role = "background"  # "I fly on the 30th" starts no booking by itself
        is_free = before(line, group.start, _IS_FREE) and (group.days or group.times[0].value.window)
        plain = "wanted" if is_free else _plain_role(line, group, is_asked_for)
        is_the_only_one = len(groups) == 1 and (is_asked_for or only_asks) and not _PAST.search(line)
        is_their_arrival = turn and not turn.labelled("late") and before(line, group.start, _WILL_COME)
        if role == "background" and (is_the_only_one or is_their_arrival):
            role = "wanted"  # "I'm going on the 14th", to "which day?"
        group.role = plain or ("wanted" if is_a_limit else role)
        if group.role not in ("existing", "background") and not is_free and _is_refused(line, group):
            group.role, group.is_refused_outright = "refused", True
    for group, following in pairwise(groups):
        _settle_pair(line, group, following)
    return groups


def _corrects(turn: Tagged, word: int) -> bool:
    """A correction ends on what should be, unless it says what should not."""
    clause = turn.clause_at(word)
    return clause.label == "fix" and not _DENIES.search(tokenise(clause.text))


def _asks_for_a_visit(turn: Tagged) -> bool:
    return len(turn.clauses) > 1 or turn.clauses[0].chance("book", "need", "move", "give", "fix", "no") > SURE


def _settle_pair(line: str, group: Group, following: Group) -> None:
    gap, days = line[group.end : following.start], [each.value.single for each in (*group.days, *following.days)]
    if group.role == "existing" and _GOES_ON.fullmatch(gap):
        following.role = "existing"  # "my Monday appointment at two"
    elif group.role == "refused" and _AND_ANOTHER_THING.fullmatch(gap):
        following.role = "refused"  # "I have bridge on Tuesday and the doctor on Wednesday"
    elif _WITHDRAWS.match(gap) and not group.is_refused_outright and len(set(filter(None, days))) == len(days) == 2:
        # "The 18th, wait, I'm away, the 19th": what stands in the place of a day is no part of the reason.
        group.role, following.role = ("wanted", "wanted") if group.role != "existing" else (group.role, following.role)
    elif group.role == "refused" and not group.is_refused_outright:
        if following.role == "wanted" and _same_weekdays(group, following):
            group.role = "background"  # "my son drives me on Fridays, so Friday"
        elif CORRECTION.search(gap):
            group.role = following.role  # a slip of the tongue: what the correction leaves alone still stands


@lru_cache(maxsize=4096)
def _spelled(word: str) -> list[str]:
    return tokenise(word).split()


def _plain_role(line: str, group: Group, is_asked_for: bool) -> Role | None:
    """The usual ways to name a booking and where it should go leave nothing to judge."""
    is_theirs = before(line, group.start, "(?:my|our) ") and after(line, group.end, rf"(?:\w+ )?{BOOKING} |to |back ")
    has_one = (
        rf"(?<!can )(?<!could )(?<!may )(?:i|we|ive|weve)(?: have)?(?: got)? an {BOOKING} (?:at |on |for )?(?:the )?"
    )
    if not is_asked_for and before(line, group.start, has_one):
        return "existing"
    if is_theirs:
        return "existing"
    is_chosen = r"(?:would be|is|are|works?) (?:best|ideal) |(?:, )?so that (?:would be|is|works) (?!too|no|out)"
    is_chosen += r"|would be \w+ for (?:me|us) "
    is_a_step = group.days and group.days[0].value.step and before(line, group.start, "(?:so|to|do|about|come) ")
    if after(line, group.end, is_chosen) or is_a_step:
        return "wanted"
    if line.startswith("until ", group.start) and before(line, group.start, r"(?:cant|wont) (?:\w+ ){1,3}"):
        return "refused"
    if (
        group.days
        and before(line, group.start, r"[.,] (?:thats|that is) (?:the )?")
        and not after(line, group.end, "i |we ")
    ):
        return "wanted"  # the same day in other words, which must agree with the first
    if not group.days and (event := after(line, group.end, r"(?:, )?so (?:any time )?(before|after) (?:that|then) ")):
        return "deadline" if event[1] == "before" else "after"
    if group.days and before(line, group.start, r"before (?:an?|my|our) (?:\w+ ){1,2}"):
        return "deadline"
    rules = (*_BY_THE_WORDS_BEFORE, *(_BEFORE_A_TIME if group.times else _BEFORE_A_DAY_ALONE))
    return next((role for role, words in rules if before(line, group.start, words)), None)


def _same_weekdays(one: Group, other: Group) -> bool:
    first, second = ({day for each in group.days for day in each.value.weekdays} for group in (one, other))
    return bool(first) and first == second and not one.times


def _in_one_breath(line: str, group: Group, single: Group) -> bool:
    gap = line[group.end : single.start]
    if after(line, single.start, "(?:back|forward|up|later|earlier) (?:by )?(?:an?|half|\\d+) "):
        return False
    if gap == "at " and group.times and single.times and not group.days:
        return not group.times[-1].value.point  # "not nine, at nine thirty"
    if gap == "" and group.days and single.days and not group.times:
        return group.days[-1].value == single.days[0].value  # "not Monday Tuesday", with its comma lost
    return bool(_GLUE.fullmatch(gap))


def _is_refused(line: str, group: Group) -> bool:
    if (refusal := before(line, group.start, _REFUSAL)) and " that day any" not in refusal[0]:
        return not before(line, group.start, _NEGATIVE_QUESTION)
    is_condition = before(line, group.start, "if ")
    return bool(after(line, group.end, _REFUSED_AFTER)) and not is_condition
