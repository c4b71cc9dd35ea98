"""What a turn says by the way: whom it is about, and how the caller stands to what is going on."""

import re

from receptionist.language.en.text import phrases, plain, vocabulary
from receptionist.language.meaning import Audience, Remark

_CALL = r"(?:call|ring|phone)"
_REMARKS: dict[Remark, re.Pattern[str]] = {
    "bereaved": phrases(
        r"passed away|(?:he|she) (?:has |just )?(?:passed(?= on| last| over the| this|$)|died(?= in (?:his|her)| of))"
        r"|(?:husband|wife|mother|father|mom|dad) (?:has |just )?(?:passed(?! (?:out|a|the|his|her))"
        r"|died)|(?:dog|cat|horse|brother|sister) (?:has |just )?died|funeral|death in",
        r"(?:had|have) to put (?:him|her) (?:down|to sleep)|lost my (?:husband|wife|mother|father|mom|dad)",
    ),
    "not_now": phrases(
        r"(?:(?:i|we) (?:\w+ ){0,2}(?:will|going to|better|have to|need to)|(?:i|we) will|let me|will ~ and)"
        rf" (?:(?:just|have to|give you a) )*(?:{_CALL}|get|check) "
        r"(?:you (?:guys )?)?(?:back|again|later|another time)",
        r"(?:will|me|to) (?:just )?(?:think (?:about )?it|sleep on it|hold off|leave it for now|shop around|pass$)",
        r"(?:try|go|find|look|call) (?:\w+ )?(?:(?:somewhere|someplace) else|elsewhere|around|another (?:place|shop))",
        r"will (?:find|try) someone|will (?:reschedule|rebook|book) (?:it )?(?:later|another time|when|once|online)",
        r"(?:better|rather|will) (?:just )?wait (?:until|till|to hear|for (?:the|their) call)",
        r"not book (?:me|it|anything)|not (?:need|want|ready|looking|trying) (?:to book|an appointment)",
    ),
    "only_asks": phrases(r"(?:just|only) (?:\w+ )?(?:to know|to ask|to check|asking|wondering|checking|a question)"),
    "call_me": phrases(
        rf"(?<!can )(?<!could )(?<!not )(?<!never )(?<!need to )"
        rf"(?:{_CALL}s?|{_CALL}ing|contact|get back to) me(?! (?:mr|mrs|ms|dr)\b)"
        rf"|give me a {_CALL}|(?:get|expect|want|like) a {_CALL}|will (?:i )?hear (?:back|from)|(?:can|could) call me"
    ),
    "for_staff": phrases(
        rf"(?:{_CALL}|text)(?: \w+|(?= first| before)) (?:when|before|first|not|if|on (?:the|your|his) way)",
        r"(?:make|put|add) a note|note that",
        r"(?:gate|door) code|(?:side|back) (?:door|gate)|(?:just )?so (?:you|they|he|she) knows?|heads up",
        r"(?:have|ask) (?:him|her|them) (?:to )?(?:knock|use|park|come (?:round|around))",
        r"(?:let|tell) (?:him|her|them|the \w+) (?:know|that|to|i|he|she|it)",
    ),
    "checks": phrases(
        r"(?<!all )(?<!is )(?<!not )(?<!sounds )(?<=\w )(?:right|correct)$",
        r"(?:is that|was it|did you say|you said)(?! an? )|write (?:that|it|this) down",
        r"(?:^|okay |and )so (?:that|it|i|we|s?he|they|you) (?:is|am|are|will)|to (?:confirm|be sure|double check)",
        r"(?:does|did) that include|(?:did you|you) (?:get|got|have) (?:both|that)",
    ),
    "assents": phrases(
        r"^(?:(?:oh|well|that is|sounds|very) )*(?:okay|all right|great|perfect|good|wonderful|lovely|awesome|cool|fine"
        r"|got it|gotcha|i see|will do|excellent|fair enough|makes sense|no problem|no worries|phew)"
    ),
    "goes_ahead": phrases(
        r"lets (?:just )?(?:do|go with|set|get)|(?:will|can) (?:take|do) (?:it|that|both)|sign me up"
    ),
    "my_number": phrases(r"(?:you|they|he|she) (?:have|has|got|need|see) (?:my|a) (?:phone )?number"),
    "announces": phrases(
        r"(?:leave|take|pass|give \w+) (?:\w+ ){1,3}(?:message|note)(?: (?:for|with|to) (?:\w+ ?){1,3})?$"
    ),
    "cannot_come": phrases(
        r"but ~ (?:can not|will not|have to|has to)|can not (?:make|come)|came up|conflict|sick",
        r"not feeling|out of town|be away|on vacation|(?:have|has) to work",
    ),
    "returns_a_call": phrases(
        r"returning (?:a|your|\w+s) call|missed (?:a |your )?call|(?:you|someone) (?:guys |just )*called me"
    ),
    "asks_for_work": phrases(
        r"(?:can|could) you (?:guys |also )*(?:check|do|look at|change|rotate|trim|clean|fix|replace)"
    ),
    "asks": phrases(r"^(?:\w+ )?(?:can|could|do|does|is|are|will|should) (?:i|you|we|there|they) \w+ \w+"),
    "declines": phrases(r"no|nope|nah|not|nothing|none|all set|(?:am|are) (?:all )?(?:good|fine|okay)"),
    "whose_name": phrases(
        r"(?:my name|mine) or|or (?:mine|my name)$|whose name|^my name$",
        r"^(?:the|my) (?:dog|cat|pet|horse)s name is \w+$",
    ),
    "for_me": phrases(
        r"^(?:no |oh )*(?:it is )?mine",
        r"(?<!good )(?<!works )(?<!work )(?<!fine )(?<!better )(?<!best )(?<!late )(?<!early )"
        r"for (?:me|myself)(?! and| to)|under (?:me|mine|my name)",
    ),
    "own_name": phrases(r"my name is|^i am"),
    "asks_for_times": phrases(r"wh\w+ (?:times|slots|spots) (?:are|do you have|you got)(?! you)"),
    "further_off": phrases(
        r"too soon|a few (?:more )?days$|more notice|further (?:out|off)|later (?:date|in the month)"
    ),
    "sooner": phrases(
        r"move (?:\w+ ){1,2}up$",
        r"sooner(?! the)|too far|long (?:way|wait|time)|earlier (?:date|day|than \w+day|in the (?:week|month))",
    ),
}

AUDIENCE_WORDS: dict[Audience, frozenset[str]] = {
    "child": vocabulary("child childs children childrens kid kids pediatric"),
    "man": vocabulary("men mens gents gentlemens"),
    "woman": vocabulary("women womens ladies"),
}
_YOUNG = r"(?:[2-9]|1[0-2]|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_OLDER = r"(?:1[3-9]|[2-9]\d|\w+teen|twenty|thirty|forty)"
_AN_AGE = r"(?! (?:oclock|thirty|fifteen|foot|feet|\w+(?<!year)(?<!need)(?<!ha)(?<!i)s\b))"
_IS = r"(?:s?he|who|son|daughter)(?: is|s| ha(?:s|ve)(?= \w+ years))? (?:(?:only|just|about|almost|turn\w+) )*"


def _theirs(relations: str) -> str:
    theirs = rf"(?:my|our) (?:\w+ )?(?:{relations})"
    return (
        rf"(?:for|book|add) (?:me and )?{theirs}|(?:bring|get) {theirs} (?:in|for|an?|\w+ed)"
        rf"|(?:can|could) {theirs} (?:come in|get)|{theirs} (?:(?:both )?needs?|wants?|is due|and (?:i|me))"
    )


# The first that fits decides.
_IS_FOR: tuple[tuple[tuple[Audience, ...], re.Pattern[str]], ...] = (
    ((), phrases(r"^(?!.*\bfor (?:my|our) ).*\b(?:with me|along|pick (?:\w+ ){0,2}up|drop (?:off )?my|\w*sitter)")),
    (("woman",), phrases(r"i am a (?:woman|lady|girl)|for a (?:woman|lady)", _theirs("wife|mother|mom|girlfriend"))),
    (("man",), phrases(r"i am a (?:man|guy)|for a (?:man|guy)", _theirs("husband|father|dad|boyfriend"))),
    (
        ("man", "woman"),
        phrases(rf"{_IS}{_OLDER}{_AN_AGE}|(?:my|our|a) {_OLDER} year old|teen(?:age|ager)?s?|adult|grown up"),
    ),
    (
        ("child",),
        phrases(
            rf"{_IS}{_YOUNG}{_AN_AGE}|(?:boys|girls|kids|they are) {_YOUNG}(?= and|$)",
            r"(?<!my )(?:kids?|boys|girls) (?:hair ?)?(?:cut|trim)s?|childrens|(?<!my )childs",
            rf"(?:my|our|for a) {_YOUNG} year old(?! (?:dog|cat|lab|car|glasses))",
            r"for (?:a |my |the )?child|kindergart\w+|preschool\w*|(?:first|second|third|fourth|fifth) grader?",
            _theirs(r"little (?:girl|boy|one|guy)|toddler|(?:grand)?kids?|children|boys|girls|twins"),
        ),
    ),
    (("man",), phrases("mens|guys (?:hair ?)?cut")),
    (("woman",), phrases("womens|ladies (?:hair ?)?cut")),
    (("man", "child"), phrases(_theirs("(?:grand)?son|boy"), r"^(?:\w+ )?my son(?!.* (?:i|me|my)\b)")),
    (("woman", "child"), phrases(_theirs("(?:grand)?daughter|girl"), r"^(?:\w+ )?my daughter(?!.* (?:i|me|my)\b)")),
    (("man", "woman"), phrases(r"(?:is|just|^no|^) ?for (?:me|myself)(?! and| to)|(?:regular|normal) one")),
)


def read_remarks(text: str) -> frozenset[Remark]:
    words = plain(text)
    return frozenset(remark for remark, pattern in _REMARKS.items() if pattern.search(words))


def for_whom(text: str) -> tuple[Audience, ...]:
    """All that the words leave open: "for my son" is for a man or a child."""
    words = plain(text)
    return next((audiences for audiences, pattern in _IS_FOR if pattern.search(words)), ())
