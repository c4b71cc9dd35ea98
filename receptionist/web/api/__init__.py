"""The JSON API, behind a bearer token."""

from fastapi import APIRouter, Depends

from receptionist.web.api import assistant, bookings, classes, series, talk
from receptionist.web.api.access import require_token

router = APIRouter(prefix="/api", dependencies=[Depends(require_token)])
router.include_router(bookings.router)
router.include_router(classes.router)
router.include_router(series.router)
router.include_router(talk.router)
router.include_router(assistant.router)
