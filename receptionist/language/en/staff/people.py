"""Staff, services, customers and titles. Names are whatever is left once the other rules have had their words."""

import re
from itertools import groupby
from typing import Any, cast

import phonenumbers

from receptionist.language.en.name_words import ALSO_NAMES, take_name
from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.staff.actions import AWAY, MEETING, OCCASION, TEAM
from receptionist.language.en.staff.line import GAP, SERVICE, STAFF, Line, pattern
from receptionist.language.en.terms import find_terms
from receptionist.language.en.text import plain, vocabulary
from receptionist.language.meaning import Context, Term
from receptionist.language.staff_request import Question

_FILLERS = vocabulary(
    """a an the and or but for with to of on in at from by as into onto up down out off over is are am was be been being
    has have having had do does did can could would should it its that this these those them they their her his him she
    he we us our i me my you your there here so then also just only instead actually rather too well no yes ok okay
    sorry oh one ones some any what who when which how where about around time times slot spot calendar schedule diary
    book books appointment appointments booking bookings starting beginning start starts begin begins commencing long
    sharp same again back now taking takes take going gets got go use try say make change all whole entire full day if
    possible want wants need needs like better fine good works prefer meant mean keep customer client name named number
    phone mobile cell tel under mr mrs ms miss called asked says said because since still should lasting total either
    work working aside block 's please thing everything anything anyone someone whoever usual regular next new"""
)
_QUERY_WORDS = vocabulary(
    """show list tell look looks looking lookup check find view see display print pull bring read run walk give through
    agenda lineup line-up rundown overview summary happening planned scheduled booked coming due busy many much left
    seeing doing today open fit squeeze get clients customers people meetings events plan plans else earliest soonest
    slots off out away 1th clash clashes conflict conflicts"""
)
_BUT_NOT = r"not|except|(?<!yes )(?<!, )but(?! with)|without|apart from|other than|instead of|remove|drop|leave out"
_LONGEST_TERM = 4
_TITLED = rf"{MEETING}|{OCCASION}"


def words_of(name: str) -> list[str]:
    return re.findall(r"\w+", name.casefold())


def take_phone(text: str, context: Context) -> tuple[str | None, str]:
    for found in phonenumbers.PhoneNumberMatcher(text, context.country, leniency=phonenumbers.Leniency.POSSIBLE):
        if len(re.sub(r"\D", "", found.raw_string)) >= 9 and not re.search(r"\d{4}-\d\d-\d\d\b|/", found.raw_string):
            number = phonenumbers.format_number(found.number, phonenumbers.PhoneNumberFormat.E164)
            return number, f"{text[: found.start]} , {text[found.end :]}"
    return None, text


class People:
    """Puts a numbered mark in the line for each service ($0) and staff member (@1), and later reads the names."""

    def __init__(self, line: Line, context: Context) -> None:
        self._context = context
        self._ids: dict[str, str] = {}
        self._words: dict[str, str] = {}
        self._mark(line, context.services, "$")
        self._mark(line, context.staff, "@")

    def take_service(self, line: Line, *, is_needed: bool = False) -> dict[str, Any]:
        """A "perm" that the business does not list is neither a name nor its only service."""
        line.drop(rf"(?:not|instead of|rather than) (?:an? |the )?{SERVICE}")
        services = {self._ids[found[0]] for found in line.take_each(SERVICE)}
        unknown = not services and is_needed and line.find(r"an? (\S+)")
        if len(services) > 1 or (unknown and unknown[1].islower() and _is_name(unknown[1])):
            line.doubt("service")
        return {"service": services.pop()} if len(services) == 1 else {}

    def take_staff(self, line: Line, earlier: tuple[str, ...] = ()) -> dict[str, Any]:
        """Every staff member who is named. With `earlier`, "and James too" and "without James" change that list."""
        refusals = line.take_each(rf"(?:{_BUT_NOT})(?: with| for)? {STAFF}(?: (?:, and|,|and|or|/) {STAFF})*")
        refused = [self._ids[mark] for found in refusals for mark in re.findall(STAFF, found[0])]
        adds = line.find(rf"(?:add|include|plus|also) {STAFF}|{STAFF} (?:too|as well)")
        named = [self._ids[found[0]] for found in line.take_each(STAFF)]
        everyone = [term.id for term in self._context.staff]
        if line.drop(rf"(?:{TEAM})(?! (?:{_TITLED}))|anyone|whoever(?: is free)?") and not refused:
            return {"staff": () if not named or line.find(r"and") else tuple(dict.fromkeys(named))}
        if adds:
            line.drop("add|include|plus|as well")
            named = [*earlier, *named] if earlier else []
            return {"staff": tuple(dict.fromkeys(named))}
        staff = [each for each in named or (refused and (earlier or everyone)) if each not in refused]
        if refused and not staff:
            staff = [each for each in everyone if each not in refused]
            if len(staff) != 1:
                line.doubt("staff")
        return {"staff": tuple(dict.fromkeys(staff))} if staff else {}

    def take_customer(self, line: Line, *, is_query: bool = False, may_be_staff: bool = False) -> str | None:
        """A name that is not a colleague's. "Maria Lopez" is a customer, though Maria works here."""
        for found in line.take_each(rf"with (?!{STAFF}|{TEAM})(?:dr )?([^\W\d]\S*)"):
            if _is_name(found[1]):
                line.doubt("staff")
        words = [*line.text.split(), GAP]
        is_own = [self._is_in_a_name(words, at, is_query=is_query) for at in range(len(words))]
        names = []
        for is_name, group in groupby(range(len(words)), is_own.__getitem__):
            run = list(group)
            is_staff = all(words[at].startswith("@") for at in run)
            if is_name and (not is_staff or (may_be_staff and words[run[-1] + 1 :][:2] != ["'s", "calendar"])):
                said = self._restored(" ".join(words[at] for at in run))
                is_whole = take_name(said.title(), 0, self._context, asked=True)[1] == len(said.title())
                names.append((is_staff, said.islower(), said, run, is_whole or is_staff or len(run) < 3))
        if not names:
            return None
        _, is_lower, name, run, is_whole = min(names, key=lambda each: each[:2])
        if not is_whole or any(each[:2] == (False, is_lower) and each[2].lower() not in name.lower() for each in names):
            line.doubt("customer")
            return None
        line.text = " ".join(GAP if at in run else word for at, word in enumerate(words[:-1]))
        return name

    def without(self, name: str, text: str) -> str:
        return " ".join(GAP if self._restored(word) in name.split() else word for word in text.split())

    def take_title(self, line: Line) -> str | None:
        """What a meeting or time off is called. A name that is nobody's here is a doubt about who it is for."""
        away = line.find(r"vacation|holiday|sick|pto")
        stranger = line.find(r"([^\W\d]\S*) (?:'s|is|has|will|takes|needs)|(?:off |[|] )([^\W\d]\S*)(?: [|])+ off")
        if stranger and _is_stranger(stranger[1] or stranger[2]):
            line.doubt("staff")
        is_time_off = line.drop(AWAY)
        line.drop(r"free|clear|will|early")
        words = self._restored(line.text).split()
        runs = [
            list(group) for is_title, group in groupby(range(len(words)), lambda at: _is_title(words[at])) if is_title
        ]
        titles = []
        for run in runs:
            title, before = " ".join(words[at] for at in run), words[run[0] - 1].lower() if run[0] else ""
            is_named = title.istitle() and before in ("for", "with", "and")
            if _is_stranger(title) and (is_named or (is_time_off and len(run) == 1 and before not in ("a", "the"))):
                line.doubt("staff")
            else:
                titles.append(title)
        line.text = " ".join(GAP if _is_title(word) else word for word in words)
        titles.sort(key=lambda each: not pattern(_TITLED).search(each))
        chosen = titles[0] if titles else away[0] if away else None
        return chosen and chosen[0].upper() + chosen[1:]

    def _restored(self, text: str) -> str:
        return " ".join(self._words.get(word, word) for word in text.split())

    def _is_in_a_name(self, words: list[str], at: int, *, is_query: bool) -> bool:
        word, before = words[at], words[at - 1] if at else ""
        if word.startswith("@"):
            return before.lower() not in ("with", "by", "of", "not", "but", "except")
        if (is_query and word.lower() in _QUERY_WORDS) or (before.lower() in ("a", "an", "the") and word.islower()):
            return False
        follows_a_name = bool(before) and _is_name(before) and not (is_query and before.lower() in _QUERY_WORDS)
        is_surname = word.lower() in ALSO_NAMES | {"price", "long"} and (word.istitle() or before.islower())
        return _is_name(word) or (follows_a_name and is_surname and word.lower() not in ("an", "do", "my", "so", "he"))

    def _mark(self, line: Line, terms: tuple[Term, ...], sign: str) -> None:
        words, marked = line.text.split(), []
        while words:
            length, term = _term_at(words, terms, people=sign == "@")
            marked.append(f"{sign}{len(self._ids)}" if term else words[0])
            if term:
                self._ids[marked[-1]], self._words[marked[-1]] = term, " ".join(words[:length])
            words = words[length:]
        line.text = " ".join(marked)


def _term_at(words: list[str], terms: tuple[Term, ...], *, people: bool) -> tuple[int, str | None]:
    if words[0] in ("will", "may", "mark") and words[1:2] and words[1].lower() in ("you", "be", "not", "i", "the"):
        return 1, None
    for length in range(min(_LONGEST_TERM, len(words)), 0, -1):
        if words[0][0].isalnum() and words[length - 1][0].isalnum():
            found = find_terms(plain(" ".join(words[:length])), terms, "_", asked=False, people=people)
            if found.masked == "_" and found.wanted:
                return length, found.wanted[0]
    return 1, None


def _is_name(word: str) -> bool:
    lower = word.lower()
    return word[0].isalpha() and lower not in _FILLERS and lower not in ORDINARY and not is_unread(word)


def _is_title(word: str) -> bool:
    return word[0].isalpha() and word.lower() not in _FILLERS and not is_unread(word)


def _is_stranger(words: str) -> bool:
    is_a_thing = pattern(rf"{_TITLED}|{TEAM}|\w{{3,}}(?:ing|tions?|ments?|ance)").search(words)
    return all(map(_is_name, words.split())) and not is_a_thing


def is_unread(word: str) -> Question | None:
    """What a leftover word suggests was missed: something of the `rule`, `day` or `time`, or a refusal."""
    found = _UNREAD.fullmatch(word)
    return cast(Question, found.lastgroup) if found else None


_UNREAD = re.compile(
    r"(?P<rule>every|except|unless|skip\w*|other|alternat\w+|twice|once|per|until|through|apart|without|besides|odd|even"
    r"|(?:bi|tri|semi)?(?:week|month|year|annual|quarter|fortnight|hour|dai)ly|biannual|\w+days|weekends|holidays"
    r"|\S+-(?:hour|day|week|month|year)\S*|occasionally|regularly|often|sometimes|rotating|thrice)"
    r"|(?P<day>#\d+|\d+th|\d+[-/].*|(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to|week)day|tomorrow|weekend|weeks?|months?"
    r"|years?|fortnight|days|january|february|march|july|september|october|november|december|last"
    r"|following|(?-i:spring|summer|autumn|fall|winter))"
    r"|(?P<time>~?\d.*|noon|the-rest|pm|hours|minutes|midnight|half|quarter|before|after|between|later|earlier|late|longer|shorter"
    r"|mornings?|afternoons?|evenings?|[ecmp][sd]t|utc|gmt|pacific|central|eastern)"
    r"|(?P<action>not|never)",
    re.IGNORECASE,
)
