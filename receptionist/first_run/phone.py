"""The last steps: the Twilio number, as `connect` sets it, or a SIP line; and what `doctor` finds."""

import os
import re
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import ValidationError

from receptionist.business.values import to_e164
from receptionist.extras import require_extra
from receptionist.first_run.check_words import for_the_owner, with_labels
from receptionist.first_run.env_file import set_in_env
from receptionist.first_run.progress import STEPS, Progress
from receptionist.going_live.connecting import Plan, apply_connection, plan_connection, require_that_we_answer
from receptionist.going_live.examination import examine
from receptionist.going_live.findings import GoingLiveError
from receptionist.settings import Settings, SettingsError
from receptionist.store import tokens
from receptionist.store.business_versions import stored_draft
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages.settings_fields import Typed, typed_in
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageError

router = APIRouter()

# By field: its setting. A name with "password" in it is never sent back to a browser.
_FIELDS = {
    "account": "TWILIO_ACCOUNT_SID",
    "password": "TWILIO_AUTH_TOKEN",
    "number": "TWILIO_PHONE_NUMBER",
    "address": "RECEPTIONIST_PUBLIC_URL",
}
_SIP_FIELDS = {
    "sip_registrar": "RECEPTIONIST_SIP_REGISTRAR",
    "sip_user": "RECEPTIONIST_SIP_USER",
    "sip_password": "RECEPTIONIST_SIP_PASSWORD",
    "sip_listen": "RECEPTIONIST_SIP_LISTEN",
    "sip_allow": "RECEPTIONIST_SIP_ALLOW",
    "sip_public_address": "RECEPTIONIST_SIP_PUBLIC_ADDRESS",
}


@router.get("/setup/phone")
def show_phone(page: OwnerPageDep) -> Response:
    return _phone_page(page, {})


@router.post("/setup/phone")
def change_phone(page: OwnerPageDep, posted: FormDep) -> Response:
    typed = typed_in(posted)
    if not page.business.is_set_up:
        return page.redirect("/setup")
    try:
        if "sip" in typed:
            return _save_sip_line(page, typed)
        return _connect(page, typed) if "plan" in typed else _save_account(page, typed)
    except GoingLiveError as error:
        return _phone_page(page, typed, error)


@router.get("/setup/checks")
def show_checks(page: OwnerPageDep) -> Response:
    return _render(page, "checks", findings=None)


@router.post("/setup/checks")
def run_checks(page: OwnerPageDep) -> Response:
    """Not on opening the page: the checks take a while, and ask the providers that are set."""
    return _render(page, "checks", findings=for_the_owner(examine()) if page.business.is_set_up else None)


@router.post("/setup/finish")
def finish(page: OwnerPageDep) -> Response:
    with page.backend.writing(page.actor) as context:
        if page.business.is_set_up and (row := stored_draft(context.work)):
            context.work.session.delete(row)
    return page.redirect("/", "Set-up is finished. The phone number and the checks are also under Settings.")


def _save_account(page: Page, typed: Typed) -> Response:
    if not _may_change_account(page):
        raise PageError(403, "Twilio is set up already. To use another account, change the server's .env file.")
    values = {}
    for key, name in _FIELDS.items():
        if typed.get(key) and not os.environ.get(name):
            values[name] = (key == "number" and to_e164(typed[key], page.business.country)) or typed[key]
            if not re.fullmatch(r"[\w+:/.~%-]+", values[name], re.ASCII):
                raise GoingLiveError(f"{name} is not written as it should be.", "Copy it again.")
    plan_connection(_settings_with(page, values))  # nothing is kept that Twilio refuses
    return _keep_and_restart(page, values)


def _save_sip_line(page: Page, typed: Typed) -> Response:
    if not _may_change_sip_line(page):
        raise PageError(403, "The phone is set up already. To use another line, change the server's .env file.")
    values = {name: typed[key] for key, name in _SIP_FIELDS.items() if typed.get(key) and not os.environ.get(name)}
    if any("${" in value for value in values.values()):
        raise GoingLiveError("The .env file cannot hold a value with ${ in it.", "Choose another password.")
    if not (settings := _settings_with(page, values)).has_sip:
        raise GoingLiveError("The SIP line has no address.", "Fill in the form.")
    try:
        require_extra("sip", "A SIP line")
        # These need the extra.
        from receptionist.going_live.sip_checks import check_registrar  # noqa: PLC0415
        from receptionist.telephony.sip.stack import require_free  # noqa: PLC0415

        if settings.sip_listen and settings.sip_listen != page.backend.settings.sip_listen:
            require_free(settings.sip_listen, settings.sip_transport)  # or the server would not come back
    except SettingsError as error:
        raise GoingLiveError(str(error), "") from None
    if settings.sip_registrar:
        check_registrar(settings, settings.sip_registrar)
    return _keep_and_restart(page, values)


def _settings_with(page: Page, values: dict[str, str]) -> Settings:
    changes: dict[str, Any] = {name.removeprefix("RECEPTIONIST_").lower(): value for name, value in values.items()}
    try:
        return Settings.model_validate(dict(page.backend.settings) | changes)
    except ValidationError as error:
        problem = error.errors()[0]
        setting = re.sub("^(?=PUBLIC_|SIP_)", "RECEPTIONIST_", "".join(map(str, problem["loc"][:1])).upper())
        raise GoingLiveError(f"{setting} {problem['msg'].removeprefix('Value error, ')}.".strip(), "") from None


def _keep_and_restart(page: Page, values: dict[str, str]) -> Response:
    try:
        set_in_env(values)
    except OSError as error:
        raise GoingLiveError(
            f".env cannot be written: {error.strerror}.", "Set these in your host's environment."
        ) from None
    state = page.request.app.state
    if state.restart is None:
        return page.redirect("/setup/phone", "Saved in .env. Restart the server, and then open this page again.")
    state.is_restarting = True
    state.restart()
    return page.redirect("/setup/phone")


def _connect(page: Page, typed: Typed) -> Response:
    settings = page.backend.settings
    if _mark(plan_connection(settings)) != typed["plan"]:
        raise Stale("The number's settings at Twilio have changed since you opened this page, so nothing was done.")
    require_that_we_answer(settings)
    done = apply_connection(plan_connection(settings, typed.get("fallback") or None))
    return page.redirect("/setup/checks", done[0].text)


def _mark(plan: Plan) -> str:
    return tokens.digest(repr(plan.changes))


def _may_change_account(page: Page) -> bool:
    """Once calls depend on it, only whoever runs the server can change it."""
    return _is_unfinished(page) or not page.backend.settings.has_twilio


def _may_change_sip_line(page: Page) -> bool:
    return _is_unfinished(page) or not (page.backend.settings.has_twilio or page.backend.settings.has_sip)


def _is_unfinished(page: Page) -> bool:
    with page.backend.database.read() as work:
        return stored_draft(work) is not None


def _phone_page(page: Page, typed: Typed, error: GoingLiveError | None = None) -> Response:
    settings, plan, status = page.backend.settings, None, 422 if error else 200
    is_restarting = page.request.app.state.is_restarting
    if settings.has_twilio and settings.public_url and not is_restarting:
        try:
            plan = plan_connection(settings)
        except GoingLiveError as fault:
            error = error or fault
    here = page.request.url
    known = {
        "account": settings.twilio_account_sid,
        "number": settings.twilio_phone_number,
        "address": settings.public_url or (f"https://{here.netloc}" if here.scheme == "https" else ""),
    }
    return _render(
        page,
        "phone",
        status,
        typed=known | typed,
        fixed={key for key, name in _FIELDS.items() if os.environ.get(name)},
        has_token=bool(settings.twilio_auth_token),
        may_change=_may_change_account(page),
        is_restarting=is_restarting,
        sip=page.request.app.state.sip,
        may_change_sip=_may_change_sip_line(page),
        plan=plan,
        mark=plan and _mark(plan),
        problems=[with_labels(str(error).replace(" into .env", ""))] if error else [],
    )


def _render(page: Page, step: str, status: int = 200, /, **values: Any) -> Response:
    if not page.business.is_set_up:
        return page.redirect("/setup")
    with page.backend.database.read() as work:
        draft = stored_draft(work)
    last_three = {key: STEPS[key] for key in ("try", "phone", "checks")}
    steps = Progress.model_validate(draft.contents).steps() if draft else last_three
    return page.render(f"setup/{step}.html", status, step=step, steps=steps, reached="checks", **values)
