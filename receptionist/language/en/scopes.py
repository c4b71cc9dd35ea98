"""Which dates of a series a change is meant for."""

import re

from receptionist.language.en.text import phrases
from receptionist.language.meaning import Asked, Scope

_DATES = r"(?:ones|dates|appointments|visits|bookings|sessions|weeks|_service_)"
_SCOPES: dict[Scope, re.Pattern[str]] = {
    "following": phrases(
        r"and (?:all )?(?:of )?the (?:rest|others)(?! of (?:the|my) (?:day|week))(?! (?:can )?stay| as| alone)"
        rf"|(?:all|every|the|and) (?:the |my )?(?:following|future|later|remaining) {_DATES}|and (?:the )?following$",
        r"from (?:\w+ ){1,4}?(?:on$|onwards?|forward)|from (?:then|now|here|there|this one|that one) on|going forward",
        r"(?:everything|all|every one|ones|those) (?:\w+ )?after (?:it|that|this)|(?:this|that)(?: one)? onwards?",
        r"(?:cancel|move|change) the rest",
    ),
    "all": phrases(
        r"(?:whole|entire|full) (?:series|lot|run)|(?:cancel|move|stop|end|change) (?:the|my) series",
        r"(?:cancel|move|change) (?:them all|all of them|all (?:of )?(?:my|the))",
        r"^(?:\w+ )?all of them|every single one",
    ),
    "one": phrases(
        r"(?:just|only) (?:for )?(?:this|that|the next) (?:one|once|time|date|appointment|visit)",
        r"(?:this|that) (?:one|time|date|week) only|(?:keep|leave) (?:all )?the (?:rest|others)",
    ),
}
_ANSWERS: dict[Scope, re.Pattern[str]] = {
    "following": phrases(r"the rest|following|onwards?|future|remaining|after (?:it|that|this)|later ones"),
    "all": phrases(r"(?<!that is )all(?! right)|everything|every one|series|whole|the lot"),
    "one": phrases(r"(?:this|that|the|next|first) one|^one|once|single|just|only"),
}
_REFUSED = re.compile(r"\b(?:not|never|rather than|instead of)(?: (?:want|need|to|you|just|only|cancel|move|the))* $")
_KEEPS_THE_REST = phrases(r"(?:keep|leave|not) (?:all )?(?:of )?the (?:rest|others|\w+ ones)")


def read_scope(words: str, asked: Asked) -> Scope | None:
    if _KEEPS_THE_REST.search(words):
        return "one"
    for patterns in (_SCOPES, _ANSWERS) if asked == Asked.SCOPE else (_SCOPES,):
        for scope, pattern in patterns.items():
            if any(not _REFUSED.search(words[: found.start()]) for found in pattern.finditer(words)):
                return scope if patterns is _SCOPES or not re.match("not ", words) or scope != "one" else None
    return None
