"""The owner's list of accounts."""

from collections.abc import Callable, Mapping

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
    name, password, is_owner = field(form, "name"), str(form.get("password", "")), "owner" in form
    typed = {"name": name, "is_owner": is_owner}
    return _try(page, lambda: accounts.add(page.backend.database, name, password, is_owner), f"Added {name}.", typed)


@router.post("/users/password")
def reset_password(page: OwnerPageDep, form: FormDep) -> Response:
    name, password = field(form, "name"), str(form.get("password", ""))
    notice = f"{name} is signed out everywhere, and can sign in with the new password now."
    return _try(page, lambda: accounts.reset_password(page.backend.database, name, password), notice)


@router.post("/users/role")
def change_role(page: OwnerPageDep, form: FormDep) -> Response:
    name, is_owner = field(form, "name"), field(form, "role") == "owner"
    try:
        accounts.set_role(page.backend.database, name, is_owner)
    except accounts.AccountError as error:
        return _list(page, 422, str(error))
    has_stepped_down = name.lower() == page.user.name and not is_owner
    notice = f"{name} is now {'an owner' if is_owner else 'staff'}."
    return page.redirect("/account" if has_stepped_down else "/users", notice)


@router.post("/users/remove")
def remove_user(page: OwnerPageDep, form: FormDep) -> Response:
    name = field(form, "name")
    return _try(page, lambda: accounts.remove(page.backend.database, name), f"Removed {name}.")


def _try(page: Page, change: Callable[[], object], notice: str, typed: Mapping[str, object] | None = None) -> Response:
    try:
        change()
    except accounts.AccountError as error:
        return _list(page, 422, str(error), typed)
    return page.redirect("/users", notice)


def _list(page: Page, status: int = 200, error: str = "", typed: Mapping[str, object] | None = None) -> Response:
    with page.backend.database.read() as work:
        users = [(each, accounts.is_locked_out(work, each.name)) for each in accounts.all_accounts(work)]
    return page.render("users.html", status, users=users, error=error, typed=typed, shortest=accounts.SHORTEST_PASSWORD)
