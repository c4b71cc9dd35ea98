"""`receptionist chat`."""

import sys
from typing import Annotated

import typer

from calendar_core.tables import new_id
from receptionist.agent.inputs import HungUp, Said
from receptionist.app import build_core
from receptionist.business.values import to_e164
from receptionist.settings import load_settings


def chat(phone: Annotated[str | None, typer.Option(help="Stands for caller ID.")] = None) -> None:
    """Talk to the agent in the terminal. Its bookings are real ones."""
    core = build_core(load_settings())
    caller = to_e164(phone, core.business().country) if phone else None
    if phone and caller is None:
        raise typer.BadParameter("give a whole number, such as +12025550123", param_hint="--phone")
    turn = core.conversations.start("chat", phone=caller, vouched=caller is not None)
    print(f"Receptionist: {turn.text}")
    while not turn.ended:
        try:
            line = input("You: " if sys.stdin.isatty() else "")
        except (EOFError, KeyboardInterrupt):
            core.conversations.take_turn(turn.conversation_id, HungUp(), new_id())
            break
        turn = core.conversations.take_turn(turn.conversation_id, Said(line), new_id())
        print(f"Receptionist: {turn.text}")
        core.worker.drain()
