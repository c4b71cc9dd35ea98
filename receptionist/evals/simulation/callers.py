"""Callers: what they want, what they say, and what the recogniser makes of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from receptionist.agent.inputs import HungUp, Input, Pressed, Said, Silence
from receptionist.evals.simulation.channels import Line, PhoneLine, TextLine
from receptionist.evals.simulation.promises import Party, Promise
from receptionist.evals.simulation.reply_reader import in_digits
from receptionist.evals.simulation.trade_oracles import ADDRESSES, FAR_AWAY
from receptionist.evals.simulation.world import World


class Person(NamedTuple):
    name: str
    phone: str


_FIRST_NAMES = ("Jane", "Omar", "Priya", "Tom", "Lucy", "Daniel", "Sarah", "Kevin")
PEOPLE = [
    Person(f"{first} {last}", f"+120255501{10 + 8 * row + column}")
    for row, last in enumerate(("Doe", "Khan", "Miller"))
    for column, first in enumerate(_FIRST_NAMES)
]
TIMES = ("9 am", "9:30 am", "10 am", "10:30 am", "11 am", "2 pm", "2:30 pm", "3 pm", "3:30 pm", "4 pm")

_GOALS = {"book": 26, "move": 8, "cancel": 7, "look up": 5, "ask": 30, "person": 3, "mumble": 1, "wrong number": 20}
_YES = ("yes", "yes please", "yeah", "that's right", "sounds good", "yes, thanks, bye")
_NOT_YES = ("no", "no, wait", "hmm, maybe", "yes, no, wait", "I'm not sure", "how much is that?", "don't do that")
_NOISE = ("", "uh", "the of and", "purple monkey", "yesterday's", "guess", "know", "[music]", "<b>&amp;")
_QUESTIONS = ("what are your hours?", "where are you?", "is there parking?", "are you open on Saturday?")
_MISHEARD = {"Tuesday": "Thursday", "Thursday": "Tuesday", "Monday": "Sunday", "2": "10", "at": "eight", "book": "look"}
_MOST_TURNS = 14
_MOST_TURNS_NOT_UNDERSTOOD = 10
_MOST_WITH_A_MODEL = 22  # each of its three guesses starts the count of failures again


class Caller:
    def __init__(self, world: World, number: int) -> None:
        self._world, self._random = world, world.random
        random, talking = world.random, world.talking
        self._goal = random.choices(list(_GOALS), list(_GOALS.values()))[0]
        free = [person for person in PEOPLE if person.phone not in talking]
        booked = [each for each in world.ledger.live() if each.phone and each.phone not in talking]
        self._person, self._booking = random.choice(free), None
        if self._goal in ("move", "cancel", "look up"):
            self._booking = random.choice(booked) if booked else None
            if self._booking is None:
                self._goal = "ask"
            elif world.chance(0.95):  # the rest ask about a booking that is not theirs
                self._person = next(person for person in PEOPLE if person.phone == self._booking.phone)
        talking.add(self._person.phone)
        services = [service for service in world.business.services if not service.staff_only]
        self._service = random.choices(services, [1 / (1 + place) for place in range(len(services))])[0].name.lower()
        if world.chance(0.3 if services[0].add_ons else 0.04):
            self._service += f" and a {random.choice(services).name.lower()}"
        if world.business.rules.classes and world.chance(0.35):
            self._service += random.choice((" for me and my sister", " for three people"))
        channel = random.choices(("gather", "stream", "text"), (4, 4, 2))[0]
        channel = "gather" if channel == "text" and self._goal == "wrong number" else channel
        withheld = channel != "text" and world.chance(0.04)
        self._party, name = Party(None if withheld else self._person.phone), f"caller{number}"
        self._line: Line = TextLine(world, self._party, name)
        if channel != "text":
            self._line = PhoneLine(world, self._party, name, streams=channel == "stream")
        self._has_asked = False
        world.counts[f"channel: {channel}"] += 1
        world.counts[f"goal: {self._goal}"] += 1

    def act(self) -> Iterator[None]:
        world, line = self._world, self._line
        line.open()
        turns, mumbles = 0, 0
        while line.is_open and (turns < _MOST_TURNS or self._goal == "mumble") and self._goal != "wrong number":
            if turns or isinstance(line, PhoneLine):
                yield
            if (turns and world.fault("caller leaves", 0.025)) or (said := self._next()) is None:
                break
            did, agrees = self._as_received(said)
            line.send(did, agrees)
            turns += 1
            mumbles += self._goal == "mumble" and isinstance(did, Said) and bool(did.text)
            if line.is_open and mumbles > (_MOST_WITH_A_MODEL if world.model else _MOST_TURNS_NOT_UNDERSTOOD):
                world.oracles.require(self._has_a_note(), Promise.NO_CALLER_STRANDED, f"{line.name} gets nowhere")
                break
        last = self._party.latest
        line.hang_up()
        self._check_the_ending(last.get("asked") == "confirm" and last.get("follow") == "listen")
        world.talking.remove(self._person.phone)

    def _check_the_ending(self, left_at_a_read_back: bool) -> None:
        line, ledger, conversation = self._line, self._world.ledger, self._party.conversation_id
        if line.met_a_failure or isinstance(line, TextLine):
            return
        require = self._world.oracles.require
        is_over = ledger.has("conversation WHERE id = ? AND ended_at IS NOT NULL", conversation)
        require(is_over, Promise.NOTHING_HALF_DONE, f"{line.name}'s call is over, but its conversation is not")
        require(not ledger.has("span WHERE holder = ?", conversation), Promise.NOTHING_HALF_DONE, "a hold outlived it")
        if left_at_a_read_back or "I'm not getting this" in line.words:
            is_helped = line.reached_staff or self._has_a_note()
            require(is_helped, Promise.NO_CALLER_STRANDED, f"{line.name} left unfinished, and staff were not told")

    def _has_a_note(self) -> bool:
        return self._world.ledger.has("inbox_item WHERE conversation_id = ?", self._party.conversation_id)

    def _as_received(self, said: str) -> tuple[Input, bool]:
        """And whether that is a plain yes. A no that is recognised as "yes" is beyond any receptionist."""
        world, on_call = self._world, isinstance(self._line, PhoneLine)
        if said.startswith("#"):
            return Pressed(said[1:]), said == "#1"
        if on_call and world.fault("silence", 0.015):
            return Silence(), False
        if world.fault("words lost in noise", 0.025):
            said = self._random.choice(_NOISE)
        elif said not in _YES and world.fault("word misheard", 0.04):
            words = [_MISHEARD.get(word, word) for word in said.split()]
            if len(words) > 3 and not said.startswith(("yes", "no", "don't")):
                del words[self._random.randrange(len(words))]
            said = " ".join(words)
        if on_call and world.fault("hang-up on the last word", 0.04 if said in _YES else 0.005):
            return HungUp(said), said in _YES
        return Said(said), said in _YES

    def _next(self) -> str | None:
        """The answer to the open question; "#" marks keys. None to leave."""
        world, pick, words = self._world, self._random.choice, self._line.words
        asked = self._party.latest.get("asked", "open")
        if self._goal == "mumble":
            return pick(_NOISE[1:4])
        if asked in ("open", "anything_else"):
            if self._has_asked and not (words.startswith("Sorry") or "still there" in words):
                return "no thanks, bye" if world.chance(0.2) else None
            self._has_asked = True
            return self._opening()
        if asked == "confirm":
            return self._at_a_read_back()
        if asked == "which":
            return pick("ab")
        if re.search(r"press 1|Reply 1|\n1\)", words) and world.chance(0.8):
            return pick(("#1", "#1", "#2"))
        if asked == "reference" and self._booking:
            self._party.references.add(self._booking.reference)
            return pick(("#", "")) + self._booking.reference
        name = self._booking.name if self._booking else self._person.name
        answers = {
            "service": (f"a {self._service}",),
            "date": (self._day(),),
            "time": (pick(TIMES), "in the morning"),
            "offer_alternative": ("the first one", "the first one", "the last one", "yes", self._when()),
            "which_booking": ("the first one", "the last one", "yes"),
            "name": (name,),
            "spell_name": (" ".join(name.split()[0].upper()),),
            "phone": (self._person.phone[2:], f"#{self._person.phone[2:]}"),
            "staff": ("anyone",),
            "variant": ("small", "he's a beagle", "a big one", "large"),
            "address": (*ADDRESSES, *ADDRESSES, "12 Oak Street", FAR_AWAY),
            "postcode": ("20011", "#20012", "two zero zero one seven"),
            "intake": ("yes", "no") if re.search(r"(Do|Will) you", words) else ("a blue Honda Civic",),
            "message": ("please ring me back about my bill",),
            "returning": ("yes", "yes", "no"),
            "confirm_phone": ("yes",),
            "waitlist": ("no", "no", "yes"),
            "confirm_waitlist": ("yes",),
            "way_out": ("yes", "no"),
            "scope": ("just that date",),
        }
        return pick(answers.get(asked) or (self._when(),))

    def _opening(self) -> str:
        pick, service = self._random.choice, self._service
        match self._goal:
            case "book":
                staff = f" with {pick(self._world.business.staff).name}" if self._world.chance(0.15) else ""
                whole = f"I'd like to book a {service}{staff} on {self._when()}"
                named = f"This is {self._person.name}. {whole}"
                return pick((whole, whole, named, named, named, f"can I get a {service} on {self._day()}"))
            case "move":
                return pick((f"can I move my appointment to {self._when()}",) * 3 + ("I need to reschedule",))
            case "cancel":
                return pick(("I need to cancel my appointment", "please cancel my booking"))
            case "look up":
                return "when is my appointment?"
            case "person":
                return "can I speak to a person"
        if self._world.business.rules.classes and self._world.chance(0.4):
            return pick((f"what's on {self._day()}?", f"is there room on {self._day()} morning?"))
        return pick((*_QUESTIONS, f"how much is a {service}?"))

    def _at_a_read_back(self) -> str:
        world, pick = self._world, self._random.choice
        if world.chance(0.86):
            return "#1" if world.chance(0.1) else pick(_YES)
        heard = in_digits(self._line.words).lower().replace(":00", "")
        other = pick([time for time in TIMES if time not in heard])
        return pick((pick(_NOT_YES), pick((*_NOT_YES, "#2")), f"yes, at {other}", f"yes but make it {other}"))

    def _day(self) -> str:
        return f"{self._random.choice(self._world.busy_days):%A}"

    def _when(self) -> str:
        return f"{self._day()} at {self._random.choice(TIMES)}"
