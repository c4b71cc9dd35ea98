"""Signing in and out."""

from datetime import timedelta

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response
from sqlalchemy import delete
from sqlmodel import col

from receptionist.store import accounts, limits, tokens
from receptionist.store.tables import Tally
from receptionist.web.backend import BackendDep
from receptionist.web.forms.markup import is_local_address
from receptionist.web.pages.kept_forms import KeptForm
from receptionist.web.pages.session import SESSION_COOKIE, csrf_token_of, is_same_origin, set_cookie
from receptionist.web.pages.shell import FormDep, PageDep, PageError, field, sign_in_page

router = APIRouter()

TRIES_FOR_A_NAME, TRIES_FOR_AN_ADDRESS = 5, 30
_TRY_WINDOW = timedelta(minutes=15)
_TOO_MANY_TRIES = (
    f"Too many tries: the limit is {TRIES_FOR_A_NAME} for one user name and {TRIES_FOR_AN_ADDRESS} from one address. "
    "Wait 15 minutes, then try again."
)


@router.get("/login")
def login_form(backend: BackendDep, next: str = "/") -> Response:
    return sign_in_page(backend, next)


@router.post("/login")
def log_in(request: Request, backend: BackendDep, form: FormDep) -> Response:
    if not is_same_origin(request, backend):
        raise PageError(403, "Open the sign-in page itself, and try again.")
    name, target = field(form, "name").lower(), field(form, "next")
    kept = KeptForm.read(field(form, "kept"))
    name_key = f"login:{tokens.digest(name)}"
    address_key = f"login-from:{tokens.digest(request.client.host if request.client else '')}"
    with backend.database.write() as work:
        may_try = limits.spend(work, address_key, TRIES_FOR_AN_ADDRESS, _TRY_WINDOW)
        may_try = may_try and limits.spend(work, name_key, TRIES_FOR_A_NAME, _TRY_WINDOW)
        work.commit()
    if not may_try:
        return sign_in_page(backend, target, 429, _TOO_MANY_TRIES, name, kept)
    secret = accounts.sign_in(backend.database, name, str(form.get("password", "")))
    if secret is None:
        return sign_in_page(backend, target, 401, "That user name and password don't match.", name, kept)
    with backend.database.write() as work:
        work.session.exec(delete(Tally).where(col(Tally.key) == name_key))
        work.commit()
    if kept:
        response = kept.offer(backend, csrf_token_of(secret), "You are signed in again, and your form was kept.")
    else:
        response = RedirectResponse(target if is_local_address(target) else "/", 303)
    set_cookie(response, request, SESSION_COOKIE, secret, int(accounts.SESSION_LIFETIME.total_seconds()))
    return response


@router.post("/logout")
def log_out(page: PageDep) -> Response:
    with page.backend.database.write() as work:
        tokens.redeem(work, "session", page.user.name, page.request.cookies.get(SESSION_COOKIE, ""))
        work.commit()
    response = page.redirect("/login")
    response.delete_cookie(SESSION_COOKIE)
    return response
