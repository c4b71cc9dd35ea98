"""Another system's words for services, staff and statuses, matched to ours by name or by the owner's choice."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import phonenumbers

from receptionist.business import Business, BusinessError, validate_business
from receptionist.business.parts import Service, StaffMember
from receptionist.data_transfer.files import SheetError
from receptionist.data_transfer.moments import DateOrder

NEW, FORMER, SKIP, ANYONE = ":new", ":former", ":skip", ":anyone"  # no id can hold a colon
EVERY_OTHER = "*"
KINDS = {"service": "service", "staff": "staff member", "status": "status"}
STATUSES = {
    "confirmed": "confirmed|booked|scheduled|accepted|approved|new|active|upcoming|asap",
    "requested": "requested|pending|tentative|awaitingapproval",
    "completed": "completed?|done|attended|arrived|finished|paid|started|checked(in|out)|inprogress",
    "no_show": "noshow(ed)?|missed|didnot(attend|arrive|show)|dna|failedtoattend|fta",
    "cancelled": "(late|early)?cancell?(ed)?(by[a-z]+|late|early)?|declined|denied|deleted|broken",
}
_ANYONE = ("any", "anyone", "anystaff", "nopreference", "unassigned")
_USUAL_MINUTES = 30


@dataclass(frozen=True)
class Choices:
    """What the owner has said about a file. Whatever is left out is guessed."""

    dates: DateOrder | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # a field, by the column's heading or number
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by kind: ours, by the file's word


@dataclass
class Match:
    """One of the file's words."""

    kind: str
    word: str
    guess: str | None
    choice: str | None
    target: str | None = None  # an id or a status, SKIP or ANYONE
    problem: str = ""  # why there is none
    rows: int = 0


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """Blind to case, accents and punctuation, though a lone symbol stays itself."""
    plain = unicodedata.normalize("NFKD", text[:100].casefold())
    return re.sub(r"[\W_]", "", plain) or plain.strip()


def status_named(text: str) -> str | None:
    return next((status for status, words in STATUSES.items() if re.fullmatch(words, key_of(text))), None)


def is_a_real_number(text: str, country: str) -> bool:
    if not re.fullmatch(r"[\d ()+.:-]{7,}", text):
        return False
    return any(phonenumbers.PhoneNumberMatcher(text[:100], country))


class Names:
    """Finds an id by the name or itself, failing that by an alias, failing that by a person's first name."""

    def __init__(self, things: Sequence[Service] | Sequence[StaffMember]) -> None:
        self.names = {thing.id: thing.name for thing in things}
        self._tiers: list[dict[str, set[str]]] = [defaultdict(set) for _ in range(4)]
        for thing in things:
            first = thing.name.split()[:1] if isinstance(thing, StaffMember) else []
            for tier, spellings in zip(self._tiers, ([thing.name], [thing.id], thing.aliases, first), strict=True):
                for spelling in spellings:
                    tier[key_of(spelling)].add(thing.id)

    def candidates(self, text: str) -> set[str]:
        return next((tier[key_of(text)] for tier in self._tiers if key_of(text) in tier), set())


def _every_form(business: Business) -> list[Service]:
    """Also "Full groom (Large) + Nail trim", as the export writes it. An alias means the service alone."""
    forms = filter(None, map(business.service, business.rules.services))
    return [each if each in business.services else each.model_copy(update={"aliases": ()}) for each in forms]


class Vocabulary:
    def __init__(self, business: Business) -> None:
        self.country = business.country
        self.services, self.staff = Names(_every_form(business)), Names(business.staff)

    def candidates(self, kind: str, word: str) -> set[str]:
        if kind == "status":
            return {status} if (status := status_named(word or "confirmed")) else set()
        if kind == "staff":
            return self.staff.candidates(word) or ({ANYONE} if not word or key_of(word) in _ANYONE else set())
        return self.services.candidates(word) if word or len(self.services.names) > 1 else set(self.services.names)

    def why_not(self, kind: str, word: str) -> str:
        if not word:
            return "The service is missing."
        if found := self.candidates(kind, word):
            return f'More than one {KINDS[kind]} is called "{word}". Match it to {" or ".join(sorted(found))}.'
        if kind == "status":
            return f'"{word}" is not a status that we know. Match it to confirmed, completed, no-show or cancelled.'
        names = (self.services if kind == "service" else self.staff).names.values()
        close = difflib.get_close_matches(word.capitalize(), names, n=1) or [n for n in names if word.startswith(n)]
        cure = f'Did you mean "{close[0]}"?' if close else "Match it to one of yours, or add it."
        return f'There is no {KINDS[kind]} called "{word}". {cure}'


class Matcher:
    """Answers for each word once, and keeps the list that the preview shows."""

    def __init__(self, business: Business, choices: Choices) -> None:
        self._business, self._vocabulary = business, Vocabulary(business)
        self.matches: dict[tuple[str, str], Match] = {}
        self._chosen = {
            (kind, key_of(word)): self._ours(kind, target)
            for kind, chosen in choices.values.items()
            for word, target in chosen.items()
        }
        self._taken_ids = {each.id for each in business.services} | {each.id for each in business.staff}

    def service(self, key: str) -> Service | None:
        return self._business.service(key)

    def match(self, kind: str, word: str) -> Match:
        key = (kind, key_of(word))
        if key not in self.matches:
            self.matches[key] = self._first_match(kind, " ".join(word[:100].split()))
        self.matches[key].rows += 1
        return self.matches[key]

    def unused_choices(self) -> list[str]:
        unused = (key for key in self._chosen if key not in self.matches and key[1] != EVERY_OTHER)
        return [f'No row has the {KINDS[kind]} "{word}", so that choice changed nothing.' for kind, word in unused]

    def additions(self) -> list[Match]:
        return [match for match in self.matches.values() if match.choice in (NEW, FORMER) and match.target]

    def widened(self, uses: Iterable[tuple[str, str | None, int | None]]) -> Business:
        """The business with what the owner chose to add. `uses` are each row's service, staff member and length."""
        if not self.additions():
            return self._business
        lengths: dict[str, Counter[int]] = defaultdict(Counter)
        does: dict[str | None, set[str]] = defaultdict(set)
        for service, staff, minutes in uses:
            lengths[service].update([minutes] if minutes else [])
            does[staff].add(service)
        document = self._business.as_document()
        new_services = {str(match.target): match.word for match in self.additions() if match.kind == "service"}
        for each in document["staff"]:
            if "services" in each:
                each["services"] = [*each["services"], *sorted((does[each["id"]] | does[None]) & set(new_services))]
        for match in self.additions():
            if match.kind == "staff":
                member: dict[str, Any] = {
                    "id": match.target,
                    "name": match.word,
                    "services": sorted(does[match.target]),
                }
                document["staff"].append(member | ({"hours": {}} if match.choice == FORMER else {}))
        for identity, name in new_services.items():
            minutes = max(lengths[identity], key=lengths[identity].__getitem__, default=_USUAL_MINUTES)
            # Callers are not offered it until the owner has looked at its length and price.
            document["services"].append({"id": identity, "name": name, "minutes": minutes, "staff_only": True})
            if not any(identity in each.get("services", [identity]) for each in document["staff"]):
                document["staff"][0]["services"].append(identity)  # none of its rows could be read
        try:
            return validate_business(document)
        except BusinessError as error:
            raise SheetError(f"Those services and staff cannot be added. {error}") from None

    def _first_match(self, kind: str, word: str) -> Match:
        found = self._vocabulary.candidates(kind, word)
        guess = next(iter(found)) if len(found) == 1 else None
        for_the_rest = self._chosen.get((kind, EVERY_OTHER)) if word and not found else None
        match = Match(kind, word, guess, self._chosen.get((kind, key_of(word)), for_the_rest))
        if match.choice in (NEW, FORMER) and (found or not word):
            match.choice = None  # an earlier run of the same import added it
        match.target = self._new_id(word) if match.choice in (NEW, FORMER) else match.choice or guess
        match.problem = "" if match.target else self._vocabulary.why_not(kind, word)
        return match

    def _new_id(self, name: str) -> str:
        stem = "-".join(re.findall(r"[^\W_]+", name.casefold()))[:34] or "imported"
        ids = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(self._taken_ids) + 2))
        self._taken_ids.add(identity := next(each for each in ids if each not in self._taken_ids))
        return identity

    def _ours(self, kind: str, target: str) -> str:
        special = {"service": (NEW, SKIP), "staff": (NEW, FORMER, ANYONE, SKIP), "status": (SKIP,)}[kind]
        ids = {"service": self._vocabulary.services.names, "staff": self._vocabulary.staff.names}.get(kind, STATUSES)
        if target in special or target in ids:
            return target
        if target and len(found := self._vocabulary.candidates(kind, target)) == 1:
            return next(iter(found))
        raise SheetError(f'You have no {KINDS[kind]} "{target[:60]}". Choose from {", ".join([*ids, *special])}.')
