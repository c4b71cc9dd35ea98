"""What Twilio's error codes mean to an owner, and the cure for each."""

from receptionist.tools import account_faults, deliveries

NEEDS_A_PROFILE = "Create a primary compliance profile in the console's Trust Hub, and wait for its approval."
_REACH_US = "See that the server and its proxy were running then, and look at their logs."
_GEO = "Allow its country under Voice, Settings, Geo permissions in the Twilio console."
_MEANINGS = {
    10004: ("More calls came at once than the account may have.", NEEDS_A_PROFILE),
    21608: ("The account is a trial or has no approved profile, so it texts only verified numbers.", NEEDS_A_PROFILE),
    21216: ("Twilio blocked a call, as it does for an account with no approved profile.", NEEDS_A_PROFILE),
    **dict.fromkeys((13227, 21215), ("The account may not call that number.", _GEO)),
    13214: ("A transfer had an invalid caller ID.", "Make the fallback's TwiML Bin as infra/fallback.xml now is."),
    **dict.fromkeys((11200, 11205, 15003), ("A webhook got no good answer.", _REACH_US)),
    **dict.fromkeys((31901, 31902, 31920), ("The audio socket did not open.", "Have the proxy pass WebSockets.")),
    21408: ("The account may not text that country.", "Allow it under Messaging, Settings, Geo permissions."),
}


def meaning_of(code: object) -> tuple[str, str]:
    """The cause, if it is known, and the cure."""
    number = int(str(code)) if str(code).isdecimal() else 0
    if number in _MEANINGS:
        return _MEANINGS[number]
    if number in account_faults.ACCOUNT_FAULTS:
        cause, _, cure = account_faults.ACCOUNT_FAULTS[number].partition(". ")
        return f"{cause}.", f"{cure}."
    cause = deliveries.explain(number, "").partition(" (error")[0]
    return cause and f"{cause}.", f"See https://www.twilio.com/docs/errors/{number or ''}."
