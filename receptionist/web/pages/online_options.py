"""On the public page, what comes before the times: a size, add-ons and a postcode. Or else a request for a quote."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response
from pydantic import ValidationError

from receptionist.business.places import is_in_area, postcode_in
from receptionist.business.values import to_e164
from receptionist.business.variants import Key, base_of
from receptionist.store import limits
from receptionist.tools.card_numbers import without_cards
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from receptionist.tools.online_booking import REQUESTS_FOR_A_VISITOR, VISITOR
from receptionist.web.pages.online_booking import VisitorDep, address_of, choose, go_to
from receptionist.web.pages.shell import FormDep, field

router = APIRouter(prefix="/book")

_ENQUIRIES_A_DAY = 50
_LONGEST_NEED = 1000


@router.get("/options")
def options(visitor: VisitorDep, add_on: Annotated[list[str] | None, Query()] = None) -> Response:
    """Its form comes back here, and leads on to the times once nothing is missing."""
    business, choice, query = visitor.business, visitor.choice(), visitor.query
    service = business.service(base_of(choice.service.id)) if choice else None
    if choice is None or service is None or service.lead_only:
        return choose(visitor)
    is_sent, key = "go" in query, Key.of(choice.service.id)
    if is_sent:
        variant = next((each.id for each in service.variants if each.id == query.get("variant")), None)
        key = Key(service.id, variant, tuple(each for each in service.add_ons if each in (add_on or ())))
    asks_postcode, typed = service.at_customer and bool(business.service_area), query.get("postcode", "").strip()[:12]
    postcode, problem = postcode_in(f"- {typed}", business.country), ""
    if service.variants and key.variant is None:
        problem = "variant_required"
    elif asks_postcode and postcode is None:
        problem = "postcode_required"
    elif asks_postcode and postcode and not is_in_area(postcode, business.service_area):
        problem = "outside_area"
    elif not business.staff_for(str(key)):
        problem = "not_allowed"
    if is_sent and not problem:
        return go_to(address_of(visitor.language, service=str(key), postcode=postcode))
    facts = {"service": service, "key": key, "asks_postcode": asks_postcode, "postcode": typed, "choice": choice}
    return visitor.render("options", 422 if is_sent else 200, problem=problem * is_sent, **facts)


@router.get("/enquiry")
def ask_about_the_work(visitor: VisitorDep) -> Response:
    if (choice := visitor.choice()) is None:
        return choose(visitor)
    return visitor.render("enquiry", choice=choice, typed={}, is_sent="sent" in visitor.query)


@router.post("/enquiry")
def take_enquiry(visitor: VisitorDep, form: FormDep) -> Response:
    """For work that is quoted first, and for somebody outside the service area. Nobody is texted but staff."""
    if (choice := visitor.choice()) is None:
        return choose(visitor)
    typed = {key: field(form, key) for key in ("name", "phone", "address", "need")}

    def refuse(problem: str, status: int = 422) -> Response:
        return visitor.render("enquiry", status, choice=choice, typed=typed, is_sent=False, problem=problem)

    if (phone := to_e164(typed["phone"], visitor.business.country)) is None:
        return refuse("phone")
    if not 0 < len(typed["need"]) <= _LONGEST_NEED:
        return refuse("need")
    try:
        lead = LeaveForStaff(
            kind="lead",
            text=f"{without_cards(typed['need'])}\n(Sent from the booking page. The number has not been checked.)",
            name=typed["name"],
            phone=phone,
            service=choice.service.id,
            address=typed["address"],
        )
    except ValidationError as error:
        return refuse({"name": "name", "address": "address"}.get(str(error.errors()[0]["loc"][0]), "need"))
    allowances = {f"enquiries-from:{visitor.address}": REQUESTS_FOR_A_VISITOR, "enquiries": _ENQUIRIES_A_DAY}
    with visitor.backend.writing(VISITOR) as context:
        has_room = all(limits.spend(context.work, key, most, timedelta(days=1)) for key, most in allowances.items())
        if has_room and phone not in context.business.blocked_numbers:
            leave_for_staff(context, lead)
    return go_to(choice.url("/enquiry", sent="yes")) if has_room else refuse("too_many_requests", 429)
