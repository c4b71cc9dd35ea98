"""The dashboard. Every route takes a `PageDep` or an `OwnerPageDep`, which checks the login."""

from fastapi import APIRouter

from receptionist.web.pages import inbox, live, login, try_it, users

router = APIRouter(include_in_schema=False)
router.include_router(login.router)
router.include_router(live.router)
router.include_router(users.router)
router.include_router(inbox.router)
router.include_router(try_it.router)
