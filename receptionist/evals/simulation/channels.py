"""How a caller reaches us: Twilio's side of a <Gather> call, of a media stream and of a text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from twilio.twiml import TwiML

from receptionist.agent.inputs import HungUp, Input, Pressed, Said, Silence
from receptionist.conversations import Turn
from receptionist.evals.simulation.promises import Party, Promise, Request
from receptionist.evals.simulation.stage import FRONT_DESK, Process
from receptionist.evals.simulation.world import World

_APOLOGY = "something has gone wrong"
_REACTIONS = ("Liked “{}”", 'Loved "{}"', "Reacted 🙏 to “{}”", "👍 to “{}”", "Le gustó “{}”", "„{}“ gefällt mir")
_AUTOMATIC = (
    "I'm driving with Focus turned on. I'll see your message when I get where I'm going.",
    "Auto-reply: I am out of the office until Monday.",
    "This number does not accept text messages.",
)


class Line:
    def __init__(self, world: World, party: Party, name: str) -> None:
        self.world, self.party, self.name = world, party, name
        self.is_open = True
        self.reached_staff = False
        self.met_a_failure = False
        self.words = ""  # of the last reply

    def open(self) -> None:
        pass

    def send(self, did: Input, agrees: bool) -> None:
        raise NotImplementedError

    def hang_up(self) -> None:
        self.is_open = False

    def _post(self, request: Request, hook: str, fields: dict[str, str], streams: bool = False) -> TwiML:
        """As the routes do it. Twilio tries again after a crash, and may repeat any request at any later time."""
        world = self.world

        def handle(process: Process, name: str = hook) -> TwiML:
            twiml: TwiML = getattr(process.stream if streams else process.gather, name)(fields)
            return twiml

        def repeat(first: TwiML | None = None) -> None:
            world.note(f"{request.label}, repeated")
            had_failed, again = request.failed, world.attempt(request, handle)
            request.failed = had_failed
            if again and first and hook in ("gathered", "incoming_text") and request.reply:
                is_same = _words_of(again) == _words_of(first) or "I have to end this call" in _words_of(again)
                is_same |= "I have to end this call" in _words_of(first)
                world.oracles.require(is_same, Promise.NOTHING_HALF_DONE, "a repeat got another answer")

        def repeat_later(first: TwiML) -> Iterator[None]:
            for _ in range(world.random.randrange(4)):
                yield
            repeat(first)

        world.note(request.label)
        world.repeat_under_way = repeat
        twiml = world.insist(request, handle)
        world.repeat_under_way = None
        if twiml is None:
            self.met_a_failure = True
            trouble = "text_trouble" if hook == "incoming_text" else "call_trouble"
            twiml = world.attempt(Request("the last resort"), lambda process: handle(process, trouble))
        elif world.fault("webhook repeated", 0.1 if request.agrees else 0.015):
            world.actors.append(repeat_later(twiml))
        return twiml or TwiML()

    def _hear(self, words: str, reply: dict[str, Any] | None) -> None:
        """What reaches the caller must be a reply that was committed, since those have been checked."""
        self.words = words
        self.world.note(f"    {self.name} hears: {words!r}")
        require = self.world.oracles.require
        require(words, Promise.NO_CALLER_STRANDED, f"{self.name} got no answer")
        if reply and "I have to end this call" not in words:
            is_committed = words.split() == " ".join(reply["parts"]).split()
            require(is_committed, Promise.NO_FALSE_CLAIM, f"{self.name} heard a reply that was not committed")


class TextLine(Line):
    _count = 0
    _asked_before = ""
    _agreed_before = False

    def open(self) -> None:
        self.party.references = self.world.references_texted.setdefault(self.party.phone or "", set())

    def send(self, did: Input, agrees: bool) -> None:
        body = did.text if isinstance(did, Said) else did.digits if isinstance(did, Pressed) else ""
        if not body:
            return
        if self.words:
            self.maybe_send_noise(self.words, 0.3 if self.party.latest.get("asked") == "confirm" else 0.03)
        heard = self.words
        if heard.startswith("Which is that for?"):  # a letter passes the last answer on to its question
            heard, agrees = self._asked_before, self._agreed_before
        waiting = self.world.last_reply_texted.get(self.party.phone, "")
        if "That would cancel" in waiting and re.fullmatch(r"(please |I need to )cancel[ \w]*", body):
            heard, agrees = waiting, True  # asking again for just what was read back to this number agrees to it
        self._asked_before, self._agreed_before = heard, agrees
        self._count += 1
        request = Request(f"{self.name} texts {body!r}", self.party, heard=heard, agrees=agrees)
        fields = {"From": self.party.phone or "", "Body": body, "MessageSid": f"SM-{self.name}-{self._count}"}
        words = _words_of(self._post(request, "incoming_text", fields))
        if not words and self._is_barred():
            self.is_open, self.met_a_failure = False, True
            return
        self._hear(words, None if request.failed else request.reply)
        self.world.last_reply_texted[self.party.phone] = words
        self.is_open = not request.failed and self.party.latest.get("follow") == "listen"

    def post_text(self, body: str) -> str | None:
        """Words that agree to nothing. Returns the answer, or None after an apology."""
        self._count += 1
        request = Request(f"{self.name} texts {body!r}", self.party)
        fields = {"From": self.party.phone or "", "Body": body, "MessageSid": f"SM-{self.name}-{self._count}"}
        words = _words_of(self._post(request, "incoming_text", fields))
        return None if request.failed else words

    def maybe_send_noise(self, our_text: str, probability: float) -> bool:
        """A reaction or an automatic reply, which must get no answer and make no work."""
        world, phone = self.world, self.party.phone
        if world.fault("reaction", probability):
            body = world.random.choice(_REACTIONS).format(our_text)
        elif world.fault("automatic reply", probability / 3):
            body = world.random.choice(_AUTOMATIC)
        else:
            return False
        answer = self.post_text(body)
        made_work = world.ledger.has("inbox_item WHERE phone = ? AND instr(text, ?)", phone, body[:40])
        world.oracles.require(
            not (answer or made_work), Promise.NO_WRITE_WITHOUT_CONSENT, f"{body!r} was taken for words"
        )
        return True

    def _is_barred(self) -> bool:
        """Staff are told of a text that may not be answered."""
        noted = "inbox_item WHERE phone = ? AND kind IN ('opt_out', 'text_failed')"
        return self.world.ledger.has(noted, self.party.phone)


class PhoneLine(Line):
    """With `streams`, it gives the agent what the call loop would, until the stream dies and <Gather> takes over."""

    def __init__(self, world: World, party: Party, name: str, streams: bool) -> None:
        super().__init__(world, party, name)
        self._streams = streams
        self._fields = {"CallSid": f"CA-{name}", "From": party.phone or "anonymous", "CallStatus": "in-progress"}
        self._turn = ""
        self._uninterruptible = ""
        self._count = 0

    def open(self) -> None:
        request = Request(f"{self.name} rings from {self._fields['From']}", self.party)
        twiml = self._post(request, "incoming_call", self._fields, self._streams)
        self._streams = _verb(twiml, "Connect") is not None
        if self._streams:
            self._hear(" ".join(self.party.latest["parts"]), self.party.latest)
        else:
            self._follow(twiml, request)

    def send(self, did: Input, agrees: bool) -> None:
        interrupts = not isinstance(did, Silence) and self.world.fault("caller interrupts", 0.08)
        if self._streams:
            self._send_on_stream(did, agrees, interrupts)
            return
        heard = self._uninterruptible if interrupts else self.words
        request = Request(f"{self.name}: {_describe(did)}", self.party, heard=heard, agrees=agrees)
        fields = self._fields | {"turn": self._turn}
        fields |= {"Digits": did.digits} if isinstance(did, Pressed) else {"SpeechResult": getattr(did, "text", "")}
        if isinstance(did, HungUp) or self.world.fault("hang-up overtakes the last words", 0.005):
            self.hang_up()
            self._post(request, "gathered", fields)
        else:
            self._follow(self._post(request, "gathered", fields), request)

    def hang_up(self) -> None:
        """Twilio reports the end of every call, whoever ended it."""
        if self._fields["CallStatus"] != "completed":
            self.is_open, self._fields = False, self._fields | {"CallStatus": "completed"}
            self._post(Request(f"{self.name}'s call ends", self.party, hangs_up=True), "call_status", self._fields)

    def _send_on_stream(self, did: Input, agrees: bool, interrupts: bool) -> None:
        world, parts = self.world, self.party.latest["parts"]
        played = world.random.randrange(len(parts)) if interrupts else len(parts)
        did, self._count = replace(did, heard=played), self._count + 1
        label = f"{self.name}, after {played} of {len(parts)} parts: {_describe(did)}"
        request = Request(label, self.party, False, " ".join(parts[:played]), agrees, isinstance(did, HungUp))
        world.note(label)
        is_speech = isinstance(did, Said) and bool(did.text)
        conversation, key = self.party.conversation_id or "", f"stream-{self._count}"
        turn = world.attempt(request, lambda process: process.conversations.take_turn(conversation, did, key))
        if request.hangs_up:
            self.hang_up()
            return
        if turn:
            self._hear(" ".join(turn.parts), request.reply)
        if turn and turn.follow != "listen" and is_speech:
            timing = partial(_record_timing, turn)
            world.attempt(Request("timing"), timing)
        if turn is None or turn.follow != "listen" or world.fault("stream dies", 0.01):
            self._streams = False
            after = Request(f"{self.name}'s stream ends", self.party)
            twiml = self._post(after, "after_stream", self._fields, streams=True)
            # After silence or a key, a crash may cost the words of a goodbye or of a transfer, but never news.
            may_be_wordless = turn is not None or not (is_speech or self.party.latest["wrote"])
            self._follow(twiml, after, has_spoken=may_be_wordless and self.party.latest["follow"] != "listen")

    def _follow(self, twiml: TwiML, request: Request, has_spoken: bool = False) -> None:
        require, words = self.world.oracles.require, _words_of(twiml)
        gather, dial = _verb(twiml, "Gather"), _verb(twiml, "Dial")
        if _verb(twiml, "Reject"):  # staff's phone is ringing for this very number, so it is taken for a loop
            self.is_open, self.met_a_failure = False, True
            return
        if words or not has_spoken:
            self._hear(words, None if request.failed else self.party.latest)
        require(not request.failed or _APOLOGY in words, Promise.NO_CALLER_STRANDED, "a failure got no apology")
        require(gather or dial or _verb(twiml, "Hangup"), Promise.NO_CALLER_STRANDED, "the call was left open")
        self.is_open = gather is not None
        if gather:
            self._turn = _turn_in(gather.attrs["action"])
            self._uninterruptible = " ".join(_words_of(verb) for verb in twiml.verbs if verb.name == "Say")
        elif dial:
            require(dial.verbs[0].value == FRONT_DESK, Promise.NO_CALLER_STRANDED, "the wrong number was rung")
            self.reached_staff = True
            if action := dial.attrs.get("action"):
                self._ring_staff(_turn_in(action))

    def _ring_staff(self, turn: str) -> None:
        fields = self._fields | {"turn": turn}
        if accepts := self.world.chance(0.5):
            answer = {"CallSid": "CA-staff", "call": fields["CallSid"], "Digits": "1"}
            self._post(Request(f"staff accept {self.name}"), "transfer_answer", answer)
        self.reached_staff = accepts
        request = Request(f"{self.name}'s transfer ends", self.party, hangs_up=accepts and not self.met_a_failure)
        self._follow(self._post(request, "after_transfer", fields), request, has_spoken=accepts)


def _record_timing(turn: Turn, process: Process) -> None:
    process.conversations.record_timing(turn.conversation_id, turn.number, {"reply": 0.5})


def _turn_in(action: str) -> str:
    return dict(parse_qsl(urlsplit(action).query))["turn"]


def _verb(twiml: TwiML, name: str) -> Any:
    return next((verb for verb in twiml.verbs if verb.name == name), None)


def _words_of(verb: TwiML) -> str:
    own = verb.value if verb.name in ("Say", "Message", "prosody", "Prosody") else None
    return " ".join(filter(None, (own, *map(_words_of, verb.verbs))))


def _describe(did: Input) -> str:
    match did:
        case Said():
            return repr(did.text)
        case Pressed():
            return f"presses {did.digits}"
        case HungUp():
            return f"{did.text!r}, and hangs up"
    return "silence"
