"""A service in one variant and with some add-ons. Its key, such as "full_groom:large+nails", stands wherever an id can.

So the calendar, series, the waitlist and every message treat it as a service like any other, with its own length.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, Self

from receptionist.business.parts import Service, StaffMember, Variant
from receptionist.business.prices import quote
from receptionist.business.values import Mistake, suggestion

_LONGEST_MINUTES = 720
_MOST_KEYS = 10_000


class Key(NamedTuple):
    service: str
    variant: str | None = None
    add_ons: tuple[str, ...] = ()

    @classmethod
    def of(cls, key: str) -> Self:
        head, *add_ons = key.split("+")
        service, _, variant = head.partition(":")
        return cls(service, variant or None, tuple(add_ons))

    def __str__(self) -> str:
        head = f"{self.service}:{self.variant}" if self.variant else self.service
        return "+".join([head, *sorted(set(self.add_ons))])


def base_of(key: str) -> str:
    return Key.of(key).service


def is_part_of(key: str, service_id: str) -> bool:
    return service_id in (key, base_of(key), *Key.of(key).add_ons)


def keys_of(service: Service) -> Iterator[str]:
    """Its own id first. That stays valid beside variants, for bookings made before there were any."""
    for variant in (None, *(each.id for each in service.variants)):
        for count in range(len(service.add_ons) + 1):
            yield from (str(Key(service.id, variant, chosen)) for chosen in combinations(service.add_ons, count))


def composed(services: Sequence[Service], key: str, member: StaffMember | None = None) -> Service | None:
    """With `member`, its length and price are theirs. Its `variants` are empty once one has been chosen."""
    chosen, by_id = Key.of(key), {each.id: each for each in services}
    if (base := by_id.get(chosen.service)) is None or not set(chosen.add_ons) <= set(base.add_ons):
        return None
    variant = next((each for each in base.variants if each.id == chosen.variant), None)
    if (chosen.variant and variant is None) or str(chosen) != key:
        return None
    extras = [by_id[each] for each in chosen.add_ons]
    parts = [base, *extras]
    own_minutes: Mapping[str, int] = member.minutes if member else {}
    own_prices: Mapping[str, str] = member.prices if member else {}
    minutes = sum(own_minutes.get(each.id, each.minutes) for each in parts)
    prices = [own_prices.get(each.id, each.price) for each in parts]
    if variant:
        minutes = max(5, minutes + (variant.minutes or base.minutes) - base.minutes)
        prices[0] = variant.price or prices[0]
    elif any(each.price for each in base.variants):
        prices[0] = None  # it depends on what has not been said
    return base.model_copy(
        update={
            "id": key,
            "name": _name(base, variant, extras),
            "minutes": minutes,
            "price": quote(prices),
            "variants": () if variant else base.variants,
            "buffer_minutes": max(each.buffer_minutes for each in parts),
            "needs": (*base.needs, *dict.fromkeys(n for each in extras for n in each.needs if n not in base.needs)),
            "questions": tuple({q.label: q for each in parts for q in each.questions}.values()),
            "request_only": any(each.request_only for each in parts),
            "staff_only": any(each.staff_only for each in parts),
        }
    )


def check_add_ons(services: Sequence[Service], staff: Sequence[StaffMember]) -> None:
    by_id = {each.id: each for each in services}
    if sum((len(each.variants) + 1) * 2 ** len(each.add_ons) for each in services) > _MOST_KEYS:
        raise Mistake(
            f"services: variants and add_ons make over {_MOST_KEYS:,} combinations; list fewer add_ons",
            ("services",),
            f"sizes and add-ons make over {_MOST_KEYS:,} combinations; tick fewer add-ons",
        )
    for index, service in enumerate(services):
        place, at = f'services "{service.id}", add_ons', ("services", index, "add_ons")
        for name in service.add_ons:
            if name not in by_id:
                raise ValueError(f'{place}: no id "{name}"; {suggestion(name, by_id)}')
            if name == service.id or by_id[name].variants or by_id[name].lead_only or by_id[name].seats:
                why = "an add-on must be another service, which can be booked, is no class and has no sizes or kinds"
                raise Mistake(f'{place}: "{name}" cannot be one; {why}', at, why)
        for variant in (None, *(each.id for each in service.variants)) if service.variants or service.add_ons else ():
            key = str(Key(service.id, variant, service.add_ons))
            fullest = filter(None, (composed(services, key, member) for member in (None, *staff)))
            if any(each.minutes > _LONGEST_MINUTES or not each.fits_a_claim for each in fullest):
                why = "at its longest, with every add-on, it would last over 12 hours"
                raise Mistake(f'services "{service.id}": {why}; shorten it', at, why)


def _name(base: Service, variant: Variant | None, extras: Sequence[Service]) -> str:
    return " + ".join([f"{base.name} ({variant.name})" if variant else base.name, *(each.name for each in extras)])
