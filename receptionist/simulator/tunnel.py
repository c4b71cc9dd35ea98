"""How the carrier reaches the server: requests are signed for the public address and sent to the loopback one."""

import base64
import hmac
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urldefrag, urlsplit

import httpx
from websockets.sync.client import ClientConnection, connect

WEBHOOK_TIMEOUT_SECONDS = 15


class CarrierError(Exception):
    """The server did something that would fail on a real line."""


def new_sid(prefix: str) -> str:
    return prefix + secrets.token_hex(16)


@dataclass(frozen=True)
class Account:
    sid: str = field(default_factory=lambda: new_sid("AC"))
    auth_token: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)
    phone_number: str = "+12025550199"

    def sign(self, url: str, fields: Mapping[str, str]) -> str:
        # Not the SDK's code, which the server uses: a mistake must not cancel itself out.
        signed = urldefrag(url).url + "".join(name + fields[name] for name in sorted(fields))
        return base64.b64encode(hmac.digest(self.auth_token.encode(), signed.encode(), "sha1")).decode()


class Tunnel:
    public_url = "https://desk.example.com"

    def __init__(self, account: Account) -> None:
        self.account = account
        self.server_url: str | None = None
        self.api_token = secrets.token_urlsafe(32)
        self.proxy_fails: Callable[[str], bool] = lambda path: False  # a test's way to a 502
        # No connection is kept, so a restarted server is reached at once.
        self._http = httpx.Client(
            timeout=WEBHOOK_TIMEOUT_SECONDS, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0)
        )

    def close(self) -> None:
        self._http.close()

    def post(self, url: str, fields: Mapping[str, str], signature: str | None = None) -> httpx.Response:
        fields = {"AccountSid": self.account.sid, "ApiVersion": "2010-04-01", **fields}
        headers = {"X-Twilio-Signature": self.account.sign(url, fields) if signature is None else signature}
        # Twilio repeats a request that met a 5xx only when the address's fragment says so.
        policy = dict(parse_qsl(urlsplit(url).fragment))
        retries = int(policy.get("rc", 1)) if {"5xx", "all"} & set(policy.get("rp", "").split(",")) else 0
        for _ in range(retries):
            if not (response := self._send(url, fields, headers)).is_server_error:
                return response
        return self._send(url, fields, headers)

    def _send(self, url: str, fields: Mapping[str, str], headers: Mapping[str, str]) -> httpx.Response:
        inner = self._inner(url, "https", "http")
        if self.proxy_fails(urlsplit(url).path):
            return httpx.Response(502, request=httpx.Request("POST", inner))
        return self._http.post(inner, data=fields, headers=headers)

    def open_socket(self, url: str, signature: str | None = None) -> ClientConnection:
        headers = {"X-Twilio-Signature": self.account.sign(url, {}) if signature is None else signature}
        return connect(
            self._inner(url, "wss", "ws"),
            additional_headers=headers,
            compression=None,
            proxy=None,
            max_size=None,
            ping_interval=None,
            close_timeout=2,
            legacy=True,  # the socket outlives this method
        )

    def api(self, path: str) -> Any:
        """Read the server's own API. A carrier cannot; a simulated caller does, in place of ears."""
        url = self._inner(self.public_url + path, "https", "http")
        return self._http.get(url, headers={"Authorization": f"Bearer {self.api_token}"}).raise_for_status().json()

    def _inner(self, url: str, scheme: str, inner_scheme: str) -> str:
        if self.server_url is None:
            raise CarrierError("The carrier has no server yet: call connect() first")
        parts = urlsplit(url)
        if (parts.scheme, parts.netloc) != (scheme, urlsplit(self.public_url).netloc):
            raise CarrierError(f"{url} is not a {scheme} address at the public host")
        return parts._replace(scheme=inner_scheme, netloc=urlsplit(self.server_url).netloc, fragment="").geturl()
