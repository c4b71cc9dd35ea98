"""Yes, no and maybe.

Consent is read by allowing, not by forbidding: where a yes can write to the calendar, every word beside it must be
known to be harmless, or stand in a later clause that `remarks` knows to be so.
A yes that is missed costs one more question; a yes that is imagined books the wrong thing.
"""

import re

from rapidfuzz.distance import OSA

from receptionist.language.en.remarks import only_remarks
from receptionist.language.en.text import MONTHS, NUMBERS, TIME_WORDS, WEEKDAYS, phrases, vocabulary
from receptionist.language.meaning import Answer, Context, When

YES_OR_NO_QUESTIONS = frozenset({"confirm", "offer_alternative", "confirm_phone", "yes_no"})
BACKCHANNEL = re.compile(r"(?:(?:mhm+|mm+|mmhm+|uhuh|uhhuh|aha|i see) ?)+")

_YES_WORD = (
    r"y+e+s+|yeap|yea+s|ys|yse|ye+a+h*|ye+h|ya+h|yay|ye+p+|yu+p+|yas|yess?ir|aye|sure|surely|okay|okey|okie|kk"
    r"|all right|alrighty"
    r"|absolutely|definitely|certainly|of course|indeed|affirmative|exactly|precisely|agreed|correct|co[nm]firm(?:ed)?"
)
_GOOD = (
    "good|great|fine|perfect|perfectly|right|true|accurate|excellent|wonderful|awesome|lovely|brilliant|fantastic|super"
    "|cool|ideal|nice|terrific|splendid|acceptable|suitable|convenient|grand|amazing|positive|valid"
    "|superb|fabulous|marvell?ous|outstanding|neat|delightful|agreeable|satisfactory|reasonable|dandy|swell"
)
_YES = phrases(
    _YES_WORD,
    _GOOD,
    r"works|(?:will|would|should|does|can|could|that|it) (?:\w+ )?work|suits?"
    r"|(?:that is|sounds|even|much) (?:better|best)|makes sense|(?:that|it|this) (?:will|would|should) do|will do"
    r"|go ahead|go for it|do (?:it|that|so)|please do",
    r"(?:book|reserve|schedule|take|lock) (?:it|that)|sign me up|put me down|count me in|you bet|you (?:have )?got it",
    r"that is (?:it|the one|a fact|the case|what i (?:want|wanted|need|said|meant|asked for|would like))|spot on",
    r"i (?:do )?(?:agree|accept|approve|assent|consent|concur)|(?:i would|i) (?:like|love) (?:that|it)"
    r"|i can (?:do|make) (?:that|it)",
    r"it is a (?:deal|date)|sounds like a plan|by all means|proceed|roger|^deal|^y$|^k$|^si$|^i do$|^it is$|^please$",
    r"try (?:it|that)|give it a (?:go|try|shot)|accepted|approved|(?:i|it) (?:certainly|sure) (?:do|does|is)",
    r"(?:permission )?granted|that is the (?:ticket|plan|idea)|you (?:have|got) it(?: right|$)|nailed it|bingo|no doubt"
    r"|you may$",
    r"make it (?:so|happen)|looks? like it|most (?:certainly|assuredly)|undoubtedly|gladly|ye[ps]+ers|yeppers"
    r"|okey dokey|okay dokey|righto",
    r"(?:that|this|it) is what i (?:was \w+ing for|am \w+ing for|\w+ed)|(?:that|it) (?:will )?fits?",
    r"i am (?:free|available)|(?:had|have) in mind|work out|sounds like a winner|go with (?:that|it)"
    r"|make (?:that|it) work",
    r"give (?:it|that) a (?:go|try|shot|whirl)|^(?:done|sold|go on then|carry on|i want (?:it|that))$|sounds like it",
    r"(?:would like|want) to confirm (?:it|that)|^i would$|^i am$|^it does$|i will be there|totally|for sure",
)
_LEADING_YES = re.compile(rf"(?:(?:oh|well|hi|hello|why) )*(?:{_YES_WORD})\b")
# These hold a negative word and still agree.
_AGREEING_NEGATIVES = phrases(
    r"(?:are|is) not (?:wrong|false|incorrect|untrue)|i do not mind"
    r"|(?:no|not a) (?:problems?|worries|doubt|objections?)(?: at all)?|(?:i do not see )?why not|can not wait",
    r"without a doubt|no changes?(?: needed)?$",
)
_CLOSING_NEGATIVES = phrases(r"nothing (?:else|more)|no (?:more|other) questions")
_NO = phrases(
    r"^(?:(?:oh|well|actually|sorry|please|wait|hell|heck|yeah|yes|okay|so|but|thanks|thank you) )*(?:no+|not)(?! one)",
    r"nope|nada|nah+|naw|nay|negative|negatory|no way|no thanks?|no good|no$|^n$|^never$"
    r"|(?:say|is|a|be|vote|hard|big|firm) no",
    r"incorrect|wrong|false|untrue|inaccurate|invalid|erroneous|mistaken|disagree|decline|i will pass|a lie",
    rf"not (?:\w+ ){{0,2}}(?:{_GOOD}|correct|okay|work|suit|better|it|so|the case|what i|agree|possible|necessary"
    r"|factual)",
    r"not (?:really|quite|at all|exactly|now|right now|yet|today|this time|at (?:this|the) (?:time|moment)|interested)",
    r"(?:absolutely|definitely|certainly|course|think|rather|afraid|guess|better|prefer|seems|appears|suppose|hope"
    r"|believe|it is|that is|lets) not$",
    r"do not (?:do|book|want|think|believe|need)|(?:i|please) do not$|^do not$|can not (?:do|make) (?:it|that|then)",
    r"^neither|^none|^nothing",
)
_MAYBE = phrases(
    r"maybe|perhaps|possibly|probably|might|unsure|uncertain|undecided|depends"
    r"|(?:no|not) ~ (?:idea|clue|knowledge|foggiest|faintest)",
    r"not (?:\w+ ){0,2}(?:sure|certain|positive|know|decide|decided)|can not (?:\w+ )?(?:say|tell|remember)",
    r"not have ~ (?:answer|information)|can not (?:answer|be sure)|not (?:recall|remember)|unknown|unclear|not aware",
    r"either (?:could|might|may)|(?:is|be) (?:either|both)|^it is possible$|toss up|^(?:kind|sort) of$",
    r"(?:if i|who) knows?|beats me|(?:could|may|can) be (?:either|both|one|true|right)|^could be$|hard to say",
    r"i (?:guess|suppose|think so|believe so)|one or the other|either way|^(?:either|both)$|on the fence"
    r"|think about it|make up my mind|(?:is|that is) a possibility|could be possible|unaware|could not (?:say|tell)",
)
_RESERVATION = phrases(
    r"but|though|although|however|except|unless|only|provided|providing|assuming|as long as|so long as|instead|rather",
    r"actually(?! works| perfect| great| fine)|wait|hold|hang on|sorry|oops|mean|meant|prefer|change|changed"
    r"|switch|swap|different|never|scratch",
    r"before (?:you|we|that|i(?! go| forget))|first$|(?<!whether or )not|no|nope|wrong"
    r"|make (?:it|that)(?! work| so$| happen| appointment| booking| reservation| as it is)(?!(?<=i can make it)$"
    r"|(?<=i can make that)$)"
    r"|earlier|sooner|until"
    r"|depending",
    r"(?<!know )(?<!me )(?<!ask )(?<!wondering )(?<!wonder )(?<!out )(?<!check )(?<!look )"
    r"(?<!see )(?<!find )(?<!curious )(?<!inquire )(?<!confirm )(?<!verify )if"
    r"(?!(?<=and if) (?:they|you) (?:\w+ )?(?:do|offer|provide|perform|take|accept)\b)"
    r"(?! i (?:want|need|have) to (?:call|contact|reach))",
)
# "Is that right?" asks; it does not agree. Our own read-backs are questions of this shape too.
_ASKS = re.compile(r"(?<!that )(?<!it )(?<!this )\b(?:is|does|would|will|was) (?:that|it|this) (?!is\b)|\bare you\b")
_LEADS_ON = phrases(
    r"(?:to|i will|let me) (?:be|make) (?:sure|certain)|(?:need|have|want|got) to confirm$"
    r"|i (?:need|have|got) to(?! (?:say|book))",
    r"(?:i|we) (?:have|got) (?:an?|the|my|\w+s)"
    r"|i am (?!(?:\w+ )?(?:sure|free|available|happy|glad|fine|good|okay|all set|confirming))\w+",
    r"(?:can|do|should|will) (?:you|we|i)(?! (?:please )?(?:book|confirm|go ahead))|let you know"
    r"|(?:i will|we will|lets|let me) (?:see|look|think)|(?:i|we) will confirm(?! that (?:you|it|this|is))",
    r"(?:and|with|at|the|(?<!right )(?<!spot )on|my|a|also|just|i|what|(?<!ing )(?<!asked )for|to"
    r"|(?<!it )(?<!do )so|(?:okay|yes|yeah|right|sure) well)$"
    r"|for now|^(?:\w+ )?(?:try|say \w+) again|a (?:day|time)",
)
# These soften a side question, and set no condition on the yes before it.
_POLITE_IF = phrases(r"if (?:possible|you (?:have|know) (?:it|one|them)|needed|necessary|i need (?:to|it|them))$")
_POLITE_REFUSAL = phrases(r"(?:i am|we are) (?:all )?(?:good|fine|okay|all right)(?! with| for| to)")
_WANTS_MORE = re.compile(r"(?:yes|yeah|yep|yup|sure|i do|there is)\b(?! (?:\w+ )?(?:that is|that will|thank|bye))")
_AFFIRMS = phrases(
    r"yes|yeah|yep|yup|true|correct|affirmative|accurate|absolutely|definitely|certainly|indeed|agree|truth|factual",
    r"(?:is|are|be|sounds|seems) right|a fact|^uh huh|ten four|10 4|concur|facts|i (?:want|need) that$|you know it"
    r"|truthful|valid|confirmed|positive|you bet|for sure|of course|no doubt|(?:got|have) (?:it|that) right|agreed"
    r"|sure (?:is|thing)|spot on|exactly|precisely|right on|(?:is|be) the case|roger|verified|^i know it is"
    r"|that is so$|checks out",
)
_ECHO = phrases(r"(?:if )?(?:so|not) press(?: \w+)?|press (?:one|two|1|2)|^if (?:so|not)$|^not$")
_COURTESY = phrases(
    r"(?:(?<=ahead )and |i (?:want|would like) to )?(?:cancel|move|reschedule) (?:it|that"
    r"|(?:the|my|that|this) (?:appointment|booking|reservation|one))",
    r"(?:i (?:want|would like) to |(?<=ahead )and )(?:cancel|move|reschedule)(?: it| that)?$|by the way"
    r"|before i (?:forget|go)|i forgot to ask|one (?:last|more) (?:thing|question)|(?<=help )today",
    r"(?:see|talk to) you(?: then| there| soon| later)?|looking? forward to (?:it|that)|as you said|that one|this one",
    r"have a (?:good|great|nice|lovely) (?:day|one|evening)|good (?:morning|afternoon|evening|night|bye)",
    r"as i \w+ed|as i said|in case ~ (?:need|call) \w+|for my (?:reference|records)",
    r"(?:as|just) (?:it is|planned|discussed|agreed)|(?:mentioned|said) before|go on$|(?:was|is|been) made"
    r"|you (?:can|may) make it",
    r"(?:(?<=ahead )and )?(?:make|set up|finalize) (?:the|that|this|my) (?:appointment|booking|reservation)"
    r"|(?:please )?cancel(?: please)?$",
    r"you have been (?:very |so |a )?(?:great|helpful|help)(?: help)?|(?<!is )right now|i (?:think|believe) that",
)
_HARMLESS = vocabulary(
    """a about absolutely accommodating actually again ahead all also am amazingly an and answer answered appears
    appointment appreciate appreciated are arrange arranged arrangement as asked assist assistance at attend awesome
    be beautifully believe book booked booking bunch by bye can certain cheers choice clear clearly complete
    completely confirming continue correct correctly date day dear definite described desire desired detail details
    do does doing dokey dokie done dude effort enough entirely everything exact exactly expected extremely fact far
    finally fit fits for forward friend from fully further get given glad go going good goodbye got gotcha guys
    handling happy has have heaps heard hello help helping here hi honestly hoped hoping i idea immensely in
    incredibly indeed indicated info information intended is it just kind kindly kindness know lets like listed
    loads lock look looks lot love maam madam man many matches mate me mentioned mhm million mine most much my need
    needed news nicely now number of oh on option organizing out overall patience phrased plan please pleased
    pleasure pretty proper properly quite ready really request requested reservation reserve response said say
    schedule scheduled seem seems set setting settled should simply sir slot so sound sounded sounding sounds
    specified splendidly stated statement stuff such suited summary support sure sweet take thank thankful thanks
    that the then there these thing think this those thrilled time timing to told ton tons too totally truly try
    understood us very vote want wanted was way we well what will wished with wonderfully would wow you your yours"""
)
_OFTEN_MISTYPED = ("correct", "perfect", "please", "confirm", "appointment", "absolutely", "definitely", "excellent")
_WHEN_WORDS = WEEKDAYS | MONTHS | NUMBERS | TIME_WORDS | {"next", "past", "o", "clock", "coming"}


def read_answer(
    words: str, statement: str, when: When, context: Context, *, corrects: bool, alone: bool
) -> Answer | None:
    """`statement` is `words` less any harmless side question; `corrects` says that other rules found something
    that a yes cannot stand beside, and `alone` that they found nothing at all.
    """
    guarded = context.asked in YES_OR_NO_QUESTIONS
    if BACKCHANNEL.fullmatch(words):
        return "yes" if guarded and "i see" not in words else None
    if _ECHO.search(words):
        return None
    words, statement = (_AGREEING_NEGATIVES.sub("okay", part) for part in (words, statement))
    if not guarded and re.fullmatch(r"(?:yes |yeah )?i (?:do )?(?:think|believe) so", words):
        return "yes"
    if (
        _MAYBE.search(words)
        and (guarded or _is_short_reply(words) or alone)
        and not re.match(r"no(?:pe)? (?!idea|clue)", words)
    ):
        return "maybe" if when == When() else None
    if _LEADING_YES.match(words):
        words, statement = (_CLOSING_NEGATIVES.sub("", part) for part in (words, statement))
    if _NO.search(statement if _LEADING_YES.match(words) else words) and (
        guarded or _is_short_reply(words) or re.match(r"(?:no+|nope|nah)\b", words)
    ):
        return "no"
    if (
        corrects
        or _RESERVATION.search(words if words == statement else _POLITE_IF.sub("", words))
        or _POLITE_REFUSAL.search(words)
    ):
        return None
    if context.asked == "anything_else":
        # "Great, thanks" closes the call; it does not ask for more.
        return "yes" if _WANTS_MORE.match(words) else None
    if _only_agrees(statement, when, context):
        return "yes"
    # With no yes-or-no question open, a yes can write nothing, so unknown words may stand beside it.
    affirms = _LEADING_YES.match(words) or (_is_short_reply(words) and _AFFIRMS.search(words))
    affirms = affirms or (alone and len(words.split()) <= 12 and _is_short_reply(words) and _YES.search(words))
    nothing_to_correct = context.pending_date is None and context.pending_time is None
    return (
        "yes"
        if not guarded and affirms and not _ASKS.match(words) and (nothing_to_correct or _restates(when, context))
        else None
    )


def agrees_then_remarks(clauses: list[str], when: When, context: Context) -> bool:
    """Whether the first clauses are a plain yes, and the others leave it standing. `clauses` are in plain form."""
    for count in range(min(len(clauses) - 1, 4), 0, -1):
        opening = " ".join(clauses[:count])
        if read_answer(opening, opening, when, context, corrects=False, alone=False) == "yes":
            remarks = [clause for clause in clauses[count:] if not _are_courtesies(clause)]
            return bool(remarks) and only_remarks(remarks, after_full_agreement=len(opening.split()) > 2)
    return False


def _are_courtesies(words: str) -> bool:
    return bool(re.fullmatch(r"(?:(?:thanks|thank you|so much|very much|please|yes|okay|great|bye) ?)+", words))


def _is_short_reply(words: str) -> bool:
    return len(words.split()) < 18 and not re.match(r"(?:what(?! you)|why|how|where|who|when|is|are|can|does)\b", words)


def _only_agrees(statement: str, when: When, context: Context) -> bool:
    statement = " ".join(_COURTESY.sub(" ", _without_typos(statement)).split())
    if not _YES.search(statement) or _ASKS.search(statement) or not _restates(when, context):
        return False
    if _LEADS_ON.search(statement):
        return False
    return _are_harmless(_YES.sub(" ", statement).split(), when)


def _are_harmless(words: list[str], when: When) -> bool:
    restated = when != When()
    return all(word in _HARMLESS or (restated and (word in _WHEN_WORDS or word[0].isdigit())) for word in words)


def _without_typos(words: str) -> str:
    """Only for long words that have no other word one slip away."""
    return " ".join(
        next((meant for meant in _OFTEN_MISTYPED if OSA.distance(word, meant, score_cutoff=1) <= 1), word)
        for word in words.split()
    )


def _restates(when: When, context: Context) -> bool:
    """Whether any day and time said are the ones already on the table."""
    day, moment = context.pending_date, context.pending_time
    if when.unclear:
        return False
    same_day = when.days is None or (day is not None and day in when.days)
    return same_day and (when.times is None or (moment is not None and moment in when.times))
