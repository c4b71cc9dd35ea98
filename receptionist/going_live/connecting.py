"""Pointing the Twilio number at this server: a plan that can be shown, and carrying it out."""

import re
from dataclasses import dataclass, field

from receptionist.going_live.findings import Finding, GoingLiveError, ok, warning
from receptionist.going_live.local_checks import existing_database
from receptionist.going_live.public_address import check_public_address, usable_public_url
from receptionist.going_live.twilio_account import (
    LABELS,
    MessagingService,
    NotAllowedError,
    Number,
    TwilioAccount,
    check_number,
    is_on_same_host,
    wanted_fields,
)
from receptionist.settings import Settings


@dataclass(frozen=True)
class Change:
    label: str
    old: str  # empty when it is not set
    new: str


@dataclass(frozen=True)
class Plan:
    settings: Settings = field(repr=False)
    public_url: str
    number: Number
    wanted: dict[str, str]
    diverting: MessagingService | None  # takes the number's texts somewhere else
    notes: list[Finding]

    @property
    def changes(self) -> list[Change]:
        differences = self.number.differences(self.wanted)
        changes = [Change(LABELS[name], self.number.fields[name], value) for name, value in differences.items()]
        if service := self.diverting:
            label = f"Incoming texts of the Messaging Service “{service.name}”, for all of its numbers"
            changes.append(Change(label, service.inbound_url or "dropped", "each number's own SMS URL"))
        return changes

    @property
    def replaces_something(self) -> bool:
        return any(change.old for change in self.changes)


def plan_connection(settings: Settings, fallback_url: str | None = None) -> Plan:
    """Changes nothing. Raises `GoingLiveError`, as do the other two."""
    account, public_url = TwilioAccount(settings), usable_public_url(settings)
    if fallback_url is not None:
        fallback_url = _usable_fallback(fallback_url.strip(), public_url)
    notes, number = [account.check_standing()], account.number()
    if not number.takes_calls:
        raise GoingLiveError("The number cannot take calls.", "Buy one with voice and SMS.")
    try:
        service = account.messaging_service(number)
    except GoingLiveError as error:
        service = None
        cause = "Twilio does not show this account its" if isinstance(error, NotAllowedError) else "Could not read the"
        cure = "If the number is in one, set it to defer to the sender's webhook."
        notes.append(warning(f"{cause} Messaging Services.", cure))
    diverting = service if service and not service.passes_texts_to(public_url) else None
    return Plan(settings, public_url, number, wanted_fields(number, public_url, fallback_url), diverting, notes)


def require_that_we_answer(settings: Settings) -> list[Finding]:
    """The lesser faults of the public address: calls still work without the audio socket."""
    database = existing_database(settings.database_url)
    try:
        return [finding for finding in check_public_address(settings, database) if finding.cure]
    finally:
        if database:
            database.close()


def apply_connection(plan: Plan) -> list[Finding]:
    """What was done, and then whatever still stands in the way."""
    account, number = TwilioAccount(plan.settings), plan.number
    if changes := number.differences(plan.wanted):
        account.update(number, changes)
        number = account.number()
        if unchanged := number.differences(plan.wanted):
            raise GoingLiveError(
                f"Twilio accepted the change, but did not keep: {', '.join(LABELS[name] for name in unchanged)}.",
                "Change that on the number's page in the Twilio console.",
            )
    if plan.diverting:
        account.defer_to_numbers(plan.diverting)
    done = f"{plan.settings.twilio_phone_number} {'now' if plan.changes else 'already'} points at {plan.public_url}."
    return [ok(done), *(each for each in (*plan.notes, *check_number(number, plan.public_url)) if each.cure)]


def _usable_fallback(url: str, public_url: str) -> str:
    if not re.fullmatch(r"https://[A-Za-z0-9.-]+(:\d+)?([/?#]\S*)?", url):
        raise GoingLiveError("The fallback is not a whole https address.", "Copy the URL of the TwiML Bin.")
    if is_on_same_host(url, public_url):
        raise GoingLiveError("A fallback on this server would be down when it is needed.", "Use a TwiML Bin.")
    return url
