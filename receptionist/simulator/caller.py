"""A caller who answers whichever question is asked, from a script."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from receptionist.simulator.phone_call import Heard
from receptionist.simulator.tunnel import CarrierError


@dataclass(frozen=True)
class Keys:
    digits: str


class Call(Protocol):
    heard: Heard
    ended: bool

    def say(self, text: str) -> Heard: ...

    def press(self, keys: str) -> Heard: ...


# For each value of `asked`, the answers in the order in which they are given. The last one is repeated.
Script = Mapping[str, Sequence[str | Keys]]


def converse(
    call: Call,
    script: Script,
    *,
    until: str | None = None,
    on_line: Callable[[str, str], None] = lambda speaker, text: None,
    most_turns: int = 16,
) -> None:
    """Talk until the call ends, or until the question `until` is asked."""
    times_asked: Counter[str] = Counter()
    on_line("receptionist", call.heard.text)
    while not call.ended and (asked := call.heard.asked or "") != until:
        if times_asked.total() == most_turns:
            raise CarrierError(f"The call was not over after {most_turns} turns")
        if asked not in script:
            raise CarrierError(f"The caller has no answer to the question '{asked}': {call.heard.text}")
        answer = script[asked][min(times_asked[asked], len(script[asked]) - 1)]
        times_asked[asked] += 1
        if isinstance(answer, Keys):
            on_line("caller", f"(presses {answer.digits})")
            call.press(answer.digits)
        else:
            on_line("caller", answer)
            call.say(answer)
        on_line("receptionist", call.heard.text)
