"""From words to meaning, before any transaction begins."""

from datetime import datetime

from receptionist.agent.hearing import Heard, context_for
from receptionist.agent.state import State
from receptionist.business import Business
from receptionist.language import understand


def listen(words: str, business: Business, state: State, now: datetime) -> Heard:
    return Heard(understand(words, context_for(business, state, now)))
