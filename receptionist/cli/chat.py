"""`receptionist chat` and `assistant`: the callers' agent and the staff assistant, in a terminal."""

import sys
from typing import Annotated

import typer

from calendar_core.tables import new_id
from receptionist.agent.inputs import HungUp, Said
from receptionist.app import build_core
from receptionist.business.values import to_e164
from receptionist.settings import load_settings
from receptionist.staff_assistant.answer import Answer
from receptionist.staff_assistant.service import MAX_TEXT, StaffAssistant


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


def assistant() -> None:
    """Run the calendar in plain words. Every change waits for your yes."""
    core = build_core(load_settings())
    staff_assistant = StaffAssistant(core.database, core.business, core.llm)
    conversation_id = None
    is_typed = sys.stdin.isatty()
    # Piped lines were written without seeing a waiting proposal, so their "yes" must not approve it.
    if is_typed and (conversation_id := staff_assistant.latest_pending()):
        waiting = [each for each in staff_assistant.history(conversation_id) if each.is_pending][-1]
        print(f"Assistant: This is still waiting from earlier.\n{_written(waiting.answer)}")
    elif is_typed:
        print('Assistant: What do you need? Try "what\'s on tomorrow?". Ctrl-D leaves.')
    while (line := _next_line("You: " if is_typed else "")) is not None:
        if len(line) > MAX_TEXT:
            print(f"Assistant: That is too long. Keep it to {MAX_TEXT:,} characters.")
        elif line:
            answer = staff_assistant.ask(line, conversation_id)
            conversation_id = answer.conversation_id
            print(f"Assistant: {_written(answer)}", flush=True)
            core.worker.drain()


def _written(answer: Answer) -> str:
    can_approve = answer.proposal and answer.proposal.can_be_approved
    return f"{answer.reply}\nSay yes, no, or what to change." if can_approve else answer.reply


def _next_line(prompt: str) -> str | None:
    try:
        line = input(prompt).strip()
    except (EOFError, KeyboardInterrupt):
        return None
    return None if line.lower() in ("quit", "exit") else line
