"""What can restrict a Twilio account: Trust Hub, dialling permissions and Messaging Services; and its calls and alerts.

Twilio serves these from several hosts. Their paths do not clash, so here they share a port.
"""

import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import phonenumbers

from receptionist.simulator.account_api import AccountApi, Answer, error_answer
from receptionist.simulator.tunnel import Account, new_sid

_PAGING = {"PageSize", "Page"}
_PAGE_SIZE = 2  # small, so that a reader who stops at the first page is found out
_TOLL_FREE = re.compile(r"\+18(00|33|44|55|66|77|88)")


class RestrictionsApi:
    """It begins as an account whose paperwork is all approved."""

    def __init__(self, account: Account, account_api: AccountApi) -> None:
        self.profiles = ["twilio-approved"]
        self.callable_countries = {"US", "CA"}
        self.special_prefixes = ["+1900"]
        self.services: list[dict[str, Any]] = []
        self.service = self.add_service("Salon texts", account_api.number["sid"])
        self.toll_free_verifications: list[dict[str, Any]] = []
        self.alerts: list[dict[str, Any]] = []
        self.calls: list[dict[str, Any]] = []
        self.call_ending = "completed"
        self.forbidden: dict[str, int] = {}  # the start of a path, and the status with which it is refused
        self._account = account

    def add_service(self, name: str, *number_sids: str) -> dict[str, Any]:
        service: dict[str, Any] = {"sid": new_sid("MG"), "friendly_name": name, "inbound_request_url": None}
        campaigns = [{"campaign_status": "VERIFIED", "mock": False, "errors": []}]
        self.services.insert(0, service)
        service.update(use_inbound_webhook_on_number=True, numbers=list(number_sids), campaigns=campaigns)
        return service

    def add_alert(self, code: int, resource_sid: str, url: str | None = None, at: datetime | None = None) -> None:
        when = f"{at or datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        alert = {"sid": new_sid("NO"), "error_code": str(code), "log_level": "error", "date_generated": when}
        self.alerts.insert(0, alert | {"resource_sid": resource_sid, "request_url": url, "alert_text": "Msg=Private"})

    @property
    def refusal_of_texts(self) -> int | None:
        return None if "twilio-approved" in self.profiles else 21608

    @property
    def failure_of_texts(self) -> int | None:
        """The code that a text gets after it was accepted."""
        if _TOLL_FREE.match(self._account.phone_number):
            return None if any(each["status"] == "TWILIO_APPROVED" for each in self.toll_free_verifications) else 30032
        is_verified = any(each["campaign_status"] == "VERIFIED" for each in self.service["campaigns"])
        return None if is_verified and self.service["numbers"] else 30034

    def answer(self, method: str, target: str, form: dict[str, str]) -> Answer | None:
        """None for a resource that is not one of these."""
        url = urlsplit(target)
        path, query = url.path, dict(parse_qsl(url.query))
        for start, status in self.forbidden.items():
            if path.startswith(start):
                return error_answer(status, {401: 20003, 403: 20403}.get(status, 20000 + status), "Not allowed")
        match method, path.removeprefix(f"/2010-04-01/Accounts/{self._account.sid}").strip("/").split("/"):
            case "GET", ["v1", "CustomerProfiles"]:
                return _page(target, "results", [{"sid": new_sid("BU"), "status": each} for each in self.profiles])
            case "GET", ["v1", "DialingPermissions", "Countries", region]:
                allowed = {"low_risk_numbers_enabled": region in self.callable_countries}
                return 200, {"iso_code": region, "name": region, "high_risk_special_numbers_enabled": False, **allowed}
            case "GET", ["v1", "DialingPermissions", "Countries", _, "HighRiskSpecialPrefixes"]:
                return _page(target, "content", [{"prefix": prefix} for prefix in self.special_prefixes])
            case "GET", ["v1", "Services"]:
                return _page(target, "services", [_shown(service) for service in self.services])
            case _, ["v1", "Services", sid, *rest]:
                return self._on_service(method, target, sid, rest, form)
            case "GET", ["v1", "Tollfree", "Verifications"]:
                ours = [
                    each
                    for each in self.toll_free_verifications
                    if query.get("TollfreePhoneNumberSid") in (None, each["tollfree_phone_number_sid"])
                ]
                return _page(target, "verifications", ours, "TollfreePhoneNumberSid")
            case "GET", ["v1", "Alerts"]:
                recent = [each for each in self.alerts if each["date_generated"] >= query.get("StartDate", "")]
                return _page(target, "alerts", recent, "StartDate")
            case "POST", ["Calls.json"]:
                return self._place_call(form)
            case "GET", ["Calls.json"]:
                found = [
                    each for each in self.calls if query.get("To") == each["to"] or query.get("From") == each["from"]
                ]
                return 200, {"calls": found, "page": 0, "page_size": 50, "uri": path, "next_page_uri": None}
            case "GET", ["Calls", name]:
                for call in self.calls:
                    if name == f"{call['sid']}.json":
                        call["status"] = "ringing" if call["status"] == "queued" else self.call_ending
                        return 200, call
        return None

    def _on_service(self, method: str, target: str, sid: str, rest: list[str], form: dict[str, str]) -> Answer | None:
        service = next((each for each in self.services if each["sid"] == sid), None)
        if service is None:
            return None
        match method, rest:
            case "GET", ["PhoneNumbers"]:
                return _page(target, "phone_numbers", [{"sid": each} for each in service["numbers"]])
            case "GET", ["Compliance", "Usa2p"]:
                return _page(target, "compliance", service["campaigns"])
            case "POST", [] if form.keys() == {"UseInboundWebhookOnNumber"}:
                service["use_inbound_webhook_on_number"] = form["UseInboundWebhookOnNumber"] == "true"
                return 200, _shown(service)
        return None

    def _place_call(self, form: dict[str, str]) -> Answer:
        to = form.get("To", "")
        rules = [
            (form.keys() <= {"To", "From", "Twiml", "Timeout"} and "Twiml" in form, 21205),
            (form.get("From") == self._account.phone_number, 21210),
            (bool(re.fullmatch(r"\+[1-9]\d{6,14}", to)), 21211),
        ]
        if code := next((code for holds, code in rules if not holds), None):
            return error_answer(400, code, "The call is not valid")
        if phonenumbers.region_code_for_number(phonenumbers.parse(to)) not in self.callable_countries:
            return error_answer(400, 21215, "Account not authorized to call that number")
        if "twilio-approved" not in self.profiles:
            return error_answer(400, 21216, "Call blocked by Twilio")
        call = {"sid": new_sid("CA"), "to": to, "from": form["From"], "status": "queued", "twiml": form["Twiml"]}
        self.calls.append(call)
        return 201, dict(call)


def _shown(service: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in service.items() if name not in ("numbers", "campaigns")}


def _page(target: str, key: str, records: list[dict[str, Any]], *filters: str) -> Answer:
    url = urlsplit(target)
    query = dict(parse_qsl(url.query))
    if query.keys() - _PAGING - set(filters) or int(query.get("PageSize", 50)) > 1000:
        return error_answer(400, 20001, "Unknown parameter")
    page = int(query.get("Page", 0))
    rest = records[page * _PAGE_SIZE :]
    following = f"{url.scheme}://{url.netloc}{url.path}?{re.sub('&Page=[0-9]+', '', url.query)}&Page={page + 1}"
    meta = {"key": key, "page": page, "next_page_url": following if rest[_PAGE_SIZE:] else None}
    return 200, {key: rest[:_PAGE_SIZE], "meta": meta}
