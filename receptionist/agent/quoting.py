"""Saying what things cost and how long they take. A total is given only where every price is a plain amount."""

from collections.abc import Sequence

from calendar_core.slots import Visit
from receptionist.agent import variants
from receptionist.agent.reply import Phrase, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MoveTask
from receptionist.business.parts import Service
from receptionist.business.prices import total
from receptionist.business.variants import Key, base_of
from receptionist.language.meaning import Question
from receptionist.tools.access import own_bookings
from receptionist.tools.context import Refused

PRICED_AT_ONCE = 4


def read_back(scene: Scene, visit: Visit, repeats: bool = False) -> tuple[str | None, ...]:
    """Gives the price of each part. One ordinary service has no total, and is quoted only to those who ask."""
    business = scene.business
    prices = tuple(business.price_of(slot.service, slot.staff) for slot in visit)
    first = business.service(visit[0].service)
    is_simple = len(visit) == 1 and first in business.services and not (first and first.at_customer)
    each_seat = [price for price, slot in zip(prices, visit, strict=True) for _ in slot.seats or (1,)]
    if (len(each_seat) > 1 or not is_simple) and (amount := total(each_seat)):
        scene.say("read_total_each_time" if repeats else "read_total", price=amount)
    return prices


def answer(scene: Scene, question: Question, in_hand: Sequence[str], together: bool) -> bool:
    """Of a price or a length. "How much with the nails?" is about the appointment in hand; "the nails" alone is not."""
    state, business, named = scene.state, scene.business, question.about.services
    is_price = question.topic == "price"
    if is_price and not named and state.task is None and _answer_from_the_booking(scene):
        return True
    known = in_hand or state.mentioned or _booked_services(scene)
    meant = [next((key for key in known if base_of(key) == each), each) for each in named]
    meant = list(dict.fromkeys([*known, *meant])) if together else meant
    keys = variants.folded(business, meant or known, state.caller.variants)
    services = list(filter(None, map(business.service, keys))) or list(business.services)
    staff = question.about.staff or (state.task.search.staff if isinstance(state.task, BookTask) else None)
    services = [each for each in services if keys or not each.lead_only] or services
    if is_price and not all(
        each.lead_only or all(price for _, price in _prices(scene, each, staff)) for each in services
    ):
        return False
    if len(services) > PRICED_AT_ONCE:
        state.topic = question.topic
        return True
    for service in services:
        _quote(scene, service, staff, is_price)
    prices = [price for each in services for _, price in _prices(scene, each, staff)]
    is_one_bill = is_price and bool(keys) and 1 < len(services) == len(prices) and not _staff_differ(scene, keys, staff)
    pets = question.about.party or (state.task.guests if isinstance(state.task, BookTask) and not named else ())
    if is_price and len(pets) > 1 and all(pet.is_caller for pet in pets):
        each_pet = (key for pet in pets for key in variants.folded(business, keys, pet.variants))
        prices, is_one_bill = [business.price_of(key, staff) for key in each_pet], bool(keys)
    if is_one_bill and not question.compares and (amount := total(prices)):
        scene.say("total", price=amount)
    seats = question.about.seats or (state.task.seats_if_several if isinstance(state.task, BookTask) else None)
    if is_price and seats and len(prices) == 1 and services[0].seats and (amount := total(prices * seats)):
        scene.say("seats_total", count=seats, price=amount)
    state.mentioned = keys
    return True


def length(total_minutes: int) -> Phrase:
    hours, minutes = divmod(total_minutes, 60)
    parts = [phrase("hours" if hours > 1 else "one_hour", count=hours)] * bool(hours)
    return phrase("length", parts=parts + [phrase("minutes", count=minutes)] * bool(minutes))


def _booked_services(scene: Scene) -> list[str]:
    task = scene.state.task
    ids = task.finder.booking_ids if isinstance(task, MoveTask) else scene.state.in_mind if task is None else []
    visit = own_bookings(scene.tools, ids) if ids else []
    return [] if isinstance(visit, Refused) else [each.service for each in visit]


def _answer_from_the_booking(scene: Scene) -> bool:
    """The one just spoken of, which keeps the price that it was quoted."""
    visit = own_bookings(scene.tools, scene.state.in_mind)
    if isinstance(visit, Refused) or not visit or not all(each.price for each in visit):
        return False
    prices = [each.price for each in visit for _ in range(each.seats)]
    amount = total(prices) if len(prices) > 1 else None
    for each in () if amount else visit:
        scene.say("price", service=scene.booked_as(each.service), price=each.price or "")
    if amount:
        scene.say("total", price=amount)
    return True


def _prices(scene: Scene, service: Service, staff: str | None) -> list[tuple[str, str | None]]:
    """One for each variant that it may yet turn out to be, with that variant's name."""
    chosen = Key.of(service.id)
    keys = [(each.name, str(chosen._replace(variant=each.id))) for each in service.variants] or [("", service.id)]
    return [(name, scene.business.price_of(key, staff)) for name, key in keys]


def _staff_differ(scene: Scene, keys: Sequence[str], staff: str | None) -> bool:
    business = scene.business
    own = ((key, member.id) for key in keys for member in business.staff_for(key))
    return staff is None and any(business.price_of(key, person) != business.price_of(key) for key, person in own)


def _quote(scene: Scene, service: Service, staff: str | None, is_price: bool) -> None:
    """The usual figure and whoever differs from it, or just the figure of the person who was named."""
    business, name = scene.business, scene.service_name(service.id)

    def figure(key: str, person: str | None) -> str | Phrase:
        shape = business.rules.usual_shape(key, person or "")
        return business.price_of(key, person) or "" if is_price else length(shape.minutes if shape else service.minutes)

    if service.lead_only and not (is_price and service.price):
        scene.say("quoted_first", service=name)
        return
    if service.variants:
        scene.say("depends_on_variant", service=name)
        for each in service.variants:
            key = str(Key.of(service.id)._replace(variant=each.id))
            scene.say("for_variant", variant=each.name, figure=figure(key, staff))
        return
    usual, own = (
        figure(service.id, None),
        {each.id: figure(service.id, each.id) for each in business.staff_for(service.id)},
    )
    said = own.get(staff or "", usual)
    scene.say("price" if is_price else "duration", service=name, price=said, length=said)
    differing = [] if staff in own else [(person, value) for person, value in own.items() if value != usual]
    for person, value in differing[:PRICED_AT_ONCE]:
        scene.say("with_staff", staff=business.staff_name(person), figure=value)
