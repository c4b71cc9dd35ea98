"""Availability and booking, held against a model that marks every five minutes of every resource."""

from datetime import UTC, date, datetime, timedelta
from itertools import product
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st
from sqlmodel import select

from calendar_core.diary import Diary, Entry
from calendar_core.rules import Rules, Service, Shape, Shift, Staff
from calendar_core.slots import Refusal, Want
from calendar_core.tables import Booking, Span
from receptionist.tools import series
from receptionist.tools.bookings import BookAppointment
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.customers import CustomerDetails
from tests.support.desk import STAFF, salon

TICK = timedelta(minutes=5)
CLOCK_CHANGES = [
    ("America/New_York", date(2027, 3, 14)),
    ("America/New_York", date(2027, 11, 7)),
    ("Europe/London", date(2027, 3, 28)),
    ("Australia/Lord_Howe", date(2027, 4, 4)),
    ("America/New_York", date(2027, 6, 6)),
]
shapes = st.sampled_from([Shape(30), Shape(45, 15), Shape(60, 10), Shape(90, 0, 30, 30), Shape(75, 15, 15, 45)])
needs = st.sampled_from([(), (("sink",),), (("sink", "room"),), (("sink", "room"), ("sink",))])


@st.composite
def businesses(draw):
    zone, day = draw(st.sampled_from(CLOCK_CHANGES))
    shifts = draw(st.sampled_from([(Shift(0, 360),), (Shift(0, 240), Shift(300, 420)), (Shift(540, 840),)]))
    services = {name: Service(name, draw(shapes), draw(needs)) for name in "xy"}
    staff = {
        "ann": Staff("ann"),
        "bob": Staff(
            "bob", frozenset(draw(st.sampled_from(["x", "xy"]))), minutes={"x": draw(st.sampled_from([90, 120]))}
        ),
    }
    return Rules(ZoneInfo(zone), dict.fromkeys(range(7), shifts), services, staff, horizon_days=5), day


visits = st.lists(
    st.builds(Want, st.sampled_from("xy"), st.sampled_from([(), ("ann",), ("bob",)])), min_size=1, max_size=2
)


def ticks(start, minutes):
    return [start + TICK * index for index in range(minutes // 5)]


class Model:
    def __init__(self, rules):
        self.rules, self.used = rules, set()

    def is_working(self, tick):
        wall = tick.astimezone(self.rules.zone)
        return any(start <= wall.hour * 60 + wall.minute < end for start, end in self.rules.hours[0])

    def cells(self, service, staff, start, rooms):
        shape = self.rules.services[service].shape
        minutes = self.rules.staff[staff].minutes.get(service, shape.minutes)
        whole = ticks(start, minutes + shape.buffer_minutes)
        gap = ticks(start + timedelta(minutes=shape.gap_after_minutes), shape.gap_minutes)
        cells = {(staff, tick) for tick in whole if tick not in gap} | set(product(rooms, whole))
        return cells, all(map(self.is_working, ticks(start, minutes))), whole[-1] + TICK

    def can_book(self, wants, start):
        if not wants:
            return True
        want = wants[0]
        people = [name for name in want.staff or self.rules.staff if self.rules.staff[name].does(want.service)]
        for staff, rooms in product(people, product(*self.rules.services[want.service].needs)):
            cells, in_hours, following = self.cells(want.service, staff, start, rooms)
            if (
                in_hours
                and len(set(rooms)) == len(rooms)
                and not cells & self.used
                and self.can_book(wants[1:], following)
            ):
                return True
        return False


@settings(max_examples=40)
@given(businesses(), st.lists(st.tuples(visits, st.integers(0, 30), st.booleans()), min_size=1, max_size=6))
def test_every_offered_visit_can_be_booked_and_no_bookable_one_is_missed(each_desk, business, steps):
    rules, day = business
    midnight = rules.instant(day)
    grid = [midnight + timedelta(minutes=15 * index) for index in range(64)]
    model = Model(rules)
    with each_desk.database.write() as work:
        diary = Diary(work.session, rules, datetime.combine(day - timedelta(days=2), datetime.min.time(), UTC))
        for wants, pick, cancel_it in steps:
            offered = [visit[0].start for visit in diary.availability().on_day(wants, day)]
            assert offered == [start for start in grid if model.can_book(wants, start)]
            entries = [Entry(want, "Pat") for want in wants]
            unoffered = [start for start in grid if start not in offered]
            assert isinstance(diary.book(entries, unoffered[pick % len(unoffered)]), Refusal)
            if not offered:
                continue
            booked = diary.book(entries, offered[pick % len(offered)])
            assert len(booked) == len(wants)
            if cancel_it:
                diary.cancel(booked[0])
            cells = [
                (span.resource, tick)
                for span in work.session.exec(select(Span))
                for tick in ticks(span.start_at, (span.end_at - span.start_at).seconds // 60)
            ]
            assert len(cells) == len(set(cells))
            for booking in booked[cancel_it:]:
                spans = work.session.exec(select(Span).where(Span.booking_id == booking.id))
                rooms = {span.resource for span in spans} - {booking.staff}
                assert len(rooms) == len(rules.services[booking.service].needs)
                model.used |= model.cells(booking.service, booking.staff, booking.start_at, rooms)[0]
            assert set(cells) == model.used


def cells_by_booking(work, rules):
    """What the live bookings should take, checked against the spans that they do."""
    cells = {}
    for booking in work.session.exec(select(Booking).where(Booking.status == "confirmed")).all():
        spans = work.session.exec(select(Span).where(Span.booking_id == booking.id))
        rooms = {span.resource for span in spans} - {booking.staff}
        assert len(rooms) == len(rules.services[booking.service].needs)
        cells[booking.id] = Model(rules).cells(booking.service, booking.staff, booking.start_at, rooms)[0]
    claimed = [
        (span.resource, tick)
        for span in work.session.exec(select(Span))
        for tick in ticks(span.start_at, (span.end_at - span.start_at).seconds // 60)
    ]
    assert len(claimed) == len(set(claimed))
    assert sorted(claimed) == sorted(cell for each in cells.values() for cell in each)
    return cells


series_steps = st.tuples(
    st.sampled_from("xy"), st.integers(0, 12), st.integers(1, 2), st.booleans(), st.integers(0, 1), st.integers(0, 12)
)


@settings(max_examples=25)
@given(businesses(), st.lists(series_steps, min_size=2, max_size=5))
def test_a_series_books_and_moves_exactly_where_the_model_has_room(each_desk, business, steps):
    rules, day = business
    model = Model(rules)

    def wall(days, quarter):
        return rules.instant(day + timedelta(days=days), rules.hours[0][0].start_minute + 15 * quarter)

    with each_desk.database.write() as work:
        work.now = wall(-3, 0)
        calendar = SimpleNamespace(
            rules=rules,
            zone=rules.zone,
            service=lambda _: None,
            price_of=lambda *_: None,
            is_away=lambda _: False,
            booking=salon().booking,
            outside_calendars={},
        )
        context = ToolContext(work, calendar, STAFF)
        for service, quarter, interval, with_bob, shift, new_quarter in steps:
            staff = "bob" if with_bob and rules.staff["bob"].does(service) else "ann"
            wants, days = [Want(service, (staff,))], [-2 + interval * index for index in range(3)]
            starts = [wall(each, quarter) for each in days]
            model.used = set().union(*cells_by_booking(work, rules).values())
            clashes = tuple(start for start in starts if not model.can_book(wants, start))
            first = BookAppointment(service=service, start=starts[0], staff=staff, customer=CustomerDetails(name="Pat"))
            asked = series.BookSeries(first=first, rule=f"FREQ=DAILY;INTERVAL={interval};COUNT=3")
            assert tuple(each.start for each in series.plan_series(context, asked) if each.conflict) == clashes
            if clashes:
                assert isinstance(series.book_series(context, asked), Refused)
            if len(clashes) == len(starts):
                continue
            made = series.book_series(context, asked.model_copy(update={"skip": clashes}))
            kept = [each for each in days if wall(each, quarter) not in clashes]
            assert [booking.start_at for booking in made] == [wall(each, quarter) for each in kept]
            cells_by_booking(work, rules)

            # The model does not hold this series yet, so it may move onto its own time.
            clock = wall(kept[0] + shift, new_quarter).astimezone(rules.zone).time()
            targets = [rules.at(day + timedelta(days=each + shift), clock) for each in kept]
            fits = all(model.can_book(wants, start) for start in targets)
            before = [booking.start_at for booking in made]
            moved = series.move_series(context, series.MoveSeries(booking_id=made[0].id, scope="all", start=targets[0]))
            assert isinstance(moved, Refused) != fits
            assert [booking.start_at for booking in made] == (targets if fits else before)
        cells_by_booking(work, rules)
