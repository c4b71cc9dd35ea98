"""What the caller wants done."""

import re

from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.text import phrases
from receptionist.language.meaning import Intent

BOOKING = r"(?:app?oi?n?t\w*|bookings?|reservations?|visit|session|slot|spot|consultation|_service_)"
_PERSON = (
    r"(?:person|human|someone|anyone|operator|receptionist|manager|owner|agent|representative|staff|front desk"
    r"|reception|supervisor|employee|people)"
)
_MACHINE = r"(?:bot|robot|chatbot|ai|a i|machine|computer|recording|automated|artificial|program|android|virtual)"
_ALIVE = r"(?:real|human|person|alive|live|living|fake)"
_PROVIDER = (
    r"(?:doctor|dr|dentist|stylist|barber|hairdresser|therapist|hygienist|vet|specialist|salon|clinic|\w+ologist)"
)
_MINE = r"(?:my|our|the|that|this|an?|his|her|\w+s)"

_EMERGENCY = phrases(
    r"chest (?:pains?|hurts|is (?:\w+ )?(?:tight|hurting))|pains? in (?:my|his|her|the) chest|heart attack",
    r"(?:can not|not|trouble|difficulty|stopped|struggling to|hard to|barely|hardly|unable to) breath(?:e|ing)?",
    r"overdos\w+|suicid\w+|(?:kill|hurt|harm)(?:ing)? (?:my|him|her)self|end (?:my life|it all)|want to die",
    r"(?:having|had|has) a (?:stroke|seizure)(?! last| of| \w+ years)|unconscious|unresponsive|(?:is|am) choking",
    r"(?:just|has|he|she|someone) (?:collapsed|passed out)|anaphyla\w+|throat is (?:closing|swelling)|ambulance",
    r"bleeding (?:\w+ )?(?:badly|heavily|a lot|out)|(?:not stop|severe|heavy) bleeding|bleeding ~ not stop",
    r"(?:is|are|caught) on fire|there is a fire|^fire(?: fire| help)*$|gas leak|smell gas"
    r"|been (?:shot|stabbed|poisoned)",
    r"(?:medical|life threatening) emergency|(?:this|it) is an emergency$|^emergency$|call 911|took too many pills",
    r"(?:severe|serious) allergic reaction|someone is dying",
)
_DENIED = re.compile(r"\b(?:not|no|never|without) (?:(?:a|an|any|having|have|need|really|feeling) )*$")
_BOT = phrases(
    r"(?<!how )(?:are you|you are|is (?:this|that|it)|this is|you sound|you a"
    rf"|you (?:\w+ )?be) (?:\w+ ){{0,4}}?{_MACHINE}",
    r"(?:you|yourself) (?:\w+ ){0,5}(?:an?|like an?) (?:\w+ )?(?:bot|robot|chatbot|ai|machine)|life ?form|sentient",
    rf"(?:{_MACHINE}|{_ALIVE}) (?:that )?(?:i am|am i) (?:talking|speaking|chatting)"
    r"|(?:like|as) an? (?:real )?(?:person|human)$",
    r"(?:if|whether|that) you (?:are|were) ~ (?:real|human|person)"
    r"|is there a (?:\w+ )?(?:person|human) (?:there|on|behind|here)",
    rf"(?:are your?|you are|is this|you a|^you) (?:(?:a|an|actually|really|even|actual|not|truly|like|just) )*{_ALIVE}"
    r"(?! busy| help)",
    rf"(?:am i|i am|if i) ~ (?:talking|speaking|chatting|dealing|texting) (?:to|with) ~ (?:{_MACHINE}|{_ALIVE})",
    rf"{_ALIVE} or ~ {_MACHINE}|{_MACHINE} or ~ {_ALIVE}|{_MACHINE} are you|is (?:that|there) a real person$",
    r"(?:could|might|would) you be (?:an? )?(?:\w+ )?(?:person|human|real)|how (?:real|human) are you|real about you",
    r"(?:you|this) (?:\w+ ){0,3}(?:flesh and blood|computeri[sz]ed|robotic|pre ?recorded|software|algorithm|siri"
    r"|alexa)",
    r"(?:is|if|whether) (?:this|it|that) (?:is )?(?:an? )(?:\w+ )?(?:person|human)|(?:you|yourself) ~ human being",
    rf"(?:talking|speaking|chatting) (?:to|with) an? (?:\w+ )?{_MACHINE} (?:right now|or)"
    rf"|you have a (?:pulse|soul|body)",
    r"(?:you|yourself) (?:\w+ ){0,3}(?:real or|a real (?:\w+ )?(?:person|human|being|man|woman|girl|guy|lady))",
    r"(?:are you|you are) (?:\w+ ){0,4}?(?:humanoid|cyborg|man ?made|mechanical|organic|conscious|programmed|living)",
    rf"(?:is|if|whether) (?:it|this|that|there) (?:is )?an? (?:\w+ )?{_MACHINE} (?:that|i|on|talking|speaking|answer)",
    r"(?:who|what) am i (?:talking|speaking) (?:to|with)|^(?:who|what) are you$",
)
_HUMAN = phrases(
    rf"(?:speak|talk|chat|speaking|talking) (?:\w+ )?(?:to|with) (?:\w+ ){{0,3}}?{_PERSON}|transfer (?:me|my call)",
    r"put me through|connect me|^transfer$|(?:real|live|actual) (?:person|human|agent)|human being",
    r"(?:get|give|want|need|like) (?:me )?(?:a|an|the|your) (?:person|human|operator|manager|representative|agent)",
    rf"^(?:(?:a|an|the|just|no|please) )*(?!someone|anyone)(?:{_PERSON} ?|customer service ?)+(?: ?please| ?now)?$",
    r"someone (?:i can|to) (?:talk|speak)"
    r"|not (?:want|like) (?:to talk|to speak|talking) (?:to|with) (?:a |an )?(?:robot|machine|bot|computer|ai)",
    r"(?:want|like|need) to (?:complain|make a complaint)",
)
_STAFF_ON_PHONE = phrases(
    r"(?:speak|talk|word) (?:to|with) (?:dr |doctor )?_staff_"
    r"|(?<!day )(?<!days )(?<!when )is _staff_ (?:there|around|in$)|put _staff_ on",
    r"(?:through|me) to _staff_|_staff_ (?:on|to) the phone",
)
_MESSAGE = phrases(
    r"(?:leave|take|pass|give|send|leaving) (?:\w+ ){0,3}(?:message|note|voicemail)|(?:call|ring|phone) me back",
    r"^(?:a )?(?:message|voicemail)(?: please)?$|callback|a call back|(?:have|ask|get) \w+ (?:to )?(?:call|ring) me",
    r"(?:tell|let) _staff_|pass (?:something|this|it) (?:on|along)|message for",
)
_REPEAT = phrases(
    r"repeat(?:ed|ing)?(?! (?:appointment|booking|customer|client|prescription|every))|restate|reiterate|rephrase",
    r"(?:say|saying|tell|ask|hear|read|go over|go through|run|said|state|play|give|explain|what"
    r"|have that)(?: \w+){0,2} ~ (?:again|once more|(?:one more|another|a second) time)",
    r"^(?:\w+ )?(?:one more|another) time(?: for me)? please$|^(?:just )?one more time|^once (?:more|again)",
    r"(?:not|never) (?:\w+ )?(?:hear|catch|understand|get that|get what|make out)|^come again|pardon$|pardon me$",
    r"what (?:did|were) you (?:just )?(?:say|said|saying|tell|ask)|what you (?:just )?(?:said|say)$|say what",
    r"what was (?:that|it|the (?:question|last))|^(?:(?:i am )?sorry|excuse me|huh|eh|what|again|wait what)$",
    r"(?:can|could) not (?:\w+ )?hear|(?:trouble|hard time) hearing|replay|recap|^(?:can|could) you come again"
    r"|not listening",
    r"(?:what|thing) (?:is it |was it )?(?:that )?you (?:just )?(?:said|asked|told me)$"
    r"|(?:that|it) (?:again|once more)(?: please)?$(?<!try it again)",
    r"^(?:i am )?sorry what$|^again please|i missed (?:that|what|it$)|(?:broke|breaking|cut) (?:up|out)$|speak up",
    r"(?:say|go|run) (?:that|it) (?:over|back|by me|past me)|what was (?:just )?said|(?:know|hear) (?:it |that )?again",
    r"(?:not|never) (?:\w+ )?(?:follow|understood|heard|caught)(?: you| that| what|$)|(?:said|say) (?:before|earlier)$",
    r"(?:say|tell|hear) ~ (?:one|1) more time|go back over|remind me what you|you (?:just )?said what|beg your pardon",
    r"(?:your|the|that) (?:last|previous) (?:\w+ )?(?:sentence|statement|answer|response|words?|thing you said|part)",
    r"(?:what|which) (?:\w+ ){0,2}you (?:just )?(?:mention|mentioned|were saying)|say (?:that|it) (?:clearer|clearly)",
    r"(?:mind|please) (?:\w+ )?(?:saying|stating|telling) ~ (?:again|over)|what do you mean$|^i beg your|did not quite",
    r"what were (?:the|those) (?:times|options|choices)|read (?:it|that) back|louder|what (?:time|day) was that",
)
_ABANDON = phrases(
    r"never mind|forget (?:it|that|about|the whole|this|i)"
    r"|(?:scratch|strike|scrap|skip|drop|disregard|ignore) (?:that|it)",
    r"cancel (?:that|this)(?: please)?$|do not (?:continue|proceed|carry on|go on|finish)",
    r"(?:cancel|undo|negate|refrain from|destroy|quit|halt|delete|abandon|stop|end|kill|scrap|disregard|ignore"
    r"|not complete) ~ (?:command|request|action|task|process|last thing|what you|what i|operation)",
    r"(?:no more|refrain from|enough) talking|(?:do not|not want you to) (?:talk|speak)(?: any ?more)?$"
    r"|^(?:quiet|enough|pause|exit)(?: please)?$",
    r"abort|discontinue|(?:be|keep) quiet|shut up|sh+|hush|^silence|that is enough|changed my mind$|do not bother",
    r"^(?:\w+ ){0,2}(?:stop|quit|halt|cease|terminate)(?: it| that| now| please| right now)*$",
    r"(?:stop|quit|end|halt|terminate) (?:talking|speaking|working|doing|what|the (?:current|process|task|action))",
    r"^(?:please |just )?(?:mute|undo|scrap|rescind|abandon|nix|cut it out|knock it off|quiet (?:now"
    r"|down))(?: please)?$",
    r"shut (?:the \w+ up|it)|(?:cancel|abandon|stop|not do|drop|end) (?:the|this|that|my) (?:(?:current|last"
    r"|previous) )?"
    r"(?:job|input|process|order|query|question|instruction|search|activity|thing)$|not worry about it$",
    r"(?:do not|no longer) (?:want|need) to (?:book|schedule|make)",
)
_CANCEL = phrases(
    r"(?:cancel\w*|cancle|remove|delete|call off|get rid of|scrap|drop|erase|undo|void|nix|kill|release|forget"
    rf"|revoke|rescind|abandon|repeal|trash|discard|annul|withdraw|terminate|take off|ditch|give up) ~ {BOOKING}",
    rf"{BOOKING} (?:\w+ ){{0,8}}?(?:cancel\w*|removed|deleted"
    r"|(?:no longer|not) (?:needed|necessary|required|need (?:it|any ?more)))|call it off|unbook|unreserve",
    r"(?:not|no longer) (?:be |going to )?(?:need|want|needing|require) (?:my|our|the|that|his"
    rf"|her) (?:\w+ ){{0,2}}(?!_service_|slot|spot){BOOKING}",
    r"cancell?(?:ing)?(?! (?:my|the|a|an|our) (?:\w+ )?(?:subscription|order|account|card|flight|membership|plan))",
    r"(?:make|have|it is|about) a cancell?ation$|^cancell?ation$|(?:it|that) cancell?ed",
)
_CANNOT_COME = phrases(
    rf"(?:can not|not be able to|not going to(?: be able to)?|unable to|will not|not able to|no longer) (?:be )?"
    rf"(?:make it|making it|come|coming|attend|(?:make|keep) (?:it to )?{_MINE} ~ {BOOKING})",
)
_RESCHEDULE = phrases(
    r"re ?sc?h?ed(?:ul\w+)?|re ?book|rearrange|postpone",
    rf"(?:move|moving|push|change|changing|switch|shift|bump|modify|swap|delay|amend) {_MINE} ~ {BOOKING}",
    rf"bring {_MINE} ~ {BOOKING} (?:forward|up|earlier)",
    rf"{BOOKING} ~ (?:moved|changed|pushed)|{BOOKING} (?:\w+ ){{0,10}}?(?:move|change|push|switch) it"
    rf"|(?:move|change) {BOOKING}",
    rf"i have (?:an?|my) (?:\w+ )?{BOOKING} (?:\w+ ){{0,10}}?(?:make it|instead"
    r"|(?:a different|another) (?:day|time))(?<!not make it)",
    r"(?:move|push|bump|shift) (?:it|me|that|things|mine|his|hers|ours)|(?:move|push|change|switch) my (?:\d\w*"
    r"|\w+days?|tomorrows?)",
    r"^(?:move|change)(?: one| please)?$",
)
_LOOKUP = phrases(
    rf"(?:when|what time|what day|what date) (?:is|was|are) (?:my|our|\w+s) ~ {BOOKING}|when am i (?:due|coming|in)",
    r"(?:check|confirm|verify|look up|checking|confirming|find|remind me of) (?:on )?(?:my|our"
    rf"|an existing) ~ {BOOKING}",
    rf"(?:do|if|whether) (?:i|we) (?:still )?have (?:an?|any) ~ {BOOKING}"
    r"|(?:am i|if i am) (?:still )?(?:booked|scheduled|down|on for)",
    rf"(?:when|what time|what day) (?:my|our) ~ {BOOKING} (?:is|was)|what {BOOKING} do i have"
    rf"|is my ~ {BOOKING} (?:still|today|tomorrow|confirmed|at|on)",
    r"(?:what is|what was|lost|forgot|forgotten|need|remind me of) my (?:booking )?(?:reference"
    r"|confirmation (?:number|code))",
    r"(?<!do )(?:i|we) have (?:got )?(?:something|one) (?:booked|scheduled)",
    rf"does (?:my )?\w+ (?:still )?have (?:an?|any) ~ {BOOKING}(?<!slot)(?<!spot) (?:with you|there|booked|coming up)",
    rf"did i (?:book|make|schedule)|do i have anything|^my {BOOKING}$|(?:what are|list|tell me) my ~ {BOOKING}"
    r"|(?:when|what (?:time|day)) i am (?:booked|due|scheduled|coming|down for)",
    r"(?:when|what (?:time|day)) (?:am i|i am) (?:supposed|meant|expected|booked|due|scheduled)",
)
_HAS_BOOKING = phrases(rf"(?:my|our|i have an?|i had an?|i have got an?) (?:\w+ ){{0,2}}{BOOKING}")
_ASKS_TO_HAVE = phrases(r"(?:can|could|may) i have|(?:do|get|have|need|want) my (?:\w+ )?_service_")
_BOOK = phrases(
    r"(?<!a )(?<!the )(?<!this )(?<!my )(?<!good )(?<!which )(?<!what )(?<!that )(?:book|reserve)"
    r"(?! (?:me )?(?:a |an |my )?(?:flight|hotel|car|uber|taxi|cab|ticket)| (?:of|about|club|store|report|is|by)\b)",
    r"(?:to|you|please|i|we|and|lets|yes|^) ?schedule(?! (?:is|of|look))"
    r"|(?:fit|squeeze|get|pencil|put) (?:me|us|him|her) (?:in|down)",
    r"(?:make|making|need|want|like|get|have|set|fix|arrange|for|take|schedule|scheduling|booking|request|find|do|give)"
    r" (?:\w+ ){0,3}(?:app?oi?n?t\w*|booking|reservation|consultation)",
    r"(?:an|new|another) app?oi?n?t\w*|^(?:a )?(?:app?oi?n?tment|booking|reservation)|sign me up"
    r"|set (?:it|one|that) up",
    r"(?:like|want|need|love|hoping|can i|could i|possible) (?:to )?(?:come(?! back)|be seen|get in"
    r"|visit (?:the|them|her|him))",
    r"(?:like|want|need|have|should|can i|could i|love)(?: to)?(?: go)? (?:see|visit|go to|get to) (?:_staff_"
    rf"|someone|(?:an?|the|this|that|my) (?:\w+ )?{_PROVIDER})",
    rf"(?:need|want|find me|looking for) an? {_PROVIDER}|(?:get|be) booked|(?:like|want|need) to visit$|book me",
    r"(?:like|want|need|for) an? (?:\w+ ){1,6}appointment|(?:get|have) my (?:hair|nails|teeth) \w+"
    r"|(?:need|want|get|like) my \w+ done",
    rf"(?:wish|hope|planning|plan|going|ready|time|me up) to (?:see|visit|meet|consult) (?:an?|the|this|that"
    rf"|my) {_PROVIDER}",
    r"(?:like|want|wish|love) to (?:go (?:in|there)|stop by|drop by|pop in|meet (?:him|her|them))(?! back)|set me up",
    r"(?:bring|take) (?:\w+ ){1,3}in for an? _service_",
    r"(?:try|start|about) (?:booking|scheduling)|(?:please|you|to) make (?:my|our|the) (?:reservation|appointment)",
)
_PROPOSES = phrases(
    r"try|make it|making it|(?:how|what) about|(?:can|could) (?:we|you|i) (?:do|go|come)|lets (?:do|go|say)|get me",
    r"scheduled|booked|available|^(?:yes|yeah|sure|okay)(?: please)? (?:for|on|at)",
)
_THING_WANTED = re.compile(
    r"\b(?:(?:can|could|may) (?:i|we) (?:get|have|book)|(?:like|want|need)(?: to (?:get|have|book|schedule))?|^book"
    r"|in for|looking for) (?:an?|some) ((?:\w+ )??\w+)(?: (?:done|please|there|here|with _staff_))*$"
)
_NO_SERVICE = phrases(
    BOOKING,
    _PROVIDER,
    _PERSON,
    r"refund|receipt|quote|discount|reminder|text|email|confirmation|copy|invoice|favou?r|hand|chat|advice|assistance"
    r"|information|info|opening|meeting|table|seat|service|treatment|check ?up|exam|callback|human|break|answer|\w+ian",
)
_NEGATED = re.compile(
    r"\b(?:not|never|no need to|rather than|instead of|without)"
    r"(?: (?:want|wanna|need|to|you|like|trying|calling|looking|mean|going|have|wish|make|actually|really|an?))* $"
)
_GOODBYE = phrases(
    r"(?:good ?)?bye+|byebye|buh bye|good ?night|farewell|adios|ciao|cheerio|s[ay]+onara|au revoir|cya|toodles",
    r"buh?bye|ta ?ta|ttfn|adieu|arrivederci|auf wiedersehen|bon voyage|godspeed|so long for now"
    r"|enjoy (?:your|the rest)",
    r"have a (?:\w+ ){1,2}(?:day|night|evening|weekend|afternoon)$|(?:i am|we are) (?:going|heading) (?:now|home)$",
    r"(?<!to )(?<!i )(?:see|catch) you|(?:talk|speak|chat) (?:(?:to|with) you )?(?:later|soon|again|next time)|ttyl",
    r"take (?:care|it easy)$|take care (?:now|then)"
    r"|have a (?:good|great|nice|lovely|wonderful) (?:day|one|night|evening|weekend)",
    r"(?:that|this|it) (?:is|was|will be|would be|should be) (?:\w+ )?(?:all|everything)(?! right| good| correct"
    r"| fine| set| wrong| day| an? | about| very| too| rather| quite| because| over the| (?!need|want)\w+(?:ed|ing)\b)",
    r"that is it for|nothing (?:else|more|further)"
    r"|(?:i am|we are) (?:all )?(?:done|finished|leaving|off$|out$|out of here)",
    r"(?:got|have|need|must|time|going)(?: to)? (?:go|run|leave|get going|head out)(?: now)?$|hang up"
    r"|end (?:the )?call",
    r"(?:nice|good|great|pleasure|fun|lovely|enjoy\w*|glad|pleasant|cool|wonderful|loved|awesome|happy)"
    r" ~ (?:talk|talked|talking|chat|chatted|chatting|speak|spoke|speaking|convers\w+|catch(?:ing)? up|in touch"
    r"|seeing you)",
    r"thank(?:s| you) for (?:the |our )?(?:talk|chat|convers)\w*|fair ?well"
    r"|(?:be|am) (?:heading|on my way) (?:out|off)|^later$|laters",
    r"(?:it has been|it was) (?:a |my )?(?:pleasure|fun|real|nice)|(?:until|till) (?:we|later|then$)"
    r"|(?:done|finished) (?:talking|here|for)",
    r"end (?:this|our) (?:call|chat|conversation)|(?:sign|log)(?:ging)? (?:off|out)$|take it easy|be well|hasta"
    r"|so long$|i must be (?:going|off)",
    r"until next time|peace out|^peace$|signing off|not need anything (?:else|more)|all i (?:need|want)(?:ed)?$",
    r"^later (?:thanks|gat[eo]r|alligator|dude|friend)|(?:chatting|talking) later$|i will be (?:going|leaving)",
)
_NOTHING_MORE = phrases(
    r"that is it|(?:i am|we are) (?:all )?(?:good|set|fine|okay)|all (?:set|good|done)|that will do"
)
_THANKS = phrases(
    r"thanks?|thankful|appreciated?|appreciation|grateful|gratitude|obliged|gracias|merci|cheers|i owe you",
    r"(?:big|great|huge) help|(?:been|very|so) helpful|(?:good|great|nice) (?:job|work)|you are the best|well done",
    r"(?:so|very|really) kind|(?:kind|nice) of you|(?:glad|happy) (?:that )?you (?:did|could|helped)"
    r"|you (?:really )?helped|life ?saver",
)
_GREETING = phrases(
    r"^(?:hi+|hello+|hey+|hiya|heya|howdy|yo|hola|aloha|ahoy|bonjour|sup|greetings|salutations)|hello$",
    r"good (?:morning|afternoon|evening|day)|(?:nice|good|pleased) to (?:meet|see) you"
    r"|what is (?:up|new|happening|going on)",
    r"how (?:are|have|is|has|was) (?:you|things|it going|it been|everything|life|your day)"
    r"|how (?:do you do|you doing|goes it)",
    r"are you (?:doing |feeling )?(?:okay|well|all right|good)|say (?:hi|hello)"
    r"|how (?:do )?you (?:are|feel|have been)|how is ~ (?:treating you|hanging)",
    r"is everything (?:\w+ )?(?:okay|well|good|all right)|how is (?:my|the) (?:day|friend)|wh?ass?up",
)


def is_emergency(words: str) -> bool:
    return any(
        not _DENIED.search(words[: found.start()]) and not re.search(r"scalp (?:\w+ )?$", words[: found.start()])
        for found in _EMERGENCY.finditer(words)
    )


def about_the_call(words: str) -> Intent | None:
    """Requests that come before any task. In `words`, a staff member's name stands as `_staff_`."""
    asks_for_person = _affirmed(_HUMAN, words) or _STAFF_ON_PHONE.search(words)
    if (
        _BOT.search(words)
        and not re.search(r"\bhow are you\b(?! a| an)(?: \w+){1,3}$", words)
        and not re.search(r"\b(?:want|need|like|can i|let me) (?:to )?(?:speak|talk)\b", words)
    ):
        return "are_you_a_bot"
    if _affirmed(_MESSAGE, words):
        return "message"
    return "human" if asks_for_person else None


def read_task(words: str, asked: str) -> Intent | None:
    """In `words`, a service's name stands as `_service_`."""
    if _affirmed(_RESCHEDULE, words):
        return "reschedule"
    if _ABANDON.search(words) and not re.search(rf"\b(?:cancel|scrap|drop) (?:\w+ ){{1,3}}{BOOKING}", words):
        if re.search(r"\b(?:yes|yeah|yep|sure|please) (?:please )?cancel th", words) and asked == "confirm":
            return "cancel"
        return "book" if _affirmed(_BOOK, words) and "not" not in words.split() else "abandon"
    if _affirmed(_CANCEL, words):
        return "cancel"
    # In mid-booking, "I can't make it then" turns down a time.
    if asked in ("open", "anything_else") and _CANNOT_COME.search(words):
        wants_another = re.search(r"\b(?:instead|another|different|(?:can|could) (?:i|we) (?:do|come))\b", words)
        return "reschedule" if wants_another else "cancel"
    if _LOOKUP.search(words):
        return "lookup"
    return "book" if _affirmed(_BOOK, _HAS_BOOKING.sub("it", words) if mentions_own_booking(words) else words) else None


def proposes_a_time(words: str) -> bool:
    """For words that name a day or a time: "could we do Friday?" asks for it, "I was in on Friday" does not."""
    return _affirmed(_PROPOSES, words) and not mentions_own_booking(words)


def asks_for_a_thing(words: str) -> bool:
    """Whether the caller wants something that could be a service."""
    wanted = _THING_WANTED.search(words)
    return bool(wanted and wanted[1].split()[-1] not in ORDINARY and not _NO_SERVICE.search(wanted[1]))


def mentions_own_booking(words: str) -> bool:
    return bool(_HAS_BOOKING.search(words)) and not _ASKS_TO_HAVE.search(words)


def asks_to_repeat(words: str) -> bool:
    return bool(_REPEAT.search(words))


def read_pleasantry(words: str, asked: str) -> Intent | None:
    if _GOODBYE.search(words) or (asked == "anything_else" and _NOTHING_MORE.search(words)):
        return "goodbye"
    if _THANKS.search(words):
        return "thank_you"
    return "greeting" if _GREETING.search(words) else None


def _affirmed(pattern: re.Pattern[str], words: str) -> bool:
    return any(
        not _NEGATED.search(words[max(0, found.start() - 60) : found.start()]) for found in pattern.finditer(words)
    )
