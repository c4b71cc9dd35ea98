"""Playing the caller's part of a script."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from calendar_core.tables import new_id
from receptionist.agent.inputs import HungUp, Input, Pressed, Said, Silence, TransferFailed
from receptionist.business import BusinessError
from receptionist.conversations.turns import Turn
from receptionist.evals.scripts.grading import Answer, final_problems, mentions, reply_problems
from receptionist.evals.scripts.loading import ScriptError, business_for, load_scripts
from receptionist.evals.scripts.script import Script, Step
from receptionist.evals.scripts.setting_up import set_up
from receptionist.evals.scripts.stage import Stage, open_stage
from receptionist.store.tables import TurnRecord

_REFERENCE = re.compile(r"\{(spoken_)?reference\}")
_MENU_ITEM = re.compile(r"([^.?]+), press (\d)")
_DIGIT_WORDS = ("oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class ScriptResult:
    name: str
    passed: bool
    problems: list[str]
    transcript: list[str]


class _Stuck(Exception):
    """The caller cannot take the next step."""


def run_scripts(folder: Path | None = None) -> list[ScriptResult]:
    """Raises ScriptError when a conversation is written wrongly."""
    return [run_script(name, script) for name, script in load_scripts(folder).items()]


def run_script(name: str, script: Script) -> ScriptResult:
    try:
        business = business_for(script)
        with open_stage(business, script.now.replace(tzinfo=business.zone)) as stage:
            try:
                before = set_up(stage, script)
            except ValidationError as error:
                raise ScriptError(f"existing: {error}") from None
            caller = _Caller(stage, script, before.existing[0].reference if before.existing else None)
            problems = [*caller.play(), *final_problems(stage, script, before)]
    except (ScriptError, BusinessError) as error:
        raise ScriptError(f"{name}: {error}") from None
    return ScriptResult(name, not problems, problems, caller.transcript)


class _Caller:
    def __init__(self, stage: Stage, script: Script, reference: str | None) -> None:
        self.transcript: list[str] = []
        self._stage = stage
        self._script = script
        self._reference = reference
        self._conversation_id = ""
        self._last = Answer()

    def play(self) -> list[str]:
        if self._script.channel == "voice":
            self._ring()
        elif self._script.channel == "chat":
            self._conversation_id = self._stage.conversations.start_silently("chat", self._script.phone)
        problems: list[str] = []
        for number, step in enumerate(self._script.steps, 1):
            if step.if_asked and self._last.asked not in step.if_asked:
                continue
            try:
                self._take(step)
            except _Stuck as stuck:
                return [*problems, f"step {number}: {stuck}"]
            problems += [f"step {number}: {problem}" for problem in reply_problems(step, self._last)]
        return problems

    def _take(self, step: Step) -> None:
        self._stage.clock.advance(minutes=step.after_minutes)
        if step.event == "greeting":
            return
        if step.event == "new_call":
            self.transcript.append("caller: (rings again)")
            self._ring()
        elif self._script.channel == "sms":
            self._text(self._with_reference(step.say or ""))
        elif self._script.channel == "voice" and self._last.follow == "hang_up":
            raise _Stuck("the call had already ended")
        else:
            did, shown = self._input(step)
            self.transcript.append(f"caller: {shown}")
            self._hear(self._stage.conversations.take_turn(self._conversation_id, did, new_id()))

    def _input(self, step: Step) -> tuple[Input, str]:
        if step.say is not None:
            words = self._with_reference(step.say)
            return Said(words, step.heard), words or "(noise)"
        if step.hang_up is not None:
            return HungUp(step.hang_up, step.heard), f"{step.hang_up} (hangs up)".strip()
        if step.event == "silence":
            return Silence(step.heard), "(silence)"
        if step.event == "transfer_failed":
            return TransferFailed(), "(nobody picks up)"
        keys = step.press or self._key_for(step.choose or "")
        return Pressed(keys, step.heard), f"(presses {keys})"

    def _key_for(self, words: str) -> str:
        for label, key in _MENU_ITEM.findall(self._last.text):
            if mentions(label, words):
                return str(key)
        raise _Stuck(f'no key was offered for "{words}"')

    def _with_reference(self, words: str) -> str:
        def reference(match: re.Match[str]) -> str:
            if self._reference is None:
                raise ScriptError(f"{match[0]} needs an existing booking")
            return " ".join(_DIGIT_WORDS[int(digit)] for digit in self._reference) if match[1] else self._reference

        return _REFERENCE.sub(reference, words)

    def _ring(self) -> None:
        phone = self._script.phone
        turn = self._stage.conversations.start("voice", phone=phone, vouched=phone is not None)
        self._conversation_id = turn.conversation_id
        self._hear(turn)

    def _text(self, words: str) -> None:
        self.transcript.append(f"caller: {words}")
        message_id = new_id()
        reply = self._stage.conversations.receive_text(self._script.caller_id, words, message_id)
        if reply is None:
            self._note(Answer())
            return
        # The carrier is given only words; the open question is in the stored turn.
        stored = (record.reply for record in self._stage.rows(TurnRecord) if record.request_key == message_id)
        self._note(Answer(reply, next(stored, {}).get("asked", ""), "listen"))

    def _hear(self, turn: Turn) -> None:
        self._note(Answer(self._stage.written(turn), turn.asked, turn.follow, turn.pace, turn.transfer_to))

    def _note(self, answer: Answer) -> None:
        self._last = answer
        then = answer.asked if answer.follow == "listen" else answer.follow
        self.transcript.append(f"receptionist: {' '.join([*answer.text.split(), f'[{then}]'])}")
