"""Texts that are not requests: keys, the carrier's keywords, opt-outs in other words, reactions, automatic replies."""

import re
from typing import Literal

OPT_OUT_KEYWORDS = frozenset({"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"})
OPT_IN_KEYWORDS = frozenset({"START", "UNSTOP"})
HELP_KEYWORDS = frozenset({"HELP", "INFO"})
CANCEL_KEYWORD, YES_KEYWORD = "CANCEL", "YES"

_COURTESY = (
    r"please|pls|plz|kindly|thank you|thanks?|thx|ty|cheers|ok(?:ay)?|yes|just|now|already|hi|hello|hey|sorry|and|"
    r"(?:can|could|would|will) (?:you|u)|i(?: would|d)? (?:like|want|wish|need)(?: you)? to|i said|very much|so much"
)
_TEXTS = r"(?:te?xts?|te?xting|sms|messag(?:es?|ing)|msgs?|reminders?|notifications?|alerts?|spam(?:ming)?)"
_WHICH = r"(?:(?:me|us|all|of|the|these|those|this|your|my|any|more|further|future|with|appointment|automated|text) )*"
_NOT = r"(?:do not|dont|never|no longer)"
_CONTACT = r"(?:te?xt|sms|message|msg|contact|remind|bother|spam)"
_BARE_STOP = re.compile(
    r"(?:(?:stop+|stopall|unsub\w*|opt ?(?:me )?out|quit|end|revoke|remove me|remove|take me off)"
    r"(?: all| me| everything)? ?)+"
)
_PLAIN_STOP = re.compile(
    "|".join(
        rf"\b(?:{pattern})\b"
        for pattern in (
            rf"(?:stop|quit|cease|end|cancel|discontinue|disable|turn off|switch off|no more|enough) "
            rf"(?:(?:sending|getting|receiving) )?{_WHICH}{_TEXTS}",
            r"(?:stop|quit|cease) (?:contacting|reminding|bothering|harassing|writing to)",
            r"(?:stop|quit|cease) sending (?:me )?(?:these|this)|stop sending$",
            rf"(?:rather|prefer) not(?: to)? (?:get|receive) {_WHICH}{_TEXTS}",
            r"no need to (?:text|message) me(?= again| any|$)",
            rf"{_NOT} (?:want|wish) to hear from you|{_NOT} te?xt(?: me)? (?:please |just )?(?:call|ring|phone|email)",
            rf"{_NOT} (?:ever )?{_CONTACT}(?: (?:me|us|this (?:number|phone)))?"
            r"(?= again| any ?more| ever| please| thank|$)",
            rf"{_NOT} (?:send|want|need|wish)(?: to (?:get|receive))? {_WHICH}{_TEXTS}",
            rf"{_NOT} (?:want|wish) to be (?:texted|messaged|contacted|reminded)",
            rf"(?:turn|switch) {_WHICH}{_TEXTS} off",
            rf"^no (?:further )?{_TEXTS}(?= please| thank|$)",
            r"unsubscribe\w*|leave (?:me|us) alone|lose (?:my|this) number",
            r"opt(?:ing|ed)?(?: me| us)? out(?! of)",
            rf"opt(?:ing|ed)?(?: me| us)? out of {_WHICH}(?:{_TEXTS}|everything|lists?|$)",
            r"(?:take|remove|delete) (?:me|us|my number|this number) (?:off|from)(?: of)? "
            rf"(?:your|this|the (?={_TEXTS}|mailing|contact)|all) ?(?:{_TEXTS}|(?:mailing |contact )?lists?|system)",
            r"(?:remove|delete) (?:my|this) (?:phone )?number(?= please| thank|$)",
        )
    )
)
_KEEP_TEXTING = re.compile(
    rf"\b(?:{_NOT}|didnt|did not|not)(?: (?:want|mean|meant|trying)(?: you)? to)? (?:stop|quit|unsubscribe|opt)\b"
    r"|\b(?:did|have) you stop|\baccident|\bby mistake|\bback in\b|\bresubscribe"
)
_DOUBTFUL_STOP = re.compile(
    rf"\b(?:too many|so many|sick of|tired of|fed up with|why (?:do you|do i|am i|are you)(?: keep| still)*"
    rf"(?: getting| sending)?) {_WHICH}{_TEXTS}\b"
    r"|\bwrong (?:number|person)\b|\bmake (?:it|this|them) stop\b|\bnever signed up\b|\bnot interested\b"
    rf"|\b{_NOT} {_CONTACT} (?:me|us)\b|\btake me off the list\b"
    r"|^(?:stop (?:it|that|this|them|these)|enough|no more|go away|spam|stp|sto|stpo|sotp)$"
    r"|^(?:who is this|whos this|no|nope|not now) stop$|\bstop (?:calling|ringing)\b|\bdont want (?:these|this)$"
)
_SHOUTED_STOP = re.compile(r"^\W*STOP\b(?! (?i:by|in|over|at|off|round|my|the))|(?:^|[.,!?] *)(?i:stop)\W*$")
_ABOUT_A_VISIT = re.compile(
    r"\b(?:cancel\w*|resched\w*|re?book\w*|book\w*|move|change|late|early|appointment(?! reminder)s?|appt|confirm\w*|"
    r"minutes?|mins?|make it|be there|on my way|instead|(?:can|could|do|are) (?:i|we|you) (?:come|do|have|open))\b"
)

_REACTION = re.compile(
    r"\W*(?:(?:liked|loved|disliked|laughed at|emphasi[sz]ed|questioned|reacted(?: with)?\W*(?:to|with a sticker to)|"
    r"removed (?:an? [a-z ]+?|\W+) ?from|added (?:an? [a-z ]+?|\W+) ?to)"
    r"\s*(?:[“\"„«\u2018'].*(?:[”\"“»\u2019'…]|\.\.\.)\W*"
    r"|(?:an?|your) (?:image|photo|movie|video|attachment|message|link|audio message)\W*)"
    r"|(?<=[^\w\s.,!?])[\s\u200b]*to\s*[“\"].*)",
    re.IGNORECASE | re.DOTALL,
)
_SURELY_AUTOMATIC = re.compile(
    r"^auto(?:matic|mated)? ?(?:reply|response|responder|text|message)\b|\bauto ?reply$"
    r"|\bthis is an? auto(?:matic|mated)? ?(?:reply|response|message|text)\b"
    r"|\bdriving with (?:do not disturb|focus)\b|\bnot receiving notifications if\b"
    r"|\b(?:number|line|inbox|mailbox) (?:is not|isnt|does not|doesnt|cannot|cant|is unable to|is no longer) "
    r"(?:monitored|in service|(?:able to |set up to )?(?:accept|receive|support))"
    r"|\bmessage blocking is active\b|^free ?msg\b|\bdo not reply to this\b|\b(?:msg|message) (?:and )?data rates\b"
    r"|\bthe (?:person|subscriber|customer|recipient) you\b"
)
# A person may write these too, and then goes on to say what they want.
_LIKELY_AUTOMATIC = re.compile(
    r"^(?:sorry )?(?:im|i am) (?:currently )?(?:driving|in a meeting|away from my phone)(?: right now| now)?$"
    r"|\b(?:driving|in a meeting|away|unavailable|out of (?:the )?office|on (?:vacation|holiday|leave))\b.*"
    r"\b(?:reply|respond|get back to you|see your message|"
    r"limited access|call you (?:back|later)|when i return)\b"
    r"|^(?:(?:im|i am) (?:currently )?)?out of (?:the )?office(?:$| until\b)"
    r"|\bcant (?:talk|text|reply|respond) (?:right )?now\b"
    r"|\bdo not disturb\b|\bdriving (?:mode|focus)\b|\bnotifications (?:are )?silenced\b"
    r"|\bsent from (?:my car|android auto)\b"
    r"|\b(?:thanks|thank you) for (?:your (?:message|text)|texting|contacting|reaching out)\b.*"
    r"\b(?:get back|respond|reply|in touch|closed)\b"
    r"|\b(?:will|ill|well) (?:get back to you|respond|reply) (?:as soon|shortly|when|within|later)\b"
    r"|\bunable to (?:send|deliver) (?:your |the )?message\b"
    r"|\b(?:message|text)\b.* (?:could not be|was not|not) delivered\b"
    r"|\b(?:reply|text) stop to\b"
)
_WANTS_SOMETHING = re.compile(
    r"\?|^\W*(?:[12]|no)\b|\b(?:yes|coming)\b|\b(?:can|could) (?:i|we|you)\b|\b(?:call|ring) me\b", re.I
)
_TIME_OR_COUNT = re.compile(r"(?:[ap]\.? ?m|o'?clock|\d+|hours?|hrs?|min\w*|people|more|of|or|is|works|would)\b", re.I)


def makes_a_time_or_count(rest: str) -> bool:
    """Whether the 1 or 2 before `rest` is a number, as in "1 pm works", and no key."""
    return bool(_TIME_OR_COUNT.match(rest))


def wish_to_stop(text: str) -> Literal["plain", "doubtful"] | None:
    """ "Can I stop by?" and "stop my weekly haircut" are neither."""
    words = _words(text)
    if _KEEP_TEXTING.search(words):
        return None
    bare = " ".join(re.sub(rf"\b(?:{_COURTESY})\b", " ", words).split())
    if _BARE_STOP.fullmatch(bare) or _PLAIN_STOP.search(words):
        return "plain"
    if _ABOUT_A_VISIT.search(words):
        return None
    return "doubtful" if _DOUBTFUL_STOP.search(bare) or _SHOUTED_STOP.search(text) else None


def is_also_about_a_visit(text: str) -> bool:
    """For an opt-out, which may carry a request that can no longer be answered by text."""
    return bool(_ABOUT_A_VISIT.search(_PLAIN_STOP.sub(" ", _words(text))))


def is_reaction(text: str) -> bool:
    return bool(_REACTION.fullmatch(text.strip()))


def is_automatic(text: str) -> bool:
    words = _words(text)
    is_personal = _ABOUT_A_VISIT.search(words) or _WANTS_SOMETHING.search(text)
    return bool(_SURELY_AUTOMATIC.search(words) or (_LIKELY_AUTOMATIC.search(words) and not is_personal))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", text.casefold())))
