"""A call on virtual time: the real floor, with a scripted line, recogniser, voice and agent around it."""

import heapq
import itertools
from collections import deque

from receptionist.call import events
from receptionist.call.floor import Floor, Phrases
from receptionist.call.transport import Closed, Key, Played
from receptionist.call.tuning import Tuning
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import Answer, Meaning, Request, Steer, Waitlist
from receptionist.speech.detector import FRAME_SAMPLES, FRAME_SECONDS, Frame
from receptionist.speech.engines import Transcript

PHRASES = Phrases(holding="One moment.", trouble="Something went wrong.", too_long="We are out of time.")
SECONDS_A_WORD = 0.3


def turn(*parts, asked="open", **details):
    return Turn("call", 0, parts, asked, **details)


class Timeline:
    """Audio carries its own text: a frame of speech holds the number of what was said, a clause its words."""

    def __init__(self, first_turn, *replies, tuning=None):
        self.now = 0.0
        self.recognition_seconds = 0.25
        self.synthesis_seconds = 0.0
        self.agent_seconds = 0.02
        self.marks_return = True
        self.voice_works = True
        self.inputs = []
        self.input_times = []
        self.sent = []  # clauses given to the line
        self.heard = []  # clauses played to their end
        self.clears = []
        self.recognised_seconds = []
        self.drafted_seconds = []
        self.acknowledgements = []
        self.nods = []
        self.finished_at = None
        self._replies = deque(replies)
        self._sayings = []
        self._meanings = {}
        self._due = []
        self._order = itertools.count()
        self._queue = deque()  # of (when it will have played, mark or clause, its text)
        self._floor = Floor(first_turn, PHRASES, tuning or Tuning())
        self._perform(self._floor.start())

    def say(
        self,
        text,
        seconds=0.5,
        level=0.2,
        answer=None,
        task=None,
        move=None,
        unfinished=False,
        unsure=False,
        steady=False,
        pitch=0.0,
        need=None,
        **details,
    ):
        acts = [kind(value) for kind, value in ((Answer, answer), (Request, task), (Steer, move)) if value]
        acts += [need] if need else []
        if not acts and not unsure:
            acts = [Waitlist("check")]  # something that was understood, and is no number
        self._meanings[text] = Meaning(tuple(acts), text, unfinished).giving(**details)
        self._sayings.append(text)
        audio = bytes([len(self._sayings) - 1]) * FRAME_SAMPLES
        # One voice falls between its syllables, and a crowd does not.
        syllable = [Frame(audio, 0.9, level * share, pitch=pitch) for share in ((1,) if steady else (1, 1, 1, 0.2))]
        for frame in itertools.islice(itertools.cycle(syllable), round(seconds / FRAME_SECONDS)):
            self._run(FRAME_SECONDS, frame)

    def cough(self, seconds=0.6):
        self.say("", seconds)

    def wait(self, seconds, level=0.0):
        self._run(seconds, Frame(b"\xff" * FRAME_SAMPLES, 0.0, level))

    def stall(self, seconds):
        self._run(seconds, events.Tick(FRAME_SECONDS))

    def wait_until(self, condition):
        for _ in range(2000):
            if condition():
                return
            self.wait(FRAME_SECONDS)
        raise AssertionError("it never happened")

    def listen_to(self, clause):
        self.wait_until(lambda: self.heard[-1:] == [clause])

    def press(self, digits):
        for digit in digits:
            self._tell(Key(digit))
            self.wait(0.2)

    def close(self, hung_up):
        self._tell(Closed(hung_up))
        self._queue.clear()

    def _run(self, seconds, event):
        for _ in range(round(seconds / FRAME_SECONDS)):
            self.now += FRAME_SECONDS
            self._tell(event)
            while self._queue and self._queue[0][0] <= self.now:
                _, kind, text = self._queue.popleft()
                if kind == "clause" and text:
                    self.heard.append(text)
                elif kind == "mark" and self.marks_return:
                    self._tell(Played(text))
            while self._due and self._due[0][0] <= self.now:
                self._tell(heapq.heappop(self._due)[2])

    def _tell(self, event):
        self._perform(self._floor.handle(event))

    def _later(self, seconds, event):
        heapq.heappush(self._due, (self.now + seconds, next(self._order), event))

    def _perform(self, actions):
        for action in actions:
            assert self.finished_at is None
            queue_ends = self._queue[-1][0] if self._queue else self.now
            match action:
                case events.Play(mulaw):
                    text = mulaw.rstrip(b"\xff").decode()
                    self.sent += [text] if text else []
                    self._queue.append((queue_ends + len(mulaw) / 8000, "clause", text))
                case events.Mark(name):
                    self._queue.append((queue_ends, "mark", name))
                case events.Clear():
                    self.clears.append(self.now)
                    for _, kind, name in self._queue:
                        if kind == "mark":
                            self._later(0.05, Played(name))
                    self._queue.clear()
                case events.Recognise(job, mulaw):
                    self.recognised_seconds.append(len(mulaw) / 8000)
                    text = " ".join(self._sayings[number] for number in dict.fromkeys(mulaw) if number != 255)
                    self._later(self.recognition_seconds, events.Transcribed(job, Transcript(text.strip())))
                case events.Draft(mulaw):
                    self.drafted_seconds.append(len(mulaw) / 8000)
                case events.Acknowledge():
                    self.acknowledgements.append(self.now)
                case events.Nod():
                    self.nods.append(self.now)
                case events.Understand(text):
                    self._later(0, events.Understood(text, self._meaning_of(text)))
                case events.Synthesise(reply) if not self.voice_works:
                    self._later(0, events.SynthesisFailed(reply))
                case events.Synthesise(reply, clauses):
                    for index, clause in enumerate(clauses):
                        audio = clause.encode().ljust(round(len(clause.split()) * SECONDS_A_WORD * 8000), b"\xff")
                        self._later(self.synthesis_seconds * (index + 1), events.Synthesised(reply, index, audio))
                case events.TakeTurn(what):
                    self.inputs.append(what)
                    self.input_times.append(self.now)
                    reply = self._replies.popleft() if self._replies else turn("Go on.")
                    self._later(self.agent_seconds, events.Answered(reply) if reply else events.TurnFailed())
                case events.Finish():
                    self.finished_at = self.now

    def _meaning_of(self, text):
        """That of the last words in it."""
        return next(meaning for said, meaning in reversed(self._meanings.items()) if said and text.endswith(said))
