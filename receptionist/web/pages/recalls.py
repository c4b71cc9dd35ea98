"""Who is due again and has nothing booked."""

from fastapi import APIRouter
from fastapi.responses import Response

from receptionist.tools import recalls
from receptionist.tools.context import Id, Refused
from receptionist.web.pages.shell import FormDep, PageDep, PageError, field

router = APIRouter()

_SHOWN = 300


@router.get("/recalls")
def due(page: PageDep) -> Response:
    with page.backend.database.read() as work:
        found = recalls.due(work, page.business)
    return page.render("recalls.html", due=found[-_SHOWN:], count=len(found))


@router.post("/customers/{customer_id}/recalls")
def note_agreement(page: PageDep, customer_id: Id, form: FormDep) -> Response:
    asked = recalls.AgreeToRecalls(customer_id=customer_id, agreed=field(form, "agreed") == "yes")
    with page.backend.writing(page.actor) as context:
        if isinstance(result := recalls.agree_to_recalls(context, asked), Refused):
            raise PageError(404, result.message)
    notice = "Their agreement is noted." if asked.agreed else "They will not be texted when they are due."
    return page.redirect(f"/customers/{customer_id}", notice)
