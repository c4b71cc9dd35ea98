"""Who has the floor. Events go in and actions come out; time is counted from the audio, never read from a clock."""

import itertools
import math
from dataclasses import dataclass
from enum import Enum, auto

from receptionist.agent.inputs import HungUp, Pressed, Silence
from receptionist.call.events import (
    Action,
    Answered,
    Event,
    Finish,
    ReplyBegan,
    Synthesise,
    Synthesised,
    SynthesisFailed,
    TakeTurn,
    Tick,
    Transcribed,
    TurnFailed,
    Understood,
)
from receptionist.call.listener import Listener
from receptionist.call.playback import Clause, Playback, clauses_of
from receptionist.call.transport import Closed, Key, Played
from receptionist.call.tuning import Tuning
from receptionist.call.utterance import Onset
from receptionist.conversations.turns import Turn
from receptionist.speech.clauses import split_clauses
from receptionist.speech.detector import FRAME_SECONDS, Frame


class Phase(Enum):
    TALKING = auto()  # a reply is playing or has been played, and the caller may speak
    THINKING = auto()  # a turn is with the agent
    PARTING = auto()  # our last words are playing, and cannot be interrupted
    OVER = auto()


@dataclass(frozen=True)
class Phrases:
    holding: str
    trouble: str
    too_long: str


class Floor:
    def __init__(self, first_turn: Turn, phrases: Phrases, tuning: Tuning) -> None:
        self._turn = first_turn
        self.phrases = phrases  # they follow the caller's language
        self._tuning = tuning
        self._phase = Phase.TALKING
        self._actions: list[Action] = []
        self._numbers = itertools.count(1)
        self._now = 0.0

        self._playback = Playback(0, [])
        self._reply_began = False
        self._owed_news: list[Clause] = []  # cut off, so it opens whatever we say next
        self._last_audible = -math.inf
        self._stalled_seconds = 0.0  # spent waiting for synthesis
        self._idle_seconds = 0.0  # spent waiting for the caller

        self._listener = Listener(tuning, self._numbers, self._actions.extend)
        self._keys: Pressed | None = None
        self._last_key = -math.inf

        self._thinking_since = 0.0
        self._holding_due = 0.0
        self._hung_up = False
        self._out_of_time = False
        self._in_trouble = False

    def start(self) -> list[Action]:
        self._reply(self._turn)
        return self.handle(Tick(0))

    def handle(self, event: Event) -> list[Action]:
        if self._phase is not Phase.OVER:
            self._note(event)
        if self._phase is Phase.THINKING:
            self._think()
        elif self._hung_up and self._phase is not Phase.OVER:
            self._hand_over_last_words()
        elif self._phase is Phase.TALKING:
            self._talk()
        elif self._phase is Phase.PARTING:
            self._part()
        actions = self._actions.copy()
        self._actions.clear()
        return actions

    # What has happened

    def _note(self, event: Event) -> None:
        utterance = self._listener.utterance
        match event:
            case Frame():
                self._pass_time(FRAME_SECONDS)
                self._hear(event)
            case Tick(seconds):
                self._pass_time(seconds)
                if utterance:
                    utterance.wait(seconds)
            case Key(digit):
                self._press(digit)
            case Played(name):
                self._playback.mark_returned(name)
            case Transcribed(job, transcript) if utterance:
                utterance.transcribed(job, transcript)
            case Understood(text) if utterance and utterance.text == text:
                utterance.understood = event
            case Synthesised(reply, clause, mulaw) if reply == self._playback.number:
                self._playback.add_audio(clause, mulaw)
            case SynthesisFailed(reply) if reply == self._playback.number and self._phase is not Phase.THINKING:
                self._apologise()
            case Answered(turn) if self._phase is Phase.THINKING:
                self._reply(turn)
            case TurnFailed() if self._phase is Phase.THINKING:
                self._apologise()
            case Closed(hung_up=True):
                self._hung_up = True
            case Closed():
                self._finish()

    def _pass_time(self, seconds: float) -> None:
        self._now += seconds
        playback = self._playback
        playback.overdue_seconds += seconds
        self._stalled_seconds = self._stalled_seconds + seconds if playback.starved else 0.0
        if playback.audible and not self._hung_up:
            self._last_audible = self._now
            if playback.overdue_seconds > self._tuning.mark_grace_seconds:
                playback.assume_played()  # nothing was cleared, so only the mark was lost
        if playback.finished and not self._keys:  # sounds that come to nothing must not put the next prompt off
            self._idle_seconds += seconds

    def _hear(self, frame: Frame) -> None:
        playback, listener = self._playback, self._listener
        may_be_echo = self._now - self._last_audible <= self._tuning.echo_delay_seconds
        follows_a_key = self._now - self._last_key <= self._tuning.key_tone_seconds
        voiced = listener.is_the_caller(frame, may_be_echo=may_be_echo) and not follows_a_key
        if voiced and not listener.utterance and not self._keys and self._phase is not Phase.PARTING:
            talking = self._phase is Phase.TALKING
            during_reply, after_question = not (talking and playback.finished), talking and playback.reached_question
            listener.begin(Onset(self._now, self._heard(), during_reply, after_question), self._turn)
        listener.hear(frame, voiced, playback.words_in_the_air if voiced and may_be_echo else [])

    def _press(self, digit: str) -> None:
        self._last_key = self._now
        # A lone # follows a number that was already complete.
        if self._phase is Phase.PARTING or (digit == "#" and not self._keys):
            return
        self._listener.drop()
        keys = self._keys or Pressed("", self._heard())
        if not keys.digits.endswith("#"):
            self._keys = Pressed((keys.digits + digit)[:32], keys.heard)

    # What to do about it, in each phase

    def _talk(self) -> None:
        tuning, turn = self._tuning, self._turn
        if self._keys:
            self._collect_keys(self._keys)
        elif self._listener.utterance:
            if ended := self._listener.listen(turn, self._playback, self._now):
                self._hand_over(ended)
        elif self._idle_seconds >= (tuning.patient_no_input_seconds if turn.patient else tuning.no_input_seconds):
            self._hand_over(TakeTurn(Silence(self._heard())))
        if self._phase is not Phase.TALKING:
            return
        between_turns = self._playback.finished and not (self._listener.utterance or self._keys)
        if self._now >= tuning.longest_call_seconds + (0 if between_turns else tuning.overtime_seconds):
            self._out_of_time = True
            self._say_last(self.phrases.too_long)
        else:
            self._speak()

    def _think(self) -> None:
        tuning, utterance = self._tuning, self._listener.utterance
        self._listener.recognise(self._turn, hung_up=self._hung_up)
        if self._now - self._thinking_since >= tuning.turn_deadline_seconds:
            self._apologise()
        elif not self._hung_up and not (utterance and utterance.silence_seconds < tuning.blip_seconds):
            if self._now >= self._holding_due:
                self._holding_due = self._now + tuning.holding_again_seconds
                self._begin([Clause(text) for text in split_clauses(self.phrases.holding)])
            self._actions += self._playback.send()

    def _part(self) -> None:
        if not self._playback.finished:
            self._speak()
            return
        if self._out_of_time:
            self._actions.append(TakeTurn(HungUp(heard=self._heard())))
        self._finish()

    def _hand_over_last_words(self) -> None:
        if (last_words := self._listener.last_words(self._turn, self._heard())) is None:
            return
        if not self._turn.ended:
            self._actions.append(TakeTurn(last_words))
        self._finish()

    # The keypad, and handing a turn over

    def _collect_keys(self, keys: Pressed) -> None:
        self._actions += self._playback.stop()
        is_whole = keys.digits.endswith("#") or len(keys.digits) >= self._turn.keypad_digits
        if is_whole or self._now - self._last_key >= self._tuning.key_pause_seconds:
            self._keys = None
            self._hand_over(TakeTurn(Pressed(keys.digits.removesuffix("#"), keys.heard)))

    def _heard(self) -> int:
        return 0 if self._phase is Phase.THINKING else self._playback.parts_heard

    def _hand_over(self, theirs: TakeTurn) -> None:
        self._cut_reply()
        self._playback = Playback(next(self._numbers), [])
        self._phase = Phase.THINKING
        if theirs.waited_seconds is None:
            self._listener.forget_last_turn()
        self._thinking_since = self._now
        self._holding_due = self._now + self._tuning.holding_after_seconds
        self._actions.append(theirs)

    # Our side

    def _reply(self, turn: Turn) -> None:
        self._turn, self._phase, self._reply_began = turn, Phase.TALKING, False
        if turn.follow != "listen":
            self._phase, self._keys = Phase.PARTING, None
            self._listener.drop()
        news, self._owed_news = self._owed_news, []
        self._begin([*news, *clauses_of(turn)], len(turn.parts))

    def _begin(self, clauses: list[Clause], parts: int = 0) -> None:
        self._playback = Playback(next(self._numbers), clauses, parts)
        self._idle_seconds = self._stalled_seconds = 0.0
        if not self._hung_up:
            texts = tuple(clause.text for clause in clauses)
            self._actions.append(Synthesise(self._playback.number, texts, self._turn.pace))

    def _speak(self) -> None:
        if self._stalled_seconds >= self._tuning.synthesis_deadline_seconds:
            self._apologise()
        elif not self._caller_has_floor() and (audio := self._playback.send()):
            self._actions += audio
            if not self._reply_began:
                self._reply_began = True
                self._actions.append(ReplyBegan(self._turn.number))

    def _caller_has_floor(self) -> bool:
        return self._listener.holds_back(self._playback) if self._listener.utterance else self._keys is not None

    def _cut_reply(self) -> None:
        self._actions += self._playback.stop()
        self._owed_news = self._playback.unheard_news or self._owed_news

    def _apologise(self) -> None:
        if self._in_trouble:  # not even the apology can be spoken
            self._finish()
            return
        self._in_trouble = True
        self._say_last(self.phrases.trouble)

    def _say_last(self, phrase: str) -> None:
        self._cut_reply()
        self._listener.drop()
        self._phase, self._keys, self._reply_began = Phase.PARTING, None, True
        self._begin([*self._owed_news, *(Clause(text) for text in split_clauses(phrase))])

    def _finish(self) -> None:
        self._listener.drop()
        self._phase = Phase.OVER
        self._actions.append(Finish())
