"""What may follow a clear yes without taking it back.

Each clause is judged by what it does: it asks about the business, gives the reason for asking, thanks, or agrees
again. A clause that does none of these, or that holds a word of contrast, condition or change, spoils the yes.
"""

import re

from receptionist.language.en.questions import names_a_topic
from receptionist.language.en.text import phrases

_DETAIL = phrases(
    r"add?res\w*|locat\w+|where|whereabouts|directions?|street|city|phone\w*|telephone|number|contact\w*|reach",
    r"(?:get|keep|be) in touch|a?hold of|rat(?:ed?|ings?)|reviews?|reviewed|stars|reputation|services?|offers?"
    r"|provides?",
    r"unisex|(?:men|male) (?:and|or) (?:women|female)|(?:women|female) (?:and|or) (?:men|male)|speciali\w+|cosmetic\w*",
)
_CHANGES = phrases(
    r"but|though|although|however|except|unless|only|provided|providing|assuming|as long as|so long as|instead|rather",
    r"wait|hold(?! of)|hang|sorry|oops|mean|meant|prefer\w*|chang\w+|switch|swap|different|other|another|else|never",
    r"not|no|nope|wrong|incorrect|mistake|cancel\w*|move|reschedul\w+|scratch|stop|first|before|until|depend\w*",
    r"earlier|later|sooner|add|put|use(?! some| to)|update|fix|new|old|without|cheaper|longer|shorter|otherwise",
    r"almost|nearly|mostly|partly|half|tentative\w*|maybe|perhaps|probably|might|actually|name|spel\w+",
    r"my (?:\w+ )?(?:number|phone|cell|mobile|address|email)|(?:at|in|to) (?:the|your) \w+ (?:location|address|branch)",
    r"^(?:and )?if|if (?:so|yes)|then$|\w*\d\w*",
)
# These hold one of the words above, and still only ask.
_STILL_ASKS = phrases(
    r"(?:do|did|have) not (?:(?:think|believe) i )?(?:know|have|got|get|remember|recall|catch)(?= (?:the|their|your"
    r"|his|her|where|how))|not sure (?:where|how)|or not|before i (?:forget|go)|never been",
    r"if you (?:can|could|know|have (?:it|one|them)|would)(?: please)?$|if possible$|if you do not mind",
    r"(?:in case|if) (?:i|we) (?:\w+ ){0,3}(?:call|contact|reach|questions?|lost)"
    r"|(?:one other|another) (?:thing|question)",
    r"(?:phone|contact) no\b|can not (?:wait|believe|thank)|(?:sorry )?i forgot to ask",
)
_ASKING_IF = re.compile(
    r"\b(?:know|me|ask|wonder\w*|out|check|look|see|find|curious|inquire|confirm|verify|and|as|also|tell|about) if\b"
)
_REASON = re.compile(r"(?:(?:and|also|as|because|since) )*(?:i|my|we|our) \w+ \w+")
_ABOUT_THE_DAY = phrases(r"busy|away|working|i work|meeting|clash\w*|conflict\w*|late|early|think|check|ask|time|day")
_LINK = re.compile(
    r"(?:(?:and|also|oh|so|now|well|plus|please|just|lastly|finally|after that|by the way|btw|additionally|anyway"
    r"|in addition|out of curiosity|(?:one|a) (?:more|last|quick|final) (?:thing|question)|tell me|say|hey"
    r"|by chance|for my records) ?)*(?: ?[a-z])?"
)
_THANKS = re.compile(r"(?:many )?(?:thanks|thank you)(?: (?:so|very) much| a lot)? for|(?:i )?(?:\w+ )?appreciate")
_PRAISE = re.compile(
    r"(?:that|this|it|everything|you|all|the (?:details|information|info))(?: \w+){1,3} "
    r"(?:correct|right|perfect\w*|great|fine|good|works?|confirmed|exactly|best|helpful|correctly|important)"
    r"(?: (?:for|with|to) (?:me|us|my (?:schedule|calendar|needs|plans)|proceed\w*|go|book)(?: \w+)?)?$"
)
_CONTACT = phrases(r"address|located|location|where|(?:phone|contact|their) number")


def only_remarks(clauses: list[str], *, after_full_agreement: bool) -> bool:
    """`clauses` are in plain form. "That's all correct, but where are you?" asks; "yes, but where?" hesitates."""
    if clauses[0] in ("but", "however") and len(clauses) > 1:
        clauses = [f"but {clauses[1]}", *clauses[2:]]
    if after_full_agreement and _CONTACT.search(clauses[0]) and not re.search(r"\bservices?\b", clauses[0]):
        clauses = [re.sub(r"^(?:but|however) ", "", clauses[0]), *clauses[1:]]
    clauses = [_ASKING_IF.sub("whether", _STILL_ASKS.sub("know", clause)) for clause in clauses]
    if any(_CHANGES.search(clause) or "if" in clause.split() for clause in clauses):
        return False
    enquires = any(map(_is_enquiry, clauses))
    return all(
        _is_enquiry(clause)
        or _LINK.fullmatch(clause)
        or _THANKS.match(clause)
        or _PRAISE.match(clause)
        or (enquires and (clause == "know" or _is_reason(clause)))
        for clause in clauses
    )


def _is_enquiry(clause: str) -> bool:
    states_a_fact = re.match(r"(?:and )?(?:the|that|it|this) (?:\w+ ){0,2}(?:is|was|should)\b", clause)
    asks_for_it = re.search(
        r"\b(?:make it|book|can (?:it|that) be|at (?:the|your)|call me|text me (?:on|at))\b", clause
    )
    return bool(_DETAIL.search(clause) or names_a_topic(clause)) and not states_a_fact and not asks_for_it


def _is_reason(clause: str) -> bool:
    return bool(_REASON.match(clause)) and not _ABOUT_THE_DAY.search(clause)
