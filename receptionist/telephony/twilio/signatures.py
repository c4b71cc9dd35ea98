"""Lets in only what Twilio signed."""

import logging
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request, WebSocket
from starlette.datastructures import FormData
from starlette.requests import HTTPConnection
from twilio.request_validator import RequestValidator

from receptionist.settings import Settings
from receptionist.telephony.twilio.addresses import media_url

log = logging.getLogger(__name__)

MAX_FIELDS = 500


class Signatures:
    """Checks against the configured public address: behind a proxy, the request's own host is not the signed one."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def signed_form(self, request: Request) -> FormData:
        public_url = self._public_url()
        if public_url:
            try:
                body = (await request.body()).decode()
                form = FormData(list(parse_qsl(body, keep_blank_values=True, max_num_fields=MAX_FIELDS)))
            except ValueError:
                raise HTTPException(400, f"The body must be a UTF-8 form of at most {MAX_FIELDS} fields.") from None
            query = request.scope["query_string"].decode("latin-1")
            if self._signed(request, [public_url + request.scope["path"] + (f"?{query}" if query else "")], form):
                return form
        raise HTTPException(403, "The request is not signed by Twilio.")

    def handshake_is_signed(self, socket: WebSocket) -> bool:
        if not (public_url := self._public_url()):
            return False
        # Twilio sometimes signs the address with a slash at its end.
        return self._signed(socket, [media_url(public_url), media_url(public_url) + "/"], FormData())

    def _public_url(self) -> str | None:
        if not self._settings.has_twilio:
            log.warning("Refused a Twilio request: set TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN and TWILIO_PHONE_NUMBER.")
            return None
        if not self._settings.public_url:
            log.warning("Refused a Twilio request: set RECEPTIONIST_PUBLIC_URL to the address that Twilio calls.")
        return self._settings.public_url

    def _signed(self, connection: HTTPConnection, urls: list[str], form: FormData) -> bool:
        signature = connection.headers.get("x-twilio-signature", "")
        validator = RequestValidator(self._settings.twilio_auth_token)
        if signature and any(validator.validate(url, form, signature) for url in urls):
            return True
        log.warning(
            "Refused a request to %s with a missing or wrong signature. If it came from Twilio, check that "
            "TWILIO_AUTH_TOKEN is the primary token and that the number's webhooks begin with %s.",
            connection.scope["path"],
            self._settings.public_url,
        )
        return False
