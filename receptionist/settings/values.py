"""The kinds of value that a setting holds, each with the check that explains a mistake."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
)
from pydantic_settings import NoDecode


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be a whole address, such as https://desk.example.com")
    return url


def _api_key(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ValueError("holds a character that no key has; copy it again")
    return key


def _webhook_secret(secret: str) -> str:
    if not re.fullmatch(r"(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}={0,2}|[A-Za-z0-9+/]{3}=?)?", secret):
        raise ValueError("must be whsec_ and then at least 24 bytes in base64, as from `openssl rand -base64 32`")
    return secret


def _mail_address(text: str) -> str:
    found = re.fullmatch(r"(?:[^<>]*<)?([\w+'-]+(?:\.[\w+'-]+)*@[\w-]+(?:\.[\w-]+)*)>?", text, re.ASCII)
    if found is None:
        raise ValueError("must be an e-mail address, such as desk@example.com")
    return found[1]


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int | None = None

    def __str__(self) -> str:
        return (f"[{self.host}]" if ":" in self.host else self.host) + ("" if self.port is None else f":{self.port}")


def _endpoint(text: Any) -> Any:
    if not isinstance(text, str):
        return text
    found = re.fullmatch(r"(?:sip:)?(?:([a-z0-9.-]+)|\[([a-f0-9:.]+)\])(?::([0-9]{1,5}))?", text.strip().lower())
    if found is None or not 1 < int(found[3] or 5060) < 65536:
        raise ValueError("must be a host, with a port if need be, such as 192.0.2.10:5060")
    return Endpoint(found[1] or found[2], int(found[3]) if found[3] else None)


def listening_point(endpoint: Endpoint) -> Endpoint:
    try:
        host = ip_address("127.0.0.1" if endpoint.host == "localhost" else endpoint.host)
    except ValueError:
        host = None
    if host is None or endpoint.port is None:
        raise ValueError("must be an address of this machine and a port, such as 0.0.0.0:5060")
    return Endpoint(str(host), endpoint.port)


def networks_in(text: str) -> list[IPv4Network | IPv6Network]:
    networks = []
    for each in re.findall(r"[^\s,;]+", text):
        try:
            networks.append(ip_network(each, strict=False))
        except ValueError:
            raise ValueError(f"{each} is not an address or a network, such as 192.0.2.10 or 192.0.2.0/24") from None
    return networks


def _port_range(text: str) -> str:
    found = re.fullmatch(r"([0-9]{4,5}) *- *([0-9]{4,5})", text)
    if found is None or not 1024 <= int(found[1]) <= int(found[2]) - 20 <= 65535 - 20:
        raise ValueError("must be a range of more than 20 ports above 1023, such as 16384-17383")
    return f"{found[1]}-{found[2]}"


def without(characters: str) -> AfterValidator:
    def check(text: str) -> str:
        if not (text.isascii() and text.isprintable()) or set(text) & set(characters):
            raise ValueError(f"must be plain ASCII without any of [{characters}], which the SIP stack would misread")
        return text

    return AfterValidator(check)


SipServer = Annotated[Endpoint | None, NoDecode, BeforeValidator(_endpoint)]
WebhookSecret = Annotated[str, AfterValidator(_webhook_secret)]
MailAddress = Annotated[str, AfterValidator(_mail_address)]
ApiKey = Annotated[str, AfterValidator(_api_key)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
BaseAddress = Annotated[WebAddress, AfterValidator(lambda url: url.rstrip("/"))]
PortRange = Annotated[str, AfterValidator(_port_range)]
