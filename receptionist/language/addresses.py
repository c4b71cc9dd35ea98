"""A street address and its postcode, typed or spoken. A language gives its words in `particulars.toml`."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from receptionist.business.places import postcode_in, postcode_pattern

LONGEST_ADDRESS = 180
_TOKEN = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|[,.;!?#]")
_HOUSE_NUMBER = re.compile(r"\d{1,6}[a-z]?(?:-\d{1,4})?")
_MOST_STREET_WORDS, _MOST_TOWN_WORDS = 4, 7


@dataclass(frozen=True)
class Lexicon:
    table: dict[str, Any]

    def __call__(self, key: str) -> frozenset[str]:
        return _words_in(self.table[key])

    def finds(self, key: str, said: list[str]) -> bool:
        """For a key that holds patterns."""
        return any(re.search(rf"\b(?:{pattern})\b", " ".join(said)) for pattern in self.table[key])


@dataclass(frozen=True)
class Place:
    rest: str  # the turn without it, so that its numbers are not read as times
    address: str | None = None
    postcode: str | None = None


@cache
def lexicon_for(language: str) -> Lexicon:
    return Lexicon(tomllib.loads((Path(__file__).parent / language / "particulars.toml").read_text(encoding="utf-8")))


@cache
def _words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


def fold(word: str) -> str:
    return re.sub(r"[\u0300-\u036f']", "", unicodedata.normalize("NFKD", word.lower()))


def tokens_of(text: str) -> list[str]:
    """Words, and the marks that end a clause."""
    return _TOKEN.findall(text)


def lift_place(text: str, words: Lexicon, country: str, asked_for: str = "") -> Place:
    """`asked_for` is "address" or "postcode". Unasked, only what is plainly one counts."""
    figures = in_figures(text, words)
    found = _postcode(figures, words, country, asked_for)
    before, after = (figures[: found.start()], figures[found.end() :]) if found else (figures, "")
    postcode, tokens = found[0].upper() if found else None, tokens_of(before)
    if street := _street(tokens, words, is_asked=asked_for == "address"):
        start, end = street
        tail = _without_label(tokens[end:], words) if found else tokens[end:]
        town = _town(tail, words, is_bounded=bool(found or asked_for))
        address = _written([*tokens[start:end], *tail[:town]])
        lead = (
            []
            if all(fold(each) in words("lead_in") or not each.isalnum() for each in _bare(tokens[:start]))
            else tokens[:start]
        )
        if len(address) <= LONGEST_ADDRESS:
            rest = _written([*lead, *([words.table["home"]] if lead else []), *tail[town:], *tokens_of(after)])
            return Place(rest, address, postcode)
    is_labelled = bool({fold(each) for each in tokens[-4:]} & words("postcode"))
    is_alone = all(not each.isalnum() or each in words("lead_in") | words("correcting") for each in map(fold, tokens))
    if found and (asked_for or is_labelled or is_alone):  # but not "my budget is 20000"
        is_all = all(fold(each) in words("lead_in") | words("postcode") or not each.isalnum() for each in _bare(tokens))
        return Place(_written([*([] if is_all else _without_label(tokens, words)), *tokens_of(after)]), None, postcode)
    if asked_for == "postcode":  # said in pieces, such as "200 01" or "S W 1 A, 1 A A"
        pieces = [each for each in tokens if each.isalnum() and fold(each) not in words("lead_in") | words("postcode")]
        spelled = "".join(each for each in tokens if each.isalnum() and (len(each) == 1 or not each.isalpha()))
        for joined in ("".join(pieces), spelled):
            if postcode_pattern(country).fullmatch(joined):
                return Place("", None, joined.upper())
    return Place(text)


def _postcode(text: str, words: Lexicon, country: str, asked_for: str) -> re.Match[str] | None:
    """Not a house number of the same shape, nor part of a phone number."""
    for found in reversed(list(postcode_pattern(country).finditer(text))):
        following = tokens_of(text[found.start() :])
        opens_a_street = _street(following, words, is_asked=False) or (
            asked_for == "address" and not re.search(r"\d", text[: found.start()]) and _street(following, words, True)
        )
        if not (opens_a_street and opens_a_street[0] == 0) and postcode_in(found[0], country):
            return found
    return None


def _street(tokens: list[str], words: Lexicon, is_asked: bool) -> tuple[int, int] | None:
    """The last one, since a caller who corrects themselves means that."""
    folded, found = [fold(each) for each in tokens], None
    for at, word in enumerate(folded):
        if found and at < found[1]:
            continue
        name = _name_after(folded, at, words)
        if _HOUSE_NUMBER.fullmatch(word) and name:
            ends = [
                place for place, each in enumerate(name) if each in words("street") and (place or each == "broadway")
            ]
            if ends or name[0] in words("street_first"):
                found = (at, at + 1 + (ends[-1] + 1 if ends else len(name)))
            elif is_asked and not found and name[0].isalpha() and folded[at - 1] not in words("unit"):
                found = (at, at + 1 + len(name))
        elif word in words("street_first") and any(map(_HOUSE_NUMBER.fullmatch, name)):
            found = (at, at + 1 + len(name))
    if found is None and is_asked and set(folded) & words("dwelling") and len(tokens) > 1:
        first = next((at for at, word in enumerate(folded) if word.isalnum() and word not in words("lead_in")), 0)
        is_named = all(each[0].isupper() for each in tokens[first : first + 2]) and len(tokens) > first + 1
        found = (first, first + 2) if is_named else None
    if (
        found
        and (unit := next((at for at in (found[0] - 3, found[0] - 2) if at >= 0 and folded[at] in words("unit")), None))
        is not None
    ):
        found = (unit, found[1])  # "flat 2, 14 Elm Road"
    return found


def _name_after(folded: list[str], at: int, words: Lexicon) -> list[str]:
    name: list[str] = []
    for place, word in enumerate(folded[at + 1 : at + 2 + _MOST_STREET_WORDS], at + 1):
        is_lettered = len(word) == 1 and set(folded[place + 1 : place + 2]) & words("street")  # "12 P Street"
        if not word[0].isalnum() or (word in words("not_a_street") and not is_lettered):
            break
        name.append(word)
    return name


def _town(tail: list[str], words: Lexicon, is_bounded: bool) -> int:
    """How many of the words after the street still belong to the address."""
    taken = 0
    for at, token in enumerate(tail[: 2 * _MOST_TOWN_WORDS]):
        word, previous = fold(token), fold(tail[at - 1]) if at else ""
        if word in (",", "#") or (word == "." and at == 0) or word == "in":
            continue
        is_unit = word in words("unit") or previous in words("unit") | {"#"}
        is_town = word.isalpha() and word not in words("not_a_street") | words("lead_in") | words("joints")
        if not (is_unit or word in words("direction") or (is_town and is_bounded and word not in words("negations"))):
            break
        if word == "number" and not (tail[at + 1 : at + 2] and tail[at + 1][0].isdigit()):
            break
        taken = at + 1
    return taken


def _without_label(tokens: list[str], words: Lexicon) -> list[str]:
    """Without a closing "and the zip code is"."""
    end = len(tokens)
    while end and (fold(tokens[end - 1]) in words("lead_in") | words("postcode") or tokens[end - 1] in ",."):
        end -= 1
    return tokens[:end]


def _bare(tokens: list[str]) -> list[str]:
    return [each.replace("'", "") for each in tokens]


def _written(tokens: list[str]) -> str:
    return re.sub(r" (?=[,.;!?])|(?<=#) ", "", " ".join(tokens)).strip(" ,.")


def in_figures(text: str, words: Lexicon) -> str:
    """ "Twelve Oak Street, two double oh one one" becomes "12 Oak Street, 20011"."""
    numbers, repeats = words.table["numbers"], words.table["repeats"]
    one = "|".join(sorted([*numbers, *repeats], key=len, reverse=True))
    big = "|".join(word for word, value in numbers.items() if value >= 100)

    def figures(run: re.Match[str]) -> str:
        said = [word for word in re.findall(r"\w+", run[0].lower()) if word in numbers or word in repeats]
        opening = ""
        while said and (numbers.get(said[0]) == 0 and said[0] in words("lead_in") | {"o"}) and len(said) != 5:
            opening, said = f"{opening}{said[0]} ", said[1:]  # "oh, twelve Oak Street"
        return opening + _joined(said, numbers, repeats) if any(word in numbers for word in said) else run[0]

    step = rf"(?:(?:{big}) and|{one})"
    text = re.sub(rf"(?i)(?<![\w'])(?:{step}[ -])*(?:{one})(?![\w'])", figures, text)
    text = re.sub(r"\b([A-Z])\.([A-Z])\b\.?", r"\1\2", text)  # "N.W." ends no clause
    text = re.sub(r"\b(\d{1,2}),(\d{3})\b", r"\1\2", text)
    return re.sub(r"(?<![\w-])\d(?:[,.]? ?-? ?\b\d\b){3,}", lambda run: re.sub(r"\D", "", run[0]), text)


def _joined(said: list[str], numbers: dict[str, int], repeats: dict[str, int]) -> str:
    """ "Twenty thousand eleven" is one number, while "one twenty three" is two side by side."""
    groups: list[int] = []
    room = 0  # a smaller number is added to the last group
    for at, word in enumerate(said):
        if (value := numbers.get(word)) is None:
            continue
        if value >= 100 and groups:
            part = groups[-1] % 1000
            groups[-1], room = groups[-1] - part + part * value, value
        elif 0 < value < room:
            groups[-1], room = groups[-1] + value, 10 if value >= 20 else 0
        else:
            groups += [value] * (repeats.get(said[at - 1], 1) if at else 1)
            room = value if value >= 100 else 10 if value >= 20 else 0
    return "".join(map(str, groups))
