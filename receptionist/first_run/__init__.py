"""Setting up in the browser, from an empty folder to a ringing phone."""

from fastapi import FastAPI

from receptionist.drafting.sources import MOST_BYTES
from receptionist.first_run import claiming, pages, phone

LARGER_SETUP_BODIES = {"/setup/start": MOST_BYTES + 100_000, "/setup/services": 500_000, "/setup/answers": 500_000}


def add_first_run(app: FastAPI) -> None:
    app.state.restart = None  # `serve` gives a way to start again with new settings
    app.state.is_restarting = False
    for module in (claiming, phone, pages):
        app.include_router(module.router, include_in_schema=False)
    if not app.state.backend.business().is_set_up:
        app.add_middleware(claiming.UntilSetUp, backend=app.state.backend)
