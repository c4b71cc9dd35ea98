"""Settings, from the environment or `.env`."""

import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    FilePath,
    IPvAnyAddress,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_PREFIX = "RECEPTIONIST_"
_READ_ELSEWHERE = ("CALENDAR_", "OTEL_")
_CURLY_QUOTES = tuple("\u201c\u201d\u201e\u2018\u2019\u00ab")


class SettingsError(Exception):
    """A setting is wrong; the message names it."""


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


def _listening_point(endpoint: Endpoint) -> Endpoint:
    try:
        host = ip_address("127.0.0.1" if endpoint.host == "localhost" else endpoint.host)
    except ValueError:
        host = None
    if host is None or endpoint.port is None:
        raise ValueError("must be an address of this machine and a port, such as 0.0.0.0:5060")
    return Endpoint(str(host), endpoint.port)


def _networks(text: str) -> list[IPv4Network | IPv6Network]:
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


def _without(characters: str) -> AfterValidator:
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


class Settings(BaseSettings):
    """A field is read from `RECEPTIONIST_<NAME>` unless it has an alias."""

    model_config = SettingsConfigDict(
        env_prefix=_PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        populate_by_name=True,
        str_strip_whitespace=True,
    )

    business: Path = Path("business.toml")
    database_url: str = Field("sqlite:///data/receptionist.db", validation_alias="DATABASE_URL", repr=False)
    public_url: BaseAddress | None = None
    api_token: str | None = Field(None, repr=False)
    voice_mode: Literal["stream", "gather"] = "stream"
    drain_seconds: float = Field(300, ge=0, le=86400)  # how long a stopping server waits for its live calls
    start_time: AwareDatetime | None = None

    backup_folder: Path | None = None  # by default `backups` beside the SQLite file, or data/backups
    backup_hours: float = Field(24, ge=0, le=24 * 366)  # 0 for none
    backups_kept: int = Field(14, ge=1)
    transcript_days: int | None = Field(None, ge=1, le=36500)  # unset keeps them, so an upgrade deletes nothing

    twilio_account_sid: str | None = Field(None, validation_alias="TWILIO_ACCOUNT_SID")
    twilio_auth_token: str | None = Field(None, validation_alias="TWILIO_AUTH_TOKEN", repr=False)
    twilio_phone_number: str | None = Field(None, validation_alias="TWILIO_PHONE_NUMBER")
    twilio_api_base_url: BaseAddress | None = Field(None, validation_alias="TWILIO_API_BASE_URL")

    sip_listen: SipServer = None
    sip_allow: str = ""  # addresses and networks
    sip_registrar: SipServer = None
    sip_proxy: SipServer = None  # where our own requests go; by default the registrar, or where the call came from
    sip_user: Annotated[str, _without(' @:;<>"?\\')] | None = None
    sip_auth_user: Annotated[str, _without(' ;<>"\\')] | None = None
    sip_password: Annotated[str, _without('"\\')] | None = Field(None, repr=False)
    sip_register_seconds: int = Field(60, ge=2, le=3600)
    sip_transport: Literal["udp", "tcp", "tls"] = "udp"
    sip_srtp: bool | None = None  # by default with TLS
    sip_certificate: FilePath | None = None
    sip_ca_file: FilePath | None = None
    sip_public_address: IPvAnyAddress | None = None
    sip_rtp_ports: Annotated[str, AfterValidator(_port_range)] = "16384-17383"
    sip_transfer: Literal["refer", "bridge"] = "refer"
    sip_dial_format: Literal["e164", "digits", "national"] = "e164"
    sip_trust_verstat: bool = False
    twilio_timeout_seconds: float = Field(10, gt=0)
    outbox_retry_seconds: float = Field(2, gt=0)
    outbox_lease_seconds: float = Field(60, gt=0)  # keep it above twice the time-out: a try is a look-up and a send

    webhook_url: WebAddress | None = Field(None, validation_alias="NOTIFICATION_WEBHOOK_URL", repr=False)
    webhook_secret: WebhookSecret | None = Field(None, validation_alias="NOTIFICATION_WEBHOOK_SECRET", repr=False)
    smtp_host: str | None = Field(None, validation_alias="SMTP_HOST")
    smtp_port: int = Field(587, ge=1, le=65535, validation_alias="SMTP_PORT")
    smtp_security: Literal["starttls", "tls", "none"] | None = Field(None, validation_alias="SMTP_SECURITY")
    smtp_username: ApiKey | None = Field(None, validation_alias="SMTP_USERNAME")
    smtp_password: ApiKey | None = Field(None, validation_alias="SMTP_PASSWORD", repr=False)
    smtp_from: MailAddress | None = Field(None, validation_alias="SMTP_FROM")

    allow_private_urls: bool = False  # lets outside calendars use plain HTTP and private addresses
    calendar_refresh_seconds: float = Field(120, gt=0)
    calendar_timeout_seconds: float = Field(20, gt=0)
    google_calendar_base_url: BaseAddress = "https://www.googleapis.com/calendar/v3"
    google_sign_in_url: WebAddress = "https://accounts.google.com/o/oauth2/v2/auth"
    google_token_url: WebAddress = "https://oauth2.googleapis.com/token"  # noqa: S105 - an address
    google_client_id: ApiKey | None = Field(None, validation_alias="GOOGLE_CLIENT_ID")
    google_client_secret: ApiKey | None = Field(None, validation_alias="GOOGLE_CLIENT_SECRET", repr=False)

    whisper_model: str | None = None  # these two overrule speech/local_models.py
    voice: str | None = None
    cache_folder: Path | None = None  # converted models and fixed phrases; by default ~/.cache/receptionist
    speech_workers: int | None = Field(None, ge=1, le=32)  # by default one for every two cores, from two to four
    most_stream_calls: int = Field(20, ge=1, le=100)  # for each process; further calls get gather mode

    # Hosted speech. No model has a default, since vendors retire their names.
    transcription_base_url: BaseAddress | None = None
    transcription_api_key: ApiKey | None = Field(None, repr=False)
    transcription_model: str | None = None
    transcription_language_field: Literal["language", "languages", "none"] = "language"
    transcription_deadline_seconds: float = Field(2, gt=0, le=5)  # a call gives up on a transcript after eight
    tts_base_url: BaseAddress | None = None
    tts_api_key: ApiKey | None = Field(None, repr=False)
    tts_model: str | None = None
    tts_voice: str | None = None
    tts_deadline_seconds: float = Field(2, gt=0, le=5)

    llm: str | None = None  # provider:model, comma-separated; llm/providers.py finds the fields below by their names
    openai_api_key: ApiKey | None = Field(None, validation_alias="OPENAI_API_KEY", repr=False)
    openai_base_url: BaseAddress | None = Field(None, validation_alias="OPENAI_BASE_URL")
    anthropic_api_key: ApiKey | None = Field(None, validation_alias="ANTHROPIC_API_KEY", repr=False)
    anthropic_base_url: BaseAddress | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    gemini_api_key: ApiKey | None = Field(None, validation_alias="GEMINI_API_KEY", repr=False)
    groq_api_key: ApiKey | None = Field(None, validation_alias="GROQ_API_KEY", repr=False)
    openrouter_api_key: ApiKey | None = Field(None, validation_alias="OPENROUTER_API_KEY", repr=False)
    ollama_base_url: BaseAddress = "http://localhost:11434/v1"
    lmstudio_base_url: BaseAddress = "http://localhost:1234/v1"
    compatible_base_url: BaseAddress | None = None
    compatible_api_key: ApiKey | None = Field(None, repr=False)
    claude_command: str = "claude"

    log_format: Literal["json", "text"] = "json"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    heartbeat_url: WebAddress | None = Field(None, repr=False)
    heartbeat_seconds: float = Field(60, gt=0, le=86400)
    trace_content: bool = False  # puts what people say into traces
    # These decide whether traces are on. OpenTelemetry reads its other variables itself.
    otlp_endpoint: BaseAddress | None = Field(None, validation_alias="OTEL_EXPORTER_OTLP_ENDPOINT", repr=False)
    otlp_traces_endpoint: WebAddress | None = Field(
        None, validation_alias="OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", repr=False
    )
    otel_disabled: bool = Field(False, validation_alias="OTEL_SDK_DISABLED")
    otel_traces_exporter: str = Field("otlp", validation_alias="OTEL_TRACES_EXPORTER")

    @field_validator(
        "voice_mode",
        "smtp_security",
        "log_format",
        "log_level",
        "sip_transport",
        "sip_transfer",
        "sip_dial_format",
        mode="before",
    )
    @classmethod
    def _any_letter_case(cls, mode: Any) -> Any:
        return mode.strip().lower() if isinstance(mode, str) else mode

    @field_validator("twilio_phone_number")
    @classmethod
    def _e164(cls, number: str | None) -> str | None:
        if number is None:
            return None
        compact = "".join(character for character in number if character not in " -.()")
        if not (compact.startswith("+") and compact[1:].isdigit()):
            raise ValueError("must start with + and the country code, such as +12025550123")
        return compact

    @field_validator("sip_listen")
    @classmethod
    def _on_this_machine(cls, endpoint: Endpoint | None) -> Endpoint | None:
        return endpoint and _listening_point(endpoint)

    @field_validator("sip_allow")
    @classmethod
    def _only_networks(cls, text: str) -> str:
        return ",".join(map(str, _networks(text)))

    @model_validator(mode="after")
    def _sip_is_whole(self) -> Self:
        is_trunk = self.sip_listen and not self.sip_registrar
        for needed, is_needed, reason in (
            ("allow", is_trunk, "RECEPTIONIST_SIP_LISTEN is, or nobody could ring it"),
            ("user", self.sip_registrar, "RECEPTIONIST_SIP_REGISTRAR is"),
            ("password", self.sip_registrar, "RECEPTIONIST_SIP_REGISTRAR is"),
            ("listen", self.has_sip and self.sip_public_address, "RECEPTIONIST_SIP_PUBLIC_ADDRESS is"),
            ("certificate", is_trunk and self.sip_transport == "tls", "a trunk is to ring over TLS"),
        ):
            if is_needed and not getattr(self, f"sip_{needed}"):
                raise ValueError(f"RECEPTIONIST_SIP_{needed.upper()}: must be set, since {reason}")
        if self.has_sip and self.voice_mode == "gather":
            raise ValueError("RECEPTIONIST_VOICE_MODE: must be stream for SIP, since only Twilio can do the speech")
        return self

    @model_validator(mode="after")
    def _no_underscore_in_host(self) -> Self:
        if self.public_url and "_" in (urlsplit(self.public_url).hostname or ""):
            raise ValueError("RECEPTIONIST_PUBLIC_URL: Twilio does not call hosts whose name has an underscore")
        return self

    @model_validator(mode="after")
    def _providers_are_whole(self) -> Self:
        for provider, needed in (("transcription", ("base_url", "model")), ("tts", ("base_url", "model", "voice"))):
            given = [part for part in (*needed, "api_key") if getattr(self, f"{provider}_{part}")]
            if given and (missing := [part for part in needed if part not in given]):
                prefix = f"RECEPTIONIST_{provider.upper()}_"
                names = " and ".join(prefix + part.upper() for part in missing)
                raise ValueError(f"{names}: must be set, since {prefix}{given[0].upper()} is")
        return self

    @model_validator(mode="after")
    def _mail_is_whole(self) -> Self:
        if self.smtp_host and not self.smtp_from:
            raise ValueError("SMTP_FROM: must be set, since SMTP_HOST is")
        if self.smtp_host and bool(self.smtp_username) != bool(self.smtp_password):
            raise ValueError("SMTP_USERNAME and SMTP_PASSWORD: set both or neither")
        return self

    @property
    def smtp_security_in_use(self) -> str:
        return self.smtp_security or ("tls" if self.smtp_port == 465 else "starttls")

    @property
    def has_traces(self) -> bool:
        is_wanted = "otlp" in self.otel_traces_exporter.lower() and not self.otel_disabled
        return is_wanted and bool(self.otlp_endpoint or self.otlp_traces_endpoint)

    @property
    def has_google_client(self) -> bool:
        return bool(self.google_client_id and self.google_client_secret)

    @property
    def has_sip(self) -> bool:
        return bool(self.sip_listen or self.sip_registrar)

    @property
    def sip_networks(self) -> list[IPv4Network | IPv6Network]:
        return _networks(self.sip_allow)

    @property
    def sip_needs_srtp(self) -> bool:
        return self.sip_transport == "tls" if self.sip_srtp is None else self.sip_srtp

    @property
    def has_twilio(self) -> bool:
        return bool(self.twilio_account_sid and self.twilio_auth_token and self.twilio_phone_number)


def load_settings() -> Settings:
    try:
        if quoted := [name for name, value in _given().items() if value.strip().startswith(_CURLY_QUOTES)]:
            cure = "its value is in curly quotes, which a word processor puts in. Remove them, or use straight ones"
            raise SettingsError("\n".join(f"{name}: {cure}" for name in quoted))
        return Settings()
    except ValidationError as error:
        raise SettingsError("\n".join(_explain(problem["loc"], problem["msg"]) for problem in error.errors())) from None
    except UnicodeDecodeError:
        raise SettingsError(".env is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def unknown_settings() -> list[str]:
    """A sentence for each name that looks like ours but is not, and so is ignored."""
    fields = Settings.model_fields
    real = [str(field.validation_alias or f"{_PREFIX}{name.upper()}") for name, field in fields.items()]
    understood = {*real, *(f"{_PREFIX}{name.upper()}" for name in fields)}
    by_ending = {name.removeprefix(_PREFIX): name for name in real}
    sentences = []
    for name in sorted(_given().keys() - understood):
        # A slip in the prefix itself, or a missing prefix, is only caught in .env: the environment is not ours alone.
        if name.startswith(_PREFIX):
            nearest = get_close_matches(name.removeprefix(_PREFIX), by_ending, 1, 0)[0]
            sentences.append(f"{name} is not a setting, and is ignored. Did you mean {by_ending[nearest]}?")
        elif not name.startswith(_READ_ELSEWHERE) and (close := get_close_matches(name, [*real, *by_ending], 1, 0.85)):
            sentences.append(
                f"{name} is not a setting, and is ignored. Did you mean {by_ending.get(close[0], close[0])}?"
            )
    return sentences


def _given() -> dict[str, str]:
    """All of .env, and what is meant for us in the environment."""
    aliases = {field.validation_alias for field in Settings.model_fields.values()}
    ours = {name: value for name, value in os.environ.items() if name.upper().startswith(_PREFIX) or name in aliases}
    on_file = dotenv_values(".env", encoding="utf-8-sig") if Path(".env").is_file() else {}
    return {name.upper(): value or "" for name, value in {**on_file, **ours}.items()}


def _explain(location: tuple[int | str, ...], message: str) -> str:
    message = message.removeprefix("Value error, ")
    if not location:
        return message
    name = str(location[0])
    return f"{name if name.isupper() else 'RECEPTIONIST_' + name.upper()}: {message}"
