"""Hints that colour a request: "earlier", "anyone", "the name is wrong"."""

import re

from receptionist.language.en.text import phrases, plain
from receptionist.language.meaning import Asked, Cue, Field, Task

BOOKING = r"(?:app?oi?n?t\w*|bookings?|reservations?|visit|session|slot|spot|consultation|_service_)"
_SLOT = r"(?:openings?|slots?|spots?|times?|space|room|appointments?|cancell?ations?)"
_STAFF = r"(?:stylist|barber|doctor|dentist|therapist|person|staff)"
_ONE_MORE = r"(?:dog|cat|horse|pet|son|daughter|kid|child|car|bike)"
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
        r"|(?:next|first) (?:opening|available)|(?:you have|got) any",
        r"when is possible|what (?:is|does) ~ look(?:ing)? like",
    ),
    "earliest": phrases(
        r"(?:^|come (?:in |by |over )?)(?:right )?now(?: please)?$|(?<!not )(?<!that is )right now$",
        r"(?:early|soon) as (?:you|possible)|^(?:pretty |real |nice and )?(?:early|soon)(?: please| if \w+(?: can)?)?$",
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
    "earlier": phrases(
        r"earlier|sooner(?! the)|too late|before (?:that|then)$|not (?:so|that) late|(?:little|bit) early(?! for)"
    ),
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
        r"any (?:day|date|morning|afternoon|evening)",
        r"whenever|(?:whatever|whichever) day|not (?:mind|care|matter) (?:when|(?:what|which) day)",
    ),
    "any_time": phrases(
        r"any time|whenever|(?:whatever|whichever) time|all day|not (?:mind|care|matter) (?:when|what time)|flexible"
    ),
    "same_day": phrases(r"same (?:day|date)|keep the (?:day|date)"),
    "right_after": phrases(
        r"(?:right|straight|directly|just) after (?:mine|me|that|it|hers|his)|after (?:mine|me)|back to back"
    ),
    "every_one": phrases(
        r"^(?:yes )?both|(?:both|all) (?:of )?(?:them|those|my|our)",
        r"(?:move|change|reschedule) both|them (?:both|all)|cancel (?:both|all|everything)",
    ),
    "same_time": phrases(r"same (?:times?|hour|slot)|keep the time"),
    "usual": phrases(
        r"(?:my|the|as) usual|my regular|same (?:\w+ )?as (?:last time|before|always)"
        r"|what i (?:had last|always|usually|normally)"
    ),
    "another": phrases(
        rf"(?:another|a second|one more|an additional|an extra) (?:{BOOKING}|one)(?<!slot)(?! (?:time|da[yt]|slot))"
        r"|book another(?! (?:time|da[yt]|slot))"
        r"|also (?:\w+ ){0,3}book",
        r"two (?:appointments|bookings)",
    ),
    "likewise": phrases(
        r"(?:and|also) one for|(?:one|the same) for (?:my )?\w+ (?:too|as well)",
        rf"(?:my|our|the) other {_ONE_MORE} (?:\w+ )?(?:too|as well)|(?:add|bring) (?:another|a second) {_ONE_MORE}",
    ),
    "just_once": phrases(
        r"(?:just|only) (?:the one|(?:the |this )?once|one (?:time|visit|appointment)|a single)"
        r"(?! (?:a|per|every|at) )",
        r"^(?:no )?(?:just|only) one(?: please)?$|one off|no repeats?|just me|only (?:want|need) one",
        r"(?:just|only|make it) one (?:_service_|lesson|session)|one ~ not two",
        r"not (?:\w+ ){0,3}(?:recurring|repeating|a series)",
        r"(?:not|no need to) (?:(?:want|need|it|to) )*repeat(?: it)?$",
    ),
    "also": phrases(
        r"(?:add|also|as well|too|plus|throw in|both|^(?:yes|yeah|yep|sure) and)(?! (?:late|early|long"
        "|much))"
    ),
    "instead": phrases(r"make (?:it|that)|instead|actually|rather"),
    "that_one": phrases(r"that one"),
    "not_me": phrases(
        r"(?:this|that|it) is not (?:me|my name|her|him)|wrong person"
        r"|(?:this is|i am) (?:someone else|(?:her|his) \w+)",
        r"^not me",
    ),
}
_NO_PREFERENCE = phrases(
    r"not (?:really )?(?:matter|mind|care|fussy|picky|bothered)|no preference|^any$|^any (?:is|will|of|one)|whatever",
    r"(?<!work )(?<!good )(?<!do )(?<!make )either|whichever|up to you|you (?:pick|choose)",
    r"^anything(?: is| works| will|$)|no one in particular",
)
_OF_APPOINTMENTS = phrases(
    BOOKING, r"book\w*|reserve|resched\w+|cancel\w*|come in|be seen|look at|(?:fit|get) me in|late|message"
)
_PLAIN_REQUESTS: dict[Task, re.Pattern[str]] = {
    "reschedule": phrases(
        r"re ?sched\w*|postpone|put off ~ (?:till|until)|move (?:it|that)|(?:move|change"
        "|push) (?:my|our) ~ (?:appointment|booking)"
    ),
    "cancel": phrases(
        r"take me off the (?:book|schedule|calendar)|not need (?:the|my"
        "|that) appointment",
        rf"cancel (?:it|my \w+$)|(?:want|need|like|have) to cancel|cancel (?:\w+ ){{0,4}}{BOOKING}",
    ),
    "lookup": phrases(
        rf"(?:when|what (?:time|day)) (?:am i|is (?:my|\w+s) ~ {BOOKING})"
        rf"|does my \w+ have an? {BOOKING}"
    ),
    "message": phrases(
        r"leave (?:\w+ )?a message|(?:^|please |you )(?:tell|let) (?!me|us)\w+ (?:know|that|i)|tell (?:dr|doctor) \w+",
        r"(?:have|ask|get) \w+ (?:to )?(?:call|ring|phone) me",
        r"(?:see|check|wonder)\w* (?:if|whether) ~ (?:came in|come in yet|(?:is|are|\w+s) (?:done|ready))",
        r"calling (?:for|about) ~ results",
        r"i (?:left|forgot) (?:my|an?|our) ~ (?:there|behind|(?:at|in) your)(?! (?:for|to) )",
    ),
}
_CANNOT_COME = phrases(r"(?:can not|not be able to|not going to|will not) make it")
_NOT_THAT = phrases(
    r"(?:not|never|if|when|without|fee to|charge to|do i) (?:(?:i|want|need|have|to|calling) )*(?:cancel|move"
    r"|resched)\w*"
)
_ANY_BY_QUESTION: dict[Asked, tuple[Cue, ...]] = {
    Asked.STAFF: ("any_staff",),
    Asked.DATE: ("any_day",),
    Asked.TIME: ("any_time",),
    Asked.OFFER_ALTERNATIVE: ("any_time",),
    Asked.DATE_TIME: ("any_day", "any_time"),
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


def read_cues(words: str, text: str, asked: Asked) -> set[Cue]:
    cues = {cue for cue, pattern in _CUES.items() if pattern.search(words)}
    if "likewise" in cues:
        cues.add("another")
    if _NO_PREFERENCE.search(words):
        cues.update(_ANY_BY_QUESTION.get(asked, ()))
    if re.search(r"\b(?i:this is not|this isn'?t|i'?m not|i am not) [A-Z][a-z]+\b(?<!day)", text):
        cues.add("not_me")
    if asked == Asked.REPEAT_UNTIL and re.fullmatch(r"(?:no )?(?:just |only )?(?:one|1|once|th(?:is|at) one)", words):
        cues.add("just_once")
    if re.search(r"(?i)(?:[.,!]|and) after that,? (?:all|i|can|could)\b", text):
        cues.discard("later")  # it leads to their next point
    if re.search(r"\bnot (?:need|want) anything else", words):
        cues.discard("other_options")
    return cues


def speaks_of_appointments(text: str) -> bool:
    return bool(_OF_APPOINTMENTS.search(plain(text)))


def cannot_come(text: str) -> bool:
    words = plain(text)
    return bool(_CANNOT_COME.search(words)) and not re.match(r".*\b(?:tell|know|message|until|till|by|late)\b", words)


def named_task(text: str) -> Task | None:
    """The plainest ways to ask, on which the model is not allowed to waver."""
    words = _NOT_THAT.sub("", plain(text))
    return next((task for task, pattern in _PLAIN_REQUESTS.items() if pattern.search(words)), None)


def read_change(words: str, asked: Asked) -> Field | None:
    """The field that the caller says is wrong."""
    for field, pattern in _CHANGES.items():
        if pattern.search(words):
            return field
    if asked == Asked.CONFIRM and re.search(
        r"^(?:no |but )?(?:my|the|his|her) (?:\w+ )?name|with (?:an?|two|one) \ws?\b", words
    ):
        return "name"
    if re.search(r"\b(?:with|see|want|prefer|have) someone (?:else|different)\b", words):
        return "staff"
    if asked == Asked.WHAT_TO_CHANGE or re.fullmatch(r"no (?:it is )?(?:the|my) \w+", words):
        return next((field for field, names in _FIELD_WORDS.items() if re.search(rf"\b(?:{names})\b", words)), None)
    return None
