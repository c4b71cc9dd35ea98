"""What one line of a price list says by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from receptionist.drafting import amounts
from receptionist.drafting import service_names as names
from receptionist.drafting.amounts import Price
from receptionist.drafting.opening_hours import mentions_hours
from receptionist.drafting.page_facts import is_contact_line


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Amounts that are not what the service costs: an old price, a saving, a supplement.
_BEFORE_OTHER_AMOUNT = _pattern(
    r"\b(?:was|reg(?:\.|ularly|ular)?|normally|usually|rrp|worth|valued?(?: at)?|save|saving|instead of"
    r"|deposit(?: of)?|members?(?: pay)?|extra|additional|add|then|plus)[: ]*$|\+ ?$"
)
_AFTER_OTHER_AMOUNT = _pattern(
    r"[mk]\b| ?(?:off|cheaper|less|more|back|deposit|value|savings?|discount|credit|million|for members|non-refundable"
    r"|(?:booking|cancellation|late|no-show) \w+)\b"
)
_BEFORE_A_COUNT = _pattern(r"\b(?:under|over|of|ages?|level|grade|x|no\.?|to) ?$")
_REVIEW = re.compile(
    r'^\W{0,2}["“][^"”]*[$£€]|[$£€][\d.,]+ (?:I|we)\b[^$£€]*\b(?:spent|paid)|\bworth (?:every|the)\b', re.IGNORECASE
)
_COULD_END_A_NAME = _pattern("call|ring|contact|quote|estimate")
_BUTTON = _pattern(r"\W*(?:call|contact|[ei]nquire|get a quote|request a quote|ask)(?: us)?\W*")
_COSTS = _pattern(
    r"(?:,? (?:which |that )?(?:is|are|costs?|runs?|will (?:be|cost|run)|comes? (?:to|in)|go(?:es)? for|at|for|priced"
    r"|ranges?|charged|available|you|only|just|about|around|typically|usually|still|a flat|between|all|also"
    r"|and|takes?|lasts?|(?:we|i) charge))+[ :]*$"
)
_LEAD_IN = _pattern(
    r"^(?:(?:and|or|but|while|whereas|plus|also|with|then|so|our|my|the|an?|your|each|every|we(?:'ll| will| can)?|i"
    r"|offer|do|provide|book|try|get|have|for|you can)(?:,? |$))+"
)
_CLAUSE_END = r"[,;:] | - |\b(?:and|or|while|but) (?=(?:an?|the|our) )|\b(?:offer|provide|do) "
_HEARSAY = _pattern(r"[\"“”]|\b(?:paid|quoted me|charged me|saved|others?|elsewhere)\b")
_NO_SUBJECT = _pattern(r"(?:charge|pay|price|rate|cost|there|that|most|all|everything)s?\b")


@dataclass
class Priced:
    name: str  # empty, or only a size, where the line leaves the rest to those above it
    price: str | None
    minutes: int | None = None
    description: str = ""
    heading: str = ""


def prices_on(line: str, sign: str | None) -> list[Price]:
    """`sign` is the currency of a list that writes bare numbers, and None for any other list."""
    if money := amounts.prices_in(line):
        if _REVIEW.search(line) or (not _amount(money[0]) and names.is_about_other_money(words_of(line))):
            return []
        money = [each for each in money if "per month" not in (each.text or "")] or money
        if len(money) == 1 and re.search(r"(?:\+|\badd) ?$", line[: money[0].start]) and not names.is_sentence(line):
            return money  # an add-on's own line
        return [
            each
            for each in money
            if not (_BEFORE_OTHER_AMOUNT.search(line[: each.start][-30:]) or _AFTER_OTHER_AMOUNT.match(line, each.end))
        ]
    if mentions_hours(line) or is_contact_line(line):
        return []
    if sign is not None and (bare := bare_prices_on(line, sign)):
        return bare
    if (words := amounts.price_in_words(line)) is None or _BUTTON.fullmatch(line):
        return []
    before = line[: words.start]
    is_set_off = re.search(r"(?:[-:|•·(\t)]|\.\.|\bis|\bare|mins?|minutes) ?$", before) or (
        line[words.start].isupper() and not _COULD_END_A_NAME.fullmatch(line, words.start, words.end)
    )
    is_alone = not words_of(line, words).strip(" •·|-,\t")
    return [words] if is_alone or (is_set_off and names.parts_of(before)) else []


def bare_prices_on(line: str, sign: str = "") -> list[Price]:
    """Not years, codes, ages or anything in brackets."""
    return [
        each
        for each in amounts.bare_prices_in(line, sign)
        if not re.fullmatch(r"\D?(?:20[0-4]\d|19\d\d|0\d+|\d{5,})", each.text or "")
        and not _BEFORE_A_COUNT.search(line[: each.start][-10:])
        and line.count("(", 0, each.start) == line.count(")", 0, each.start)
    ]


def words_of(text: str, *more: Price) -> str:
    """The text without its lengths, and with a tab for each price."""
    for price in reversed(amounts.prices_in(text) or more):
        before = _BEFORE_OTHER_AMOUNT.sub("", text[: price.start])
        text = f"{before.ljust(price.start)}\t{text[price.end :]}"
    for length in reversed(amounts.lengths_in(text)):
        text = text[: length.start] + text[length.end :]
    return re.sub(r"(?i)\s+now[ :]*$", "", text)


def minutes_in(text: str) -> int | None:
    return next((each.minutes for each in amounts.lengths_in(text)), None)


def without_lead_in(text: str) -> str:
    return _LEAD_IN.sub("", text.strip(" ,;:/|•·-\t"))


def ends_in_a_verb(lead: str) -> bool:
    return bool(_COSTS.search(lead[-80:]))


def several_on(line: str, prices: list[Price]) -> tuple[str, list[Priced]]:
    """Several services, or one in several lengths or sizes. Also gives the name that they share, if the line has it."""
    pieces = _pieces(line, prices)
    found = [
        Priced(
            names.split_name(without_lead_in(words_of(piece, *bare_prices_on(piece))))[0], price.text, minutes_in(piece)
        )
        for piece, price in zip(pieces, prices, strict=True)
    ]
    first, lead = found[0], line[: prices[0].start]
    listed = re.search(r"\b\d{2,3}(?: ?/ ?\d{2,3})+(?= ?min)", lead, re.IGNORECASE)
    if listed and len(lengths := listed[0].split("/")) == len(prices):
        stem = names.split_name(lead[: listed.start()])[0]
        return stem, [
            Priced(f"{int(length)} min", price.text, int(length)) for length, price in zip(lengths, prices, strict=True)
        ]
    if any(each.name and not names.is_variant(each.name) for each in found[1:]):
        for each, piece in zip(found[1:], pieces[1:], strict=True):
            if re.match(r"(?i)\W*with ", piece):
                each.name = f"{first.name} with {each.name}"
        stem, _, rest = lead.partition(": ")
        if own := names.split_name(words_of(rest))[0]:
            first.name = own
        return names.trimmed(stem) if own else "", found
    stem, first.name = _stem_and_variant(first.name) if found[1].name else (first.name, "")
    if names.are_ranks([each.name for each in found]):
        return stem, [Priced("", least_of(prices), minutes_in(line))]
    if found[1].name or len({each.minutes for each in found}) == len(found):
        for each in found:
            each.minutes = each.minutes or (minutes_in(line) if each.name else None)
            each.name = each.name or (f"{each.minutes} min" if each.minutes else "")
        return stem, found
    # Nothing says what tells the prices apart: a lower one beside the first replaces it, and others are tiers.
    is_reduced = _amount(prices[1]) < _amount(prices[0]) and not re.search(
        "[/|\t]", line[prices[0].end : prices[1].start]
    )
    return stem, [Priced("", prices[1].text if is_reduced else least_of(prices), minutes_in(line))]


def least_of(prices: list[Price]) -> str | None:
    lowest = min((each for each in prices if _amount(each)), key=_amount, default=None)
    return f"from {(lowest.text or '').removeprefix('from ')}" if lowest else None


def in_sentences(line: str, prices: list[Price]) -> Iterator[Priced]:
    """As in "a cut is $30", or "we charge $30 for a cut"."""
    read_to = 0
    for price in prices:
        start = max((each.end() for each in re.finditer(r"[.!?] ", line[: price.start])), default=0)
        rest = re.split(r"[.!?](?: |$)", line[price.end :])[0]
        sentence, follows_another = line[start : price.end] + rest, read_to > start
        lead = line[max(start, read_to) : price.start]
        tail = re.split(r"[,;] (?!and takes|takes|about)| (?:and|or|while) (?!takes|lasts)|[$£€]", rest)[0]
        read_to = price.end
        if names.is_about_other_money(sentence) or _HEARSAY.search(sentence):
            continue
        if follows_another:
            lead = re.split(r"[,;] |\b(?:and|or|while) (?!takes|lasts)", lead, maxsplit=1)[-1]
        subject = re.sub(r",? (?:which |that |and )?(?:takes|lasts) [^,]*?(?:,| and)(?= )", "", lead)
        clauses = re.split(_CLAUSE_END, _COSTS.sub("", " ".join(["", *words_of(subject).split()])[-200:]))
        candidates = [without_lead_in(names.trimmed(next(filter(names.trimmed, reversed(clauses)), "")))]
        if tail.startswith(" for "):
            candidates.append(without_lead_in(names.trimmed(words_of(tail))))
        for name in (" ".join(each.split()) for each in candidates):
            if names.is_service(name) and len(name.split()) <= 6 and not _NO_SUBJECT.match(name):
                yield Priced(name, price.text, minutes_in(lead) or minutes_in(tail))
                break


def _pieces(line: str, prices: list[Price]) -> list[str]:
    """The line, cut between its prices: at a separator, or else so that all labels are on the same side of theirs."""
    labels_follow = bool(names.trimmed(line[prices[-1].end :])) and not names.trimmed(line[: prices[0].start])
    cuts = [0]
    for one, other in pairwise(prices):
        mark = re.search(r"[|;•·]|, | ?/ ?|\. | or ", names.without_brackets(line[one.end : other.start]))
        is_bracketed = re.match(r" ?\([^()]*\)", line[one.end : other.start])
        after = one.end + (is_bracketed.end() if is_bracketed else 0)
        cuts.append(one.end + mark.end() if mark else other.start if labels_follow else after)
    return [line[start:end] for start, end in pairwise([*cuts, len(line)])]


def _stem_and_variant(label: str) -> tuple[str, str]:
    words = label.split()
    at = next((at for at in range(len(words)) if names.is_variant(" ".join(words[at:]))), len(words))
    return names.trimmed(" ".join(words[:at])), names.trimmed(" ".join(words[at:])).strip("()")


def _amount(price: Price) -> float:
    digits = re.search(r"\d[\d,]*", price.text or "")
    return float(re.sub(r",\d\d$|,", "", digits[0])) if digits else 0
