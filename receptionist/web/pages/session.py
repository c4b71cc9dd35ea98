"""Who is asking, and whether a form really came from one of our pages."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import Response

from receptionist.store import accounts, tokens
from receptionist.web.backend import Backend

SESSION_COOKIE = "session"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OPEN_ACCESS_SECRET = secrets.token_urlsafe(24)


@dataclass(frozen=True)
class User:
    name: str
    is_owner: bool
    csrf_token: str


def current_user(connection: HTTPConnection, backend: Backend) -> User | None:
    """It reads the database, so async code calls it in a thread."""
    # Checking the Host stops a web page from reaching an open demo under a name of its own.
    if backend.open_access and connection.url.hostname in _LOOPBACK:
        return User("demo", True, _OPEN_ACCESS_SECRET)
    if not (secret := connection.cookies.get(SESSION_COOKIE)):
        return None
    with backend.database.read() as work:
        account = accounts.signed_in(work, secret)
    return User(account.name, account.role == "owner", csrf_token_of(secret)) if account else None


def csrf_token_of(session_secret: str) -> str:
    return tokens.digest(f"csrf:{session_secret}")


def is_same_origin(connection: HTTPConnection, backend: Backend) -> bool:
    """For what has no token: the login form, and a WebSocket's handshake."""
    if (site := connection.headers.get("sec-fetch-site")) in ("same-origin", "cross-site", "same-site"):
        return site == "same-origin"
    origin = connection.headers.get("origin")
    ours = (connection.headers.get("host"), urlsplit(backend.settings.public_url or "").netloc or None)
    return origin is None or origin.partition("://")[2] in ours


def set_cookie(response: Response, connection: HTTPConnection, name: str, value: str, seconds: int) -> None:
    """Secure everywhere but on this machine's own addresses, where there is no TLS."""
    is_secure = connection.url.hostname not in _LOOPBACK
    response.set_cookie(name, value, max_age=seconds, httponly=True, samesite="lax", secure=is_secure)
