"""Keys as meanings, so that the rest of the agent need not know how the caller answered."""

from calendar_core.constraints import Days
from receptionist.agent.state import Option, State
from receptionist.business.values import to_e164
from receptionist.language.meaning import Understanding, When


def read_keys(state: State, digits: str, country: str) -> Understanding | None:
    """None when the keys mean nothing at the open question."""
    digits = digits.strip("#")
    if digits == "0":
        return Understanding(intent="human")
    if digits == "*":
        return Understanding(intent="repeat")
    if state.asked == "phone" and (phone := to_e164(digits, country)):
        return Understanding(phone=phone, digits=digits)
    if state.asked == "reference" and digits.isdigit():
        return Understanding(digits=digits)
    option = state.menu.get(digits)
    return _meaning(option) if option else None


def _meaning(option: Option) -> Understanding:
    return Understanding(
        intent=option.intent,
        answer=option.answer,
        cues=frozenset([option.cue] if option.cue else []),
        change=option.change,
        services=(option.service,) if option.service else (),
        staff=option.staff,
        when=When(days=Days.on(option.day) if option.day else None),
        choice=option.choice,
        scope=option.scope,
    )
