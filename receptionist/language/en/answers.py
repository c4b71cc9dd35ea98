"""Yes, no and maybe: the one reader of them, for calls, texts and staff.

The model never grants consent. That takes a word of agreement from the list here, and no correction, condition or
retraction according to either this grammar or the model. The model's part is to clear the other clauses as harmless.
A yes that is missed costs one more question; a yes that is imagined books the wrong thing.
"""

import re

from receptionist.language.corrections import gives_news
from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.steering import BACKCHANNEL
from receptionist.language.en.text import MONTHS, NUMBERS, TIME_WORDS, WEEKDAYS, phrases, plain, vocabulary
from receptionist.language.en.when import read_when
from receptionist.language.meaning import ASKING_CONSENT, Answer, Asked, Context, Details, Meaning, Question, When
from receptionist.language.model.tagger import A_FEW_WORDS, OBJECTS, QUESTIONS, SURE, Clause, Label, Tagged

_YES_WORD = (
    r"y+e+s+|yeap|yea+s|ys|yse|ye+a+h*|ye+h|ya+h|yay|ye+p+|yu+p+|yas|yess?ir|aye|sure|surely|okay|okey|okie|kk"
    r"|all right|alrighty"
    r"|absolutely|definitely|certainly|of course|indeed|affirmative|exactly|precisely|agreed|cor+ect|co[nm]firm(?:ed)?"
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
    r"(?:book|reserve|schedule|take|lock) (?:it|that)|sign me up|put me down|count me in|you bet(?:cha)?|^you can$"
    r"|you (?:have )?got it",
    r"that is (?:it|the one|a fact|the case|what i (?:want|wanted|need|said|meant|asked for|would like))|spot on",
    r"i (?:do )?(?:agree|accept|approve|assent|consent|concur)|(?:i would|i) (?:like|love) (?:that|it)"
    r"|i can (?:do|make) (?:that|it)",
    r"it is a (?:deal|date)|sounds like a plan|by all means|proceed|roger|^deal|^y$|^k$|^si$|^i do$|^it is$|^please$",
    r"try (?:it|that)|give it a (?:go|try|shot)|accepted|approved?|(?:i|it) (?:certainly|sure) (?:do|does|is)",
    r"(?:permission )?granted|that is the (?:ticket|plan|idea)|you (?:have|got) it(?: right|$)|nailed it|bingo|no doubt"
    r"|you may$",
    r"make it (?:so|happen)|looks? like it|most (?:certainly|assuredly)|undoubtedly|gladly|ye[ps]+ers|yeppers"
    r"|okey dokey|okay dokey|righto",
    r"(?:that|this|it) is what i (?:was \w+ing for|am \w+ing for|\w+ed)|(?:that|it) (?:will )?fits?",
    r"i am (?:free|available)|(?:had|have) in mind|work out|sounds like a winner|go with (?:that|it)"
    r"|make (?:that|it) work",
    r"give (?:it|that) a (?:go|try|shot|whirl)|^(?:done|sold|carry on|i want (?:it|that))$|sounds like it"
    r"|^go on then$|happy with (?:that|it)|is in order|(?:was|been|have it) (?:\w+ )?correctly",
    r"checks out|(?:just|exactly) what i (?:was after|need(?:ed)?|want(?:ed)?)|^if you (?:would|please)(?: please)?$",
    r"(?:would like|want) to confirm (?:it|that)|^i would$|^i am$|^it does$|i will be there|totally|for sure",
)
_LEADING_YES = re.compile(rf"(?:(?:oh|well|hi|hello|why) )*(?:{_YES_WORD})\b")
# These hold a negative word and still agree.
_AGREEING_NEGATIVES = phrases(
    r"(?:are|is) not (?:wrong|false|incorrect|untrue)|i do not mind"
    r"|(?:no|not a) (?:problems?|issues?|worries|doubt|objections?)(?: at all| there)?",
    r"(?:i do not see )?why not|can not wait|without a doubt|no changes?(?: needed)?(?= that|$)|could not be better"
    r"|can not argue with that",
)
# Beside a yes, these only sound like a doubt or a change.
_BY_THE_WAY = phrases(
    r"(?:i am )?(?:so )?sorry (?:about that|to (?:mess|bother|be a) \w+(?: around| about)?|for the \w+(?: notice)?)$",
    r"thank(?:s| you) for (?:changing|moving|switching) (?:it|that)|for the (?:third|last) time$",
    r"(?:(?:fast|quick|quickly|now) )?before (?:it goes|some(?:one|body)(?: else)? (?:takes|grabs|gets) it)$",
    r"(?<=it )(?:fast|quick|quickly|now) before (?:it|someone|someone else) \w+(?: it| again)?$",
    r"(?:and )?(?:please )?(?:call|ring|text|knock)(?: me| us)? when you (?:get (?:here|there)|arrive|are outside)$",
    r"(?:and )?the (?:gate|door) code is(?: \d+)+$",
)
# At a cancellation, a reason for not coming agrees, and so does a promise to book again.
_WHY_THEY_CANCEL = phrases(
    r"(?:unfortunately )?(?:i|we) (?:just )?(?:can not|will not be able to) (?:make it|come)(?: in| that day)?$",
    r"i do not need it(?: any ?more)?$|i am afraid so$",
    r"(?:and )?(?:i|we) will (?:call|ring) (?:you )?back (?:to (?:rebook|reschedule)|(?:when|once) (?:things \w+ down"
    r"|\w+ (?:am|is|are|get) (?:feeling )?(?:better|back|home)|i (?:know|have) my (?:\w+ )?(?:schedule|shifts)))$",
)
_CLOSING_NEGATIVES = phrases(r"i do not need anything else|nothing (?:else|more)|no (?:more|other) questions")
_NO = phrases(
    r"^(?:(?:oh|well|actually|sorry|please|wait|hell|heck|yeah|yes|okay|so|but|thanks|thank you) )*(?:no+|not)(?! one)",
    r"nope|nada|nah+|naw|nay|negative|negatory|no way|no thanks?|no good|no$|^n$|^never$"
    r"|(?:say|is|a|be|vote|hard|big|firm) no",
    r"incorrect|wrong|false|untrue|inaccurate|invalid|erroneous|mistaken|disagree|decline|^reject|i will pass|a lie",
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
# "Is that right?" asks; it does not agree. Our own read-backs are questions of this shape too.
_ASKS = re.compile(r"(?<!that )(?<!it )(?<!this )\b(?:is|does|would|will|was) (?:that|it|this) (?!is\b)|\bare you\b")
_TAG_QUESTION = re.compile(r"(?<!that )(?<!it )(?<!this )(?<!one )\bis not it$")
_POLITE_REFUSAL = phrases(r"(?:okay )?(?:i am|we are) (?:all )?(?:good|fine|okay|set|all right)(?! with| for| to)")
_WANTS_MORE = re.compile(r"(?:yes|yeah|yep|yup|sure|i do|there is)\b(?! (?:\w+ )?(?:that is|that will|thank|bye))")
_AFFIRMS = phrases(
    r"yes|yeah|yep|yup|true|correct|affirmative|accurate|absolutely|definitely|certainly|indeed|agree|truth|factual",
    r"(?:is|are|be|sounds|seems) right|a fact|^uh huh|ten four|10 4|concur|facts|i (?:want|need) that$|you know it"
    r"|truthful|valid|confirmed|positive|you bet|for sure|of course|no doubt|(?:got|have) (?:it|that) right|agreed"
    r"|sure (?:is|thing)|spot on|exactly|precisely|right on|(?:is|be) the case|roger|verified|^i know it is"
    r"|that is so$|checks out",
)
_YEAH_NO = re.compile(r"(?:yeah|yes) no (?:that (?:is|sounds) (?:perfect|great)|that works)")
_ECHO = phrases(r"(?:if )?(?:so|not) press(?: \w+)?|press (?:one|two|1|2)|^if (?:so|not)$|^not$")
# These spoil a yes wherever they stand, whatever the model makes of their clause.
_CONDITION = phrases(
    r"unless|provided|providing|assuming|(?:as|so) long as|only if|on condition|depend\w*|instead|except|apart from",
    r"(?<!can not )wait|hold on|hang on|oops|scratch|never mind|forget it|on second thoughts?|tentative\w*|rather",
    r"(?:have|am|got|work) ~ (?<!you )(?<!by )then$|before (?:you|we|that)|let you know"
    r"|think about|still (?:thinking|deciding|looking|checking)"
    r"|^(?:yes |yeah |okay )+i (?:heard|hear) you|on the (?:other )?(?:phone|line)|(?:not|was) talking to"
    r"|thanks? (?:you )?anyways?|normally|usually|ordinarily|any other (?:day|week|time)|ahead of|somewhere else"
    r"|(?:with|for|about) (?:what|who|which)$|^yeah right|(?:was|would have been|would be) \w+ (?:until|till|before|if)"
    r"|^(?:okay|all right|right) so (?:how|what|when|where|who|is|are|do|does|can|will)|clash\w*"
    r"|conflict\w*|prefer|(?:can not|will not) (?:come|make)",
    r"^(?:(?:yes|yeah|yep|sure|okay|fine|right) )+(?:but|if|though|only|once"
    r"|when(?! (?:do|does|did|is|are|\w+ld|can|will)))|(?:yes|yeah) no$|(?<!well )as if",
    r"let me (?:just )?(?:check|see|look|ask)|(?:booked|busy|away|working|out|off) (?:that|then|on that)\b(?! for)",
    r"(?:i|we) (?:might|may) (?:not|be|have to|need)|(?:^|yes |yeah |okay )about that",
    r"(?:i|we|to|me) (?:\w+ )?(?:call|ring|get) (?:you )?back|for now|i will see$|(?:but|and|first|(?<!do )so)$",
    r"(?:(?:talk|speak) (?:to|with)|check with|ask|use|under) (?:my|our|his|her)",
    r"(?:have|has|need|needs) to (?:see about|check|ask|agree|approve|okay)",
    r"(?:it|that) (?:has to|needs to|must) be|^\w+ make sure|or (?:do not|else|i will)|is not it$",
)
# These spoil it unless they stand in a clause that the model has cleared.
_RESERVATION = phrases(
    r"but|though|although|however|only|actually(?! works| perfect| great| fine)|sorry|mean|meant",
    r"if(?! you (?:would|could))",
    r"chang\w+|switch|swap|different|other|another|never|not|no|nope|wrong|earlier|later(?<!you later)|sooner|until",
    r"person|human|someone|stop|start|location|branch|almost|nearly|mostly|without",
    r"(?<!can )(?<!will )make (?:it|that) (?!work|so$|happen|appointment|booking|reservation)\w+",
)
# By what was read back: words that agree, but to something else.
_AGREES_TO_ANOTHER_CHANGE = {
    "book": phrases(r"(?:cancel|move|reschedule|postpone)(?: (?:it|that|this|the|my|please)|$)"),
    "move": phrases(r"cancel (?:it|that)|cancel$|(?:keep|leave) (?:it|that|the|my)|as it (?:is|was)"),
    "cancel": phrases(
        r"(?<!not )be there|see you (?:then|there|on|at)|(?:move|reschedule|keep|leave|(?<!to )book) (?:it|that)",
        r"as it is|i can (?:do|make) (?:that|it)|(?:am|are) (?:still )?coming|i am (?:free|available)",
    ),
}
_PRAISES = re.compile(rf"\b(?:{_GOOD}) (question|point|try|guess|luck|grief|joke)\b")
_ASIDES: tuple[Label, ...] = (*QUESTIONS, "story", "offtopic", "chat", "thanks", "bye", "hello", "need", "bot")
# It takes one of these to agree beside a story, since others may only mean "I hear you": "okay, that's a lot of money".
_WHOLEHEARTED = phrases(
    r"yes|yep|yup|absolutely|definitely|perfect|correct|confirm\w*|works|(?:book|do|take|cancel|move) it|please do",
    r"make (?:that|it) work",
)
_ACKNOWLEDGES = re.compile(r"(?:(?:oh|well|okay|right|all right|fine) ?)+")
# Beside a word of agreement these change nothing, so a turn that holds no others needs no model.
_HARMLESS = vocabulary(
    """a absolutely ahead all also am an and appointment appreciate are as at be book booking bye can cancel day do does
    everything for from go got great have help i in is it its just like looks lot me move much my need now of oh on one
    please quite really reservation say see seems should so sound sounds thank thanks that the then this time to very
    want was well will with would wow you your ha haha needed wanted set"""
)
# An aside that touches the booking itself is not harmless, however it is put.
_TOUCHES_THE_BOOKING = phrases(
    r"(?:honey|hon|sweet\w+|babe|buddy|kids) (?:put|get|go|take|stop|leave|come|sit|do not|you can|in the|on the)",
    r"^(?:until|till|during|when(?! (?:do|does|did|is|are|\w+ld|can|will)\b))",
    r"^well i|(?:will|would) not (?:have|be able)|let me (?!know|have|get)",
    r"(?:i|we) (?:still|first) (?:need|have|got|do not)|(?:call|ring|try) (?:you )?(?:back|again|later)",
    r"what else do you have|^i work|give me the (?:\w+ )?(?:one|package)",
    r"(?<!can )(?<!could )(?<!may )(?<!if )(?<!case )(?:i|we) have (?:the|an?) (?:\w+ )?\w+$",
    r"that (?:day|time|morning|afternoon|week)|wrong|chang(?:e|ing) (?:it|that|the)|switch",
    r"(?:can|could) (?:it|that) be|(?:can|could) (?:you|we|i) (?:do|make) (?:it|that)",
    r"^(?:although|though|however(?! wh(?:at|ere) is)|only)|(?:is|are|be) better",
    r"not (?:need|want) (?:it|that|the appointment)",
    r"(?:is|was) (?:that|it) (?:with|the)",
    r"(?:do i|does it) have to|so (?:late|early)|cheaper|(?:old|new|work|other) (?:number|address|phone)|my number",
)
_QUESTION_WORDS = phrases(
    r"wh\w+|how|is|are|do|does|can|could|may|would|will|tell|give|find|get|send|text|know|need|like|want|please"
    r"|their|your"
)
_ANNOUNCES_A_QUESTION = re.compile(r"(?:i (?:just )?have )?(?:some|one|a few|a couple of|quick) (?:\w+ )?questions?")
_ENQUIRES = re.compile(
    r"(?:and )?(?:(?:what is|where is|let me know|tell me) (?:the|their|your|his|her|dr) "
    r"|(?:give|get|send) me \w+ (?:address|phone|number|contact))"
)
_ADDS_A_DETAIL = re.compile(r"\b(?:with|at|for|under|in|to) (?:the |my |your )?(\w+)")
_ADDS_SOMEONE = phrases(r"too|also|as well|^and|plus|add")
_LEADS_ON = phrases(
    r"(?:i|we) (?:have|got|need|will see)|(?:to be|make) sure|(?:can|do|should|will) (?:you|i)|good (?:day|bye)",
    r"^(?:thank|have|see|bye)",
)
_OBJECTION_HEARD = 0.4
_SHORT_REPLY_WORDS = 12


def read_answer(turn: Tagged, rest: Meaning, context: Context) -> Answer | None:
    """`rest` is all else that was read in the turn."""
    answer = _answer(turn, rest, context)
    another_change = _AGREES_TO_ANOTHER_CHANGE.get(context.pending_change or "")
    told = plain(" ".join(each.text for each in turn.clauses if each.label not in (*QUESTIONS, "story")))
    if answer and (answer.value == "yes" or answer.leans_to_yes) and another_change and another_change.search(told):
        return None if rest.task else Answer("maybe")
    return answer


def _answer(turn: Tagged, rest: Meaning, context: Context) -> Answer | None:
    words, is_consent = plain(turn.text), context.asked in ASKING_CONSENT
    if BACKCHANNEL.fullmatch(words):
        return Answer("yes") if is_consent and "i see" not in words else None
    if _ECHO.search(words):
        return None
    cleared = [each for each in turn.clauses if _is_an_aside(each, turn) and len(turn.clauses) > 1]
    own = _AGREEING_NEGATIVES.sub("okay", plain(" ".join(each.text for each in turn.clauses if each not in cleared)))
    own = _TAG_QUESTION.sub("is it", own)
    own = _CLOSING_NEGATIVES.sub("", own) if _LEADING_YES.match(own) else own
    # The lists are trusted by themselves only where there is nothing else to the turn.
    is_bare = is_consent or (not _has_business(turn, rest) and len(words.split()) <= _SHORT_REPLY_WORDS)
    gist = _gist(words, context)
    is_doubted = gist == words and (rest.unfinished or any(each.chance("no", "maybe") >= 0.8 for each in turn.clauses))
    if is_consent and _only_agrees(gist, rest, context) and not is_doubted:
        return Answer("yes")
    if is_consent and _YEAH_NO.fullmatch(words):
        return Answer("maybe", leans_to_yes=True)
    said = [clause.label for clause in turn.labelled("yes", "no", "maybe") if clause not in cleared]
    if not is_consent and _LEADING_YES.match(own) and "no" not in said and context.asked != Asked.ANYTHING_ELSE:
        return Answer("yes")  # "yeah, probably" is answer enough where it changes nothing
    if (("maybe" in said and not _NO.search(own)) or (is_bare and _MAYBE.search(own))) and not re.match(
        r"no(?:pe)? (?!idea|clue)", own
    ):
        return Answer("maybe") if rest.details.when.days is None and rest.details.when.times is None else None
    refuses = "no" in said and ("yes" not in said or _NO.search(own))
    if refuses or (is_bare and _NO.search(own)):
        return Answer("no")
    if context.asked == Asked.ANYTHING_ELSE:
        # "Great, thanks" closes the call; it does not ask for more.
        return Answer("yes") if _WANTS_MORE.match(words) else None
    if not is_consent:
        return Answer("yes") if "yes" in said or (is_bare and _AFFIRMS.search(own)) else None
    agreeing = _AGREEING_NEGATIVES.sub("okay", plain(turn.text_of("yes")))
    if _YES.search(agreeing) and _nothing_spoils(turn, own, cleared, rest, context):
        return Answer("yes")
    is_correction = gives_news(rest.details, context) or rest.moves - {"thank_you", "goodbye", "greeting"}
    is_qualified = turn.labelled("if") or any(each.confidence > SURE for each in turn.labelled("fix"))
    return (
        Answer("maybe", leans_to_yes=not is_qualified)
        if "yes" in said and _YES.search(own) and not is_correction
        else None
    )


def _gist(words: str, context: Context) -> str:
    """The words, without those that a yes has made harmless."""
    if not _YES.match(words.removeprefix("oh ")) or _ACKNOWLEDGES.fullmatch(words.partition(" ")[0]):
        return words
    words = _WHY_THEY_CANCEL.sub("", words) if context.pending_change == "cancel" else words
    return " ".join(_BY_THE_WAY.sub("", words).split())


def _is_a_link(clause: Clause) -> bool:
    words = plain(clause.text)
    return words in ("also", "and", "and also", "oh", "by the way", "please", "and please", "now", "after that") or (
        words.startswith("in case ") and clause.start > 0
    )


def _is_surely_harmless(clause: Clause, turn: Tagged) -> bool:
    """A link, or what the model has made little of and the grammar knows: a plain enquiry, or the rest of one."""
    before = turn.clause_at(clause.start - 1) if clause.start else None
    words = plain(clause.text)
    goes_on = before and before.label in QUESTIONS and before.text.endswith(" and")
    is_an_enquiry = (goes_on or _ENQUIRES.match(words)) and not _RESERVATION.search(words)
    announces_one = _ANNOUNCES_A_QUESTION.fullmatch(words) and clause.end < len(turn.words)
    return _is_a_link(clause) or bool(announces_one) or bool(is_an_enquiry and clause.confidence < SURE)


def _is_an_aside(clause: Clause, turn: Tagged) -> bool:
    is_cleared = clause.chance(*_ASIDES, "possible") > 0.5 and clause.chance(*OBJECTS) < _OBJECTION_HEARD
    return (clause.label != "yes" and is_cleared) or _is_surely_harmless(clause, turn)


def _has_business(turn: Tagged, rest: Meaning) -> bool:
    return rest.one(Details) is not None or any(
        each.confidence > 0.75 for each in turn.labelled(*QUESTIONS, "book", "move", "cancel")
    )


def _known_words(words: str, said: Details, context: Context) -> frozenset[str]:
    """Those that are harmless in any turn, and those by which this one repeats a detail."""
    terms = [term for term in (*context.services, *context.staff) if term.id in (*said.services, said.staff)]
    known = _HARMLESS.union(
        *(plain(name).split() for term in terms for name in term.names),
        plain(said.name or "").split(),
    )
    if said.when.is_named:
        return known | WEEKDAYS | MONTHS | NUMBERS | TIME_WORDS | {word for word in words.split() if word[0].isdigit()}
    return known


def _only_agrees(words: str, rest: Meaning, context: Context) -> bool:
    words, said = _AGREEING_NEGATIVES.sub("okay", words), rest.details
    known = _known_words(words, said, context).union(plain(context.pending_name or "").split())
    others = _YES.sub(" ", words)
    is_plain = (
        others != words
        and not _RESERVATION.search(words)
        and not _CONDITION.search(words)
        and set(others.split()) <= known
        and not _LEADS_ON.search(words)
    )
    return is_plain and not (_ASKS.search(words) or _POLITE_REFUSAL.search(words) or gives_news(said, context))


def _nothing_spoils(turn: Tagged, own: str, cleared: list[Clause], rest: Meaning, context: Context) -> bool:
    return not (
        any(each.chance(*OBJECTS) > _OBJECTION_HEARD for each in turn.clauses if not _is_surely_harmless(each, turn))
        or any(each not in cleared and each.label not in ("yes", "thanks", "chat", "book") for each in turn.clauses)
        or any(
            each.chance("yes", *_ASIDES) < 0.7 and not _agrees_outright(plain(each.text)) and each not in cleared
            for each in turn.labelled("yes")
        )
        or (not _WHOLEHEARTED.search(own) and any(_may_be_a_doubt(each) for each in cleared))
        or (_ACKNOWLEDGES.fullmatch(own) and any(_weighs_it_up(each) for each in cleared))
        or (not _YES.search(_ACKNOWLEDGES.sub("", own)) and turn.labelled("yes")[0].confidence < SURE)
        or _CONDITION.search(plain(turn.text))
        or _RESERVATION.search(own)
        or _ASKS.search(own)
        or _holds_something_new(turn, own, cleared, rest.details, context)
        or set(_ADDS_A_DETAIL.findall(_YES.sub("that", own))) - _known_words(own, rest.details, context) - ORDINARY
        or _POLITE_REFUSAL.fullmatch(own)
        or any(_touches_the_booking(each, turn, context) for each in cleared)
        or any(_asks_for_a_change(question, context) for question in rest.all(Question))
        or (rest.unfinished and not (turn.text.endswith("?") or turn.labelled("story", *QUESTIONS)))
        or rest.moves - {"thank_you", "goodbye", "greeting", "are_you_a_bot"}
        or gives_news(rest.details, context)
    )


def _agrees_outright(words: str) -> bool:
    """ "Okay" before a remark of its own may only mean "I hear you"."""
    opening = _ACKNOWLEDGES.match(words)
    return bool(_YES.search(words[opening.end() :] if opening and len(words.split()) > A_FEW_WORDS else words))


def _weighs_it_up(aside: Clause) -> bool:
    """A question about the offer itself, where "okay" only leads in to it."""
    return aside.label in ("ask.price", "ask.duration") or (
        aside.label in QUESTIONS and bool(re.match(r"(?:and )?(?:does|is|will|would) (?:that|it)\b", plain(aside.text)))
    )


def _may_be_a_doubt(aside: Clause) -> bool:
    words = plain(aside.text)
    agrees = _YES.search(words) and len(aside.places) <= A_FEW_WORDS + 2 and not _RESERVATION.search(words)
    is_willing = _is_a_link(aside) or agrees or re.match("(?:i|we) will (?:bring|be there|pay|put|see you)", words)
    return aside.label in ("story", "chat", "offtopic", "need") and len(aside.places) > 2 and not is_willing


def _holds_something_new(turn: Tagged, own: str, cleared: list[Clause], said: Details, context: Context) -> bool:
    """The model takes "yes, that's Jane Smith" for agreement, since it cannot know what was read back."""
    others = set(_YES.sub(" ", own).split()) - _known_words(own, said, context)
    is_marked = any(
        value and turn.clause_at(at) not in cleared and plain(turn.words[at]) in others
        for at, value in enumerate(turn.values)
    )
    asks_for_more = turn.labelled("book") and set(plain(turn.text_of("book")).split()) & others
    return bool(
        is_marked
        or asks_for_more
        or others & NUMBERS
        or any(word[0].isdigit() for word in others)
        or len(others) > (2 if _LEADING_YES.match(own) else 1)
        or len(others - ORDINARY) > 1
        or others & set(_PRAISES.findall(own))
    )


def _touches_the_booking(aside: Clause, turn: Tagged, context: Context) -> bool:
    words = plain(aside.text)
    is_a_fragment = aside.label in ("story", "need", "offtopic") and len(words.split()) < 6
    if aside.label == "offtopic" and aside.confidence > SURE and not is_a_fragment:
        return False
    if _TOUCHES_THE_BOOKING.search(words) or (is_a_fragment and _ADDS_SOMEONE.search(words)):
        return True
    if aside.label in ("story", "need") and words.startswith("but "):
        return True
    when = read_when(aside.text, context) if aside.label == "story" else When()
    is_that_day = when.days and when.days.single and when.days.single == context.pending_date and "see you" not in words
    before = turn.clause_at(aside.start - 1) if aside.start else None
    goes_on = before and before.label in QUESTIONS and (words.startswith("and ") or before.text[-1] not in ".?!,")
    is_no_question = (
        aside.label in QUESTIONS
        and not goes_on  # "give me the address, and the number"
        and aside.end - aside.start > 1
        and not (aside.text.endswith("?") or _QUESTION_WORDS.search(plain(aside.text)))
    )
    return bool(is_no_question or is_that_day or (when.times and when.times.single and not when.days))


def _asks_for_a_change(question: Question, context: Context) -> bool:
    about = question.about
    if question.topic == "other" and set(about.services) - set(context.pending_services):
        return True
    return question.topic != "hours" and bool(about.staff or about.when.days or about.when.times)
