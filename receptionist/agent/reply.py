"""What the agent answers with. Words come later, from `wording`."""

from datetime import date, datetime, time
from typing import Literal

from pydantic import BaseModel

from receptionist.language.meaning import Asked

Plain = str | int | date | time | datetime


class Phrase(BaseModel):
    """A key in `wording.toml` and its values. Dates and times are ISO text on the business's wall clock."""

    key: str
    values: dict[str, "str | Phrase | list[str | Phrase]"] = {}


class Reply(BaseModel):
    phrases: list[Phrase]
    asked: Asked
    follow: Literal["listen", "transfer", "hang_up"] = "listen"
    facts: int = 0  # at a read-back, how many phrases must be heard before a yes counts
    transfer_to: str | None = None
    keypad_digits: int = 1
    patient: bool = False


def phrase(key: str, /, **values: Plain | Phrase | list[str] | list[Phrase]) -> Phrase:
    def stored(value: Plain | Phrase) -> str | Phrase:
        if isinstance(value, Phrase):
            return value
        return value.isoformat() if isinstance(value, date | time) else str(value)

    return Phrase(
        key=key,
        values={
            name: [stored(item) for item in value] if isinstance(value, list) else stored(value)
            for name, value in values.items()
        },
    )
