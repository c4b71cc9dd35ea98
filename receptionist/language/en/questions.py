"""Questions about the business, on their own or beside something else."""

import re
from dataclasses import dataclass

from receptionist.language.en.text import clauses, phrases, plain
from receptionist.language.meaning import Topic

_TOPICS: tuple[tuple[Topic, re.Pattern[str]], ...] = (
    (
        "abilities",
        phrases(
            r"what (?:else )?can (?:you (?:actually |really |even )?(?:do|help)|i (?:say|ask|do here))(?! on| at| in"
            r"| tomorrow| today"
            r"| next)(?! \w+day)",
            r"how (?:can you help|does this work)|what are my options$|^help(?: me)?(?: please)?$|^(?:main )?menu$",
        ),
    ),
    (
        "other",
        phrases(
            r"park|parking|insurance|policy|cancell?ation fee|deposit|wheelchair|walk ins?"
            r"|gift (?:cards?|certificates?)",
            r"e ?mail address|website|credit cards?|(?:late|no show) fee|(?:fee|charged?) (?:for|to|if i) cancel\w*",
            r"rules (?:on|for|about)|what (?:do|should) i (?:bring|wear|expect)",
        ),
    ),
    (
        "price",
        phrases(
            r"how much(?! time| notice| earlier| later| longer)|prices?|priced|pricing|costs?|charges?|rates|fees?",
            r"expensive|cheaper than",
        ),
    ),
    ("duration", phrases(r"how long(?! have| has| ago| until| are you open)|how much time|how many minutes|duration")),
    (
        "hours",
        phrases(
            r"(?:your|their|the|opening|business|office|store|what) hours|^hours|(?:opening|closing) times?|how late",
            r"do you work (?:on )?(?:\w+days|weekends|evenings)",
            r"(?:you|they|salon|shop|office|store|clinic|place|it) (?:guys |all |still |be |stay )?(?:open|closed?"
            r"|shut)",
        ),
    ),
    (
        "address",
        phrases(
            r"add?ress?(?:es)?|the city|located|locations?|situated|directions|whereabouts"
            r"|(?:what|which) (?:street|city|town)",
            r"where (?:\w+ )?(?:are|is) (?:you|they|it|that|this|he|she|your|their"
            r"|the (?:salon|shop|office|store|place))",
            r"where (?:you|they|it) (?:are|is)|how (?:do|can) i (?:get (?:there|to you)|find you)"
            r"|where ~ (?:find|go|come)",
        ),
    ),
    (
        "phone",
        phrases(
            r"(?:your|their|his|her|the|a|what|which|office|s) (?:\w+ )?(?:number|phone|telephone)|phone (?:number|no)",
            r"contact (?:number|details|info|information)"
            r"|how ~ (?:contact|reach|call|in touch with) (?:you|them|him|her)",
        ),
    ),
    (
        "staff",
        phrases(
            r"who (?:\w+ )?(?:works?|working|does|do you have|cuts|can do|are your|is on)",
            r"(?:which|what|your|many) (?:stylists|barbers|doctors|dentists|therapists|staff)"
            r"|(?:still )?work (?:there|here)"
            r"|(?:which|what) days? (?:is|does) (?!it|that|the|my)\w+ (?:in|work|working)"
            r"|^is \w+ (?:working|in (?:today|tomorrow|on))|^does (?!that|this|it)\w+ work",
        ),
    ),
    (
        "services",
        phrases(
            r"services|treatments|procedures|what (?:else )?do you (?:guys )?(?:offer|do|provide)",
            r"(?:do|does) (?:you|they|he|she|it) (?:guys |also )?(?:do|offer|provide|perform)"
            r"|does ~ (?:offer|provide|perform|do)",
            r"(?:if|whether|^) ?(?:you|they) (?:\w+ )?(?:do|offer|provide|perform) (?!it|that|not)\w+",
        ),
    ),
    ("other", phrases(r"ratings?|rated|reviews")),
)
_SUBJECT = "you|they|i|we|he|she|there|it|that|this|the|your|their|his|her|my"
_OPENER = phrases(
    r"(?<!is )(?<!exactly )(?<!just )(?:what|which|where(?:abouts)?|when|who|why(?! not| thank)|how)",
    rf"(?<!that )(?<!it )(?<!this )(?<!i )(?<!you )(?:is|are|does|can|could|will|would|may|should) (?:{_SUBJECT})",
    r"do (?:you|they|i|we)|^have (?:you|they)|(?:tell|give|send|get|text) me|let me know"
    r"|(?:like|want|need) to (?:know|ask|find out)",
    r"(?:look|check|see|ask|find out) (?:if|whether)|i (?:was |am )?(?:just |also )?wonder(?:ing)?|^(?:is|are)(?= \w)|"
    r"(?<!that )(?<!it )(?<!this )does(?= \w+ \w)|(?:a|quick|one) question",
    r"(?:i (?:\w+ ){0,2}(?:need|want|like)(?: is)?|provide|find|share|check|get|confirm|let me (?:have|get))"
    r" (?:me )?(?:with )?(?:the|their|your|his|her)"
    r"(?= (?:\w+ )?(?:add?ress?|phone|number|location|contact|price|hours))",
)
# Asking for something to be done or to be different, which is not asking about the business.
_REQUEST = phrases(
    r"(?:how|what) about|anything|something|someone|anyone|availab\w+|openings?|slots?|else|another|other|later"
    r"|also be",
    r"(?:can|could|may|would|will|should) (?:you|we|i|it|that|he|she|they)(?! (?:please |also |just )?"
    r"(?:tell|give|let|pay|park|bring|text|send|remind|provide|find|find out|look up|happen to know"
    r"|check (?:the|their|his|her)|get (?:me|a text|a reminder|the|their|your)|know"
    r"|have (?:the|their|your)|need|ask|accept|check (?:if|whether)|use|buy))",
    r"(?:is|was) (?:that|it|this) (?:with|at|on|for(?! both| men| women| kids)|under|the|in|am|pm|right|correct"
    r"|okay|what|going)|(?<!if )possible",
    r"(?:how|what) (?:does|was|did) (?:that|you)|what (?:you|time|day|date|name)|^(?:what|how|why|when|who|which)$",
    r"who said|have to be|have to$|^why|(?:okay|all right|fine|good|free|work|doable)(?: for (?:you|them))?$"
    r"|if i (?:could|can)",
    r"are you (?:sure|there|still there|kidding)|does that|what is that$|add|put|move|book|spell|spelled|name",
)
# The tail of a question, after a comma: "..., in case I get lost", "..., and their rating".
_AFTERTHOUGHT = re.compile(
    r"(?:just )?in case|so (?:that )?i (?:can|know)|(?:and|or) (?:their|his|her|its|the (?!other|next))"
    r"|(?:that )?i can (?:use|call|reach)|i (?:need|want) (?:it|this|that) for"
)
# These ask for a detail whatever the sentence's form: "I'll be needing their address".
_BUSINESS_DETAIL = phrases(
    r"(?:their|your|the|his|her) (?:\w+ )?(?:add?ress?|location|(?:phone|contact) number"
    r"|contact (?:info|details)\w*)(?! is| was)|\w+ services|(?:their|the|his|her|its) (?:\w+ )?(?:rating|reviews)"
    r"|(?:their|the) (?:phone|number)(?! is| was)"
)
_AGREES = phrases(r"yes|yeah|yep|correct|right|good|great|perfect|fine|sure|okay|works")
_OWN_DETAILS = phrases(r"my (?:\w+ )?(?:number|phone|address|email)|(?:wrong|different|new|other) (?:phone )?number")


@dataclass(frozen=True)
class Question:
    topic: Topic | None
    words: str | None
    statement: str  # the plain form of everything else that was said


def read_question(text: str) -> Question:
    found: list[tuple[Topic, str]] = []
    statement: list[str] = []
    for clause in clauses(text):
        words = plain(clause)
        opener = _OPENER.search(words)
        start = opener.start() if opener else 0
        topic = _topic(words[start:], marked=bool(opener), rising="?" in clause, follows=bool(found))
        if not topic and _is_afterthought(clause, words, [topic for topic, _ in found]):
            topic, start = "other", 0
        if topic:
            found.append((topic, clause))
        # After a first clause, the few words that lead into a question belong to it: "Yes. One thing, ...".
        leads_in = topic not in (None, "other") and bool(statement) and len(words[:start].split()) <= 4
        statement.append(
            words if not topic else "" if leads_in and any(map(_AGREES.search, statement)) else words[:start]
        )
    rest = " ".join(" ".join(statement).split())
    if not found:
        return Question(None, None, rest)
    rest = re.sub(
        r"(?: (?:and|also|just|i|all|would|will|please|so|now|oh|then|lastly|finally|plus|after that|by the way"
        r"|one more thing|can you|could you))+$",
        "",
        rest,
    )
    known = [topic for topic, _ in found if topic != "other"]
    return Question(known[0] if known else "other", " ".join(clause for _, clause in found), rest)


def _is_afterthought(clause: str, words: str, topics: list[Topic]) -> bool:
    """Whether a clause only goes on with the enquiry before it."""
    if not topics or _REQUEST.search(words) or _OWN_DETAILS.search(words):
        return False
    return bool(_AFTERTHOUGHT.match(words)) or ("?" in clause and not re.search(r"\b(?:my|me|i|we|us|too)\b", words))


def names_a_topic(words: str) -> bool:
    return any(pattern.search(words) for _, pattern in _TOPICS)


def _topic(words: str, *, marked: bool, rising: bool, follows: bool) -> Topic | None:
    if _OWN_DETAILS.search(words):
        return None
    # "Address?" or "prices please" asks without the form of a question.
    terse = len(words.split()) <= 4 and not re.search(r"\b(?:is|was|wrong|right|correct|yes|no)\b|\d", words)
    detail = _BUSINESS_DETAIL.search(words) and not re.search(
        r"\b(?:wrong|change|use|fix|update|correct|right|under|on the phone)\b", words
    )
    for topic, pattern in _TOPICS:
        if (marked or rising or follows or terse or detail) and pattern.search(words):
            return topic
    if marked and len(words.split()) > 2 and not _REQUEST.search(words):
        return "other"
    return None
