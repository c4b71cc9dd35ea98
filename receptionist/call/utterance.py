"""A stretch of the caller's speech, from its first sound until it is dealt with."""

from collections.abc import Iterator
from dataclasses import dataclass

from receptionist.call.events import Abandon, Action, Hurry, Recognise
from receptionist.call.tuning import Tuning
from receptionist.language.meaning import Meaning
from receptionist.speech.codec import SAMPLE_RATE
from receptionist.speech.detector import FRAME_SECONDS, Frame


@dataclass(frozen=True)
class Onset:
    """How things stood when the caller began."""

    at_seconds: float
    heard: int
    during_reply: bool  # the reply was being prepared or played
    after_question: bool


class Utterance:
    def __init__(self, onset: Onset, lead_in: bytes, jobs: Iterator[int], tuning: Tuning) -> None:
        self.onset = onset
        self.seconds = 0.0
        self.voiced_seconds = 0.0
        self.level = 0.0  # of its loudest frame
        self.our_words: dict[str, None] = {}  # the clauses that we were saying meanwhile, in order
        self.meaning: Meaning | None = None
        self.understanding_asked = False
        self._jobs = jobs
        self._tuning = tuning
        self._piece = bytearray(lead_in)  # the audio since the last split
        self._piece_voiced = False
        self._piece_job: int | None = None
        self._texts: dict[int, str | None] = {}  # by job, in the order spoken
        self._hurried: set[int] = set()
        self._has_faded = False
        self._silent_audio_seconds = 0.0
        self._missing_audio_seconds = 0.0

    @property
    def silence_seconds(self) -> float:
        return self._silent_audio_seconds + self._missing_audio_seconds

    @property
    def text(self) -> str | None:
        """None until all that was said has been recognised."""
        if (self._piece_voiced and self._piece_job is None) or None in self._texts.values():
            return None
        return " ".join(text for text in self._texts.values() if text)

    def hear(self, frame: Frame, voiced: bool) -> list[Action]:
        self.seconds += FRAME_SECONDS
        self._piece += frame.mulaw
        # Energy alone would fire on every stop consonant, and a wasted job delays the one that counts.
        self._has_faded = not voiced and frame.level < self.level * self._tuning.faded_level_ratio
        if not voiced:
            self._silent_audio_seconds += FRAME_SECONDS
            # Frames that were only late must not count the same silence twice.
            self._missing_audio_seconds = max(self._missing_audio_seconds - FRAME_SECONDS, 0)
            return []
        self.voiced_seconds += FRAME_SECONDS
        self.level = max(self.level, frame.level)
        self._piece_voiced = True
        self._silent_audio_seconds = self._missing_audio_seconds = 0.0
        self.meaning, self.understanding_asked = None, False
        if (outdated := self._piece_job) is None:
            return []
        self._piece_job = None
        return [Abandon(outdated)] if self._texts.pop(outdated) is None else []

    def wait(self, seconds: float) -> None:
        self.seconds += seconds
        self._missing_audio_seconds += seconds

    def recognise(self, asked: str, *, ended: bool) -> list[Action]:
        """Start at the first short pause, and split speech that outgrows the recogniser's window."""
        tuning, actions = self._tuning, list[Action]()
        piece_seconds = len(self._piece) / SAMPLE_RATE
        full = piece_seconds >= tuning.longest_piece_seconds
        paused = self._has_faded or self.silence_seconds >= tuning.recognise_after_seconds
        if self._piece_voiced and self._piece_job is None and (paused or full or ended):
            self._piece_job = next(self._jobs)
            self._texts[self._piece_job] = None
            actions.append(Recognise(self._piece_job, bytes(self._piece), asked))
        if full or (piece_seconds >= tuning.split_after_seconds and self.silence_seconds >= tuning.split_pause_seconds):
            self._piece, self._piece_voiced, self._piece_job = bytearray(), False, None
        if ended or self.silence_seconds >= tuning.complete_seconds:
            waited_for = [job for job in self._unfinished_jobs() if job not in self._hurried]
            self._hurried.update(waited_for)
            actions += map(Hurry, waited_for)
        return actions

    def transcribed(self, job: int, text: str) -> None:
        if job in self._texts and self._texts[job] is None:
            self._texts[job] = text

    def give_up(self) -> list[Action]:
        """Go on with the words that we have."""
        jobs = self._unfinished_jobs()
        self._texts.update(dict.fromkeys(jobs, ""))
        return [Abandon(job) for job in jobs]

    def _unfinished_jobs(self) -> list[int]:
        return [job for job, text in self._texts.items() if text is None]
