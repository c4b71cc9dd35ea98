"""Our addresses as Twilio knows them. Only the voice, text and status ones are set on the number."""

from urllib.parse import urlencode

VOICE = "/twilio/voice"
SMS = "/twilio/sms"
STATUS = "/twilio/status"
MEDIA = "/twilio/media"
AFTER_STREAM = "/twilio/after-stream"
GATHER = "/twilio/gather"
TRANSFER_OFFER = "/twilio/transfer/offer"
TRANSFER_ANSWER = "/twilio/transfer/answer"
AFTER_TRANSFER = "/twilio/after-transfer"
RING_OFFER = "/twilio/ring/offer"
RING_ANSWER = "/twilio/ring/answer"
AFTER_RING = "/twilio/after-ring"
AFTER_FORWARD = "/twilio/after-forward"
# A proxy's 502 is retried, which by default it is not. A caller waits meanwhile, so calls give up soon.
CALL_RETRIES = "#ct=2000&rc=2&rp=ct,5xx"


def webhook_url(public_url: str, path: str, **query: str | int) -> str:
    return public_url + path + (f"?{urlencode(query)}" if query else "") + CALL_RETRIES


def media_url(public_url: str) -> str:
    return "ws" + public_url[len("http") :] + MEDIA
