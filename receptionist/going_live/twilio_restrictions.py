"""What stops an account that looks sound: its profile, its permissions, its registration, and its recent errors."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote, urlsplit

import phonenumbers

from receptionist.business import Business
from receptionist.going_live.findings import Finding, failed, ok, skipped, warning
from receptionist.going_live.twilio_account import (
    NEEDS_A_PROFILE,
    MessagingService,
    Number,
    TwilioAccount,
    explained,
    meaning_of,
)
from receptionist.notifications.wording import written_when

_ALERT_DAYS = 7
_MOST_ALERTS = 200
_MOST_CODES = 8
_UNDER_REVIEW = ("pending-review", "in-review", "PENDING_REVIEW", "IN_REVIEW", "PENDING", "IN_PROGRESS")
_REGISTER = "Register a brand and a campaign under Messaging in the Twilio console, and add the number to its service."
_TEXTS_WAIT = "Wait for Twilio's e-mail. Calls and bookings work meanwhile."


def check_profile(account: TwilioAccount) -> Iterator[Finding]:
    with explained("customer profiles"):
        states = {profile.status for profile in account.client.trusthub.v1.customer_profiles.list(limit=100)}
    restricted = "so the account can text only verified numbers, and may be unable to transfer or take calls at once"
    if "twilio-approved" in states:
        yield ok("Trust Hub has an approved customer profile.")
    elif account.is_subaccount:
        yield skipped("A subaccount does not show its main account's customer profile, which must be approved.")
    elif states & set(_UNDER_REVIEW):
        yield failed(f"The customer profile is still under review, {restricted}.", "Wait for Twilio's e-mail.")
    elif "twilio-rejected" in states:
        yield failed(f"The customer profile was rejected, {restricted}.", "Correct it in the console's Trust Hub.")
    else:
        yield failed(
            f"Trust Hub has no approved customer profile, {restricted} (21608, 21216, 10004).", NEEDS_A_PROFILE
        )


def dialled_numbers(business: Business) -> list[tuple[str, str]]:
    """Each with where the business file has it."""
    found = [("transfer_to", business.transfer_to), ("ring", business.answering.ring)]
    found += [("on_call", number) for number in business.on_call_numbers]
    found += [("an urgent case's transfer_to", urgent.transfer_to) for urgent in business.urgent]
    found += [(f"{member.name}'s phone", member.phone) for member in business.staff]
    return [(where, number) for where, number in found if number]


def check_dialling(account: TwilioAccount, business: Business) -> Iterator[Finding]:
    by_region: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for where, number in dialled_numbers(business):
        by_region[_region(phonenumbers.parse(number))].append((where, number))
    is_clear = bool(by_region)
    for region, numbers in by_region.items():
        with explained("dialling permissions"):
            countries = account.client.voice.v1.dialing_permissions.countries
            country = countries(region).fetch()
            special = countries(region).highrisk_special_prefixes
            prefixes = [] if country.high_risk_special_numbers_enabled else special.list(page_size=1000)
        for where, number in numbers:
            is_special = any(number.startswith("+" + each.prefix.lstrip("+")) for each in prefixes)
            if is_special or not country.low_risk_numbers_enabled:
                is_clear, kind = False, "high-risk special" if is_special else "low-risk"
                yield failed(
                    f"The account may not call {where}, {number}, so a transfer to it fails (13227).",
                    f"Allow {kind} numbers in {country.name} under Voice, Settings, Geo permissions in the console.",
                )
    if is_clear:
        yield ok("The account may call every phone that the business transfers to.")


def check_replies(account: TwilioAccount, number: Number, public_url: str) -> Iterator[Finding]:
    service = account.messaging_service(number)
    if service and not service.passes_texts_to(public_url):
        yield failed(
            f"The Messaging Service “{service.name}” has use_inbound_webhook_on_number off, so no text reaches us.",
            "Run `receptionist connect`, which offers to turn it on.",
        )


def check_registration(account: TwilioAccount, number: Number, business: Business | None) -> Iterator[Finding]:
    parsed = phonenumbers.parse(number.e164)
    if parsed.country_code != 1 or not number.takes_texts:
        return
    if phonenumbers.number_type(parsed) == phonenumbers.PhoneNumberType.TOLL_FREE:
        yield _toll_free_verification(account, number)
    elif "US" in ((business.texts.countries or (business.country,)) if business else (_region(parsed),)):
        yield _campaign(account, account.messaging_service(number))


def _toll_free_verification(account: TwilioAccount, number: Number) -> Finding:
    with explained("toll-free verifications"):
        found = account.client.messaging.v1.tollfree_verifications.list(tollfree_phone_number_sid=number.sid, limit=20)
    states, blocked = {each.status for each in found}, "so its texts are blocked (30032)"
    if "TWILIO_APPROVED" in states:
        return ok("The toll-free number is verified.")
    if states & set(_UNDER_REVIEW):
        return failed(f"The toll-free number's verification is under review, {blocked}.", _TEXTS_WAIT)
    cure = "Submit it under Regulatory Information on the number's page in the Twilio console."
    if found:
        reason = f" Twilio says: {_brief(found[0].rejection_reason)}" if found[0].rejection_reason else ""
        return failed(f"The toll-free number's verification was rejected, {blocked}.{reason}", f"Correct it. {cure}")
    return failed(f"The toll-free number is not verified, {blocked}.", cure)


def _campaign(account: TwilioAccount, service: MessagingService | None) -> Finding:
    blocked = "so US carriers block its texts (30034)"
    if service is None:
        return failed(f"The number is in no Messaging Service with an A2P 10DLC campaign, {blocked}.", _REGISTER)
    with explained("A2P campaigns"):
        found = account.client.messaging.v1.services(service.sid).us_app_to_person.list(limit=20)
    campaigns = [each for each in found if not each.mock]
    states = {each.campaign_status for each in campaigns}
    if "VERIFIED" in states:
        return ok("The number's A2P 10DLC campaign is verified.")
    if states & set(_UNDER_REVIEW):
        return failed(f"The number's A2P 10DLC campaign is under review, {blocked}.", _TEXTS_WAIT)
    if not campaigns:
        return failed(f"The Messaging Service “{service.name}” has no A2P 10DLC campaign, {blocked}.", _REGISTER)
    reasons = " ".join(_brief(error.get("description")) for error in (campaigns[0].errors or [])[:3])
    return failed(
        f"The number's A2P 10DLC campaign is {campaigns[0].campaign_status}, {blocked}. {reasons}".strip(),
        "Correct the campaign under Messaging in the Twilio console, and submit it again.",
    )


def check_alerts(
    account: TwilioAccount, number: Number, public_url: str, business: Business | None
) -> Iterator[Finding]:
    """Never an alert's text, which holds callers' numbers and words."""
    by_code: dict[str, list[Any]] = defaultdict(list)
    since = datetime.now(UTC) - timedelta(days=_ALERT_DAYS)
    with explained("alerts"):
        found = account.client.monitor.v1.alerts.list(start_date=since, limit=_MOST_ALERTS)
        found = [alert for alert in found if alert.log_level in ("error", "warning")]
        ours = _recent_sids(account, number) if found else set()
    for alert in found:
        is_our_address = urlsplit(alert.request_url or "").netloc == urlsplit(public_url).netloc != ""
        if is_our_address or alert.resource_sid in ours or number.e164[1:] in unquote(alert.alert_text or ""):
            by_code[str(alert.error_code)].append(alert.date_generated)
    if not by_code:
        yield ok(f"Twilio has logged no error for the number in the last {_ALERT_DAYS} days.")
    for code, times in sorted(by_code.items(), key=lambda each: max(each[1]), reverse=True)[:_MOST_CODES]:
        last = written_when(business, max(times)) if business else f"{max(times):%Y-%m-%d %H:%M} UTC"
        cause, cure = meaning_of(code)
        count = "once, on" if len(times) == 1 else f"{len(times)} times, last on"
        yield warning(f"Twilio logged error {code} {count} {last}. {cause}".strip(), cure)


def _recent_sids(account: TwilioAccount, number: Number) -> set[str]:
    """An alert names its call or message, and not the number."""
    sids = {number.sid}
    for resource in (account.client.calls, account.client.messages):
        for side in ("to", "from_"):
            sids.update(each.sid for each in resource.list(limit=_MOST_ALERTS, **{side: number.e164}))
    return sids


def _region(number: phonenumbers.PhoneNumber) -> str:
    main = phonenumbers.region_code_for_country_code(number.country_code or 0)
    return phonenumbers.region_code_for_number(number) or main


def _brief(text: object) -> str:
    return "".join(filter(str.isprintable, " ".join(str(text or "").split())))[:300]
