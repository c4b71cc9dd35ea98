"""Set phrases about the call itself. They are few and fixed, so a list hears them where the model does not."""

import re

from receptionist.language.en.text import phrases, vocabulary
from receptionist.language.meaning import Asked, Move

BACKCHANNEL = re.compile(r"(?:(?:mhm+|mm+|mmhm+|uhuh|uhhuh|aha|i see) ?)+")
_SPEECH = r"(?:speak|speaking|speech|talk|talking|voice|say|go|going|read|pace|speed)"
_MACHINE = r"(?:bot|robot|chatbot|ai|a i|machine|computer|recording|automated|artificial|program|android|virtual)"
_ALIVE = r"(?:real|human|person|alive|live|living|fake)"
_BOT = phrases(
    r"(?:you|yourself) (?:\w+ ){0,5}(?:an?|like an?) (?:\w+ )?(?:bot|robot|chatbot|ai|machine)|life ?form|sentient",
    r"(?:like|as) an? (?:real )?(?:person|human)$|(?:if|whether|that) you (?:are|were) ~ (?:real|human|person)",
    rf"(?:am i|i am|if i) ~ (?:talking|speaking|chatting|dealing|texting) (?:to|with) ~ (?:{_MACHINE}|{_ALIVE})",
    rf"{_ALIVE} or ~ {_MACHINE}|{_MACHINE} are you|how (?:real|human) are you|real about you|^(?:who|what) are you$",
    r"(?:you|yourself) (?:\w+ ){0,3}(?:real or|a real (?:\w+ )?(?:person|human|being|man|woman|girl|guy|lady))",
    r"(?:who|what) am i (?:talking|speaking) (?:to|with)",
    r"(?<!how )(?:are you|you are|is (?:this|that|it)|this is|you sound|you a"
    rf"|you (?:\w+ )?be) (?:\w+ ){{0,4}}?{_MACHINE}",
    r"(?:are your?|you are|is this|you a|^you) (?:(?:a|an|actually|really|even|actual|not|truly|like"
    rf"|just) )*{_ALIVE}(?! busy| help)",
)
_REPEAT = phrases(
    r"repeat(?:ed|ing)?(?! (?:appointment|booking|customer|client|prescription|every))|restate|reiterate|rephrase",
    r"^(?:\w+ )?(?:one more|another) time(?: for me)? please$|^(?:just )?one more time|^come again|pardon$|pardon me$",
    r"(?:not|never) (?:\w+ )?(?:hear|catch|understand|get that|get what|make out)|say what|replay|recap|not listening",
    r"what (?:did|were) you (?:just )?(?:say|said|saying|tell|ask)|what was (?:that|it|the (?:question|last))",
    r"^(?:(?:i am )?sorry|excuse me|huh|eh|what|again|wait what)$|^again please|speak up",
    r"(?:what|thing) (?:is it |was it )?(?:that )?you (?:just )?(?:said|asked|told me)$|what was (?:just )?said",
    r"(?:that|it) (?:again|once more)(?: please)?$(?<!try it again)|(?:know|hear) (?:it |that )?again|go back over",
    r"(?:say|go|run) (?:that|it) (?:over|back|by me|past me)|^i beg your|did not quite|louder|i missed that",
    r"(?:not|never) (?:\w+ )?(?:follow|understood|heard|caught)(?: you| that| what|$)|what (?:time|day) was that",
    r"(?:what|which) (?:\w+ ){0,2}you (?:just )?(?:mention|mentioned|were saying)|(?:can|could) not (?:\w+ )?hear",
    r"breaking up$|what were (?:the|those) (?:times|options)|read (?:it|that) back",
    r"(?:say|saying|tell|ask|hear|read|go over|go through|run|said|state|play|give|explain|what"
    r"|have that)(?: \w+){0,2} ~ (?:again|once more|(?:one more|another|a second) time)",
    r"(?:your|the|that) (?:last|previous) (?:\w+ )?(?:sentence|statement|answer|response|words?|thing you said|part)",
)
_ABANDON = phrases(
    r"never mind|forget (?:it|that|about|the whole|this|i)|cancel (?:that|this)(?: please)?$",
    r"(?:scratch|strike|scrap|skip|drop|disregard|ignore) (?:that|it)|(?:no more|refrain from|enough) talking|abort",
    r"do not (?:continue|proceed|carry on|go on|finish)|(?:do not|not want you to) (?:talk|speak)(?: any ?more)?$|sh+",
    r"^(?:quiet|enough|pause|exit)(?: please)?$|discontinue|(?:be|keep) quiet|shut up|hush|^silence|that is enough",
    r"changed my mind$|do not bother|shut (?:the \w+ up|it)",
    r"^(?:\w+ ){0,2}(?:stop|quit|halt|cease|terminate)(?: it| that| now| please| right now)*$",
    r"(?:do not|no longer) (?:want|need) to (?:book|schedule|make)",
    r"(?:cancel|undo|negate|refrain from|destroy|quit|halt|delete|abandon|stop|end|kill|scrap|disregard|ignore"
    r"|not complete) ~ (?:command|request|action|task|process|last thing|what you|what i|operation)",
    r"(?:stop|quit|end|halt|terminate) (?:talking|speaking|working|doing|what|the (?:current|process|task|action))",
    r"^(?:please |just )?(?:mute|undo|scrap|rescind|abandon|nix|cut it out|knock it off|quiet (?:now"
    r"|down))(?: please)?$",
    r"(?:cancel|abandon|stop|not do|drop|end) (?:the|this|that|my) (?:(?:current|last|previous) )?(?:job|input"
    r"|process|order|query|question|instruction|search|activity|thing)$",
)
_GOODBYE = phrases(
    r"(?:good ?)?bye+|byebye|buh bye|good ?night|farewell|adios|ciao|cheerio|s[ay]+onara|au revoir|cya|toodles|ta ?ta",
    r"buh?bye|ttfn|adieu|arrivederci|bon voyage|godspeed|have a (?:\w+ ){1,2}(?:day|night|evening|weekend|afternoon)$",
    r"(?<!to )(?<!i )(?:see|catch) you|(?:talk|speak|chat) (?:(?:to|with) you )?(?:later|soon|again|\w+ time)|ttyl",
    r"have a (?:good|great|nice|lovely|wonderful) (?:day|one|night|evening|weekend)|that is it for|hang up",
    r"nothing (?:else|more|further)|(?:i am|we are) (?:all )?(?:done|finished|leaving|off$|out$|out of here)|^later$",
    r"(?:got|have|need|must|time|going)(?: to)? (?:go|run|leave|get going|head out)(?: now)?$|fair ?well|laters|hasta",
    r"thank(?:s| you) for (?:the |our )?(?:talk|chat|convers)\w*|(?:done|finished) (?:talking|here|for)|take it easy",
    r"end (?:this|our) (?:call|chat|conversation)|be well|so long$|until next time|peace out|^peace$|signing off",
    r"not need anything (?:else|more)|all i (?:need|want)(?:ed)?$|^later (?:thanks|gat[eo]r|alligator|dude|friend)",
    r"until we (?:meet|speak) again|^too[dt]les|^it(?:s| is) been a pleasure",
    r"take care$|end the call|it (?:has been|was) a pleasure|time for me to (?:go|leave)$",
    r"(?:that|this|it) (?:is|was|will be|would be|should be) (?:\w+ )?(?:all|everything)(?! right| good| correct"
    r"| fine| set| wrong| day| an? | about| very| too| rather| quite| because| over the| (?!need|want)\w+(?:ed|ing)\b)",
    r"(?:nice|good|great|pleasure|fun|lovely|enjoy\w*|glad|pleasant|cool|wonderful|loved|awesome|happy) ~ (?:talk"
    r"|talked|talking|chat|chatted|chatting|speak|spoke|speaking|convers\w+|catch(?:ing)? up|in touch|seeing you)",
)
_NOTHING_MORE = phrases(
    r"that is it|(?:i am|we are) (?:all )?(?:good|set|fine|okay)|all (?:set|good|done)|that will do"
)
_THANKS = phrases(
    r"thanks?|thankful|appreciated?|appreciation|grateful|gratitude|obliged|gracias|merci|cheers|i owe you|well done",
    r"(?:big|great|huge) help|(?:been|very|so) helpful|(?:good|great|nice) (?:job|work)|you are the best|life ?saver",
    r"(?:so|very|really) kind|(?:glad|happy) (?:that )?you (?:did|could|helped)",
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
_SAYS_NOTHING = vocabulary("oh so well it is was to with you again doing going today there my friend dear robot bot ai")
_SLOWER = phrases(
    rf"slow(?: \w+){{0,3}} down|^slow|{_SPEECH} ~ (?:slower|slowly|slow(?<!too slow))"
    r"|(?:too|so|less) (?:fast|quick|quickly)",
    rf"slower|more slowly|(?:decrease|reduce|lower|slow) ~ {_SPEECH}",
)
_FASTER = phrases(
    rf"speed (?:\w+ ){{0,2}}up|{_SPEECH} ~ (?:faster|quicker|(?:more|talk|speak) quickly)|^(?:faster|quicker)"
    r"|(?:too|so) slow(?:ly)?",
    rf"(?:increase|pick up|raise|quicken) ~ {_SPEECH}|hurry up|speedier|(?:faster|quicker) ~ {_SPEECH}"
    r"|(?:talk|speak) (?:fast|quickly)$",
)
_RETRACTION = phrases(
    r"(?:no|oh|actually|sorry|but|yes|yeah|okay) (?:wait|hang on|hold on)|wait (?:no|stop|actually)"
    r"|actually no|^wait",
    r"(?:scratch|strike|undo) that|take (?:that|it) back|on second thoughts?|changed my mind|(?:yes|yeah) no$"
    r"|^undo",
    r"did not mean|oops|my mistake",
)
_CERTAIN: dict[Move, re.Pattern[str]] = {
    "retraction": _RETRACTION,
    "human": phrases(
        r"(?<!not )(?:(?:can|could|may) i|(?:like|want|need) to|let me|^) ?(?:speak|talk) (?:to|with)(?! you| me)",
        r"(?:i (?:want|need|would like)|give me) (?:a (?:real |live )?(?:person|human)|the front desk)(?: please)?$",
        r"put (?:me )?through|transfer me|^(?:(?:hi|hey|hello|yeah) )*is (?!any|some|it|that)\w+ (?:there|around)$",
        r"^(?:operator|representative|agent|billing|reception|front desk|a? ?(?:real )?(?:person|human))(?: please)?$",
    ),
    "booking_link": phrases(r"(?:text|send|message) ~ link|(?:book|do) (?:it |this |that )?online|online booking"),
}
_IN_ORDER: dict[Move, re.Pattern[str]] = {
    "are_you_a_bot": _BOT,
    "slower": _SLOWER,
    "faster": _FASTER,
    "keep": phrases(r"(?:do not|no need to) (?:cancel|move)(?: it)?$|(?:keep|leave) (?:it|that)(?: as it is)?$"),
    "start_over": phrases(r"(?:start|begin) (?:all )?(?:over|again)"),
    "hold_on": phrases(r"(?:hold|hang) on$|(?:one|just a) (?:sec|second|moment|minute)$|^let me (?:check|see|look)$"),
    "presence": phrases(r"(?:are you|anyone) (?:still )?there$|can you hear me"),
    "abandon": _ABANDON,
    "repeat": _REPEAT,
    "goodbye": _GOODBYE,
    "thank_you": _THANKS,
    "greeting": _GREETING,
}


def set_phrase(words: str, asked: Asked) -> Move | None:
    if BACKCHANNEL.fullmatch(words):
        return "backchannel"
    if (asked == Asked.ANYTHING_ELSE and _NOTHING_MORE.search(words)) or (
        asked == Asked.MESSAGE and _NOTHING_MORE.fullmatch(words)
    ):
        return "goodbye"
    if re.search(r"\b(?:too|so) slow", words):
        return "faster"
    return next((move for move, pattern in _IN_ORDER.items() if pattern.search(words)), None)


def lone_pleasantry(words: str, asked: Asked) -> Move | None:
    """A greeting or a goodbye that is the whole turn, so that there is nothing for the model to judge."""
    move: Move = "greeting" if asked == Asked.OPEN and _GREETING.search(words) else "goodbye"
    rest = _IN_ORDER[move].sub("", words)
    return move if rest != words and set(rest.split()) <= _SAYS_NOTHING else None


def certain_moves(words: str) -> list[Move]:
    """Those that count whatever else the turn holds."""
    return [move for move, pattern in _CERTAIN.items() if pattern.search(words)]


def speaks_of_people(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:i|im|me|my|mine|we|us|our|s?he|his|him|her|they)\b|\w's\b|\d", text))


def points_at(words: str) -> tuple[bool, bool]:
    """Whether a request speaks of a booking as the caller's own, and whether it asks for its reference."""
    return "my" in words.split(), "reference" in words or "confirmation" in words
