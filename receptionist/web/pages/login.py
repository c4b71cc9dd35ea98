"""Signing in and out, and changing one's own password."""

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from receptionist.store import accounts, tokens
from receptionist.store.accounts import TRIES_FOR_A_NAME, TRIES_FOR_AN_ADDRESS, Account
from receptionist.web.backend import BackendDep
from receptionist.web.forms.markup import is_local_address
from receptionist.web.pages.kept_forms import KeptForm
from receptionist.web.pages.session import SESSION_COOKIE, csrf_token_of, is_same_origin, set_cookie
from receptionist.web.pages.shell import FormDep, Page, PageDep, PageError, field, sign_in_page

router = APIRouter()

_TOO_MANY_TRIES = (
    f"Too many tries: the limit is {TRIES_FOR_A_NAME} for one user name and {TRIES_FOR_AN_ADDRESS} from one address. "
    "Wait 15 minutes, or ask an owner to give you a new password."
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
    if not accounts.may_try(backend.database, name, _address_of(request)):
        return sign_in_page(backend, target, 429, _TOO_MANY_TRIES, name, kept)
    secret = accounts.sign_in(backend.database, name, str(form.get("password", "")))
    if secret is None:
        return sign_in_page(backend, target, 401, "That user name and password don't match.", name, kept)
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


@router.get("/account")
def own_account(page: PageDep) -> Response:
    return _account_page(page)


@router.post("/account")
def change_own_password(page: PageDep, form: FormDep) -> Response:
    database, name, password = page.backend.database, page.user.name, str(form.get("password", ""))
    if password != form.get("password_again"):
        return _account_page(page, 422, "The two new passwords are not the same.")
    if not accounts.may_try(database, name, _address_of(page.request)):
        return _account_page(page, 429, _TOO_MANY_TRIES)
    if not accounts.has_password(database, name, str(form.get("current_password", ""))):
        return _account_page(page, 422, "That is not your current password.")
    try:
        accounts.reset_password(database, name, password, page.request.cookies.get(SESSION_COOKIE, ""))
    except accounts.AccountError as error:
        return _account_page(page, 422, str(error))
    return page.redirect("/account", "Your password is changed, and you are signed out on other devices.")


def _account_page(page: Page, status: int = 200, error: str = "") -> Response:
    with page.backend.database.read() as work:
        account = work.session.get(Account, page.user.name)
    return page.render("account.html", status, account=account, error=error, shortest=accounts.SHORTEST_PASSWORD)


def _address_of(request: Request) -> str:
    return request.client.host if request.client else ""
