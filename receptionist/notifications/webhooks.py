"""Posting an event, signed to the Standard Webhooks convention."""

import base64
import hmac
from datetime import UTC, datetime

import httpx
from standardwebhooks.webhooks import Webhook

from receptionist.settings import Settings

_TIMEOUT_SECONDS = 15


def signing_secret(settings: Settings) -> str:
    """Without a secret of its own, one that every process derives alike and that does not give away its source."""
    if settings.webhook_secret:
        return settings.webhook_secret
    source = settings.api_token or settings.twilio_auth_token or settings.webhook_url or ""
    return "whsec_" + base64.b64encode(hmac.digest(source.encode(), b"webhook signing", "sha256")).decode()


class WebhookSender:
    def __init__(self, url: str, secret: str) -> None:
        self._url = url
        self._signer = Webhook(secret)
        self._tls = httpx.create_ssl_context()

    def post(self, event_id: str, body: str) -> int:
        """The answer's status. Its body is never read, and a redirect is not followed."""
        now = datetime.now(UTC)  # not a rehearsal's clock: the receiver compares it with its own
        headers = {
            "content-type": "application/json",
            "webhook-id": event_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(event_id, now, body),
        }
        with httpx.stream(
            "POST", self._url, content=body, headers=headers, timeout=_TIMEOUT_SECONDS, verify=self._tls
        ) as answer:
            return answer.status_code
