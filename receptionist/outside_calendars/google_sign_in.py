"""Sign in with Google, through the installation's own OAuth client. What comes of it is a grant: a refresh token."""

import base64
import hashlib
from dataclasses import dataclass, field
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from receptionist.outside_calendars.http import GuardedHttp, Reply, unexpected
from receptionist.outside_calendars.interface import CalendarError
from receptionist.settings import Settings

_LIST = "https://www.googleapis.com/auth/calendar.calendarlist.readonly"
_WRITE = "https://www.googleapis.com/auth/calendar.events.owned"
_READ = f"{_WRITE}.readonly"
_MOST_PAGES = 10
SIGN_IN_AGAIN = "Choose “Sign in again” under Outside calendars."
NO_CLIENT = "GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET are not set, so nobody can be signed in with Google."


class _Tokens(BaseModel):
    access_token: str
    refresh_token: str = ""
    scope: str = ""


class OwnedCalendar(BaseModel):
    id: str
    summary: str = ""
    primary: bool = False


class _Calendars(BaseModel):
    items: list[OwnedCalendar] = []
    nextPageToken: str | None = None


@dataclass(frozen=True)
class GoogleSignIn:
    settings: Settings
    http: GuardedHttp = field(repr=False)

    def address(self, back: str, state: str, verifier: str, may_write: bool) -> str:
        """Where to send the browser. Without `prompt`, only somebody's first sign-in gives a refresh token."""
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()
        query = {"client_id": self.settings.google_client_id, "redirect_uri": back, "response_type": "code"}
        query |= {"scope": f"{_LIST} {_WRITE if may_write else _READ}", "state": state, "access_type": "offline"}
        query |= {"prompt": "select_account consent", "code_challenge": challenge, "code_challenge_method": "S256"}
        return f"{self.settings.google_sign_in_url}?{urlencode(query)}"

    def grant_for(self, code: str, back: str, verifier: str, may_write: bool) -> str:
        tokens = self._tokens(grant_type="authorization_code", code=code, redirect_uri=back, code_verifier=verifier)
        if not {_LIST, _WRITE if may_write else _READ} <= set(tokens.scope.split()):
            raise CalendarError("Both permissions are needed. Sign in again, and tick both boxes on Google's page.")
        if not tokens.refresh_token:
            raise CalendarError("Google gave no lasting access. Sign in again.")
        return tokens.refresh_token

    def calendars(self, grant: str) -> list[OwnedCalendar]:
        """The person's own, with their main one first."""
        token = self._tokens(grant_type="refresh_token", refresh_token=grant).access_token
        url = f"{self.settings.google_calendar_base_url}/users/me/calendarList"
        query = {"minAccessRole": "owner", "maxResults": "250", "fields": "nextPageToken,items(id,summary,primary)"}
        found: list[OwnedCalendar] = []
        for _ in range(_MOST_PAGES):
            reply = self.http.request("GET", url, secret_headers={"Authorization": f"Bearer {token}"}, params=query)
            if b"accessNotConfigured" in reply.body and reply.status == 403:
                raise CalendarError("Enable the Google Calendar API in the OAuth client's project.", lasting=True)
            if reply.status != 200:
                raise unexpected(reply)
            try:
                page = _Calendars.model_validate_json(reply.body)
            except ValidationError:
                raise CalendarError("Google's list of calendars cannot be read.") from None
            found += page.items
            if not page.nextPageToken:
                break
            query["pageToken"] = page.nextPageToken
        return sorted(found, key=lambda each: (not each.primary, each.summary.casefold()))

    def _tokens(self, **form: str) -> _Tokens:
        client = {"client_id": self.settings.google_client_id, "client_secret": self.settings.google_client_secret}
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        body = urlencode(form | client)
        reply = self.http.request("POST", self.settings.google_token_url, headers=headers, content=body)
        if reply.status != 200:
            raise refused_grant(reply)
        try:
            return _Tokens.model_validate_json(reply.body)
        except ValidationError:
            raise CalendarError("Google's answer to our sign-in cannot be read.") from None


def refused_grant(reply: Reply) -> CalendarError:
    if reply.status not in (400, 401):
        return unexpected(reply)
    if b"invalid_client" in reply.body or b"deleted_client" in reply.body:
        return CalendarError("Google refused GOOGLE_CLIENT_ID or GOOGLE_CLIENT_SECRET. Check both.", lasting=True)
    return CalendarError(
        f"The sign-in with Google has expired or was revoked. {SIGN_IN_AGAIN} If this happens every week, the OAuth "
        "app is still in “Testing”; publish it in Google Cloud's console.",
        lasting=True,
    )
