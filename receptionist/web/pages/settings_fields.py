"""A form's controls, derived from the business's models, and the way between a document and what is typed in them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import permutations
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from starlette.datastructures import FormData

from calendar_core.rules import Shift
from receptionist.business import Business
from receptionist.business.hours import WEEKDAYS, parse_shifts, written_shifts
from receptionist.business.parts import LANGUAGE_NAMES
from receptionist.web.pages.settings_words import WORDS, Words

Table = dict[str, Any]
Typed = dict[str, str]  # by a field's name, which is its keys with dots between; several ticks go one on each line

# Ids are made from names. Calendars have their own page, and the rest are under "who does what".
ELSEWHERE = {"id", "StaffMember.calendars", "StaffMember.services", "StaffMember.minutes", "StaffMember.prices"}
_LONGEST_LINE = 200
_MOST_ROWS = 500


@dataclass(frozen=True)
class Control:
    key: str
    kind: str  # table and rows have parts; each other kind is one field
    label: str
    hint: str = ""
    group: str = ""
    item: str = ""
    required: bool = False
    default: Any = None
    choices: tuple[tuple[str, str], ...] = ()
    parts: tuple["Control", ...] = ()


def controls_of(model: type[BaseModel], business: Business) -> tuple[Control, ...]:
    """A table of translations has controls only while the business speaks its language."""
    words = WORDS.get(model.__name__, {}) | {code: Words("") for code in business.languages}
    unspoken = LANGUAGE_NAMES.keys() - set(business.languages)
    fields = {field.alias or name: field for name, field in model.model_fields.items() if name not in unspoken}
    return tuple(
        _control(
            key,
            fields[key],
            words.get(key) or Words(fields[key].title or _plain(key), fields[key].description or ""),
            business,
        )
        for key in words | fields
        if key in fields and not {key, f"{model.__name__}.{key}"} & ELSEWHERE
    )


def only(controls: Sequence[Control], *names: str) -> tuple[Control, ...]:
    """Those with these dotted names, in this order, and none of them folded away."""
    by_key = {control.key: control for control in controls}
    inner: dict[str, list[str]] = {}
    for key, _, rest in (name.partition(".") for name in names):
        inner.setdefault(key, []).extend([rest] if rest else [])
    return tuple(
        replace(by_key[key], group="", parts=only(by_key[key].parts, *rest) if rest else by_key[key].parts)
        for key, rest in inner.items()
    )


def _control(key: str, field: FieldInfo, words: Words, business: Business) -> Control:
    shape, longest = _bare(field.annotation, field.metadata)
    listed = get_origin(shape) is tuple
    each, longest = _bare(get_args(shape)[0]) if listed else (shape, longest)
    choices: dict[str, str] = {}
    parts: tuple[Control, ...] = ()
    if words.ids_of:
        choices = {entry.id: entry.name for entry in getattr(business, words.ids_of)}
    elif get_origin(each) is Literal:
        choices = {str(value): words.choices.get(value) or _plain(str(value)) for value in get_args(each)}
    if key == "languages":  # their order matters, which ticks cannot say
        orders = (order for count in range(len(choices)) for order in permutations(choices, count + 1))
        kind, choices = (
            "choice",
            {", ".join(order): ", then ".join(map(choices.__getitem__, order)) for order in orders},
        )
    elif words.ids_of or choices:
        kind = "ticks" if listed else "choice"
        if not listed and field.default is None:
            choices = {"": words.choices.get("", "None")} | choices
    elif each is Shift:
        kind = "shifts"
    elif isinstance(each, type) and issubclass(each, BaseModel):
        kind, parts = "rows" if listed else "table", controls_of(each, business)
    elif get_origin(shape) is dict and get_args(_bare(get_args(shape)[1])[0])[:1] == (Shift,):
        kind, parts = "week", tuple(Control(day, "shifts", day.capitalize()) for day in WEEKDAYS)
    elif each not in (str, int, float, bool, date):
        raise TypeError(f"No control is known for {key}, of the type {shape}")
    elif listed:
        kind = "lines" if longest > _LONGEST_LINE else "list"
    else:
        text = "long" if longest > _LONGEST_LINE else "text"
        kind = {bool: "tick", int: "number", float: "number", date: "date"}.get(each, text)
    default = None if field.is_required() or parts else field.default
    item = words.item or ("entry" if kind == "rows" else "")
    facts = (words.hint, words.group, item, field.is_required(), default, tuple(choices.items()), parts)
    return Control(key, words.kind or kind, words.label, *facts)


def _bare(shape: Any, notes: Sequence[Any] = ()) -> tuple[Any, int]:
    """The type without its validators and its None, and the most characters that it may have, or 0."""
    if get_origin(shape) is Annotated:
        return _bare(get_args(shape)[0], (*notes, *get_args(shape)[1:]))
    if get_origin(shape) in (Union, UnionType):
        return _bare(next(each for each in get_args(shape) if each is not NoneType), notes)
    limits = (limit for note in notes for limit in getattr(note, "metadata", [note]))
    return shape, max((getattr(limit, "max_length", None) or 0 for limit in limits), default=0)


def _plain(key: str) -> str:
    return key.replace("_", " ").capitalize()


def shown(controls: Sequence[Control], table: Mapping[str, Any], prefix: str = "") -> Typed:
    """A list of tables ends with an empty one, in which to add to it."""
    typed: Typed = {}
    for control in controls:
        name, value = prefix + control.key, table.get(control.key, control.default)
        if control.kind == "rows":
            rows: list[Table] = [*(value or ()), {}]
            for number, row in enumerate(rows):
                typed |= shown(control.parts, row, f"{name}.{number}.")
        elif control.parts:
            typed |= shown(control.parts, value or {}, f"{name}.")
        else:
            typed[name] = as_text(control, value)
    return typed


def as_text(control: Control, value: Any) -> str:
    if value is None or value is False:
        return ""
    if control.kind == "shifts":
        return written_shifts(parse_shifts(value))
    if isinstance(value, list | tuple):
        return ("\n" if control.kind in ("lines", "ticks") else ", ").join(as_text(control, each) for each in value)
    return "on" if value is True else f"{value:g}" if isinstance(value, float) else str(value)


def typed_in(posted: FormData) -> Typed:
    values: dict[str, list[str]] = {}
    for name, value in posted.multi_items():
        if isinstance(value, str):
            values.setdefault(name, []).append(value.replace("\x00", "").replace("\r\n", "\n").strip())
    return {name: "\n".join(each) for name, each in values.items()}


def row_numbers(typed: Typed, name: str) -> list[int]:
    found = (re.match(rf"{re.escape(name)}\.([0-9]{{1,4}})\.", key) for key in typed)
    return sorted({int(each[1]) for each in found if each})[:_MOST_ROWS]


def apply(controls: Sequence[Control], table: Table, typed: Typed, prefix: str = "") -> bool:
    """Changes only what was typed over, so that a value which a field cannot spell survives. True if anything was."""
    changed = False
    for control in controls:
        name = prefix + control.key
        if control.kind == "rows":
            changed |= _apply_rows(control, table, typed, name)
        elif control.parts:
            inner = dict(table.get(control.key) or {})
            if apply(control.parts, inner, typed, f"{name}."):
                table[control.key], changed = inner, True
                if not inner and not control.required:
                    del table[control.key]
        else:
            before = as_text(control, table.get(control.key, control.default))
            text = typed.get(name, "" if control.kind in ("tick", "ticks") else before)
            if sorted(text.split("\n")) != sorted(before.split("\n")) if control.kind == "ticks" else text != before:
                _put(table, control, text)
                changed = True
    return changed


def _apply_rows(control: Control, table: Table, typed: Typed, name: str) -> bool:
    old = table.get(control.key, [])
    rows = []
    for number in sorted({*range(len(old)), *row_numbers(typed, name)}):
        row = dict(old[number]) if number < len(old) else {}
        apply(control.parts, row, typed, f"{name}.{number}.")
        if any(row.values()) and not typed.get(f"{name}.{number}.remove"):
            rows.append(row)
    if rows != old:
        table[control.key] = rows
    return bool(rows != old)


def _put(table: Table, control: Control, text: str) -> None:
    if control.kind == "tick":
        table[control.key] = bool(text)
    elif control.kind in ("list", "lines", "ticks") and (text or control.default is not None):  # empty means none
        items = re.split("[,;]" if control.kind == "list" else "\n", text)
        table[control.key] = [item.strip() for item in items if item.strip()]
    elif text:
        table[control.key] = " ".join(text.split())
    else:
        table.pop(control.key, None)


def is_as_usual(controls: Sequence[Control], typed: Typed, prefix: str = "") -> bool:
    return not apply(controls, {}, typed, prefix)


def trail(controls: Sequence[Control], document: Any, at: Sequence[str | int]) -> Iterator[tuple[str, Control | None]]:
    """The form's words for each step to a place in a document. An entry of a list goes by its name, if it has one."""
    control = None
    for step in at:
        if isinstance(document, list) or (control and control.kind == "rows"):
            if control and control.kind != "rows":
                return
            entries = document if isinstance(document, list) else []
            if isinstance(step, int):
                document = entries[step] if step < len(entries) else {}
                yield str(document.get("name") or f"{control.item if control else 'entry'} {step + 1}"), None
            else:
                document = next((each for each in entries if each.get("id") == step), {})
                yield str(document.get("name") or step), None
            control = None
        elif isinstance(step, str):
            control = next((each for each in controls if each.key == step), None)
            document = document.get(step) if isinstance(document, dict) else None
            controls = control.parts if control else ()
            yield control.label if control else _plain(step), control
