"""How well price lists are drafted with no model: python -m benchmarks.drafting FOLDER [--misses]

Beside each source, NAME.expected.json holds {"services": [{"name", "price", "minutes"}]}.
"""

import html
import json
import re
import sys
from collections import Counter
from pathlib import Path

from receptionist.drafting import draft_from_file

_FILLERS = {"and", "the", "a", "for", "of", "min", "mins", "minute", "minutes"}
_MOST_WORDS_APART = 2


def words(text):
    return set(re.findall(r"[^\W\d_]+|\d+", text.casefold())) - _FILLERS


def numbers(text):
    found = re.findall(r"\d+(?:,\d{3})*(?:[.,]\d\d?(?!\d))?", text or "")
    return [float(re.sub(r",(?=\d{3})", "", each).replace(",", ".")) for each in found]


def price_of(text):
    """Its amounts, whether it is a least price, and whether it is free. "On request" is no price."""
    amounts, text = [each for each in numbers(text) if each], (text or "").lower()
    is_least = len(amounts) == 1 and bool(re.search(r"from|start|\d ?\+(?! ?\w)|(and|&) up", text))
    return amounts, is_least, not amounts and bool(re.search(r"^(free|complimentary|no charge)$|^\D?0", text))


def names_agree(one, other):
    """One holds all the words of the other, and at most two more."""
    one, other = words(one), words(other)
    return (one <= other or other <= one) and len(one ^ other) <= _MOST_WORDS_APART


def score(source, totals, tell):
    expected = json.loads(source.with_suffix(".expected.json").read_text())["services"]
    found = draft_from_file(source.name, source.read_bytes()).services
    text = html.unescape(source.read_text(encoding="utf-8-sig"))
    for each in found:
        if not (
            words(each.name) <= words(text)
            and set(re.findall(r"[1-9]\d*", each.price or "")) <= set(re.findall(r"[1-9]\d*", text))
        ):
            totals["with a word or number that the source lacks"] += 1
            tell(source.name, "INVENTED", each)
    totals["expected"] += len(expected)
    missed = []
    for wanted in expected:
        right = [
            e for e in found if names_agree(e.name, wanted["name"]) and price_of(e.price) == price_of(wanted["price"])
        ]
        if not right:
            missed.append(wanted)
            tell(source.name, "missed", wanted)
            continue
        best = min(right, key=lambda each: len(words(each.name) ^ words(wanted["name"])))
        found.remove(best)
        totals["right name and price"] += 1
        totals["of them, name word for word"] += words(best.name) == words(wanted["name"])
        totals["of them, right length"] += best.minutes == wanted.get("minutes")
    for each in found:
        is_misread = any(
            names_agree(each.name, one["name"]) or price_of(each.price) == price_of(one["price"]) for one in missed
        )
        totals["drafted with a wrong name or price" if is_misread else "drafted, but no service"] += 1
        tell(source.name, "misread" if is_misread else "EXTRA", each.name, each.price)


def main():
    totals = Counter({"with a word or number that the source lacks": 0})
    for source in sorted(Path(sys.argv[1]).iterdir()):
        if source.suffix != ".json":
            score(source, totals, print if "--misses" in sys.argv else lambda *_: None)
    for name, count in totals.items():
        print(f"{name}: {count} ({count / totals['expected']:.1%})")


if __name__ == "__main__":
    main()
