"""A stretch of the caller's speech, from its first sound until it is dealt with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from receptionist.call.events import Abandon, Action, Draft, Hurry, Recognise, Understood
from receptionist.call.tuning import Tuning
from receptionist.speech.detector import FRAME_SECONDS, Frame
from receptionist.speech.engines import Transcript

_BUMP_FRAMES = 4  # a knock on the handset may fill these, but a voice fills more


@dataclass(frozen=True)
class Onset:
    """How things stood when the caller began."""

    at_seconds: float
    heard: int
    during_reply: bool  # the reply was being prepared or played
    after_question: bool
    rejoins: bool = False  # its audio begins with that of the turn just handed over


@dataclass
class _Piece:
    """Audio that is recognised in one go."""

    level: float
    transcript: Transcript | None = None


class Utterance:
    def __init__(self, onset: Onset, lead_in: Iterable[Frame], jobs: Iterator[int], tuning: Tuning) -> None:
        self.onset = onset
        self.seconds = 0.0
        self.voiced_seconds = 0.0
        self.our_words: dict[str, None] = {}  # the clauses that we were saying meanwhile, in order
        self.understood: Understood | None = None
        self.understanding_asked = False
        self.acknowledged = False
        self.nods = 0
        self.unanswered_seconds = 0.0  # since it began, or since we last made a sound
        self.is_wordless = False  # seconds of it held no word
        self.ends_in_noise = False  # the room has been heard since the caller's last word
        self.is_cut_short = False  # what still sounds may not be the caller, and is not waited for
        self._jobs = jobs
        self._tuning = tuning
        self._frames = list(lead_in)
        self._loudest = [0.0]  # levels, in falling order
        self._start = 0  # of the open piece, in frames
        self._drafted_until = len(self._frames)
        self._piece_voiced = False
        self._piece_job: int | None = None
        self._pieces: dict[int, _Piece] = {}  # by job, in the order spoken
        self._check_job: int | None = None
        self._hurried: set[int] = set()
        self._has_faded = False
        self._silent_audio_seconds = 0.0
        self._missing_audio_seconds = 0.0

    @property
    def level(self) -> float:
        return self._loudest[0]

    @property
    def steady_level(self) -> float:
        return self._loudest[-1]

    @property
    def silence_seconds(self) -> float:
        return self._silent_audio_seconds + self._missing_audio_seconds

    @property
    def text(self) -> str | None:
        """None until all that was said has been recognised."""
        if (self._piece_voiced and self._piece_job is None) or self._unfinished_jobs():
            return None
        return " ".join(transcript.text for transcript in self._transcripts() if transcript.text)

    @property
    def doubted(self) -> frozenset[str]:
        return frozenset(word for transcript in self._transcripts() for word in transcript.doubted)

    @property
    def as_one_piece(self) -> list[Frame]:
        """Empty if it was split."""
        return [] if self._start else self._frames

    def first(self, seconds: float) -> list[Frame]:
        return self._frames[: _frames_in(seconds)]

    def last(self, seconds: float) -> list[Frame]:
        return self._frames[-_frames_in(seconds) :]

    def hear(self, frame: Frame, voiced: bool) -> list[Action]:
        self.seconds += FRAME_SECONDS
        self.unanswered_seconds += FRAME_SECONDS
        self._frames.append(frame)
        # Energy alone would fire on every stop consonant, and a wasted job delays the one that counts.
        self._has_faded = not voiced and frame.level < self.level * self._tuning.faded_level_ratio
        if not voiced:
            self._silent_audio_seconds += FRAME_SECONDS
            # Frames that were only late must not count the same silence twice.
            self._missing_audio_seconds = max(self._missing_audio_seconds - FRAME_SECONDS, 0)
            return []
        self.voiced_seconds += FRAME_SECONDS
        self._loudest = sorted([*self._loudest, frame.level], reverse=True)[: _BUMP_FRAMES + 1]
        self._piece_voiced, self.ends_in_noise = True, False
        self._silent_audio_seconds = self._missing_audio_seconds = 0.0
        return self._reopen()

    def wait(self, seconds: float) -> None:
        self.seconds += seconds
        self._missing_audio_seconds += seconds

    def recognise(self, asked: str, *, ended: bool, noisy: bool) -> list[Action]:
        """Draft during speech, start in earnest at the first short pause, and split long speech at a longer one."""
        tuning, actions = self._tuning, list[Action]()
        piece_seconds = (len(self._frames) - self._start) * FRAME_SECONDS
        full = piece_seconds >= tuning.longest_piece_seconds
        if noisy:  # the soft end of a word is as quiet as the room
            paused = self.silence_seconds >= tuning.noisy_recognise_after_seconds
        else:
            paused = self._has_faded or self.silence_seconds >= tuning.recognise_after_seconds
        if self._piece_voiced and self._piece_job is None:
            if paused or full or ended:
                self._piece_job = next(self._jobs)
                self._pieces[self._piece_job] = _Piece(max(frame.level for frame in self._frames[self._start :]))
                actions.append(Recognise(self._piece_job, self._audio(), asked))
            elif self.seconds >= tuning.room_seconds and self._check_job is None and not self._pieces:
                self._check_job = next(self._jobs)  # are these words at all?
                actions.append(Recognise(self._check_job, self._audio(), asked))
            elif len(self._frames) - self._drafted_until >= _frames_in(tuning.draft_every_seconds):
                actions.append(Draft(self._audio(), asked))
        if actions:
            self._drafted_until = len(self._frames)
        is_long = piece_seconds >= tuning.split_after_seconds and self.silence_seconds >= tuning.split_pause_seconds
        if full or (is_long and paused):
            self._start, self._piece_voiced, self._piece_job = len(self._frames), False, None
        if ended or self.silence_seconds >= tuning.complete_seconds:
            waited_for = [job for job in self._unfinished_jobs() if job not in self._hurried]
            self._hurried.update(waited_for)
            actions += map(Hurry, waited_for)
        return actions

    def transcribed(self, job: int, transcript: Transcript) -> None:
        if (piece := self._pieces.get(job)) and piece.transcript is None:
            piece.transcript = transcript
        if self.seconds >= self._tuning.room_seconds and (self.text == "" or job == self._check_job):
            self.is_wordless = not (transcript.text or any(each.text for each in self._transcripts()))

    def leave_out(self, ceiling: float) -> list[Action]:
        """Forget the sound no louder than this before the caller's first word, and after their last."""
        actions, frames = self._reopen(), self._frames
        for job in [job for job, piece in self._pieces.items() if piece.level < ceiling]:
            actions += [Abandon(job)] if self._pieces.pop(job).transcript is None else []
        last = max(index for index, frame in enumerate(frames) if frame.level >= ceiling)
        first = next((index for index in range(self._start, last + 1) if frames[index].level >= ceiling), None)
        self._silent_audio_seconds = (len(frames) - 1 - last) * FRAME_SECONDS
        self._piece_voiced, self.ends_in_noise = first is not None, True
        if first is not None:
            self._start = max(self._start, first - _frames_in(self._tuning.lead_in_seconds))
            del frames[last + _frames_in(self._tuning.noisy_recognise_after_seconds) :]
        return actions

    def give_up(self) -> list[Action]:
        """Go on with the words that we have."""
        jobs = self._unfinished_jobs()
        for job in jobs:
            self._pieces[job].transcript = Transcript()
        return [Abandon(job) for job in jobs]

    def _reopen(self) -> list[Action]:
        """The open piece has changed, so what was made of it no longer holds."""
        self.understood, self.understanding_asked = None, False
        if (outdated := self._piece_job) is None:
            return []
        self._piece_job = None
        return [Abandon(outdated)] if self._pieces.pop(outdated).transcript is None else []

    def _audio(self) -> bytes:
        return b"".join(frame.mulaw for frame in self._frames[self._start :])

    def _transcripts(self) -> list[Transcript]:
        return [piece.transcript for piece in self._pieces.values() if piece.transcript]

    def _unfinished_jobs(self) -> list[int]:
        return [job for job, piece in self._pieces.items() if piece.transcript is None]


def _frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)
