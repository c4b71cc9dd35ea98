"""Joining what the business file and the dashboard have each changed since they last agreed."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from receptionist.business.document import Business

Place = tuple[str, ...]  # keys, and for an entry of a list its id or first value: ("services", "haircut", "price")

_UNKNOWN = object()  # in the place of what the two last agreed on


@dataclass(frozen=True)
class Conflict:
    """A value is None where that side has removed it."""

    place: Place
    stored: Any
    on_file: Any


@dataclass
class Merge:
    """In a conflict, the document has the stored value."""

    unsettled: Collection[Place] = ()  # conflicts from an earlier merge
    from_file: Collection[Place] = ()  # conflicts that the owner has decided for the file
    conflicts: list[Conflict] = field(default_factory=list)

    def of(self, agreed: Business | None, stored: Business, on_file: Business) -> dict[str, Any]:
        document: dict[str, Any] = self._value(
            (), _whole(agreed) if agreed else _UNKNOWN, *map(_whole, (stored, on_file))
        )
        return document

    def _value(self, place: Place, agreed: Any, stored: Any, on_file: Any) -> Any:
        if place in self.unsettled:
            agreed = _UNKNOWN
        if stored == on_file:
            return stored
        if isinstance(stored, dict) and isinstance(on_file, dict):
            return self._table(place, agreed, stored, on_file)
        if (ours := _by_key(stored)) is not None and (theirs := _by_key(on_file)) is not None:
            before = _by_key(agreed)
            return list(self._table(place, _UNKNOWN if before is None else before, ours, theirs).values())
        if on_file == agreed:
            return stored
        if stored == agreed or place in self.from_file:
            return on_file
        self.conflicts.append(Conflict(place, stored, on_file))
        return stored

    def _table(self, place: Place, agreed: Any, stored: dict[str, Any], on_file: dict[str, Any]) -> dict[str, Any]:
        is_known = isinstance(agreed, dict)
        # Order matters (the first free person is offered first), and only the file can change it.
        is_reordered = is_known and [key for key in on_file if key in agreed] != [k for k in agreed if k in on_file]
        keys = on_file | stored if is_reordered or (is_known and list(stored) == list(agreed)) else stored | on_file
        values = {
            key: self._value(
                (*place, key), agreed.get(key) if is_known else _UNKNOWN, stored.get(key), on_file.get(key)
            )
            for key in keys
        }
        return {key: value for key, value in values.items() if value is not None}


def _whole(business: Business) -> dict[str, Any]:
    return business.model_dump(mode="json", by_alias=True)


def _by_key(entries: Any) -> dict[str, Any] | None:
    """A list of tables, by what tells them apart. None for any other value, which is then taken whole."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) and entry for entry in entries):
        return None
    firsts = (entry.get("id") or next(iter(entry.values())) for entry in entries)
    keys = [", ".join(map(str, first)) if isinstance(first, list) else str(first) for first in firsts]
    return dict(zip(keys, entries, strict=True)) if len(set(keys)) == len(keys) else None
