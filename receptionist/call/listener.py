"""The caller's side of the floor: which sound is theirs, and when it has become a turn. It has no I/O either."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from receptionist.agent.inputs import HungUp, Said
from receptionist.call.end_of_turn import is_objection, seconds_to_spare, silence_needed
from receptionist.call.events import Acknowledge, Action, Clear, Nod, TakeTurn, Understand, Understood
from receptionist.call.interruptions import Line, is_only_chatter, only_acknowledges
from receptionist.call.playback import Playback
from receptionist.call.room import Room
from receptionist.call.tuning import Tuning
from receptionist.call.utterance import Onset, Utterance
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import ASKING_CONSENT, Asked, Meaning
from receptionist.speech.detector import FRAME_SECONDS, Frame

_TAKES_FEW_WORDS = {*ASKING_CONSENT, Asked.DATE, Asked.TIME, Asked.DATE_TIME, Asked.STAFF, Asked.WHICH_BOOKING}


@dataclass(frozen=True)
class _Handed:
    """The words behind the current reply, in case the caller had not finished."""

    said: Said
    ended_at_seconds: float
    at_read_back: bool
    frames: list[Frame]


class Listener:
    """`turn` is always the latest that we took, and so holds the open question."""

    def __init__(self, tuning: Tuning, jobs: Iterator[int], act: Callable[[Iterable[Action]], None]) -> None:
        self.utterance: Utterance | None = None
        self._tuning = tuning
        self._jobs = jobs
        self._act = act
        self._line = Line(tuning)
        self._room = Room(tuning)
        self._lead_in: deque[Frame] = deque(maxlen=round(tuning.lead_in_seconds / FRAME_SECONDS))
        self._handed: _Handed | None = None
        self._acknowledging = False
        self._cut_pause_seconds = 0.0  # the longest pause of theirs that we took for an end

    # Sound

    def is_the_caller(self, frame: Frame, *, may_be_echo: bool) -> bool:
        self._room.hear(frame)
        return (
            self._is_speech(frame)
            and frame.level >= self._room.ceiling
            and not (may_be_echo and frame.level < self._line.echo_ceiling)
            and not (self.utterance and self._is_too_long(self.utterance))
        )

    def begin(self, onset: Onset, turn: Turn) -> None:
        before = self._just_handed_over(turn, onset.at_seconds)
        onset = replace(onset, rejoins=bool(before))
        self.utterance = Utterance(onset, [*before, *self._lead_in], self._jobs, self._tuning)

    def hear(self, frame: Frame, voiced: bool, our_words: list[str]) -> None:
        """`our_words` are those that this frame could be an echo of."""
        if utterance := self.utterance:
            is_speech = self._is_speech(frame)
            self._act(utterance.hear(frame, voiced))
            utterance.ends_in_noise |= is_speech and (frame.level < self._room.ceiling or utterance.is_cut_short)
            utterance.our_words.update(dict.fromkeys(our_words))
        self._lead_in.append(frame)

    def recognise(self, turn: Turn, *, hung_up: bool = False) -> None:
        if not (utterance := self.utterance):
            return
        ended = hung_up or self._is_too_long(utterance)
        if ended or utterance.voiced_seconds >= self._tuning.shortest_speech_seconds:
            self._act(utterance.recognise(turn.asked, ended=ended, noisy=self._room.is_noisy))
        if utterance.silence_seconds >= self._tuning.recognition_deadline_seconds:
            self._act(utterance.give_up())

    def holds_back(self, playback: Playback) -> bool:
        """Whether a reply that is not playing must wait."""
        if not (utterance := self.utterance) or playback.audible:
            return False
        return utterance.understood is not None or self._line.is_worth_stopping_for(utterance, playback.stops)

    def drop(self) -> None:
        if self.utterance:
            self._act(self.utterance.give_up())
            self.utterance, self._acknowledging = None, False

    def _is_speech(self, frame: Frame) -> bool:
        tuning = self._tuning
        in_speech = self.utterance is not None and self.utterance.silence_seconds == 0
        return frame.speech >= (tuning.speech_lasts_probability if in_speech else tuning.speech_begins_probability)

    def _may_be_the_room(self, utterance: Utterance, turn: Turn) -> bool:
        tuning = self._tuning
        longest = tuning.longest_answer_seconds if turn.asked in _TAKES_FEW_WORDS else tuning.longest_talk_seconds
        return self._room.may_have_taken_over(utterance, self._line.caller_pitch, longest)

    def _is_too_long(self, utterance: Utterance) -> bool:
        return utterance.is_cut_short or utterance.seconds >= self._tuning.longest_utterance_seconds

    # Words

    def listen(self, turn: Turn, playback: Playback, now: float) -> TakeTurn | None:
        """The caller's turn, once it is over."""
        tuning = self._tuning
        if not (utterance := self.utterance):
            return None
        if self._acknowledging and not utterance.silence_seconds:
            self._acknowledging = False
            self._act([Clear()])
        if self._room.learn_from(utterance, self._line.caller_level):
            if utterance.level < self._room.ceiling:
                return self._hear_only_the_room(utterance)
            self._act(utterance.leave_out(self._room.ceiling))
        elif not (utterance.silence_seconds or turn.patient) and self._may_be_the_room(utterance, turn):
            utterance.is_cut_short = True
        is_long_enough = utterance.voiced_seconds >= tuning.barge_in_seconds
        if is_long_enough and self._line.is_worth_stopping_for(utterance, playback.stops):
            self._act(playback.stop())
        self._nod(utterance, playback)
        self.recognise(turn)
        must_be_clear = utterance.onset.during_reply or turn.asked == Asked.CONFIRM or self._room.is_noisy
        if (text := utterance.text) is None:
            if utterance.voiced_seconds < tuning.shortest_speech_seconds:
                self._drop_after(utterance, tuning.blip_seconds)
        elif self._line.is_echo(utterance):
            self._line.learn_echo(utterance)
            self.drop()
        elif not text or (must_be_clear and self._line.is_background(utterance)):
            return self._hear_no_words(utterance)
        elif utterance.understood or utterance.silence_seconds >= tuning.recognition_deadline_seconds:
            return self._hear_words(utterance, utterance.understood or Understood(text, Meaning()), turn, playback, now)
        elif not utterance.understanding_asked:
            utterance.understanding_asked = True
            self._act([Understand(text, turn.asked)])
        return None

    def last_words(self, turn: Turn, heard: int) -> HungUp | None:
        """Of a caller who has hung up. None while they are being recognised."""
        if not (utterance := self.utterance):
            return HungUp(heard=heard)
        self.recognise(turn, hung_up=True)
        if (text := utterance.text) is None:
            return None
        is_unclear = turn.asked == Asked.CONFIRM and self._may_hide_a_no(utterance)
        if is_unclear or self._line.is_echo(utterance) or self._line.is_background(utterance):
            return HungUp(heard=heard)
        return HungUp(text, utterance.onset.heard)

    def _hear_only_the_room(self, utterance: Utterance) -> TakeTurn | None:
        """A reply that it held up goes on. An answer may have been drowned in it."""
        self.drop()
        return None if utterance.onset.during_reply else TakeTurn(Said("", utterance.onset.heard, drowned=True))

    def _hear_no_words(self, utterance: Utterance) -> TakeTurn | None:
        tuning = self._tuning
        if utterance.onset.during_reply or utterance.voiced_seconds < tuning.shortest_wordless_seconds:
            self._drop_after(utterance, tuning.blip_seconds)
        elif utterance.silence_seconds >= tuning.consent_seconds:  # words often follow a cleared throat
            self.drop()
            return TakeTurn(Said("", utterance.onset.heard))
        return None

    def _hear_words(
        self, utterance: Utterance, words: Understood, turn: Turn, playback: Playback, now: float
    ) -> TakeTurn | None:
        tuning, meaning, silence = self._tuning, words.meaning, utterance.silence_seconds
        if only_acknowledges(utterance, meaning, turn, news_unheard=bool(playback.unheard_news)):
            self._drop_after(utterance, tuning.after_their_nod_seconds)
            return None
        self._act(playback.stop())
        said = Said(words.text, utterance.onset.heard, doubted=utterance.doubted)
        at_read_back = turn.asked == Asked.CONFIRM
        needed = silence_needed(turn, meaning, words.odds_of_more, tuning, self._cut_pause_seconds)
        if earlier := self._continued_by(utterance, turn):
            whole = said.text if utterance.onset.rejoins else f"{earlier.said.text.rstrip('.?!')} {said.text}"
            said = Said(whole, earlier.said.heard, continues=True, doubted=earlier.said.doubted | said.doubted)
            at_read_back = earlier.at_read_back
            needed = max(needed, tuning.consent_seconds if at_read_back else 0)
        if utterance.is_cut_short and not at_read_back:
            needed = 0  # no silence is coming
        needed = max(needed, tuning.complete_seconds, tuning.noisy_seconds if self._room.is_noisy else 0)
        if silence < needed:
            if turn.asked == Asked.CONFIRM and meaning.answer == "yes" and not (earlier or meaning.unfinished):
                self._acknowledge(utterance)
            return None
        is_unclear_consent = at_read_back and self._may_hide_a_no(utterance) and not is_objection(meaning)
        if is_unclear_consent or is_only_chatter(utterance, meaning):
            said = Said("", said.heard, drowned=True)
        if earlier:
            pause = utterance.onset.at_seconds - earlier.ended_at_seconds
            self._cut_pause_seconds = max(self._cut_pause_seconds, pause)
        self._line.learn_caller(utterance)
        self.drop()
        self._lead_in.clear()  # or its last word would be heard again at the start of the next
        said = replace(said, spare_seconds=seconds_to_spare(silence, tuning))
        self._handed = _Handed(said, now - silence, at_read_back, utterance.as_one_piece) if said.text else None
        return TakeTurn(said, silence, needed)

    def _may_hide_a_no(self, utterance: Utterance) -> bool:
        """A quiet "no, wait" would be lost in the room, or under our nod on a speakerphone."""
        return utterance.ends_in_noise or bool(utterance.nods and self._line.echo_ceiling)

    def _nod(self, utterance: Utterance, playback: Playback) -> None:
        """A long story cannot be told from a talker who sounds like the caller, and a nod is right for both."""
        if playback.audible:
            utterance.unanswered_seconds = 0.0
        elif utterance.unanswered_seconds >= self._tuning.nod_after_seconds and not utterance.silence_seconds:
            self._act([Nod(utterance.nods)])
            utterance.nods, utterance.unanswered_seconds = utterance.nods + 1, 0.0

    def _acknowledge(self, utterance: Utterance) -> None:
        """Not where our own sound, or the room's, could hide a "no, wait"."""
        is_due = not utterance.acknowledged and utterance.silence_seconds >= self._tuning.acknowledge_after_seconds
        if is_due and not (self._line.echo_ceiling or self._room.is_noisy):
            utterance.acknowledged = self._acknowledging = True
            self._act([Acknowledge()])

    def _drop_after(self, utterance: Utterance, silence_seconds: float) -> None:
        if utterance.silence_seconds >= silence_seconds:
            self.drop()

    # A caller who had not finished

    def forget_last_turn(self) -> None:
        """Something other than words has come between, so nothing can continue it."""
        self._handed = None

    def _just_handed_over(self, turn: Turn, now: float) -> list[Frame]:
        """A turn that ended within a phrase ("thirty... first") is misheard in halves, but not as a whole."""
        earlier = self._handed
        if not earlier or earlier.said.continues or earlier.at_read_back or turn.wrote:
            return []
        return earlier.frames if now - earlier.ended_at_seconds <= self._tuning.same_breath_seconds else []

    def _continued_by(self, utterance: Utterance, turn: Turn) -> _Handed | None:
        earlier, onset = self._handed, utterance.onset
        if not earlier or turn.wrote or not onset.during_reply:
            return None
        return earlier if onset.at_seconds - earlier.ended_at_seconds <= self._tuning.continuation_seconds else None
