"""Who has the floor. Events go in and actions come out; time is counted from the audio, never read from a clock."""

import itertools
import math
from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto

from receptionist.agent.inputs import HungUp, Input, Pressed, Said, Silence
from receptionist.call.end_of_turn import is_objection, seconds_to_spare, silence_needed
from receptionist.call.events import (
    Acknowledge,
    Action,
    Answered,
    Clear,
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
    Understand,
    Understood,
)
from receptionist.call.interruptions import Line, only_acknowledges
from receptionist.call.playback import Clause, Playback, clauses_of
from receptionist.call.room import Room
from receptionist.call.transport import Closed, Key, Played
from receptionist.call.tuning import Tuning
from receptionist.call.utterance import Onset, Utterance
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import Asked, Meaning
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


@dataclass(frozen=True)
class _Handed:
    """The words behind the current reply, in case the caller had not finished."""

    said: Said
    ended_at_seconds: float
    at_read_back: bool
    frames: list[Frame]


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

        self._line = Line(tuning)
        self._room = Room(tuning)
        self._acknowledging = False
        self._lead_in: deque[Frame] = deque(maxlen=round(tuning.lead_in_seconds / FRAME_SECONDS))
        self._utterance: Utterance | None = None
        self._handed: _Handed | None = None
        self._extra_patience_seconds = 0.0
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
        actions, self._actions = self._actions, []
        return actions

    # What has happened

    def _note(self, event: Event) -> None:
        match event:
            case Frame():
                self._pass_time(FRAME_SECONDS)
                self._hear(event)
            case Tick(seconds):
                self._pass_time(seconds)
                if self._utterance:
                    self._utterance.wait(seconds)
            case Key(digit):
                self._press(digit)
            case Played(name):
                self._playback.mark_returned(name)
            case Transcribed(job, transcript) if self._utterance:
                self._utterance.transcribed(job, transcript)
            case Understood(text, meaning) if self._utterance and self._utterance.text == text:
                self._utterance.meaning = meaning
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
        tuning, playback = self._tuning, self._playback
        may_be_echo = self._now - self._last_audible <= tuning.echo_delay_seconds
        in_speech = self._utterance is not None and self._utterance.silence_seconds == 0
        is_speech = frame.speech >= (tuning.speech_lasts_probability if in_speech else tuning.speech_begins_probability)
        self._room.hear(frame)
        voiced = (
            is_speech
            and frame.level >= self._room.ceiling
            and not (may_be_echo and frame.level < self._line.echo_ceiling)
            and self._now - self._last_key > tuning.key_tone_seconds
            and not (self._utterance and self._is_too_long(self._utterance))
        )
        if voiced and not self._utterance and not self._keys and self._phase is not Phase.PARTING:
            talking = self._phase is Phase.TALKING
            before = self._just_handed_over()
            onset = Onset(
                self._now,
                self._heard(),
                during_reply=not (talking and playback.finished),
                after_question=talking and playback.reached_question,
                rejoins=bool(before),
            )
            self._utterance = Utterance(onset, [*before, *self._lead_in], self._numbers, tuning)
        if self._utterance:
            self._actions += self._utterance.hear(frame, voiced)
            self._utterance.ends_in_noise |= is_speech and (
                frame.level < self._room.ceiling or self._utterance.is_cut_short
            )
            if voiced and may_be_echo:
                self._utterance.our_words.update(dict.fromkeys(playback.words_in_the_air))
        self._lead_in.append(frame)

    def _just_handed_over(self) -> list[Frame]:
        """A turn that ended within a phrase ("thirty... first") is misheard in halves, but not as a whole."""
        earlier = self._handed
        if not earlier or earlier.said.continues or earlier.at_read_back or self._turn.wrote:
            return []
        return earlier.frames if self._now - earlier.ended_at_seconds <= self._tuning.same_breath_seconds else []

    def _press(self, digit: str) -> None:
        self._last_key = self._now
        # A lone # follows a number that was already complete.
        if self._phase is Phase.PARTING or (digit == "#" and not self._keys):
            return
        self._drop_utterance()
        keys = self._keys or Pressed("", self._heard())
        if not keys.digits.endswith("#"):
            self._keys = Pressed((keys.digits + digit)[:32], keys.heard)

    # What to do about it, in each phase

    def _talk(self) -> None:
        tuning, turn = self._tuning, self._turn
        if self._keys:
            self._collect_keys(self._keys)
        elif self._utterance:
            self._listen(self._utterance)
        elif self._idle_seconds >= (tuning.patient_no_input_seconds if turn.patient else tuning.no_input_seconds):
            self._hand_over(Silence(self._heard()))
        if self._phase is not Phase.TALKING:
            return
        between_turns = self._playback.finished and not (self._utterance or self._keys)
        if self._now >= tuning.longest_call_seconds + (0 if between_turns else tuning.overtime_seconds):
            self._out_of_time = True
            self._say_last(self.phrases.too_long)
        else:
            self._speak()

    def _think(self) -> None:
        tuning = self._tuning
        if self._utterance:
            self._recognise(self._utterance)
        if self._now - self._thinking_since >= tuning.turn_deadline_seconds:
            self._apologise()
        elif not self._hung_up and not (self._utterance and self._utterance.silence_seconds < tuning.blip_seconds):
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
        last_words = HungUp(heard=self._heard())
        if utterance := self._utterance:
            self._recognise(utterance)
            if (text := utterance.text) is None:
                return
            is_unclear = self._turn.asked == Asked.CONFIRM and utterance.ends_in_noise
            if not (is_unclear or self._line.is_echo(utterance) or self._line.is_background(utterance)):
                last_words = HungUp(text, utterance.onset.heard)
        if not self._turn.ended:
            self._actions.append(TakeTurn(last_words))
        self._finish()

    # The caller's side

    def _collect_keys(self, keys: Pressed) -> None:
        self._actions += self._playback.stop()
        is_whole = keys.digits.endswith("#") or len(keys.digits) >= self._turn.keypad_digits
        if is_whole or self._now - self._last_key >= self._tuning.key_pause_seconds:
            self._keys = None
            self._hand_over(Pressed(keys.digits.removesuffix("#"), keys.heard))

    def _listen(self, utterance: Utterance) -> None:
        tuning = self._tuning
        if self._acknowledging and not utterance.silence_seconds:
            self._acknowledging = False
            self._actions.append(Clear())
        if self._room.learn_from(utterance, self._line.caller_level):
            if utterance.level < self._room.ceiling:
                self._hear_only_the_room(utterance)
                return
            self._actions += utterance.leave_out(self._room.ceiling)
        elif not (utterance.silence_seconds or self._turn.patient) and self._room.may_have_taken_over(utterance):
            utterance.is_cut_short = True
        if utterance.voiced_seconds >= tuning.barge_in_seconds and self._yields_to(utterance):
            self._actions += self._playback.stop()
        self._recognise(utterance)
        must_be_clear = utterance.onset.during_reply or self._turn.asked == Asked.CONFIRM or self._room.is_noisy
        if (text := utterance.text) is None:
            if utterance.voiced_seconds < tuning.shortest_speech_seconds:
                self._drop_after(utterance, tuning.blip_seconds)
        elif self._line.is_echo(utterance):
            self._line.learn_echo(utterance)
            self._drop_utterance()
        elif not text or (must_be_clear and self._line.is_background(utterance)):
            self._hear_no_words(utterance)
        elif utterance.meaning:
            self._hear_words(utterance, text, utterance.meaning)
        elif utterance.silence_seconds >= tuning.recognition_deadline_seconds:
            self._hear_words(utterance, text, Meaning())
        elif not utterance.understanding_asked:
            utterance.understanding_asked = True
            self._actions.append(Understand(text))

    def _recognise(self, utterance: Utterance) -> None:
        ended = self._hung_up or self._is_too_long(utterance)
        if ended or utterance.voiced_seconds >= self._tuning.shortest_speech_seconds:
            self._actions += utterance.recognise(self._turn.asked, ended=ended, noisy=self._room.is_noisy)
        if utterance.silence_seconds >= self._tuning.recognition_deadline_seconds:
            self._actions += utterance.give_up()

    def _hear_only_the_room(self, utterance: Utterance) -> None:
        """A reply that it held up goes on. An answer may have been drowned in it."""
        self._drop_utterance()
        if not utterance.onset.during_reply:
            self._hand_over(Said("", utterance.onset.heard, drowned=True))

    def _hear_no_words(self, utterance: Utterance) -> None:
        tuning = self._tuning
        if utterance.onset.during_reply or utterance.voiced_seconds < tuning.shortest_wordless_seconds:
            self._drop_after(utterance, tuning.blip_seconds)
        elif utterance.silence_seconds >= tuning.consent_seconds:  # words often follow a cleared throat
            self._drop_utterance()
            self._hand_over(Said("", utterance.onset.heard))

    def _hear_words(self, utterance: Utterance, text: str, meaning: Meaning) -> None:
        tuning = self._tuning
        news_unheard = bool(self._playback.unheard_news)
        if only_acknowledges(utterance, meaning, self._turn, news_unheard=news_unheard):
            self._drop_after(utterance, tuning.open_ended_seconds)
            return
        self._actions += self._playback.stop()
        said, at_read_back = (
            Said(text, utterance.onset.heard, doubted=utterance.doubted),
            self._turn.asked == Asked.CONFIRM,
        )
        needed = silence_needed(self._turn, meaning, tuning)
        if earlier := self._continued_by(utterance):
            whole, doubted = f"{earlier.said.text.rstrip('.?!')} {text}", earlier.said.doubted | said.doubted
            said = Said(text if utterance.onset.rejoins else whole, earlier.said.heard, continues=True, doubted=doubted)
            at_read_back = earlier.at_read_back
            needed = max(needed, tuning.consent_seconds if at_read_back else 0)
        least = tuning.noisy_seconds if self._room.is_noisy else tuning.complete_seconds + self._extra_patience_seconds
        if utterance.silence_seconds < max(needed, least):
            if self._turn.asked == Asked.CONFIRM and meaning.answer == "yes" and not (earlier or meaning.unfinished):
                self._acknowledge(utterance)
            return
        if at_read_back and utterance.ends_in_noise and not is_objection(meaning):
            said = Said("", said.heard, drowned=True)  # a quiet "no, wait" would be lost in the room
        if earlier:
            self._extra_patience_seconds = tuning.cut_off_extra_seconds
        self._line.learn_caller(utterance)
        self._drop_utterance()
        said = replace(said, spare_seconds=seconds_to_spare(utterance.silence_seconds, tuning))
        self._hand_over(said, utterance.silence_seconds)
        self._lead_in.clear()  # or its last word would be heard again at the start of the next
        if said.text:
            self._handed = _Handed(said, self._now - utterance.silence_seconds, at_read_back, utterance.as_one_piece)

    def _acknowledge(self, utterance: Utterance) -> None:
        """Not where our own sound, or the room's, could hide a "no, wait"."""
        is_due = not utterance.acknowledged and utterance.silence_seconds >= self._tuning.acknowledge_after_seconds
        if is_due and not (self._line.echo_ceiling or self._room.is_noisy):
            utterance.acknowledged = self._acknowledging = True
            self._actions.append(Acknowledge())

    def _continued_by(self, utterance: Utterance) -> _Handed | None:
        earlier, onset = self._handed, utterance.onset
        if not earlier or self._turn.wrote or not onset.during_reply:
            return None
        return earlier if onset.at_seconds - earlier.ended_at_seconds <= self._tuning.continuation_seconds else None

    def _is_too_long(self, utterance: Utterance) -> bool:
        tuning = self._tuning
        longest = tuning.longest_patient_utterance_seconds if self._turn.patient else tuning.longest_utterance_seconds
        return utterance.is_cut_short or utterance.seconds >= longest

    def _yields_to(self, utterance: Utterance) -> bool:
        """Whether sound alone holds our reply back, before its words are known."""
        return self._line.is_worth_stopping_for(utterance, self._playback.stops)

    def _drop_after(self, utterance: Utterance, silence_seconds: float) -> None:
        if utterance.silence_seconds >= silence_seconds:
            self._drop_utterance()

    def _drop_utterance(self) -> None:
        if self._utterance:
            self._actions += self._utterance.give_up()
            self._utterance, self._acknowledging = None, False

    def _heard(self) -> int:
        return 0 if self._phase is Phase.THINKING else self._playback.parts_heard

    def _hand_over(self, what: Input, waited_seconds: float | None = None) -> None:
        self._cut_reply()
        self._playback = Playback(next(self._numbers), [])
        self._phase, self._handed = Phase.THINKING, None
        self._thinking_since = self._now
        self._holding_due = self._now + self._tuning.holding_after_seconds
        self._actions.append(TakeTurn(what, waited_seconds))

    # Our side

    def _reply(self, turn: Turn) -> None:
        self._turn, self._phase, self._reply_began = turn, Phase.TALKING, False
        if turn.follow != "listen":
            self._phase, self._keys = Phase.PARTING, None
            self._drop_utterance()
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
        if not (utterance := self._utterance):
            return self._keys is not None
        has_words = utterance.meaning is not None
        return not self._playback.audible and (has_words or self._yields_to(utterance))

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
        self._drop_utterance()
        self._phase, self._keys, self._reply_began = Phase.PARTING, None, True
        self._begin([*self._owed_news, *(Clause(text) for text in split_clauses(phrase))])

    def _finish(self) -> None:
        self._drop_utterance()
        self._phase = Phase.OVER
        self._actions.append(Finish())
