"""Keys as meanings, so that the rest of the agent need not know how the caller answered."""

from calendar_core.constraints import Days
from receptionist.agent.state import Option, State
from receptionist.business.places import postcode_in
from receptionist.business.values import to_e164
from receptionist.language.meaning import Act, Answer, Asked, Details, Meaning, Request, Steer, When


def read_keys(state: State, digits: str, country: str) -> Meaning | None:
    """None when the keys mean nothing at the open question."""
    digits = digits.strip("#")
    if digits in ("0", "*"):
        return Meaning((Steer("human" if digits == "0" else "repeat"),))
    if state.asked in (Asked.PHONE, Asked.MESSAGE) and (phone := to_e164(digits, country)):
        return Meaning((Details(phone=phone, digits=digits),))
    if state.asked == Asked.REFERENCE and digits.isdigit():
        return Meaning((Details(digits=digits),))
    if state.asked in (Asked.POSTCODE, Asked.ADDRESS) and postcode_in(digits, country):
        return Meaning((Details(postcode=digits),))
    option = state.menu.get(digits)
    return _meaning(option) if option else None


def _meaning(option: Option) -> Meaning:
    acts: list[Act] = [Answer(option.answer)] if option.answer else []
    match option.intent:
        case "human" | "goodbye":
            acts.append(Steer(option.intent))
        case "book" | "reschedule" | "cancel" | "lookup":
            acts.append(Request(option.intent))
    return Meaning(tuple(acts)).giving(
        cues=frozenset([option.cue] if option.cue else []),
        change=option.change,
        services=(option.service,) if option.service else (),
        variants=(option.variant,) if option.variant else (),
        staff=option.staff,
        when=When(days=Days.on(option.day) if option.day else None),
        choice=option.choice,
        scope=option.scope,
    )
