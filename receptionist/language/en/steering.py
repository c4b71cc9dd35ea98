"""Set phrases about the call itself. They are few and fixed, so a list hears them where the model does not."""

import re

from receptionist.language.en.text import phrases
from receptionist.language.meaning import Asked, Move

BACKCHANNEL = re.compile(r"(?:(?:mhm+|mm+|mmhm+|uhuh|uhhuh|aha|i see) ?)+")
_SPEECH = r"(?:speak|speaking|speech|talk|talking|voice|say|go|going|read|pace|speed)"
_MACHINE = r"(?:bot|robot|chatbot|ai|a i|machine|computer|recording|automated|artificial|program|android|virtual)"
_ALIVE = r"(?:real|human|person|alive|live|living|fake)"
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
        r"(?<!not )(?:(?:can|could|may) i|(?:like|want|need) to|let me|^) ?(?:speak|talk) (?:to|with)(?! you)",
        r"put (?:me )?through|transfer me|^(?:hi )?is (?!any|some|it|that)\w+ (?:there|around)$",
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
    if asked == Asked.ANYTHING_ELSE and _NOTHING_MORE.search(words):
        return "goodbye"
    if re.search(r"\b(?:too|so) slow", words):
        return "faster"
    return next((move for move, pattern in _IN_ORDER.items() if pattern.search(words)), None)


def certain_moves(words: str) -> list[Move]:
    """Those that count whatever else the turn holds."""
    return [move for move, pattern in _CERTAIN.items() if pattern.search(words)]


def points_at(words: str) -> tuple[bool, bool]:
    """Whether a request speaks of a booking as the caller's own, and whether it asks for its reference."""
    return "my" in words.split(), "reference" in words or "confirmation" in words
