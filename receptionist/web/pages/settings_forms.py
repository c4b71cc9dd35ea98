"""The settings forms: one for each table and list of the business, and one for its other keys."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from receptionist.business import Business
from receptionist.business.loading import Problem
from receptionist.business.values import new_identifier
from receptionist.web.pages import settings_fields as fields
from receptionist.web.pages.settings_fields import Control, Table, Typed
from receptionist.web.pages.settings_words import WORDS

_WITH_IDS = ("services", "staff", "resources")
_OWN = {"minutes": "Own length", "prices": "Own price"}


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    controls: tuple[Control, ...]
    item: str = ""  # for a list, what one of its entries is called; the form is then for one entry


@dataclass(frozen=True)
class Pairing:
    """A line under "who does what": on a service's form a person, and on a person's a service."""

    id: str
    name: str
    minutes: int | None  # the service's own, where this line is a service
    price: str | None


@dataclass(frozen=True)
class Fault:
    """A mistake, as a line above its form and as a cure beside its field."""

    line: str
    field: str = ""
    cure: str = ""


def forms_for(business: Business) -> dict[str, Form]:
    controls = fields.controls_of(Business, business)
    about = "Your name, address and phone numbers, and what callers hear first."
    details = tuple(each for each in controls if not each.parts or each.key in business.languages)
    forms = {"details": Form("Details and greeting", about, details)}
    for each in controls:
        if each not in details:
            parts = each.parts if each.item else (replace(each, label="", hint=""),)
            forms[each.key] = Form(each.label, each.hint, parts, each.item)
    del forms["alerts"]
    forms["texts"] = replace(forms["texts"], controls=forms["texts"].controls + fields.only(controls, "alerts"))
    return {section: forms[section] for section in ("details", *WORDS["Business"], *forms) if section in forms}


def pairings(business: Business, section: str) -> list[Pairing]:
    if section == "services":
        return [Pairing(member.id, member.name, None, None) for member in business.staff]
    return [Pairing(each.id, each.name, each.minutes, each.price) for each in business.services if section == "staff"]


def shown(business: Business, section: str, form: Form, index: int | None) -> Typed:
    table = document = business.as_document()
    if form.item:
        table = {} if index is None else document[section][index]
    typed, able = fields.shown(form.controls, table), []
    for other in pairings(business, section):
        member, service = _pair(document, section, table, other.id)
        if index is None or service in member.get("services", [service]):
            able.append(other.id)
        typed |= {f"{key}.{other.id}": str(member.get(key, {}).get(service, "")) for key in _OWN}
    return typed | {"links": "\n".join(able)}


def edited(business: Business, section: str, form: Form, index: int | None, typed: Typed) -> Table:
    table = document = business.as_document()
    if form.item:
        entries = document.setdefault(section, [])
        if index is None:
            taken = {each.get("id") for each in entries}
            entries.append({"id": new_identifier(typed.get("name", ""), taken)} if section in _WITH_IDS else {})
        table = entries[-1 if index is None else index]
    fields.apply(form.controls, table, typed)
    for other in pairings(business, section):
        member, service = _pair(document, section, table, other.id)
        does = other.id in typed.get("links", "").split("\n")
        own = member.get("services", [each["id"] for each in document["services"]])
        if does != (service in own):
            member["services"] = [*own, service] if does else [each for each in own if each != service]
        for key in _OWN:
            if (text := typed.get(f"{key}.{other.id}")) == "" or (not does and service in own):
                member.get(key, {}).pop(service, None)
            elif text:
                member.setdefault(key, {})[service] = text
    return document


def _pair(document: Table, section: str, table: Table, other: str) -> tuple[Table, Any]:
    """The staff member's table, and the service's id."""
    if section == "staff":
        return table, other
    return next(member for member in document["staff"] if member["id"] == other), table.get("id")


def without(business: Business, section: str, index: int) -> Table:
    """What referred to the entry goes with it."""
    document = business.as_document()
    gone = document[section].pop(index).get("id")
    if section == "services":
        for service in document["services"]:
            service["add_ons"] = [each for each in service.get("add_ons", ()) if each != gone]
        for member in document["staff"]:
            if "services" in member:
                member["services"] = [each for each in member["services"] if each != gone]
            for key in _OWN:
                member.get(key, {}).pop(gone, None)
    elif section == "resources":
        for service in document["services"]:
            service["needs"] = [each for each in service.get("needs", ()) if each != gone]
    return document


def in_form_words(
    problems: Iterable[Problem], business: Business, document: Table, root: Sequence[str | int] = ()
) -> list[Fault]:
    """`root` is the place that the form edits, which need not be named again."""
    faults = []
    for problem in problems:
        words, at = [label for label, _ in steps_to(problem.at, business, document)], problem.at
        if tuple(at[: len(root)]) == tuple(root):
            words = words[len(root) :]
            at = at[len(root) :] if len(root) > 1 else at  # an entry's fields are named from the entry
        line = f"{', '.join(words)}: {problem.cure}" if words else problem.cure
        is_in_another_entry = at is problem.at and len(at) > 2 and isinstance(at[1], int)
        field = "" if is_in_another_entry else re.sub(r"\.\d+$", "", ".".join(map(str, at)))
        faults.append(Fault(_capitalized(line), field, _capitalized(problem.cure)))
    return list(dict.fromkeys(faults))


def _capitalized(words: str) -> str:
    return words[:1].upper() + words[1:]


def steps_to(at: Sequence[str | int], business: Business, document: Table) -> list[tuple[str, Control | None]]:
    steps = list(fields.trail(fields.controls_of(Business, business), document, at))
    if at[:1] == ("staff",) and len(at) == 4 and at[2] in _OWN:
        steps[2:] = [(f"{_OWN[str(at[2])]} for {business.service_name(str(at[3]))}", None)]
    return steps
