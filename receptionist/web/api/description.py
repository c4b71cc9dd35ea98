"""The API's OpenAPI document. It is the same for every installation: its examples are of the sample salon."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict

from receptionist.web import api

router = APIRouter(include_in_schema=False)

_BOOKING = {
    "service": "haircut",
    "start": "2027-01-19T15:00:00-05:00",
    "staff": "maria",
    "customer": {"name": "Jane Doe", "phone": "+12025550134", "email": "jane@example.com"},
}
_BODIES: dict[str, dict[str, Any]] = {
    "NewBooking": _BOOKING | {"then": [{"service": "haircut", "name": "Leo Doe"}], "answers": {"Parking": "Yes"}},
    "Move": {"start": "2027-01-20T11:00:00-05:00", "staff": "maria"},
    "Decision": {"approved": True},
    "NewSeries": _BOOKING
    | {
        "start": "2027-01-21T10:00:00-05:00",
        "rule": "FREQ=WEEKLY;INTERVAL=2;COUNT=4",
        "skip": ["2027-02-04T10:00:00-05:00"],
    },
    "SeriesMove": {"start": "2027-01-22T14:00:00-05:00", "scope": "following"},
    "NewBlock": {
        "resources": ["maria", "james"],
        "title": "Team meeting",
        "start": "2027-01-20T09:00:00-05:00",
        "end": "2027-01-20T09:30:00-05:00",
        "rule": "FREQ=WEEKLY;COUNT=4",
    },
    "BlockMove": {"start": "2027-01-20T17:00:00-05:00", "end": "2027-01-20T17:30:00-05:00", "scope": "all"},
    "Options": {"add_ons": []},
    "Address": {"address": "12 Oak Street, 20001"},
    "SeatCount": {"seats": 2},
    "SessionChange": {"start": "2027-01-21T18:30:00-05:00", "staff": "maria"},
    "Arrival": {"minutes": 20},
    "ChatIn": {"text": "I'd like a haircut on Tuesday at three", "phone": "+12025550134"},
    "ScheduleIn": {"text": "Book Jane Doe a haircut with James on Friday at 2"},
    "ApproveIn": {"proposal_id": "5b1f0c7e9a2d4c38b6e41d07f3a9c852", "approved": True},
}
_PARAMETERS = {
    "from": "2027-01-18",
    "to": "2027-01-24",
    "date": "2027-01-19",
    "service": "haircut",
    "staff": "maria",
    "phone": "+12025550134",
    "scope": "following",
    "booking_id": "0d6c3f1b8e7a4592a1c4b7e2f9035d68",
    "block_id": "9e2a7c4d1f6b4083b5d8a3c0e7f1426b",
    "session_id": "flow-20270121-1800",
    "call_sid": "CA7f3b9d1e5a2c4068b4e6d0a8c2f1937e",
}


class Error(BaseModel):
    """A refusal by the calendar also has `alternatives` or `occurrences`."""

    model_config = ConfigDict(extra="allow")

    error: str
    message: str


@router.get("/openapi.json")
def openapi() -> JSONResponse:
    return JSONResponse(document())


@cache
def document() -> dict[str, Any]:
    only_the_api = FastAPI(title="Receptionist", version=version("receptionist"))
    only_the_api.include_router(api.router, responses={"4XX": {"model": Error, "description": "Refused"}})
    described = only_the_api.openapi()
    for name, example in _BODIES.items():
        described["components"]["schemas"][name]["examples"] = [example]
    for operations in described["paths"].values():
        for operation in operations.values():
            for parameter in operation.get("parameters", ()):
                if parameter["name"] in _PARAMETERS:
                    parameter["example"] = _PARAMETERS[parameter["name"]]
    return described
