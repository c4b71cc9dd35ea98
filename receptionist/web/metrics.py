"""`GET /metrics`, for Prometheus."""

import logging
from collections.abc import Mapping

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Gauge, generate_latest
from sqlalchemy.exc import SQLAlchemyError

from receptionist.business import Business
from receptionist.monitoring.metrics import PROCESS
from receptionist.store import outside_calendars, vital_signs
from receptionist.store.database import UnitOfWork
from receptionist.web.api.access import require_token
from receptionist.web.backend import BackendDep

log = logging.getLogger(__name__)

router = APIRouter(include_in_schema=False, dependencies=[Depends(require_token)])

_USUAL_KINDS = dict.fromkeys(("text", "email", "webhook", outside_calendars.MIRROR), 0)  # a zero is news too


@router.get("/metrics")
def metrics(backend: BackendDep) -> Response:
    try:
        business = backend.business()
        with backend.database.read() as work:
            stored, is_up = _read(work, business), True
    except SQLAlchemyError as error:
        log.warning("The metrics leave out the database: %s", error)
        stored, is_up = CollectorRegistry(), False
    Gauge("receptionist_database_up", "Whether this process can read the database.", registry=stored).set(is_up)
    return Response(generate_latest(PROCESS) + generate_latest(stored), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _read(work: UnitOfWork, business: Business) -> CollectorRegistry:
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"receptionist_{name}", meaning, labels, registry=registry)

    def by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> None:
        family = gauge(name, meaning, label)
        for key, value in values.items():
            family.labels(key).set(value)

    gauge("live_calls", "Open calls with a turn in the last three minutes.").set(vital_signs.live_calls(work))
    outcomes = gauge("conversations_last_day", "Those begun in 24 hours, without rehearsals.", "channel", "outcome")
    for labels, count in vital_signs.outcomes_of_last_day(work).items():
        outcomes.labels(*labels).set(count)
    ages = _USUAL_KINDS | vital_signs.outbox_ages(work)
    by("kind", "outbox_age_seconds", "The longest that a row has been due or failing.", ages)
    for state, meaning in (("pending", "Rows to do, now or later."), ("dead", "Rows that failed for good.")):
        by("kind", f"outbox_{state}_rows", meaning, _USUAL_KINDS | vital_signs.outbox_counts(work, state))
    by("kind", "inbox_open_items", "What waits for staff.", vital_signs.open_inbox_items(work))
    calendars = outside_calendars.states(work, business)
    stale = {each.id: each.is_stale for each in calendars}
    by("calendar", "calendar_stale", "Whether an outside calendar's busy times are out of date.", stale)
    read = {each.id: (work.now - each.last_good_read).total_seconds() for each in calendars if each.last_good_read}
    by("calendar", "calendar_read_age_seconds", "Since the last good read.", read)
    waiting = {each.id: each.mirrors_waiting for each in calendars}
    by("calendar", "calendar_mirrors_waiting", "Bookings whose copy is not written yet.", waiting)
    return registry
