"""The line that says what is on. It names no address, since an address can hold a secret."""

from receptionist.business import Business
from receptionist.settings import Settings


def what_is_on(settings: Settings, business: Business, models: str | None) -> str:
    hosted = [name for name in ("transcription", "tts") if getattr(settings, f"{name}_base_url")]
    speech = f"hosted {' and '.join(hosted)}" if hosted else "local speech"
    traces = "on, WITH what people say" if settings.trace_content else "on"
    parts = {
        "mode": f"stream ({speech})" if settings.voice_mode == "stream" else "gather",
        "database": "SQLite" if settings.database_url.startswith("sqlite") else "PostgreSQL",
        "Twilio": settings.has_twilio and ("on" if settings.public_url else "on, but no public address"),
        "SIP": settings.has_sip and f"{'extension' if settings.sip_registrar else 'trunk'} ({settings.sip_transport})",
        "models": models,
        "calendars": len(business.outside_calendars),
        "e-mail": settings.smtp_host and "on",
        "webhook": settings.webhook_url and "on",
        "backups": settings.backup_hours and f"every {settings.backup_hours:g} h",
        "retention": f"{settings.transcript_days} days" if settings.transcript_days else "for ever",
        "metrics": settings.api_token and "on",
        "heartbeat": settings.heartbeat_url and f"every {settings.heartbeat_seconds:g} s",
        "traces": settings.has_traces and traces,
    }
    return "; ".join(f"{name}: {state or 'off'}" for name, state in parts.items())
