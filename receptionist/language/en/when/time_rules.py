"""Rules for clock readings and named parts of the day. In the line that they read, days are masked with "@"."""

from datetime import datetime, time, timedelta

from calendar_core.constraints import TimeWindow
from receptionist.language.en.when.scanner import Match, Rules, follows, precedes
from receptionist.language.en.when.time_phrase import Half, Reading, TimePhrase, at, exactly
from receptionist.language.en.when.vocabulary import ASKING_FOR_A_TIME, COUNTED, MOVE_VERB, PART_OF_DAY, PHRASE_END
from receptionist.language.meaning import Asked, Context

TIME_RULES: Rules[TimePhrase] = Rules()

_HALVES: dict[str, Half] = {"am": "am", "morning": "am", "night": "night"}
_HALF = rf"(?P<oclock>oclock )?(?P<ish>ish )?(?P<half>am |pm |(?:in the |at |in )?(?:early |late )?{PART_OF_DAY} )?"
_HOUR = r"(?P<hour>\d\d?|noon|midnight)(?::00)? "
LENGTH = (
    r"(?P<length>(?:a )?half (?:an? )?hours|(?:a )?quarter (?:of )?an hours|\d{1,3} minutes|"
    r"(?:an?|\d\d?(?:\.5)?) (?:and a half hours|hours(?: and a half| (?:and )?\d\d? minutes)?)) "
)


def _window(first: str | None, last: str | None) -> TimeWindow:
    return TimeWindow(*(time.fromisoformat(edge) if edge else None for edge in (first, last)))


_PARTS = {
    "morning": _window("06:00", "11:59"),
    "early morning": _window("06:00", "09:59"),
    "late morning": _window("10:30", "11:59"),
    "afternoon": _window("12:00", "16:59"),
    "early afternoon": _window("12:00", "14:00"),
    "late afternoon": _window("15:00", "17:59"),
    "evening": _window("17:00", "21:00"),
    "early evening": _window("17:00", "19:00"),
    "mid evening": _window("18:00", "20:00"),
    "late evening": _window("19:00", "22:00"),
    "night": _window("17:00", "23:59"),
    "early night": _window("17:00", "21:00"),
    "mid night": _window("20:00", "23:59"),
    "late night": _window("20:00", "23:59"),
}
# Like "around ten", these name a time to be near.
_MIDDLES = {"morning": time(10), "afternoon": time(14)}
_USUAL_HOURS, _CLEAR_OF_THE_EDGE = (time(8, 30), time(17, 30)), timedelta(minutes=90)
_ROUTINES: dict[str, tuple[TimeWindow, Half | None]] = {
    r"after (?:i (?:finish|get off|get out of|leave) )?work": (_window("17:00", None), "pm"),
    r"before (?:i (?:start|go to) )?(?:work|school)": (_window(None, "09:00"), "am"),
    r"after school": (_window("15:30", None), "pm"),
    r"after (?:my )?lunch(?: time| break)?": (_window("13:00", None), "pm"),
    r"before (?:my )?lunch(?: time| break)?": (_window(None, "11:59"), "am"),
    r"after (?:dinner|supper)": (_window("19:00", None), "pm"),
    r"before (?:dinner|supper)": (_window(None, "18:00"), None),
    r"after breakfast": (_window("09:00", "11:59"), "am"),
    r"lunch (?:time|break|hours)|(?:at|around|over|during) (?:my )?lunch|middle of the day": (
        _window("11:30", "13:30"),
        None,
    ),
    r"(?:dinner|supper|tea) ?time|(?:at|around) (?:dinner|supper)": (_window("17:00", "20:00"), "pm"),
    r"1th thing(?! (?:is|i|to) )(?: in the morning)?|early in the day|"
    r"(?<!too )(?<!be )(?<!bit )(?<!as )early(?= @+ (?:$|[.,]|please ))|"
    r"(?<=@ )early(?= $| [.,])|(?:start|beginning) of the day": (
        _window(None, "10:00"),
        "am",
    ),
    r"(?:late|later) in the day|end of (?:the )?day|(?<=@ )late(?= $| [.,])": (_window("15:00", None), "pm"),
    r"(?:business|office|working|work) hours": (_window("09:00", "17:00"), None),
    r"breakfast time|(?:at|around) breakfast": (_window("07:00", "09:30"), "am"),
    r"during the day|day ?time": (_window("08:00", "17:00"), None),
}


def _half(match: Match) -> Half | None:
    return _HALVES.get(match["half"].split()[-1], "pm") if match["half"] else None


def _reading(match: Match, hour: str, minute: int, *, sure: bool) -> TimePhrase | None:
    half = _half(match)
    if hour in ("noon", "midnight"):
        return at(Reading(12, minute, "pm" if hour == "noon" else "am"))
    marked = bool(half or match["oclock"] or match["ish"])
    if follows(match, r"[$£€#] ") or (not marked and precedes(match, COUNTED)):
        return None
    if hour == "12" and match["half"] and match["half"].endswith("morning "):
        half = "pm"  # nobody books half past midnight; "quarter to twelve in the morning" is 11:45
    if len(hour) == 2 and hour[0] == "0" and int(hour) > 5 and half is None:
        half = "am"
    return at(Reading(int(hour), minute, half, sure=sure or marked))


@TIME_RULES.reads(rf"(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)? (?:hours )?{_HALF}")
def _written(match: Match, _context: Context) -> TimePhrase | None:
    return _reading(match, match["hour"], int(match["minute"]), sure=True)


@TIME_RULES.reads(rf"(?P<hour>\d\d?)(?P<mark>[. ]?)(?P<minute>\d\d) (?:minutes (?=$|\.))?{_HALF}")
def _run_together(match: Match, _context: Context) -> TimePhrase | None:
    hour, minute = int(match["hour"]), int(match["minute"])
    if (hour > 24 or minute > 59) and not match["half"]:
        return None
    if not match["mark"] and minute % 5 and not match["half"] and not precedes(match, PHRASE_END):
        return None  # a house number
    if match["mark"] == " " and precedes(match, r"(?:past|to) \d") and minute < 30 and minute != 15:
        return None
    sure = bool(match["mark"]) and 0 < hour <= 12 and minute in (15, 30, 45) and not follows(match, r"\d+ |is |costs? ")
    return _reading(match, match["hour"], minute, sure=sure)


@TIME_RULES.reads(rf"(?P<hour>\d\d?) {_HALF}")
def _hour(match: Match, _context: Context) -> TimePhrase | None:
    if match["half"] and match["half"].count(" ") == 1 and match["half"] not in ("am ", "pm "):
        counts_things = precedes(match, r"(?!appointment |slot |booking )\w+s ") or match["half"] == "night "
        if (counts_things or match["hour"] == "1") and not follows(match, "at |my |after |before "):
            return None
    if int(match["hour"]) > 24 and not (match["half"] or match["oclock"]):
        return None
    return _reading(match, match["hour"], 0, sure=False)


@TIME_RULES.reads(r"(?P<hour>1[3-9]|2[0-3]|\d\d(?=[0-5]\d))(?P<minute>\d\d)? (?:hours|h) ")
def _military(match: Match, context: Context) -> TimePhrase | None:
    if match["minute"] or context.asked == Asked.TIME or follows(match, "at "):
        hour = int(match["hour"])
        return at(Reading(hour, int(match["minute"] or 0), "pm" if hour >= 12 else "am"))
    return None


@TIME_RULES.reads(r"(?:12(?::00)? (?:oclock )?)?(?P<name>noon|midnight) (?:ish |12 (?:oclock )?(?=$|[.,@]))?")
def _noon(match: Match, _context: Context) -> TimePhrase:
    return at(Reading(12, 0, "pm" if match["name"] == "noon" else "am"))


@TIME_RULES.reads(
    r"(?:a )?(?P<minutes>quarter|half|3 quarters|\d\d?)(?P<unit> minutes)? (?P<way>past|after|to|before|until|of) "
    rf"{_HOUR}{_HALF}"
)
def _past_or_to(match: Match, context: Context) -> TimePhrase | None:
    said, way = match["minutes"], match["way"]
    minutes = int(said) if said.isdigit() else {"quarter": 15, "half": 30, "3 quarters": 45}[said]
    if said.isdigit() and way != "past" and not match["unit"] and not _counts_minutes(match, minutes):
        return None
    if minutes > 59:
        return None
    return _reading(match, match["hour"], minutes if way in ("past", "after") else -minutes, sure=True)


def _counts_minutes(match: Match, minutes: int) -> bool:
    """Whether "ten to four" is 3:50, rather than a window or a move from ten to four."""
    if minutes not in (5, 10, 20, 25) or precedes(match, r"\d\d "):
        return False
    if minutes >= 20:
        return True
    if follows(match, rf"{MOVE_VERB} (?:my|the) ") and not precedes(match, r"(?:\w+ )?(?:appointment|booking|res)"):
        return False
    if match["way"] == "until" or follows(
        match, r"(?:from|between|free|available|open|out|work|any time|busy) (?:@+ )?"
    ):
        return False
    soon_after = match["hour"].isdigit() and 0 < int(match["hour"]) - minutes <= 2 and match["half"]
    return not soon_after or follows(match, r"(?:at|for|my|our|around|about|by|before|after|until|than|to|is|be) ")


@TIME_RULES.reads(rf"half (?P<hour>\d\d?) {_HALF}")
def _british_half(match: Match, _context: Context) -> TimePhrase | None:
    return _reading(match, match["hour"], 30, sure=True)


@TIME_RULES.reads(r"(?:(?P<minutes>15|30|45)|(?P<part>half|quarter) past|on the hours) (?=$|[.,]|instead|please|then)")
def _minutes_alone(match: Match, context: Context) -> TimePhrase | None:
    """Saying "make it thirty" keeps the hour that is under discussion."""
    base = context.pending_time or (context.offered[0].time() if context.offered else None)
    if base is None or context.asked not in ASKING_FOR_A_TIME:
        return None
    if match["minutes"] and not follows(match, r"^ |(?:make (?:it|that)|the|about|no|no ,|at) "):
        return None
    minute = int(match["minutes"] or {"half": 30, "quarter": 15, None: 0}[match["part"]])
    offered = [start.time() for start in context.offered if start.minute == minute]
    return at(exactly(offered[0] if len(offered) == 1 else base.replace(minute=minute)))


def length_of(length: str) -> timedelta:
    words = length.split()
    if words[-1] == "minutes" and len(words) == 2:
        return timedelta(minutes=int(words[0]))
    if "quarter" in words or "half" in words[:2]:
        return timedelta(minutes=15 if "quarter" in words else 30)
    minutes = int(words[-2]) if words[-1] == "minutes" else 30 if "half" in words else 0
    return timedelta(hours=1 if words[0] in ("a", "an") else float(words[0]), minutes=minutes)


@TIME_RULES.reads(rf"(?=\S+ (?:\S+ ){{0,3}}hours ){LENGTH}(?P<way>before|after) {_HOUR}{_HALF}")
def _hours_from_an_hour(match: Match, _context: Context) -> TimePhrase | None:
    minutes = length_of(match["length"]) // timedelta(minutes=1)
    phrase = _reading(match, match["hour"], 0, sure=True)
    if phrase is None or phrase.first is None:
        return None
    hours, minute = divmod(minutes if match["way"] == "after" else -minutes, 60)
    if phrase.first.half is None:
        return at(Reading((phrase.first.hour + hours - 1) % 12 + 1, minute))
    hour = (phrase.first.minutes_in(phrase.first.half) // 60 + hours) % 24
    return at(exactly(time(hour, minute)))


@TIME_RULES.reads(rf"in (?:about |around |like )?{LENGTH}(?:time |from now )?")
@TIME_RULES.reads(rf"{LENGTH}from now ")
def _from_now(match: Match, context: Context) -> TimePhrase | None:
    if follows(match, r"(?:late|be there|call (?:you )?back) (?:\S+ ){0,5}"):
        return None
    moment = context.now + length_of(match["length"])
    reading = exactly(moment.time())
    return TimePhrase(reading, reading, day=moment.date())


@TIME_RULES.reads(r"this time (?=@)")
def _this_time(match: Match, context: Context) -> TimePhrase | None:
    is_clock = follows(match, r"^ |(?:at|about|around|for) ")  # not "I'd like Friday this time"
    return at(exactly(context.now.time())) if is_clock else None


@TIME_RULES.reads(rf"(?:within (?:the next )?|(?:next|coming) ){LENGTH}")
@TIME_RULES.reads(r"(?:within the (?:next )?|next )(?P<length>hours) ")
def _within(match: Match, context: Context) -> TimePhrase:
    end = context.now + (timedelta(hours=1) if match["length"] == "hours" else length_of(match["length"]))
    last = end.time() if end.date() == context.now.date() else None
    return TimePhrase(
        window=TimeWindow(context.now.time().replace(second=0, microsecond=0), last), day=context.now.date()
    )


@TIME_RULES.reads(rf"{LENGTH}(?P<way>later|earlier|sooner|after that|before that) ")
@TIME_RULES.reads(rf"(?P<way>back|forward|up|later|earlier) (?:by )?{LENGTH}")
def _from_time_in_talk(match: Match, context: Context) -> TimePhrase | None:
    base = context.pending_time or (context.offered[0].time() if len(context.offered) == 1 else None)
    if base is None:
        is_from_now = match["way"] == "later" and not follows(match, rf"(?:{MOVE_VERB}|be|running|come|it) .*")
        return _from_now(match, context) if is_from_now and not context.offered else None
    sign = 1 if match["way"] in ("later", "after that", "back") else -1
    return at(exactly((datetime.combine(context.now.date(), base) + sign * length_of(match["length"])).time()))


@TIME_RULES.reads(
    r"(?:(?P<edge>early|earlier|mid|middle|late|later|end) (?:on )?(?:in |of |at )?(?:the )?(?:@+ )?)?"
    rf"(?P<part>{PART_OF_DAY}|(?:(?<=@ )|(?<=the ))(?:am(?! i )|pm)) "
)
def _part_of_day(match: Match, _context: Context) -> TimePhrase | None:
    is_greeting = follows(match, r"(?:good|nice|great|lovely|wonderful|pleasant|your|per|a|1) (?:rest of the )?")
    if is_greeting and not (follows(match, "a ") and match["part"] != "night"):
        return None
    if follows(match, r"^ |(?:hi|hello|hey) (?:, )?") and precedes(match, r"[.,] (?:i|id|im|can|could|this|my|do|is) "):
        return None
    part = {"am": "morning", "pm": "afternoon"}.get(match["part"], match["part"])
    edge = {"earlier": "early", "middle": "mid", "later": "late", "end": "late"}.get(match["edge"], match["edge"])
    if edge == "mid" and part in _MIDDLES:
        return at(exactly(_MIDDLES[part]))
    return TimePhrase(window=_PARTS[f"{edge} {part}" if edge else part], half=_HALVES.get(part, "pm"))


@TIME_RULES.reads(r"(?:not|nothing) too (?P<edge>early|late) (?!to |for )")
def _away_from_the_edge(match: Match, context: Context) -> TimePhrase | None:
    if context.offered or context.pending_time or follows(match, r"(?:thats|its|is|im) "):
        return None  # it speaks of a time that was put to them
    opens, closes = zip(*([each for day in context.hours.values() for each in day] or [_USUAL_HOURS]), strict=True)
    edge, way = (min(opens), 1) if match["edge"] == "early" else (max(closes), -1)
    limit = (datetime.combine(context.now.date(), edge) + way * _CLEAR_OF_THE_EDGE).time()
    return TimePhrase(window=TimeWindow(limit, None) if way > 0 else TimeWindow(None, limit))


def _register_routine(pattern: str, window: TimeWindow, half: Half | None) -> None:
    TIME_RULES.reads(f"(?:{pattern}) ")(lambda _match, _context: TimePhrase(window=window, half=half))


for _pattern, (_named_window, _implied_half) in _ROUTINES.items():
    _register_routine(_pattern, _named_window, _implied_half)
