"""Hints that colour a request: "earlier", "anyone", "hold on", "the name is wrong"."""

import re

from receptionist.language.en.answers import BACKCHANNEL
from receptionist.language.en.intents import BOOKING
from receptionist.language.en.text import phrases
from receptionist.language.meaning import Cue, Field

_SPEECH = r"(?:speak|speaking|speech|talk|talking|voice|say|go|going|read|pace|speed)"
_SLOT = r"(?:openings?|slots?|spots?|times?|space|room|appointments?|cancell?ations?)"
_STAFF = r"(?:stylist|barber|doctor|dentist|therapist|person|staff)"
_CUES: dict[Cue, re.Pattern[str]] = {
    "availability": phrases(
        r"availability|(?:any\w*|something|what is|you|_staff_|is|are|they|he|she"
        r"|(?:slot|spot|time)s?) (?:\w+ )?av[ail]+ble",
        r"(?:you|they|_staff_|he|she) (?:guys )?(?:have|got|has) (?:any ?thing|something"
        rf"|(?:an?|any|some) (?:\w+ )?{_SLOT}|{_SLOT})",
        rf"(?:any|free|open|available) (?!time\b){_SLOT}"
        rf"|what {_SLOT} (?:do you have|have you|are|can i|is free|does _staff_)",
        r"what (?:else )?(?:do you have|have you got|does _staff_ have|is (?:free|open|left))"
        rf"|(?:is there|there is) (?:anything|room|space|an? (?:\w+ )?{_SLOT})",
        r"(?:are you|is _staff_|is anyone|anything) free|anything open"
        r"|when (?:can|could) (?:i|you|_staff_) (?:come|get|fit|see)",
        r"^anything (?:on|at|for|in|this|next|today|tomorrow|\w+day|after|before|around)"
        r"|(?:next|first) (?:opening|available)",
    ),
    "earliest": phrases(
        r"^(?:right )?now(?: please)?$|right away|straight away",
        r"earliest|soonest|asap|a s a p|as (?:soon|early|quickly) as|right away|straight away|how soon"
        r"|sooner the better",
        r"(?:first|next) (?:available|free|open|opening|slot)"
        rf"|first (?:one |thing |{_SLOT} )?(?:that )?you (?:have|can)",
        r"first (?:appointment|slot) (?:of|in|on)",
    ),
    "latest": phrases(
        rf"latest(?= (?:{_SLOT}|you|i|one|available|possible|on|that)\b|$)|as late as"
        r"|last (?:available|appointment (?:of|on|you|in|that)|slot|opening)"
    ),
    "earlier": phrases(r"earlier|sooner(?! the)|too late|before (?:that|then)$|not (?:so|that) late"),
    "later": phrases(
        r"(?<!you )(?<!back )(?<!talk )(?<!call )later(?! today| this| on today| in the (?:week|month))",
        r"too (?:early|soon)|after (?:that|then)$|not (?:so|that) early",
    ),
    "other_options": phrases(
        r"none of|^none|neither|what else|(?:anything|something) (?:else|different)"
        r"|(?:other|more) (?:options?|times|choices|slots?|openings?)",
        r"(?:another|different|other) (?:time|slot)|any others?|alternatives?|(?:those|these) (?:\w+ )?do not work",
    ),
    "other_day": phrases(r"(?:another|different|other) (?:days?|dates?)|not that day"),
    "any_staff": phrases(
        rf"(?<!is )(?<!to )(?<!with )anyone(?! there| else| but| except)|with anyone|who ?m?ever|any {_STAFF}"
        r"|any of them",
        r"(?:not (?:mind|care|matter)|no preference (?:on|for)) (?:who|which)",
    ),
    "any_day": phrases(
        r"any (?:day|date)|whenever|(?:whatever|whichever) day|not (?:mind|care|matter) (?:when|(?:what|which) day)"
    ),
    "any_time": phrases(
        r"any time|whenever|(?:whatever|whichever) time|all day|not (?:mind|care|matter) (?:when|what time)|flexible"
    ),
    "same_day": phrases(r"same (?:day|date)|keep the (?:day|date)"),
    "right_after": phrases(
        r"(?:right|straight|directly|just) after (?:mine|me|that|it|hers|his)|after mine|back to back"
    ),
    "every_one": phrases(
        r"^(?:yes )?both|(?:both|all) of (?:them|those|my)|them (?:both|all)|cancel (?:both|all|everything)"
    ),
    "same_time": phrases(r"same (?:time|hour|slot)|keep the time"),
    "usual": phrases(
        r"(?:my|the|as) usual|my regular|same (?:\w+ )?as (?:last time|before|always)"
        r"|what i (?:had last|always|usually|normally)"
    ),
    "another": phrases(
        rf"(?:another|a second|one more|an additional|an extra) (?:{BOOKING}|one)(?<!slot)|book another"
        r"|also (?:\w+ ){0,3}book",
        r"(?:and|also) one for|two (?:appointments|bookings)",
    ),
    "just_once": phrases(
        r"(?:just|only) (?:the one|(?:the |this )?once|one (?:time|visit|appointment)|a single)"
        r"(?! (?:a|per|every|at) )",
        r"^(?:no )?(?:just|only) one(?: please)?$|one off|no repeats?",
        r"not (?:\w+ ){0,3}(?:recurring|repeating|a series)",
        r"(?:not|no need to) (?:(?:want|need|it|to) )*repeat(?: it)?$",
    ),
    "running_late": phrases(
        r"running (?:\w+ ){0,4}(?:late|behind)"
        r"|(?:be|am|are) (?:(?!too|free|available|open)\w+ ){0,4}late(?! afternoon| morning)",
        r"stuck in traffic|(?:minutes?|mins?) (?:late|behind)",
    ),
    "hold_on": phrases(
        r"(?:hold|hang) on|(?:one|just a|give me a|wait a|^a) (?:sec|second|moment|minute|min|mo)(?! appointment)"
        r"|bear with me",
        r"let me (?:just )?(?:check|see|look|think|grab|find|ask|get my)|^(?:\w+ )?wait(?: wait| please)*$|please hold",
    ),
    "start_over": phrases(
        r"(?:start|begin) (?:all )?(?:over|again|afresh)|from (?:the (?:top|beginning|start)|scratch)|restart"
    ),
    "slower": phrases(
        rf"slow(?: \w+){{0,3}} down|^slow|{_SPEECH} ~ (?:slower|slowly|slow(?<!too slow))"
        r"|(?:too|so|less) (?:fast|quick|quickly)",
        rf"slower|more slowly|(?:decrease|reduce|lower|slow) ~ {_SPEECH}",
    ),
    "faster": phrases(
        rf"speed (?:\w+ ){{0,2}}up|{_SPEECH} ~ (?:faster|quicker|(?:more|talk|speak) quickly)|^(?:faster|quicker)"
        r"|(?:too|so) slow(?:ly)?",
        rf"(?:increase|pick up|raise|quicken) ~ {_SPEECH}|hurry up|speedier|(?:faster|quicker) ~ {_SPEECH}"
        r"|(?:talk|speak) (?:fast|quickly)$",
    ),
    "keep": phrases(
        r"(?:not|never|no need to) (?:(?:want|need|to|you|like|mean) )*(?:cancel|move it|reschedule"
        r"|change (?:it|anything))",
        rf"(?:keep|leave) (?:it|that|things|(?:my|the) (?:\w+ )?(?:{BOOKING}|original))(?<!not keep it)",
    ),
    "not_me": phrases(
        r"(?:this|that|it) is not (?:me|my name|her|him)|wrong person"
        r"|(?:this is|i am) (?:someone else|(?:her|his) \w+)",
        r"^not me",
    ),
    "retraction": phrases(
        r"(?:no|oh|actually|sorry|but|yes|yeah|okay) (?:wait|hang on|hold on)|wait (?:no|stop|actually)"
        r"|actually no|^wait",
        r"(?:scratch|strike|undo) that|take (?:that|it) back|on second thoughts?|changed my mind|(?:yes|yeah) no$"
        r"|^undo",
        r"did not mean|oops|my mistake",
    ),
    "presence": phrases(
        r"(?:are you|you|anyone|someone) (?:still )?there$|can you hear me|still (?:there|with me)|did i lose you",
    ),
}
_NO_PREFERENCE = phrases(
    r"not (?:really )?(?:matter|mind|care|fussy|picky|bothered)|no preference|^any$|^any (?:is|will|of|one)|whatever",
    r"either|whichever|up to you|you (?:pick|choose)|^anything(?: is| works| will|$)|no one in particular",
)
_ANY_BY_QUESTION: dict[str, tuple[Cue, ...]] = {
    "staff": ("any_staff",),
    "date": ("any_day",),
    "time": ("any_time",),
    "date_time": ("any_day", "any_time"),
}
_FIELD_WORDS: dict[Field, str] = {
    "name": "name|spelling",
    "phone": "phone|number",
    "date": "day|date",
    "time": "time|hour",
    "staff": _STAFF,
    "service": "service|treatment",
}
_CHANGES = {
    field: phrases(
        rf"(?:wrong|different|incorrect|another|not (?:the right|my)) (?:phone )?(?:{names})",
        rf"(?:change|fix|correct|update|switch|misspelled|misspelt) (?:the |my |that )(?:\w+ )?(?:{names})",
        rf"(?:{names}) (?:(?:is|was|spelled|spelt|all) )*(?:wrong|incorrect|off|misspelled|not (?:right|correct)"
        r"|does not work)",
    )
    for field, names in _FIELD_WORDS.items()
}
_MINUTES = {
    "five": 5,
    "ten": 10,
    "fifteen": 15,
    "twenty": 20,
    "twenty five": 25,
    "thirty": 30,
    "forty": 40,
    "forty five": 45,
    "two": 2,
    "three": 3,
    "seven": 7,
    "eight": 8,
    "twelve": 12,
    "fifty": 50,
}
_DELAY = re.compile(rf"\b(\d{{1,3}}|{'|'.join(_MINUTES)}) ?(?:or so )?(?:minutes?|mins?|late)\b")


def read_cues(words: str, text: str, asked: str) -> set[Cue]:
    cues = {cue for cue, pattern in _CUES.items() if pattern.search(words)}
    if BACKCHANNEL.fullmatch(words):
        cues.add("backchannel")
    if re.fullmatch(r"(?:hello ?)+", words) and ("?" in text or asked != "open"):
        cues.add("presence")
    if _NO_PREFERENCE.search(words):
        cues.update(_ANY_BY_QUESTION.get(asked, ()))
    if re.search(r"\b(?i:this is not|this isn'?t|i'?m not|i am not) [A-Z][a-z]+\b(?<!day)", text):
        cues.add("not_me")
    if asked == "repeat_until" and re.fullmatch(r"(?:no )?(?:just |only )?(?:one|1|once|th(?:is|at) one)", words):
        cues.add("just_once")
    if {"slower", "faster"} <= cues:
        cues.discard("slower" if re.search(r"\b(?:too|so) slow", words) else "faster")
    if re.search(r"\bnot (?:need|want) anything else|\bnot keep\b", words):
        cues -= {"other_options", "keep"}
    if "running_late" in cues or re.search(r"\b(?:called|rang|said|booked|spoke) earlier\b", words):
        cues -= {"earlier", "later"}
    return cues


def read_change(words: str, asked: str) -> Field | None:
    """The field that the caller says is wrong."""
    for field, pattern in _CHANGES.items():
        if pattern.search(words):
            return field
    if re.search(r"\b(?:with|see|want|prefer|have) someone (?:else|different)\b", words):
        return "staff"
    if asked == "what_to_change" or re.fullmatch(r"no (?:it is )?(?:the|my) \w+", words):
        return next((field for field, names in _FIELD_WORDS.items() if re.search(rf"\b(?:{names})\b", words)), None)
    return None


def read_minutes_late(words: str) -> int | None:
    if found := _DELAY.search(words):
        return _MINUTES.get(found[1]) or int(found[1])
    for phrase, minutes in (("half an hour", 30), ("half hour", 30), ("quarter of an hour", 15), ("an hour", 60)):
        if phrase in words:
            return minutes
    return None
