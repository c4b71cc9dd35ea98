"""Which size or kind a caller means: by its name, a breed or a weight, for one pet or for several."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from receptionist.language.addresses import Lexicon, fold, in_figures, tokens_of
from receptionist.language.interface import language_for
from receptionist.language.meaning import Asked, Context, Guest, Term

NEGATION_REACH = 3
_SHORTEST_MISSPELT = 7
_ENDINGS = ("", "s", "es")
_MOST_PETS = 6
_AMOUNT = r"\d{1,3}(?:\.\d)?"


class Mention(NamedTuple):
    """Of a variant, among a turn's words."""

    start: int
    end: int
    key: str
    is_its_own_name: bool = False


class _Band(NamedTuple):
    """In pounds, with both ends."""

    most: float
    least: float
    unit: float


def mentions_in(said: list[str], words: Lexicon, context: Context) -> list[Mention]:
    """In the order said. At the question, a variant's own name outranks a breed: "a beagle, but a large one"."""
    is_asked = context.asked == Asked.VARIANT
    follows = (
        words("kinds") | words("joints") | {fold(w) for each in context.services for n in each.names for w in n.split()}
    )
    found = []
    for term in context.variants:
        for rank, name in enumerate(_names_of(term, words, is_asked)):
            for at in _places_of(name, said):
                after = said[at + len(name) : at + len(name) + 1]
                is_loose = len(name) == 1 and name[0] in words("everyday") and not is_asked
                is_plain = not is_loose or not after or not after[0].isalnum() or after[0] in follows
                if is_plain and not _is_negated(said, at, words("negations")):
                    found.append(Mention(at, at + len(name), term.id, rank == 0))
    # "Extra large" is not also "large".
    found = [
        each
        for each in found
        if not any(
            o.start <= each.start and each.end <= o.end and o.end - o.start > each.end - each.start for o in found
        )
    ]
    if is_asked and any(each.is_its_own_name for each in found) and not _are_listed(found, said, words):
        found = [each for each in found if each.is_its_own_name]
    return sorted({each[:3]: each for each in found}.values())


def with_weights_named(text: str, words: Lexicon, context: Context) -> str:
    """ "About 70 pounds" becomes "about Large", where the owner's own words give that variant such a weight."""
    bands = {term: band for term in context.variants if (band := _band_of(term, words, context))}
    if not bands:
        return text
    units, figures = words.table["weights"], in_figures(text, words)
    is_all_it_says = context.asked == Asked.VARIANT and len(re.findall(r"\d+", figures)) == 1

    def named(weight: re.Match[str]) -> str:
        amounts = [float(each) for each in (weight["least"], weight["amount"]) if each]
        if not (weight["unit"] or (is_all_it_says and amounts[0] > len(context.variants))):
            return weight[0]
        leaning = 0.5 * (fold(weight["side"] or "") in words("over")) - 0.5 * (
            fold(weight["side"] or "") in words("under")
        )
        unit = units.get((weight["unit"] or "").lower())
        fitting = [
            min(fits, key=bands.__getitem__).names[0].partition("(")[0]
            for amount in amounts
            if (fits := [t for t, b in bands.items() if b.least <= (amount + leaning) * (unit or b.unit) <= b.most])
        ]
        return f" {fitting[0]} " if len(fitting) == len(amounts) and len(set(fitting)) == 1 else weight[0]

    rewritten = _weight_pattern(words).sub(named, figures)
    if rewritten == figures:
        return text
    # Any other number stays in words, or "nine thirty" would be 930.
    spelled = re.compile(
        rf"(?i)(?:\b(?:{'|'.join(words.table['numbers'])})\b(?:[ -](?:and |y )?)?)+(?={'|'.join(units)})"
    )
    only_weights = spelled.sub(lambda run: in_figures(run[0], words), text)
    return rewritten if is_all_it_says else _weight_pattern(words).sub(named, only_weights)


def pets_in(said: list[str], found: Sequence[Mention], words: Lexicon, context: Context) -> tuple[Guest, ...]:
    """Two or more that are all to be booked, each with its size if that was said; or none."""
    places = sorted({each[:2] for each in found})
    sizes = [
        tuple(each.key for each in found if each[:2] == place)
        for place in places
        for _ in range(_count_before(said, place[0], words) or 1)
    ]
    nouns = (at for at, word in enumerate(said) if word in words("several"))
    counts = [count for at in nouns if (count := _count_before(said, at, words, reach=4))]
    count, says_all = max(counts, default=0), bool(words("all_of_them") & set(said))
    if len(places) == len(sizes) == 2 and (wants := _services_of_each(said, places, words, context)):
        return tuple(Guest(is_caller=True, variants=size, wants=own) for size, own in zip(sizes, wants, strict=True))
    if words("only") & set(said) and not says_all:
        return ()
    if len(sizes) > 1 and (len(places) == 1 or _are_listed(found, said, words)) and count in (0, len(sizes)):
        chosen = sizes
    elif count > 1 and len(set(sizes)) == 1:
        chosen = sizes[:1] * count if says_all or _count_before(said, places[0][0], words, reach=3) else []
    else:
        chosen = [()] * count
    is_several = 1 < len(chosen) <= _MOST_PETS and (counts or context.variants)
    return tuple(Guest(is_caller=True, variants=each) for each in chosen) if is_several else ()


def _services_of_each(
    said: list[str], places: list[tuple[int, int]], words: Lexicon, context: Context
) -> list[tuple[str, ...]]:
    """For "a groom for my lab and just nails for my pug". None unless each half names its own."""
    joint = next((at for at in range(places[0][1], places[1][0]) if said[at] in words("and")), None)
    halves = [" ".join(half) for half in (said[:joint], said[joint:])] if joint else []
    wants = [language_for(context.language).read_question("hours", half, context).about.services for half in halves]
    return wants if all(wants) and not words("crossed") & set(said) else []


def _are_listed(found: Sequence[Mention], said: list[str], words: Lexicon) -> bool:
    """ "A beagle and a labrador" are two dogs, and "a beagle and lab mix" or "small or medium" is one."""
    places = sorted({each[:2] for each in found})
    gaps = [said[before[1] : after[0]] for before, after in pairwise(places)]
    counting = words("each_one") | words.table["counts"].keys()
    if not gaps or words("crossed") & set(said) or not all(counting & set(gap) and "but" not in gap for gap in gaps):
        return False
    are_apart = all({",", *words("and")} & set(gap) for gap in gaps) and bool(words("and") & set(gaps[-1]))
    return are_apart or all("one" in gap[-2:] for gap in gaps)


def _count_before(said: list[str], at: int, words: Lexicon, reach: int = 1) -> int | None:
    """The number in "two small dogs" or "both of my dogs". That of "at two, small" is a time."""
    for place in range(at - 1, max(-1, at - 1 - reach), -1):
        if not said[place].isalnum():
            return None
        if count := words.table["counts"].get(said[place]):
            is_a_time = said[place - 1 : place] and said[place - 1] in words("before_a_time")
            is_plural = any(word in words("several") for word in said[at : at + 3]) or said[at].endswith("s")
            return None if is_a_time or not (is_plural or words("and") & set(said[at:])) else int(count)
    return None


def _weight_pattern(words: Lexicon) -> re.Pattern[str]:
    sides = "|".join(words("under") | words("over"))
    units = "|".join(sorted(words.table["weights"], key=len, reverse=True))
    return re.compile(
        rf"(?i)(?:\b(?P<side>{sides}) (?:(?:than|to|de) )?)?(?<![\w$:.])"
        rf"(?:(?P<least>{_AMOUNT}) ?(?:-|\u2013|to|or|a|o) ?)?"
        rf"(?P<amount>{_AMOUNT})(?P<plus>\+)?(?:[ -]?(?P<unit>{units}))?(?![\w:])"
    )


def _band_of(term: Term, words: Lexicon, context: Context) -> _Band | None:
    """From a name or an alias such as "under 25 lb", or from what follows its name in the owner's question."""
    question, units = in_figures(term.description, words), words.table["weights"]
    names = "|".join(re.escape(each.names[0]) for each in context.variants)
    opening, *pieces = re.split(rf"(?i)\b({names})\b", question)
    after = dict(zip(map(str.lower, pieces[::2]), pieces[1::2], strict=True)) if not re.search(r"\d", opening) else {}
    for text, whole in [*((name, name) for name in term.names), (after.get(term.names[0].lower(), ""), question)]:
        unit = next((units[word] for word in re.findall(r"[a-z]+", whole.lower()) if word in units), None)
        if unit and (weight := _weight_pattern(words).search(text)):
            amount, side = float(weight["amount"]), fold(weight["side"] or "")
            if weight["least"]:
                return _Band((amount + 0.9) * unit, float(weight["least"]) * unit, unit)
            if side in words("under"):
                return _Band((amount - 0.1 * (side not in words("up_to"))) * unit, 0, unit)
            if side in words("over") or weight["plus"] or words("over") & set(map(fold, tokens_of(text))):
                return _Band(math.inf, amount * unit, unit)
    return None


def _names_of(term: Term, words: Lexicon, is_asked: bool) -> list[list[str]]:
    names = [term.names[0].partition("(")[0], *term.names]  # "Small (under 25 lb)"
    own = [[fold(word) for word in tokens_of(name.replace("-", " ")) if word[0].isalnum()] for name in names]
    own += [name[:1] for name in own if len(name) == 2 and name[1] in words("kinds")]  # "Large dog"
    groups = [group.split() for group in words.table["alike"] + words.table["alike_when_asked"] * is_asked]
    others = [[other] for group in groups if any([word] in own for word in group) for other in group]
    return [list(name) for name in dict.fromkeys(map(tuple, own + others)) if name]


def _places_of(name: list[str], said: list[str]) -> Iterator[int]:
    def is_same(heard: str, word: str) -> bool:
        heard = heard.removesuffix("-sized").removesuffix("-size").removesuffix("ish")
        is_near = len(word) >= _SHORTEST_MISSPELT and OSA.distance(heard, word, score_cutoff=1) <= 1
        return is_near or any(heard == word + ending for ending in _ENDINGS)

    for at in range(len(said)):
        if len(part := said[at : at + len(name)]) == len(name) and all(map(is_same, part, name)):
            yield at


def _is_negated(said: list[str], at: int, negations: frozenset[str]) -> bool:
    """A "no" that opens the turn answers us: "no large" asks for large, and "he's not large" does not."""
    for place in range(at - 1, max(-1, at - 1 - NEGATION_REACH), -1):
        if not said[place].isalnum():
            return False
        if said[place] in negations and (place or said[place] != "no" or said[place + 1] in ("es", "esta")):
            return True
    return False
