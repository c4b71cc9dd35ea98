"""Price lists with a line of headings: a spreadsheet, or a table on a page."""

import re
from dataclasses import dataclass, replace

from receptionist.drafting import amounts
from receptionist.drafting import service_names as names
from receptionist.drafting.price_lines import Priced, least_of, minutes_in

# In order: the first that fits a heading says what its column is.
_HEADINGS = {
    "other": r"\b(?:id|sku|code|ref|no|tax|vat rate|deposit|commission|cost price|buffer|padding|staff|colou?r|online"
    r"|qty|quantity|days?|instructor|teacher|room)$|^(?:#|tax|extra time|processing|supply|our cost)",
    "active": r"^(?:active|enabled|status|visible|bookable)\b",
    "category": r"categor|\bgroup$|section|department",
    "description": r"descri|details?$|notes?$|includ|what you get|comments?$",
    "minutes": r"duration|length|\btime\b|^min(?:ute)?s?\b|\(min|^hours$|how long",
    "price": r"price|pricing|cost|\bfees?\b|\brates?\b|charge|amount|^from$|how much|investment"
    r"|^\(?(?:[$£€]|usd|gbp|eur|aud|cad)\)?$",
    "name": r"^(?:\w+ )?(?:service|treatment|name|item|procedure|class|lesson|job|package|appointment|session"
    r"|product|title|type|repair|work|what)(?:e?s)?(?: (?:name|type|title))?$",
}


@dataclass(frozen=True)
class Columns:
    headings: list[str]
    kinds: list[str]  # of _HEADINGS, or "variant" for a column of prices that is headed by a size, tier or length

    @property
    def heading(self) -> str:
        """A first heading such as "Waxing" says what the rows are kinds of."""
        return self.headings[0] if self.kinds[0] == "name" and _kind(self.headings[0]) == "variant" else ""

    def read(self, line: str, sign: str) -> list[Priced] | None:
        """A row's services. None if the line is no row of this table."""
        cells = _cells(line, len(self.kinds))
        if not 1 < len(cells) <= len(self.kinds) + 1:
            return None
        row = {kind: cell for kind, cell in reversed(list(zip(self.kinds, cells, strict=False))) if cell}
        name, description = names.split_name(row.get("name", ""))
        minutes = self._minutes(row.get("minutes", "")) or minutes_in(row.get("name", ""))
        priced = [
            (heading, price, cell)
            for heading, kind, cell in zip(self.headings, self.kinds, cells, strict=False)
            if kind in ("price", "variant") and (price := _price(cell, heading, sign))
        ]
        if not name or not (priced or (minutes and not amounts.prices_in(line))):
            return None
        if row.get("active", "").lower() in ("no", "n", "false", "0", "inactive", "archived", "disabled"):
            return []
        service = Priced(
            name,
            priced[0][1].text if priced else None,
            minutes,
            row.get("description", description),
            row.get("category", ""),
        )
        is_all_one_price = (
            len(priced) > 1 and len({(price.text, minutes_in(heading)) for heading, price, _ in priced}) == 1
        )
        if "variant" not in self.kinds or len(cells) == 2 or not priced or is_all_one_price:
            return [service]
        if names.are_ranks([each for each, kind in zip(self.headings, self.kinds, strict=True) if kind == "variant"]):
            return [replace(service, price=least_of([price for _, price, _ in priced]))]
        is_turned = names.is_variant(name)  # the rows are the sizes, and the columns the services
        return [
            replace(
                service,
                name=f"{heading} ({name})" if is_turned and not names.is_variant(heading) else f"{name} ({heading})",
                price=price.text,
                minutes=minutes_in(f"{heading} {cell}") or minutes,
            )
            for heading, price, cell in priced
        ]

    def _minutes(self, cell: str) -> int | None:
        if lengths := amounts.lengths_in(cell):
            return lengths[0].minutes
        number = re.fullmatch(r"(?:(\d\d?):(\d\d)(?::00)?|(?:\d+ ?- ?)?(\d{1,3}(?:\.\d+)?))", cell)
        if number is None:
            return None
        in_hours = re.search(r"\b(?:hours|hrs?)\b", self.headings[self.kinds.index("minutes")], re.IGNORECASE)
        minutes = (
            round(float(number[3]) * (60 if in_hours else 1)) if number[3] else int(number[1]) * 60 + int(number[2])
        )
        return minutes if 5 <= minutes <= 720 else None


def columns_of(line: str) -> Columns | None:
    """If the line is a table's headings."""
    headings = _cells(line.lstrip("# "))
    if len(headings) < 2 or any(
        len(each.split()) > 6 or amounts.prices_in(each) or each.isdecimal() for each in headings
    ):
        return None
    if all(map(names.is_variant, headings)):  # spaces stood for the empty corner
        headings.insert(0, "")
    kinds = [_kind(each) for each in headings]
    if "name" not in kinds:
        kinds[kinds.index("description") if "description" in kinds and kinds[0] != "variant" else 0] = "name"
    variants = [each for each, kind in zip(headings, kinds, strict=True) if kind == "variant"]
    if kinds.count("price") > 1 and all(
        names.is_variant(re.sub(r"(?i) ?(?:price|fee|rate)", "", each) or "?a")
        for each, kind in zip(headings, kinds, strict=True)
        if kind == "price"
    ):
        return Columns(
            [re.sub(r"(?i) (?:price|fee|rate)", "", each) for each in headings],
            ["variant" if kind == "price" else kind for kind in kinds],
        )
    if "price" in kinds:
        is_plain = sum(_kind(each) != "variant" for each in headings) > 1 or re.fullmatch(
            r"(?i)prices?|cost|fees?|rates?", headings[-1]
        )
        return Columns(headings, ["other" if kind == "variant" else kind for kind in kinds]) if is_plain else None
    are_tiers = sum(names.is_variant(each) or bool(amounts.lengths_in(each)) for each in variants) > len(variants) / 2
    is_headed = (
        not headings[0]
        or _kind(headings[0]) == "name"
        or names.is_variant(headings[0])
        or re.search("(?i)size|vehicle", headings[0])
    )
    if len(variants) > 1 and (are_tiers or is_headed) and not any(amounts.price_in_words(each) for each in variants):
        return Columns(headings, kinds)
    return (
        Columns(headings, kinds)
        if "minutes" in kinds and _kind(headings[kinds.index("name")]) == "name" and not variants
        else None
    )


def _cells(line: str, expected: int = 0) -> list[str]:
    cells = [cell.strip() for cell in re.split(r"\t|\|", line)]
    return [cell for cell in cells if cell] if expected and len(cells) > expected else cells


def _kind(heading: str) -> str:
    if amounts.lengths_in(heading):
        return "variant"
    words = heading.lower().replace("_", " ").strip(" :*")
    return next(
        (kind for kind, pattern in _HEADINGS.items() if re.search(pattern, words)), "variant" if words else "other"
    )


def _price(cell: str, heading: str, sign: str) -> amounts.Price | None:
    if own := re.search(r"[$£€₹]|\b(?:USD|GBP|EUR)\b", heading):
        sign = {"USD": "$", "GBP": "£", "EUR": "€"}.get(own[0], own[0])
    cell = re.sub(r"^(\d+\.\d)$", r"\g<1>0", cell)  # a spreadsheet's 42.5
    if re.fullmatch(r"\D?0(?:[.,]00)?", cell):
        return amounts.Price(0, len(cell), "free")
    if re.search(r"(?i)\b(?:from|starting)\b", heading) and not cell[:1].isalpha():
        cell = f"from {cell}"
    return next(iter(amounts.prices_in(cell) or amounts.bare_prices_in(cell, sign)), None) or amounts.price_in_words(
        cell
    )
