"""Reaching ourselves the way Twilio will."""

import ipaddress
import secrets
import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit

import httpx
from twilio.request_validator import RequestValidator
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from receptionist.going_live.findings import Finding, GoingLiveError, failed, ok
from receptionist.going_live.identity import IDENTITY_PATH, proofs
from receptionist.settings import Settings
from receptionist.store.database import Database
from receptionist.telephony.twilio.addresses import media_url

_TIMEOUT_SECONDS = 10
_RESTART = "Restart the server if its settings have changed. If another installation answers there, correct the DNS."


def usable_public_url(settings: Settings) -> str:
    url = settings.public_url
    if not url:
        raise GoingLiveError(
            "RECEPTIONIST_PUBLIC_URL is not set.", "Set it to this server's address, such as https://desk.example.com."
        )
    parts = urlsplit(url)
    if parts.scheme != "https":
        raise GoingLiveError(
            "RECEPTIONIST_PUBLIC_URL is not an https address.",
            "Put a TLS proxy or a tunnel in front of the server (docs/operator/install.md), and give its address.",
        )
    if parts.query or parts.fragment or parts.username:
        raise GoingLiveError("RECEPTIONIST_PUBLIC_URL has a login, a ? or a # in it.", "Give the plain address.")
    if _is_local(parts.hostname or "") and not settings.twilio_api_base_url:
        raise GoingLiveError(
            f"Twilio cannot reach {parts.hostname} from the internet.",
            "Set RECEPTIONIST_PUBLIC_URL to a public host name or a tunnel's address.",
        )
    return url


def check_public_address(settings: Settings, database: Database | None) -> Iterator[Finding]:
    """`database` is None when ours is missing or cannot be opened."""
    url = usable_public_url(settings)
    challenge = secrets.token_hex(16)
    answer, expected = _ask_identity(settings, url, challenge), proofs(settings, database, challenge)
    if answer.get("number") != expected["number"]:
        raise GoingLiveError(f"{url} reaches a receptionist with another Twilio account or number.", _RESTART)
    if database is None or answer.get("database") != expected["database"]:
        raise GoingLiveError(
            f"{url} reaches a receptionist that does not use the database named here.",
            f"Run this command in the server's folder, with its settings. {_RESTART}",
        )
    yield ok(f"{url} reaches this installation, and it accepts Twilio's signature.")
    if settings.voice_mode == "stream":
        yield _check_socket(settings, url)


def _ask_identity(settings: Settings, url: str, challenge: str) -> dict[str, object]:
    form = {"Challenge": challenge}
    try:
        with httpx.Client(verify=ssl.create_default_context(), timeout=_TIMEOUT_SECONDS, trust_env=False) as http:
            response = http.post(url + IDENTITY_PATH, data=form, headers=_signed(settings, url + IDENTITY_PATH, form))
    except httpx.HTTPError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise GoingLiveError(
                f"The certificate of {url} is not trusted.",
                "Twilio needs one for this host name from a public authority. Read the proxy's log.",
            ) from None
        raise GoingLiveError(
            f"{url} does not answer ({type(error).__name__}).",
            "Start the server and its proxy, point the host name at this machine, and open port 443.",
        ) from None
    if response.status_code == 403:
        raise GoingLiveError(
            f"{url} refuses a request signed as Twilio signs them.",
            "Its TWILIO_AUTH_TOKEN or RECEPTIONIST_PUBLIC_URL differs from ours, or a firewall is in the way. "
            + _RESTART,
        )
    if response.is_redirect:
        raise GoingLiveError(
            f"{url} redirects, which loses what Twilio sends.", "Set RECEPTIONIST_PUBLIC_URL to the final address."
        )
    if response.is_server_error:
        raise GoingLiveError(
            f"{url} answers {response.status_code}.",
            "Start the server or wait for its models to load, and check the port that the proxy passes requests to.",
        )
    try:
        answer = response.json()
    except ValueError:
        answer = None
    if not (isinstance(answer, dict) and "number" in answer):
        raise GoingLiveError(
            f"{url} answers {response.status_code}, but not as this release of the receptionist.",
            "Have the proxy pass every path to the server, with no login. After an upgrade, restart the server.",
        )
    return answer


def _check_socket(settings: Settings, url: str) -> Finding:
    address = media_url(url)
    try:
        headers = _signed(settings, address, {})
        with connect(address, additional_headers=headers, proxy=None, open_timeout=_TIMEOUT_SECONDS, close_timeout=2):
            return ok("The audio socket opens.")
    except (OSError, WebSocketException) as error:
        return failed(
            f"The audio socket does not open ({type(error).__name__}), so callers would get Twilio's voice.",
            "Have the proxy pass WebSocket upgrades. Restart the server if it was started in gather mode.",
        )


def _signed(settings: Settings, url: str, form: dict[str, str]) -> dict[str, str]:
    return {"X-Twilio-Signature": RequestValidator(settings.twilio_auth_token).compute_signature(url, form)}


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))
