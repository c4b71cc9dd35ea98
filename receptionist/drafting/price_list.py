"""Services from lines of text: one to a line, spread over several, in a table, or in sentences."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from receptionist.business.values import name_key
from receptionist.drafting import amounts
from receptionist.drafting import price_lines as lines
from receptionist.drafting import service_names as names
from receptionist.drafting.amounts import Price
from receptionist.drafting.draft import MOST_SERVICES, DraftService
from receptionist.drafting.opening_hours import mentions_hours
from receptionist.drafting.page_facts import is_contact_line
from receptionist.drafting.price_lines import Priced, minutes_in, words_of
from receptionist.drafting.price_tables import Columns, columns_of

_LOOK_BACK = 8  # lines with words, from a price to its name


def services_in(text: list[str]) -> list[DraftService]:
    reader = _Reader(_Layout.of(text))
    for line in text:
        reader.read(line)
    reader.close()
    return _told_apart([*reader.found, *_unpriced_cards(text)][: 2 * MOST_SERVICES])[:MOST_SERVICES]


@dataclass
class _Section:
    level: int
    title: str
    worded: list[str] = field(default_factory=list)
    priced: list[str] = field(default_factory=list)


def _sections(text: list[str]) -> list[_Section]:
    sections: list[_Section] = []
    for line in filter(None, text):
        if level := len(line) - len(line.lstrip("#")):
            sections.append(_Section(level, names.trimmed(line)))
        elif sections:
            (sections[-1].priced if amounts.prices_in(line) else sections[-1].worded).append(line)
    return sections


def _prices_stand_over_headings(text: list[str]) -> bool:
    """Cards whose first price lies under the page's heading, and whose last heading has none under it."""
    sections = _sections(text)
    priced = [
        at for at, each in enumerate(sections) if len(each.priced) == 1 and not names.parts_of(words_of(each.priced[0]))
    ]
    if len(priced) < 2 or priced[-1] + 1 == len(sections):
        return False
    levels = {sections[at + 1].level for at in priced}
    return len(levels) == 1 and sections[priced[0]].level < levels.pop()


def _unpriced_cards(text: list[str]) -> Iterator[Priced]:
    """The headings right under "Our services" that have a sentence or two, and no price."""
    sections, parent = _sections(text), 0
    for each, following in zip(sections, [*sections[1:], _Section(0, "")], strict=False):
        if re.search("(?i)services|treatments|what we", each.title) and names.GENERAL_HEADING.fullmatch(each.title):
            parent = each.level
        elif each.level <= parent:
            parent = 0
        elif parent and not each.priced and following.level <= each.level and 0 < len(each.worded) <= 3:
            is_other = (
                names.OTHER_GOODS.search(each.title) or any(map(_is_fact, each.worded)) or amounts.prices_in(each.title)
            )
            if not is_other and names.is_service(name := names.split_name(words_of(each.title))[0]):
                yield Priced(name, None, minutes_in(" ".join(each.worded)), each.worded[0])


@dataclass(frozen=True)
class _Layout:
    """The habits of the list as a whole, which settle what one line leaves open."""

    sign: str | None  # the currency, if it writes prices as bare numbers
    price_comes_first: bool
    name_distance: int  # how many lines with words usually lie between a name and a price on a line of its own

    card_texts: frozenset[str]  # sentences that hold the only price under a heading, which therefore names it

    @classmethod
    def of(cls, text: list[str]) -> "_Layout":
        with_money = {at for at, line in enumerate(text) if amounts.prices_in(line)}
        bare = sum(
            at not in with_money and any(each.is_money for each in lines.prices_on(line, ""))
            for at, line in enumerate(text)
        )
        signs = [sign for sign, _ in Counter(re.findall(r"[$£€₹]", "".join(text))).most_common(1)]
        sign = "".join(signs) if bare >= max(3, len(with_money) / 3) else None
        scores, alone, leading, since = [0.0] * _LOOK_BACK, 0, 0, 0
        for at, line in enumerate(text):
            if prices := lines.prices_on(line, sign):
                if not names.parts_of(words_of(line, *prices)):
                    alone += 1
                    leading += (at == 0 or not text[at - 1]) and any(text[at + 1 : at + 2])
                    for distance, (_, above) in enumerate(_worded(text[since:at])):
                        scores[distance] += _likeness(above)
                since = at + 1
        cards = (section.priced[0] for section in _sections(text) if len(section.priced) == 1)
        texts = (line for line in cards if line.endswith(".") and not re.search(r"\b(?:is|are|costs?)\b", line))
        return cls(
            sign, leading > alone / 2 or _prices_stand_over_headings(text), scores.index(max(scores)), frozenset(texts)
        )


@dataclass
class _Reader:
    layout: _Layout
    found: list[Priced] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # the lines since the last price
    heading: str = ""  # the last line that could name what follows it
    in_other_goods: bool = False  # under a heading such as Products
    columns: Columns | None = None
    early_price: str = ""

    def read(self, line: str) -> None:
        if self.early_price and _likeness(line) > 0:
            line, self.early_price = f"{line}\t{self.early_price}", ""
        if columns := columns_of(line):
            self.close()
            self.columns, self.heading = columns, columns.heading or self.heading
        elif self.columns and (row := self.columns.read(line, self.layout.sign or "")) is not None:
            self._add_all(row)
        elif not (prices := lines.prices_on(line, self.layout.sign)):
            self.waiting.append(line)
        elif self.layout.price_comes_first and not names.parts_of(words_of(line, *prices)):
            self.early_price = line
        else:
            self._read_priced(line, prices)

    def _read_priced(self, line: str, prices: list[Price]) -> None:
        greeting, stop, rest = line[: prices[0].start].rpartition(". ")
        if len(prices) > 1 and names.is_sentence(greeting) and rest.strip():  # a message, and then its list
            line = line[len(greeting + stop) :]
            prices = lines.prices_on(line, self.layout.sign) or prices
        lead, after = words_of(line[: prices[0].start]), words_of(line[prices[-1].end :])
        name, description = names.split_name(lead)
        one = Priced(name, prices[0].text, minutes_in(line), description or ", ".join(names.parts_of(after)))
        is_prose = lines.ends_in_a_verb(lead) or names.is_sentence(name)
        said = list(lines.in_sentences(line, prices)) if is_prose else []
        title = self._title()[1]
        is_under_title = bool(title and not names.GENERAL_HEADING.fullmatch(title) and self.waiting[-1])
        describes = (
            is_prose or re.search(r"[a-z]\.[ ,]*$|[a-z]{3}\. \w", name and lead) or (name and _likeness(lead) < 2)
        )
        if is_under_title and line in self.layout.card_texts:
            describes, said = True, []
        if is_under_title and describes and len(prices) == 1 and len(after.split()) < 4 and not said:
            if not names.is_about_other_money(line):
                self._add_under_title([replace(one, name="", description=names.trimmed(lead))])
        elif is_prose:
            self._add_all(said)
        elif (
            len(prices) > 1
            and names.is_about_other_money(line[: prices[1].start])
            and not names.SEPARATOR.search(line[prices[0].end :])
        ):
            self.close()
        elif len(prices) > 1:
            stem, several = lines.several_on(line, prices)
            if stem:
                self.close()
                self.heading = stem
            if stem or any(each.name and not names.is_variant(each.name) for each in several):
                self._add_all([replace(each, name=each.name or stem) for each in several])
            else:
                self._add_under_title(several)
        else:
            if not name and _likeness(lines.without_lead_in(after)) > (3 if is_under_title else 0):  # "$40 Haircut"
                one.name, one.description = names.split_name(lines.without_lead_in(after))
            is_one_phrase = not name or (line.endswith(".") and not names.SEPARATOR.search(line))
            if names.is_about_other_money(words_of(line) if is_one_phrase else name):
                self.close()
            elif not one.name or names.is_variant(one.name):
                self._add_under_title([one])
            else:
                self._add_all([one])

    def _title(self) -> tuple[int, str]:
        """Of the waiting lines, the one that most looks like the name of what is now priced, and its place."""
        scored = [
            (
                likeness
                + 2 * (distance == self.layout.name_distance)
                - 0.2 * distance
                - 1.5 * ("" in self.waiting[at:])
                - 4 * bool(names.GENERAL_HEADING.fullmatch(names.trimmed(line)))
                - 1.5 * line.isupper(),
                at,
            )
            for distance, (at, line) in enumerate(_worded(self.waiting))
            if (likeness := _likeness(line)) > 0
        ]
        at = max(scored)[1] if scored else len(self.waiting)
        return at, names.split_name(words_of(self.waiting[at]))[0] if scored else ""

    def _add_under_title(self, priced: list[Priced]) -> None:
        at, title = self._title()
        own, self.waiting = self.waiting[at if title else 0 :], self.waiting[:at] if title else []
        minutes = next(filter(None, map(minutes_in, sorted(own, key=names.is_sentence))), None)
        description = next((line.lstrip("• ") for line in own[1:] if len(words_of(line).split()) > 3), "")
        self.close()
        category = self.heading
        if title and not names.is_variant(title) and any(each.name for each in priced):
            self.heading = title
        for each in priced:
            each.minutes, each.description = each.minutes or minutes, each.description or description
            each.name, each.heading = each.name or title, category
            if not each.name and each.minutes and self.found:  # another length of the service above
                above = self.found[-1]
                self.heading, each.name = above.name.removesuffix(f" ({above.minutes} min)"), f"{each.minutes} min"
                above.name = f"{self.heading} ({above.minutes} min)" if above.minutes else above.name
        self._add_all(priced)

    def close(self) -> None:
        """The waiting lines get no price. They may finish the service above, list unpriced ones, or head a section."""
        waiting, self.waiting = self.waiting, []
        for at, line in enumerate(waiting):
            text, likeness = names.trimmed(words_of(line)), _likeness(line)
            above = (
                self.found[-1] if self.found and _follows_on(waiting[: at + 1]) and not self.in_other_goods else None
            )
            if above and (not names.parts_of(text) or (at == 0 and likeness < 5)):
                above.minutes = above.minutes or minutes_in(line)
            if above and at == 0 and len(text.split()) > 3 and likeness < 4 and not _is_fact(line):
                above.description = above.description or line.lstrip("• ")
            elif line.startswith("• ") and names.GENERAL_HEADING.fullmatch(self.heading) and likeness > 1:
                self._add_all([Priced(names.split_name(text)[0], None, minutes_in(line))])
            elif len(text.split()) <= 6 and (likeness > 3 or names.GENERAL_HEADING.fullmatch(text)):
                self.heading = names.split_name(text)[0]
                if line.startswith("#") or line.isupper() or line.endswith(":") or at == 0 or not waiting[at - 1]:
                    self.in_other_goods = bool(self.found and len(text.split()) <= 4 and names.OTHER_GOODS.search(text))

    def _add_all(self, priced: list[Priced]) -> None:
        self.close()
        for each in priced:
            each.name = each.name and names.under_heading(each.name, self.heading)
            is_bookable = not (self.in_other_goods or re.search("per (?:month|year)", each.price or ""))
            if is_bookable and names.is_service(each.name) and not names.GENERAL_HEADING.fullmatch(each.name):
                self.found.append(replace(each, heading=each.heading or self.heading))


def _worded(text: list[str]) -> list[tuple[int, str]]:
    """The last lines that hold more than a length or a button, nearest first, with their places."""
    last = list(enumerate(text))[: -4 * _LOOK_BACK : -1]
    return [(at, line) for at, line in last if names.parts_of(words_of(line))][:_LOOK_BACK]


def _follows_on(text: list[str]) -> bool:
    """Whether the last of these lines, which come after a price, still belongs with it."""
    return all(line.startswith("• ") for _, line in _worded(text[:-1])) or (len(text) <= 8 and all(text))


def _is_fact(line: str) -> bool:
    return mentions_hours(line) or is_contact_line(line)


def _likeness(line: str) -> float:
    return 0 if _is_fact(line) else names.likeness_to_a_name(words_of(line))


def _told_apart(found: list[Priced]) -> list[DraftService]:
    """A repeat is dropped. Namesakes with different prices get their sections or their lengths into their names."""
    groups: dict[str, list[Priced]] = {}
    for each in found:
        group = groups.setdefault(name_key(each.name), [])
        group[:] = [other for other in group if other.price or not each.price]
        if not any(each.price in (None, other.price) and each.minutes in (None, other.minutes) for other in group):
            group.append(each)
    services = []
    for each in found:
        group = groups[name_key(each.name)]
        if any(each is other for other in group):
            stem, bracket, rest = each.name.partition(" (")
            name = names.as_spoken(stem) + bracket + rest
            if len(group) > 1 and each.heading and len({other.heading for other in group}) == len(group):
                name += f" ({each.heading.capitalize() if each.heading.isupper() else each.heading})"
            elif len(group) > 1 and each.minutes:
                name += f" ({each.minutes} min)"
            description = each.description[:600] or None
            services.append(
                DraftService(name=name[:100], price=each.price, minutes=each.minutes, description=description)
            )
    return services
