"""Days that count from another day: "the week after", "the Saturday before", "any time after that"."""

import re
from dataclasses import replace
from datetime import date

from receptionist.language.en.when.day_phrase import DayPhrase, day_in_talk, shifted
from receptionist.language.en.when.day_rules import AMOUNT, DAY_RULES, amount
from receptionist.language.en.when.scanner import Match, Mention, before, follows, precedes
from receptionist.language.en.when.tokens import MONTH, WEEKDAY, WEEKDAYS
from receptionist.language.en.when.vocabulary import BOOKING, HAPPENED, PART_OF_DAY, PHRASE_END
from receptionist.language.meaning import Context, Step

STRETCH = rf"(?P<what>day|night|week|weekend|{WEEKDAY}|few days|days? or (?:2|so)) "
_ITS_OWN_OBJECT = rf"(?!(?:the |around |about )?\d|(?:next|tomorrow|{WEEKDAY}|{MONTH}|noon|lunch|work|school|half) )"
_AFTER_THAT, _BEFORE_THAT, _THE_WEEK_BEFORE = Step(1, None), Step(-7, -1), Step(-7, -1, from_monday=True)
_A_TIME = re.compile(rf"(?<= )(?:at \d+|\d+:\d\d|[ap]m|oclock|noon|{PART_OF_DAY}) ")
_SAME_BREATH = re.compile(rf"(?:(?:of|in|at|[\d:]+|[ap]m|{PART_OF_DAY}|or {WEEKDAY}) )*")


def step_of(what: str, way: str) -> Step:
    is_back = way in ("before", "beforehand", "ahead", "previous")
    if what == "week":
        return _THE_WEEK_BEFORE if is_back else Step(7, 13, from_monday=True)
    if what in (*WEEKDAYS, "weekend"):
        first = -7 if is_back else 1
        return Step(first, first + (what == "weekend"), weekday=WEEKDAYS.index(what) if what in WEEKDAYS else 5)
    most = 1 if what in ("day", "night") else 4 if what == "few days" else 2
    return Step(-most, -1) if is_back else Step(1, most)


def counted(step: Step, base: date, context: Context) -> DayPhrase:
    # The week before a wedding runs right up to it.
    meant = _BEFORE_THAT if step == _THE_WEEK_BEFORE and base == context.event else step
    days = meant.counted_from(base, context.now.date())
    phrase = DayPhrase(days.first, days.last, step=step, base=base)
    return phrase if phrase.single else replace(phrase, unit="week" if step.from_monday else "span")


def _guessed(step: Step, context: Context) -> DayPhrase:
    """With nothing to count from, a step forward counts from today."""
    is_forward = step.months > 0 or (step.first or 0) > 0
    return replace(counted(step, context.now.date(), context), base=None) if is_forward else DayPhrase(step=step)


@DAY_RULES.reads(rf"(?:the |a )?{STRETCH}(?P<way>before|beforehand|ahead|after) (?:that |then )?{_ITS_OWN_OBJECT}")
@DAY_RULES.reads(r"(?:the )?(?P<way>next|following|previous) (?P<what>day) ")
def _beside(match: Match, context: Context) -> DayPhrase | None:
    is_whole = precedes(match, rf"(?!the |i |we ){PHRASE_END}|(?:my|the) {BOOKING} ")
    is_a_weekday = match["what"] in WEEKDAYS and not (match[0].startswith("the ") or match[0].endswith(" that "))
    if (is_a_weekday or not is_whole) and context.event is None:
        return None  # "Friday after I finish", "the week before my exams"
    return _guessed(step_of(match["what"], match["way"]), context)


@DAY_RULES.reads(rf"{AMOUNT}(?P<way>later|earlier|sooner|after|before|beforehand) (?:that )?{_ITS_OWN_OBJECT}")
@DAY_RULES.reads(rf"(?P<way>back|forward) (?:by )?{AMOUNT}")
def _by_an_amount(match: Match, context: Context) -> DayPhrase | None:
    count, today = amount(match) * (1 if match["way"] in ("later", "after", "back") else -1), context.now.date()
    days = (shifted(today, count, match["unit"]) - today).days
    step = Step(0, 0, months=int(count)) if match["unit"].startswith("month") and count % 1 == 0 else Step(days, days)
    return _guessed(step, context) if match["way"] == "later" else DayPhrase(step=step)


@DAY_RULES.reads(r"(?P<way>after|before|by|ahead of) (?:then|that) (?=$|[.,]|(?:please|if|would|is|works|for) )")
def _beyond_that(match: Match, _context: Context) -> DayPhrase | None:
    may_lead = r"(?:so|to|or|time|anything|something|day|week|be|do|come|in|it|for|maybe|have|got|,) "
    if match["way"] == "after" and not follows(match, may_lead):
        return None  # "a cut on Friday, and a color after that"
    return DayPhrase(step=_AFTER_THAT if match["way"] == "after" else _BEFORE_THAT)


@DAY_RULES.reads(r"that (?:whole |entire )?day ")
def _that_day(match: Match, _context: Context) -> DayPhrase | None:
    return DayPhrase(step=Step(0, 0)) if follows(match, "(?:away|busy|working|of town|cant (?:do|make)) ") else None


def with_its_base(
    line: str, mention: Mention[DayPhrase], earlier: list[Mention[DayPhrase]], context: Context
) -> DayPhrase | None:
    """A step counts from the last day that was named: in this turn, or else in the talk so far."""
    phrase, today = mention.value, context.now.date()
    if (step := phrase.step) is None or phrase.base:
        return phrase
    named = next((each for each in reversed(earlier) if _may_be_a_base(line, each, mention, today)), None)
    if step in (_AFTER_THAT, _BEFORE_THAT):
        # After a time or an offer, "that" is the time.
        is_of_a_day = not _A_TIME.search(line, max(0, named.start - 12), mention.start) if named else False
        if not (is_of_a_day or (step == _BEFORE_THAT and context.event and not context.offered)):
            return None
    if named and (its := named.value.step) and not named.value.base:
        # "I'm away that week, so after that"
        return DayPhrase(step=replace(its, first=(its.last or 0) + 1, last=None)) if step == _AFTER_THAT else phrase
    is_back = (step.first or 0) < 0
    in_talk = day_in_talk(context)
    bases = (
        named and (named.value.first if is_back else named.value.last),
        context.event if is_back or not context.offered else None,
        in_talk,
    )
    found = counted(step, base, context) if (base := next(filter(None, bases), None)) else phrase
    return replace(found, first=today) if found.first and found.last and found.first < today <= found.last else found


def _may_be_a_base(line: str, named: Mention[DayPhrase], mention: Mention[DayPhrase], today: date) -> bool:
    value = named.value
    if value.weekdays and _SAME_BREATH.fullmatch(line, named.end, mention.start):
        return False  # "Tuesday the week after"
    return bool(value.step or (value.last and value.last >= today)) and not before(line, named.start, HAPPENED)
