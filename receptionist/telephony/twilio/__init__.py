"""Twilio's protocol: signed webhooks, TwiML and the media stream."""

from receptionist.telephony.twilio.media import MAX_MESSAGE_BYTES
from receptionist.telephony.twilio.routes import text_status_routes, twilio_routes

__all__ = ["MAX_MESSAGE_BYTES", "text_status_routes", "twilio_routes"]
