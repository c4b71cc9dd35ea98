"""Tells the voice at the phone from a room full of others, a television or music, by level alone."""

from collections.abc import Sequence

from receptionist.call.tuning import Tuning
from receptionist.call.utterance import Utterance
from receptionist.speech.detector import FRAME_SECONDS, Frame

_LEAST_SHARE_OF_SPEECH = 0.4
_HEADROOM = 1.25  # the room will sometimes be louder than in the seconds that we judged


class Room:
    """It is taken for quiet until a sound goes on and on that cannot be the caller."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self._quiet_seconds = 0.0
        self.ceiling = 0.0  # quieter frames are not the caller

    @property
    def is_noisy(self) -> bool:
        return self.ceiling > 0

    def hear(self, frame: Frame) -> None:
        is_quiet = frame.level < self.ceiling * self._tuning.room_gone_ratio
        self._quiet_seconds = self._quiet_seconds + FRAME_SECONDS if is_quiet else 0.0
        if self._quiet_seconds >= self._tuning.room_gone_seconds:
            self.ceiling = 0.0

    def learn_from(self, utterance: Utterance, caller_level: float | None) -> bool:
        """Whether the utterance has turned out to end in the room's sound, or to be nothing else."""
        frames = self._of_the_room(utterance, caller_level)
        if frames:
            self.ceiling = max(self.ceiling, _HEADROOM * _peak(frames))
        return bool(frames)

    def may_have_taken_over(self, utterance: Utterance) -> bool:
        """If so, that talk is not listened to for now, or it would hold up our reply in its turn."""
        if frames := _fainter_talk(utterance, *self._tuning.doubtful_talk, self._tuning):
            self.ceiling = max(self.ceiling, _HEADROOM * _peak(frames))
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


def _is_even(frames: Sequence[Frame], tuning: Tuning) -> bool:
    return _peak(frames) < tuning.least_contrast * sorted(frame.level for frame in frames)[len(frames) // 5]


def _peak(frames: Sequence[Frame]) -> float:
    return max(frame.level for frame in frames)
