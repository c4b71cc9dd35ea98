"""Tells the voice at the phone from a room full of others, a television or music, by level and pitch."""

from collections.abc import Sequence

from receptionist.call.tuning import Tuning
from receptionist.call.utterance import Utterance
from receptionist.speech.detector import FRAME_SECONDS, Frame, pitch_of

_LEAST_SHARE_OF_SPEECH = 0.4
_FIRST_WORDS_SECONDS = 2.0  # of an utterance, which show whose it is
_HEADROOM = 1.25  # the room will sometimes be louder than in the seconds that we judged


class Room:
    """It is taken for quiet until a sound goes on and on that cannot be the caller."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self._quiet_seconds = 0.0
        self._gone_after_seconds = 0.0
        self.ceiling = 0.0  # quieter frames are not the caller

    @property
    def is_noisy(self) -> bool:
        return self.ceiling > 0

    def hear(self, frame: Frame) -> None:
        is_quiet = frame.level < self.ceiling * self._tuning.room_gone_ratio
        self._quiet_seconds = self._quiet_seconds + FRAME_SECONDS if is_quiet else 0.0
        if self._quiet_seconds >= self._gone_after_seconds:
            self.ceiling = self._gone_after_seconds = 0.0

    def learn_from(self, utterance: Utterance, caller_level: float | None) -> bool:
        """Whether the utterance has turned out to end in the room's sound, or to be nothing else."""
        return self._shut_out(self._of_the_room(utterance, caller_level), self._tuning.room_gone_seconds)

    def may_have_taken_over(self, utterance: Utterance, caller_pitch: float | None, longest_seconds: float) -> bool:
        """If so, that talk is not listened to for now, or it would hold up our reply in its turn."""
        tuning, (seconds, share) = self._tuning, self._tuning.doubtful_talk
        if utterance.seconds <= seconds:
            return False
        lately = utterance.last(seconds)
        is_doubtful = (
            utterance.voiced_seconds >= longest_seconds
            or utterance.onset.at_seconds <= tuning.there_first_seconds
            or _fainter_talk(utterance, seconds, share, tuning)
            or _is_another_voice(utterance, caller_pitch, tuning)
        )
        return self._shut_out(lately if is_doubtful else (), tuning.doubtful_gone_seconds)

    def _shut_out(self, frames: Sequence[Frame], until_quiet_for_seconds: float) -> bool:
        if frames:
            self.ceiling = max(self.ceiling, _HEADROOM * _peak(frames))
            self._gone_after_seconds = max(self._gone_after_seconds, until_quiet_for_seconds)
        return bool(frames)

    def _of_the_room(self, utterance: Utterance, caller_level: float | None) -> Sequence[Frame]:
        tuning = self._tuning
        if utterance.is_wordless:
            return utterance.last(utterance.seconds)
        if utterance.silence_seconds:
            return ()
        for seconds, share in tuning.far_talk:
            if lately := _fainter_talk(utterance, seconds, share, tuning):
                return lately
        if (lately := _fainter_talk(utterance, *tuning.far_crowd, tuning)) and _is_even(lately, tuning):
            return lately
        if utterance.seconds < tuning.room_seconds:
            return ()
        lately = utterance.last(tuning.room_seconds)
        if utterance.onset.at_seconds <= tuning.there_first_seconds:  # what sounds as we pick up is no answer to us
            faint = tuning.usual_level
        else:  # a first answer, however soft, is the caller's
            faint = tuning.faint_ratio * (caller_level or tuning.usual_level * utterance.onset.during_reply)
        return lately if _peak(lately) < faint or _is_even(lately, tuning) else ()


def _fainter_talk(utterance: Utterance, seconds: float, share: float, tuning: Tuning) -> Sequence[Frame]:
    if utterance.seconds <= seconds or _peak(lately := utterance.last(seconds)) >= share * utterance.steady_level:
        return ()
    talk = sum(frame.speech >= tuning.speech_lasts_probability for frame in lately)
    return lately if talk >= _LEAST_SHARE_OF_SPEECH * len(lately) else ()


def _is_another_voice(utterance: Utterance, caller_pitch: float | None, tuning: Tuning) -> bool:
    """Both halves of the last seconds must be far off, and to the same side: one shout or sigh is not enough."""
    lately = utterance.last(tuning.doubtful_talk[0])
    own = caller_pitch or pitch_of(utterance.first(_FIRST_WORDS_SECONDS))
    early, late = pitch_of(lately[: len(lately) // 2]), pitch_of(lately[len(lately) // 2 :])
    return (
        bool(own and early and late)
        and max(min(early, late) - own, own - max(early, late)) >= tuning.other_voice_semitones
    )


def _is_even(frames: Sequence[Frame], tuning: Tuning) -> bool:
    return _peak(frames) < tuning.least_contrast * sorted(frame.level for frame in frames)[len(frames) // 5]


def _peak(frames: Sequence[Frame]) -> float:
    return max(frame.level for frame in frames)
