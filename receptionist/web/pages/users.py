"""The owner's list of accounts."""

from collections.abc import Callable

from fastapi import APIRouter
from fastapi.responses import Response

from receptionist.store import accounts
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, field

router = APIRouter()


@router.get("/users")
def list_users(page: OwnerPageDep) -> Response:
    return _list(page)


@router.post("/users")
def add_user(page: OwnerPageDep, form: FormDep) -> Response:
    name, password = field(form, "name"), str(form.get("password", ""))
    return _try(page, lambda: accounts.add(page.backend.database, name, password, "owner" in form), f"Added {name}.")


@router.post("/users/password")
def reset_password(page: OwnerPageDep, form: FormDep) -> Response:
    name, password = field(form, "name"), str(form.get("password", ""))
    notice = f"{name} has a new password, and is signed out everywhere."
    return _try(page, lambda: accounts.reset_password(page.backend.database, name, password), notice)


@router.post("/users/remove")
def remove_user(page: OwnerPageDep, form: FormDep) -> Response:
    name = field(form, "name")
    return _try(page, lambda: accounts.remove(page.backend.database, name), f"Removed {name}.")


def _try(page: Page, change: Callable[[], object], notice: str) -> Response:
    try:
        change()
    except accounts.AccountError as error:
        return _list(page, 422, str(error))
    return page.redirect("/users", notice)


def _list(page: Page, status: int = 200, error: str = "") -> Response:
    with page.backend.database.read() as work:
        users = accounts.all_accounts(work)
    return page.render("users.html", status, users=users, error=error, shortest=accounts.SHORTEST_PASSWORD)
