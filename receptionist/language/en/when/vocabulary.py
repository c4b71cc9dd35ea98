"""Patterns that the day rules and the time rules share."""

from receptionist.language.meaning import Asked

# While one of these is open, a bare number is neither a day nor a time.
ASKING_FOR_OTHER_WORDS = frozenset({Asked.PHONE, Asked.REFERENCE, Asked.NAME, Asked.SPELL_NAME, Asked.EMAIL})
ASKING_FOR_A_TIME = frozenset(
    {Asked.TIME, Asked.DATE_TIME, Asked.OFFER_ALTERNATIVE, Asked.CONFIRM, Asked.WHICH_BOOKING}
)

PART_OF_DAY = "(?:morning|afternoon|evening|night)"
UP_TO = "(?:to|until|through|-)"
BOOKING = r"(?:appointment|appt|booking|reservation|visit|session|slot)"
# What comes before a day that is past, though it is said like one to come: "she found a cavity on the fifth".
HAPPENED = (
    r"(?:(?:i|we|you) (?:called|rang|phoned|texted|came in|was in|were in) "
    r"|(?<!if i )(?<!if we )(?:found|saw|looked|noticed|happened|broke|chipped|fell|bought|came|went|was in|were in) "
    rf"(?:(?!(?:to|for|you|if|can|could|and|so|but|i|im|is|its|out|need|{BOOKING}) )\w+ ){{0,4}}on (?!next|this))"
)
MOVE_VERB = (
    r"(?:mov(?:e|ed|ing)|re ?sched\w*|chang(?:e|ed|ing)|switch\w*|push\w*|shift|swap|re ?book|postpone|"
    r"rearrange|bump|amend)"
)
# What a number counts, when it is not a day or a time.
COUNTED = (
    r"(?:(?:more |other |extra )?(?:people|persons?|adults?|kids?|children|child|guests?|others|friends?|"
    r"of (?:us|them|my|your|our|those|these)|minutes|seconds?|sec|moment|hours|days?|nights|weeks?|months?|years?|"
    r"times|dollars?|bucks|pounds?|quid|euros?|percent|%|stars?|things?|questions?|hundred|thousand|miles?|point|"
    r"(?:\w+ )?(?:street|st|road|rd|avenue|ave|lane|drive|boulevard))) "
)
# Words that may come next when a number stands for a day or a time; a noun or an adjective would be counted by it.
PHRASE_END = (
    r"(?:$|[-.,/@]|(?:please|thanks?|then|or|and|but|if|is|isnt|would|wouldnt|will|wont|works?|sounds?|seems|suits|"
    r"should|could|can|does|doesnt|might|on|at|in|for|with|to|until|through|this|next|instead|rather|not|no|sorry|"
    r"except|excluding|apart|unless|preferably|ideally|anytime|"
    r"actually|wait|i|im|id|ill|ive|we|it|its|that|thats|so|as|because|though|ok|okay|maybe|ish|sharp|around|about|"
    r"after|before|between|from|any|some|either|available|free|open|fine|good|great|perfect|better|be|work|"
    r"onwards?|possible|whichever|yes|yeah|what|how|when|where|under|the|morning|afternoon|evening|night|noon|"
    r"appointment|booking|reservation|slot|same) )"
)
