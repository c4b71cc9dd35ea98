"""What is to be done, and the small words that change how."""

from typing import Any

from receptionist.language.en.scopes import read_scope
from receptionist.language.en.staff.line import SERVICE, STAFF, Line
from receptionist.language.en.text import plain
from receptionist.language.meaning import Asked
from receptionist.language.staff_request import Action

# These take part of a day, so a missing time is asked for.
MEETING = (
    r"(?:meeting|stand-?up|huddle|sync|scrum|lunch|break|call|review|check-?in|catch-?up|one-on-one|all-hands|retro"
    r"|retrospective|briefing|debrief|interview|demo|breakfast|dinner|drinks|coffee|wrap-up|kick-?off|webinar|chat"
    r"|dentist|doctor|dental|gym|yoga|pickup|errand|reminder|presentation)s?"
)
OCCASION = (
    r"(?:training|workshop|class|course|seminar|conference|inventory|stock-?take|stock|cleaning|clean|clean-?up|admin"
    r"|paperwork|payroll|bookkeeping|accounts|billing|invoices|planning|maintenance|repair|audit|inspection|party"
    r"|celebration|anniversary|retreat|off-?site|event|delivery|focus|prep|budget|report|orientation|onboarding"
    r"|renovation|wedding|funeral|school|jury|photoshoot|drill|restock|tax|taxes|building|outing|renewal)s?"
)
AWAY = (
    r"(?:(?:time|days?) off|off(?: work| sick)?|out(?: of (?:the )?(?:office|town))?|away|ooo|pto|vacation|holiday|sick"
    r"|on leave|(?<=\w )leave(?! out| it)|leav(?:es|ing)|unavailable|absent|busy|closed?|closing|shut"
    r"|not (?:be )?(?:in|working|work|available|here)|no (?:bookings|appointments|clients|customers))"
)
TEAM = (
    r"(?:(?:the|all|our|my) )?(?:(?:whole|entire|the) )?(?:team|staff|salon|shop|office|crew|stylists)|everyone"
    r"|all of us|both(?: of them)?"
)
_BLOCK = r"block(?:ed|ing)?(?: (?:off|out))?|(?:mark|keep)(?= .*(?:off|out|busy|free|clear|unavailable|away|open))"
_BOOK = r"book(?:ed)?|rebook|pencil(?:led|ed)?|squeeze|fit|slot(?= \S+ (?:\S+ )?in\b)|sign|coming in|come in"
_ADD = (
    r"set ?up|set aside|set|schedule|add|put|create|make|hold|reserve|arrange|plan|organi[sz]e|give|get|carve out|new"
    r"|wants?|needs?|would like"
)
_MOVE = (
    r"mov(?:e|ed|ing)|reschedul(?:e|ed|ing)|push(?:ed)?|bump(?:ed)?|shift|chang(?:e|ed)|switch(?:ed)?|postpone|delay"
    r"|bring|pull|slide|reassign|transfer|rearrange|swap"
)
_CANCEL = (
    r"cancel(?:s|l?ed|l?ing)?|delete|remove|scrap|scratch|drop|call off|clear(?! [|,.]|$)|kill|nix|axe|ditch|erase"
    r"|unblock|unbook|get rid of|free up|^(?:[|] )*(?:stop|end|skip)|can not (?:make it|make|come(?: in)?)"
    r"|(?:is |will )?(?:not|no longer) (?:be )?coming(?: in)?|no longer needs|take(?= .* off (?:the|my|our) \w+)"
)
_FREE = (
    r"free|(?<!not )availab(?:le|ility)|openings?|open (?:slots?|times?|spots?|appointments)|slots|gaps?|spaces?|room"
    r"|vacanc(?:y|ies)|when (?:can|could)|(?:is|anything|what is) open|(?:any|have|has|got) time|what times|fit|squeeze"
)
_QUESTION = (
    r"^(?:[|,] )*(?:what(?! about)|who|when|which|how(?! about)|where|is|are|am|does|did|do (?:we|i|you)"
    r"|has|have (?:we|i|you)|any|anything|anyone(?= \w)|show|list|tell me|look ?up|look at|check(?! in)|find|view"
    r"|see|display|print|pull up|bring up"
    r"|read|run me through|walk me through|give me(?! .* off)|got)"
)
_AGENDA = (
    r"agenda|(?:'s|the|my|our|\w+day|tomorrow|week) (?:schedule|calendar|diary|line-?up)|^(?:schedule|calendar) for"
    r"|appointments|bookings|rundown|overview|summary|looks? like|availability|openings|(?:free|open) (?:slots?|times?)"
    r"|next (?:free|available|opening)"
)
_POLITE = (
    r"(?:can|could|would|will) (?:you|we|i)(?: please)?(?= \w)|please|kindly|thanks|thank you|^(?:hi|hey|hello|ok|okay)"
    r"|(?:i|we) (?:would like|want|need|have) to|i want you to|lets|go ahead and|for me(?= [,.?]|$)"
    r"|(?:is it|would it be) possible to|any chance (?:you|we) (?:can|could)"
)


def take_switches(line: Line) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if line.drop(
        r"(?:but |and )?(?:do not|no need to|without|no|skip(?: the)?) (?:send(?:ing)? )?"
        r"(?:her |him |them )?(?:an? |any )?"
        r"(?:text|sms|messag|notif|tell|confirmation)\w*(?: messages?)?(?: (?:her|him|them|the (?:customer|client)))?"
        r"|silently|quietly"
    ):
        fields["notify"] = False
    elif line.drop(r"(?:and |do )?(?:text|notify|tell) (?:her|him|them)|(?:and )?let (?:her|him|them) know"):
        fields["notify"] = True
    if line.drop(
        r"(?:(?:but|and) )?(?:skip(?:ping)?|leav(?:e|ing) out|drop|without|except|omit|avoid(?:ing)?|remove) "
        r"(?:(?:the|any|all|those|that|ones?|dates?|days?|weeks?|which|with|an?|where|there|is) )*"
        r"(?:(?:clash|conflict)\w*|taken|busy)(?: (?:ones?|dates?|days?))?|(?:only|just) the (?:free|clear) \w+"
        r"|(?:book|do|keep|just) the (?:rest|others) anyway|skip (?:those|them|that one|it)$"
    ):
        fields["skip_clashes"] = True
    if line.drop(
        r"(?:(?:book|do|move|put) (?:it|her|him|them)(?: in)? )?(?:anyway|regardless)|override(?: it)?|force it"
        r"|(?:ignor(?:e|ing)|outside(?: of)?) (?:the |our )?(?:opening |business )?(?:hours|notice)"
        r"|even (?:though|if) (?:we are|it is) closed"
    ):
        fields["override"] = True
    line.drop(_POLITE + r"|do not (?:cancel|move)(?: it| her| him)?(?= [,.] \w)")
    return fields


def take_action(line: Line, *, is_a_question: bool) -> tuple[Action | None, bool]:
    """The action, and whether a verb or a question said so. A customer's name alone may be a booking."""
    line.take(rf"({STAFF}) (?:is not(?: coming)?|can not come) in(?! until)", r"\1 off")
    line.take(rf"({STAFF}) (?:is not coming|can not come) in", r"\1 not in")  # "until Friday" then ends on Thursday
    changes = line.find(rf"(?P<cancel>{_CANCEL})|(?P<move>{_MOVE})|{_BLOCK}|{_BOOK}")
    if changes and Line(line.text[: changes.start()]).find(r"^(?:[|] )*(?:set up|schedule|add|create|hold|reserve)"):
        changes = changes if changes.lastgroup is None else None  # "add a shift handover" moves nothing
    if (not changes or changes[0].lower() == "come in") and line.find(r"instead(?! of)") and not line.find(AWAY):
        line.take(r"(?:come(?: in)?|do|make it)(?: at| on)?", "to")
        line.drop(_ADD)
        return "move", False
    is_a_listing = line.find(_AGENDA) and not changes and not line.find(rf"^(?:[|] )*(?:{_ADD})(?! for)|{AWAY}")
    asks_for_room = not changes and is_a_question and line.find(_FREE)
    if line.find(_QUESTION) or is_a_listing or asks_for_room:
        return ("free_times" if line.drop(_FREE) else "agenda"), True
    if changes and Line(line.text[changes.end() :]).find(
        r"(?:and|then|also|[.,]) (?:cancel|book|move|block) (?!it\b)\S+"
    ):
        line.doubt("action")
    if changes and changes["cancel"]:
        line.drop(_CANCEL)
        return "cancel", True
    if changes and changes["move"]:
        line.take(_MOVE, "| later" if changes[0].lower() in ("delay", "postpone") else "|")
        return "move", True
    line.take(
        rf"({STAFF}) (?:is |will )?(?:be in|in|comes? in|coming in|starts|starting|arrives)(?: late)? at",
        r"\1 off until",
    )
    is_ours = line.find(rf"{MEETING}|{OCCASION}|{TEAM}")
    if line.take(_BLOCK, "| off") or (line.find(AWAY) and not line.find(SERVICE)):
        line.drop(rf"{_BOOK}|{_ADD}")
        return "block", True
    books, adds = line.drop(_BOOK), line.drop(_ADD)
    if line.find(SERVICE) and not line.find(rf"{SERVICE} (?:{MEETING}|{OCCASION})|{TEAM}"):
        return "book", books or adds
    if is_ours:
        return "block", books or adds
    if books or line.find("appointment|booking"):
        return "book", books or adds
    return None, adds


def take_scope(line: Line, *, is_asked: bool) -> dict[str, Any]:
    scope = read_scope(plain(line.text), Asked.SCOPE if is_asked else Asked.OPEN)
    if line.drop(
        r"(?:and )?(?:all|every) (?:of )?(?:the |her |his )?(?:future|following|later|remaining)(?: ones)?|from now on"
        r"|going forward|(?:this|that)(?: one)? and (?:all )?(?:the )?(?:rest|following|later|future)(?: ones)?"
        r"|and (?:all )?the (?:rest|others)|and (?:everything|all) after(?: (?:it|that))?|onwards?|permanently"
    ) or line.take(r"from ((?:\S+ ){1,3}?)on(?= [,.]| to|$)", r"\1|"):
        scope = "following"
    elif line.drop(
        r"(?:just|only) (?:this|that|the next) (?:one|once|time)|(?:this|that) (?:one|time) only|the next one"
    ):
        scope = "one"
    elif line.drop(r"(?:whole |entire )?series|all(?! day)(?: of)?(?: them)?|recurring|standing|altogether|for good"):
        scope = scope or "all"
    return {"scope": scope} if scope else {}
