"""Between the business's document and a form's fields. Keys that a form does not show are left alone."""

import re
from typing import Any

from receptionist.business import Business
from receptionist.business.hours import parse_shifts
from receptionist.web.pages.settings_forms import Entry, Form

Table = dict[str, Any]

_NEW_ITEM = {"services": {"minutes": 30, "customers": "anyone"}}
_PLAINER = {
    "this key is missing; add it": "fill this in",
    'no day is open; add a line like monday = ["9am-5pm"]': "open on at least one day",
    "nobody does it; add it to the services of a staff member": "at least one staff member must do it",
    "set ring or transfer_to": "fill in the number to ring",
    '"to" is before "from"; swap them': "the last day is before the first",
    "Tuple should have at least 1 item after validation, not 0": "keep at least one",
}


def shown_values(business: Business, section: str, form: Form, index: int | None) -> dict[str, str]:
    table = business.model_dump(mode="json", by_alias=True)
    if form.item:
        table = _NEW_ITEM.get(section, {}) if index is None else table[section][index]
    return {entry.key: _as_text(entry, table) for entry in form.entries}


def shown_links(business: Business, section: str, index: int | None) -> list[tuple[str, str, bool]]:
    """A service's staff, or a staff member's services: id, name, and whether it is ticked."""
    if section == "services":
        able = business.staff if index is None else business.staff_for(business.services[index].id)
        return [(member.id, member.name, member in able) for member in business.staff]
    if section == "staff":
        own = None if index is None else business.staff[index].services
        return [(each.id, each.name, own is None or each.id in own) for each in business.services]
    return []


def edited(
    business: Business, section: str, form: Form, index: int | None, typed: dict[str, str], links: list[str]
) -> Table:
    document = table = business.as_document()
    if form.item and index is None:
        table = {}
        if section in ("services", "staff"):
            table["id"] = _new_id(typed["name"], {each["id"] for each in document[section]})
        document.setdefault(section, []).append(table)
    elif form.item:
        table = document[section][index]
    shown = shown_values(business, section, form, index) if table is document or index is not None else {}
    changed = [entry for entry in form.entries if typed[entry.key] != shown.get(entry.key)]
    for entry in changed:
        _put(table, entry, typed[entry.key])
    if section == "services":
        _set_staff(document, table["id"], links)
    elif section == "staff":
        if "services" in table or len(links) < len(business.services):
            table["services"] = links
        if table.get("hours") == {} and any(entry.key.startswith("hours.") for entry in changed):
            del table["hours"]  # every day left empty: whenever the business is open
    return document


def without(business: Business, section: str, index: int) -> Table:
    document = business.as_document()
    removed = document[section].pop(index)
    if section == "services":
        for member in document["staff"]:
            if "services" in member:
                member["services"] = [each for each in member["services"] if each != removed["id"]]
            for key in ("minutes", "prices"):
                member.get(key, {}).pop(removed["id"], None)
    return document


def in_plain_words(message: str, form: Form) -> list[str]:
    """The business file's messages, with the form's labels in place of keys."""
    lines = []
    for line in message.splitlines():
        for technical, plain in _PLAINER.items():
            line = line.replace(technical, plain)
        place, _, cure = line.partition(": ")
        key = re.sub(r" \(entry \d+\)$", "", place)
        label = next((entry.label for entry in form.entries if f".{key}".endswith(f".{entry.key}")), None)
        lines.append(f"{label}: {cure}" if label else line[:1].upper() + line[1:])
    return lines


def _as_text(entry: Entry, table: Table) -> str:
    value: Any = table
    for step in entry.key.split("."):
        value = (value or {}).get(step)
    if value is None or value is False:
        return ""
    if entry.key.startswith("hours."):
        return ", ".join("-".join(map(_clock, shift)) for shift in parse_shifts(value))
    if isinstance(value, list):
        return ("\n" if entry.kind == "lines" else ", ").join(f"{v:g}" if isinstance(v, float) else v for v in value)
    return "on" if value is True else f"{value:g}" if isinstance(value, float) else str(value)


def _clock(minutes: int) -> str:
    hour, minute = divmod(minutes % (24 * 60), 60)
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''}{'am' if hour < 12 else 'pm'}"


def _put(table: Table, entry: Entry, text: str) -> None:
    *parents, key = entry.key.split(".")
    for parent in parents:
        table = table.setdefault(parent, {})
    if entry.kind in ("list", "ticks"):  # empty means none, not the default
        table[key] = [item.strip() for item in re.split("[,;]", text) if item.strip()]
    elif not text:
        table.pop(key, None)
    elif entry.kind == "lines":
        table[key] = [line for line in text.splitlines() if line.strip()]
    else:
        table[key] = " ".join(text.split())


def _set_staff(document: Table, service: str, able: list[str]) -> None:
    for member in document["staff"]:
        own = member.get("services", [each["id"] for each in document["services"]])
        if member["id"] in able and service not in own:
            member["services"] = [*own, service]
        elif member["id"] not in able and service in own:
            member["services"] = [each for each in own if each != service]


def _new_id(name: str, taken: set[str]) -> str:
    stem = "_".join(re.findall(r"\w+", name.lower()))[:34] or "new"
    return next(each for each in (stem, *(f"{stem}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)
