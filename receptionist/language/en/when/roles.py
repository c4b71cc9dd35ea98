"""Tells the days and times that a caller wants from those refused, and from those of an existing booking."""

import re
from dataclasses import dataclass, field
from typing import Literal

from receptionist.language.en.when.day_mentions import DayMention
from receptionist.language.en.when.scanner import after, before
from receptionist.language.en.when.time_mentions import TimeMention
from receptionist.language.en.when.vocabulary import MOVE_VERB

Role = Literal["wanted", "refused", "existing", "background"]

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
    rf"(?:(?:do|can|could|would|have) you not|is there nothing|(?:^ |[.,] )(?:you dont|dont you) have) {_FILLER}"
)
_REFUSED_AFTER = (
    r"(?:(?:1|really|just|also|actually|probably|definitely|though) ){0,2}"
    r"(?:(?:doesnt|dont|wont|wouldnt|(?:does|do|will|would) not|isnt going to|is not going to) (?:really )?"
    r"(?:work|suit|do|be (?:good|possible))|(?:isnt|arent|is not|are not|not) (?:\w+ )?"
    r"(?:good|great|possible|ideal|convenient|ok|okay|right|an option)|(?:is |are |would be )?"
    r"(?:no good|(?:a bit |a little |way )?too (?:early|late|soon|far))|(?:is|are) (?:bad|out|impossible|difficult|"
    r"hard|tough|tricky|wrong)|(?:i cant(?: do| make)?(?: it)?|im (?:busy|away|working)|i work)(?= $| [.,]| but)) "
)
_BOOKING = r"(?:appointment|appt|booking|reservation|visit|session|slot|haircut|cut|cleaning|checkup|1)"
_LINK = (
    r"(?:(?:thats|that is|which is|is|was|its|booked|scheduled|set|currently|i have|i had|i made|"
    r"for|on|at|in|the|from|,|with \w+) ){0,5}"
)
_HAS_BOOKING = (
    rf"(?:(?:i|we) (?:\w+ )?(?<!to )(?:have|had|got|booked|made)|ive(?: got)?) (?:an?|my) "
    rf"(?:(?:\w+ ){{0,2}}{_BOOKING} {_LINK})?"
    rf"|(?:i have|ive)(?: got)? something (?:booked|scheduled) {_LINK}"
    rf"|(?:im|i am|i was|were|its|it is) (?:\w+ )?(?:booked|scheduled|down|due) (?:in )?{_LINK}"
    rf"|(?:my|our|his|her) (?:\w+ ){{0,2}}{_BOOKING} (?:is|was) {_LINK}"
)
_ASKS_TO_HAVE = r"(?:can|could|may|should|might) (?:i|we) (?:\w+ ){1,9}"
_OWNED = rf"(?:my|our|his|her) (?:\w+s )?|(?:my|our|his|her|the|\w+s) (?:\w+ ){{0,2}}{_BOOKING} {_LINK}"
_BACKGROUND = (
    r"(?:i|we|you|someone) (?:\w+ )?(?:called|rang|phoned|spoke|texted|emailed|came|woke up) "
    r"(?:(?:you|me|in|earlier|on) ){0,3}|"
    r"(?:wedding|party|interview|flight|trip|event|funeral|birthday|graduation|prom|exam) (?:is )?(?:on |at )?"
)
_MOVING = re.compile(f" {MOVE_VERB} ")
_ABOUT_A_BOOKING = re.compile(rf" (?:{MOVE_VERB}|cancel\w*|missed|late for|confirm\w*|cant make|instead) ")


@dataclass
class Group:
    """Mentions that are said in one breath, such as "Thursday or Friday at three", and so share a role."""

    start: int
    end: int
    days: list[DayMention] = field(default_factory=list)
    times: list[TimeMention] = field(default_factory=list)
    role: Role = "wanted"


def assign_roles(line: str, days: list[DayMention], times: list[TimeMention]) -> list[Group]:
    groups = _grouped(line, days, times)
    moving, about_a_booking = bool(_MOVING.search(line)), bool(_ABOUT_A_BOOKING.search(line))
    for index, group in enumerate(groups):
        previous = groups[index - 1] if index else None
        following = groups[index + 1] if index + 1 < len(groups) else None
        if _is_existing(line, group, following, moving=moving, about_a_booking=about_a_booking):
            group.role = "existing"
        elif _is_refused(line, group):
            group.role = "existing" if moving and before(line, group.start, "instead of (?:on |at )?") else "refused"
        elif previous and previous.role == "existing" and _goes_on(line, previous, group):
            group.role = "existing"
    # The day of a wedding or of an earlier call is a reason, when some other day or time is asked for.
    wanted = [group for group in groups if group.role == "wanted"]
    reasons = [group for group in wanted if before(line, group.start, _BACKGROUND)]
    if len(reasons) < len(wanted):
        for group in reasons:
            group.role = "background"
    return groups


def _grouped(line: str, days: list[DayMention], times: list[TimeMention]) -> list[Group]:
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
    return groups


def _in_one_breath(line: str, group: Group, single: Group) -> bool:
    gap = line[group.end : single.start]
    if after(line, single.start, "(?:back|forward|up|later|earlier) (?:by )?(?:an?|half|\\d+) "):
        return False
    if gap == "" and group.days and single.days and not group.times:
        return group.days[-1].value == single.days[0].value  # "not Monday Tuesday", with its comma lost
    return bool(_GLUE.fullmatch(gap))


def _is_refused(line: str, group: Group) -> bool:
    if before(line, group.start, _REFUSAL):
        return not before(line, group.start, _NEGATIVE_QUESTION)
    is_condition = before(line, group.start, "if ")
    return bool(after(line, group.end, _REFUSED_AFTER)) and not is_condition


def _is_existing(line: str, group: Group, following: Group | None, *, moving: bool, about_a_booking: bool) -> bool:
    if (found := before(line, group.start, _HAS_BOOKING)) and not before(line, group.start, _ASKS_TO_HAVE):
        return not found[0].endswith((" a ", " an ")) or bool(after(line, group.end, rf"(?:\w+ )?{_BOOKING} "))
    if not about_a_booking:
        return False
    leads_on = following is not None and bool(before(line, following.start, r"(?:to|for|until) (?:the |a |around )?"))
    if found := before(line, group.start, _OWNED):
        # "Reschedule my appointment for Friday" more often gives the new day than the old.
        return not (moving and found[0].endswith(("for ", "for the ")) and not leads_on)
    if before(line, group.start, r"cancel\w* (?:the |for |on )?"):
        return True
    if moving and before(line, group.start, r"from (?:the )?"):
        return True
    return leads_on and bool(before(line, group.start, rf"{MOVE_VERB} (?:the )?"))


def _goes_on(line: str, previous: Group, group: Group) -> bool:
    """As in "my Tuesday appointment at two", where the time belongs to the same booking."""
    adds = not (previous.days and group.days) and not (previous.times and group.times)
    return adds and bool(re.fullmatch(rf"(?:(?:\w+ )?{_BOOKING} )?{_LINK}", line[previous.end : group.start]))
