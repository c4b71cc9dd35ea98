"""How the receptionist is doing, as bar charts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from fastapi import APIRouter
from fastapi.responses import Response

from receptionist.store.activity import Activity, activity
from receptionist.web.pages.shell import PageDep, PageError

router = APIRouter()

_DAYS_IN_A_BAR = {7: 1, 28: 1, 91: 7}  # by the length of the period


@dataclass(frozen=True)
class Measure:
    title: str
    meaning: str
    read: Callable[[Activity], float | None]
    pattern: str = "{:,.0f}"
    scale: float = 0  # the least that a full-height bar stands for

    def written(self, value: float | None) -> str:
        return "No data" if value is None else self.pattern.format(value)


@dataclass(frozen=True)
class Chart:
    measure: Measure
    total: float | None
    bars: dict[date, float | None]

    @property
    def top(self) -> float:
        return max(self.measure.scale, *(value or 0 for value in self.bars.values()))


_MEASURES = (
    Measure("Calls", "Phone calls that the receptionist answered.", lambda done: done.calls),
    Measure("Bookings won", "By call, text or chat, and not cancelled since.", lambda done: done.bookings),
    Measure(
        "Handled without staff",
        "No transfer, and nothing left in the inbox.",
        lambda done: done.percent_handled,
        "{:.0f}%",
        100,
    ),
    Measure("After-hours calls", "Calls that came while you were closed.", lambda done: done.after_hours),
    Measure("Reply time", "The usual wait after a caller stops speaking.", lambda done: done.usual_reply, "{:.2f} s"),
)


@router.get("/overview")
def overview(page: PageDep, days: int = 7) -> Response:
    if days not in _DAYS_IN_A_BAR:
        raise PageError(400, "The overview covers 7, 28 or 91 days.")
    step = _DAYS_IN_A_BAR[days]
    with page.backend.database.read() as work:
        first_day = work.now.astimezone(page.business.zone).date() - timedelta(days - 1)
        total, periods = activity(work, page.business.rules, first_day, days, step)
    charts = [
        Chart(measure, measure.read(total), {day: measure.read(done) for day, done in periods.items()})
        for measure in _MEASURES
    ]
    return page.render("overview.html", charts=charts, days=days, step=step, is_empty=total == Activity())
