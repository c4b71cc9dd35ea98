"""Every setting, with its default and its explanation."""

from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AwareDatetime,
    Field,
    FilePath,
    IPvAnyAddress,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from receptionist.settings.values import (
    ApiKey,
    BaseAddress,
    Endpoint,
    MailAddress,
    PortRange,
    SipServer,
    WebAddress,
    WebhookSecret,
    listening_point,
    networks_in,
    without,
)

PREFIX = "RECEPTIONIST_"


class Settings(BaseSettings):
    """A field is read from `RECEPTIONIST_<NAME>` unless it has an alias. Its docstring goes into the manual."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        populate_by_name=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    business: Path = Path("business.toml")
    """The path of the business file. If you name another file and it is missing, the server stops and says so."""
    database_url: str = Field("sqlite:///data/receptionist.db", validation_alias="DATABASE_URL", repr=False)
    """A SQLite file on a local disk, or `postgresql://user:password@host/name` with the `postgres` extra."""
    public_url: BaseAddress | None = None
    """The address by which Twilio and customers reach the server. Signatures are checked against it."""
    api_token: str | None = Field(None, repr=False)
    """The bearer token for `/api` and `/metrics`, which are off without it. A new `.env` has one."""
    voice_mode: Literal["stream", "gather"] = "stream"
    """With `stream`, this server hears and speaks. With `gather`, Twilio does, and no speech model is loaded."""
    drain_seconds: float = Field(300, ge=0, le=86400)
    """How long a stopping server waits for its live calls. With 0 it does not wait."""
    start_time: AwareDatetime | None = None
    """For rehearsals: the clock starts at this instant and runs on."""

    backup_folder: Path | None = None
    """Where backups go. By default that is `backups` beside the SQLite file, or else `data/backups`."""
    backup_hours: float = Field(24, ge=0, le=24 * 366)
    """The time between scheduled backups. With 0 there are none."""
    backups_kept: int = Field(14, ge=1)
    """How many scheduled backups stay."""
    transcript_days: int | None = Field(None, ge=1, le=36500)
    """When transcripts expire. A new `.env` has 90. Unset, they are kept, so that an upgrade deletes nothing."""

    twilio_account_sid: str | None = Field(None, validation_alias="TWILIO_ACCOUNT_SID")
    """Without this and the next two, the Twilio routes refuse everything, and texts are recorded as not sent."""
    twilio_auth_token: str | None = Field(None, validation_alias="TWILIO_AUTH_TOKEN", repr=False)
    """The account's primary Auth Token, not an API key."""
    twilio_phone_number: str | None = Field(None, validation_alias="TWILIO_PHONE_NUMBER")
    """The number that callers ring and that texts come from, such as `+12025550199`."""
    twilio_api_base_url: BaseAddress | None = Field(None, validation_alias="TWILIO_API_BASE_URL")
    """Another address for Twilio's REST API: a simulator or a compatible carrier."""
    twilio_timeout_seconds: float = Field(10, gt=0)
    """How long one request to Twilio may take."""
    outbox_retry_seconds: float = Field(2, gt=0)
    """The first wait after a failed try to send. Each later one is three times as long."""
    outbox_lease_seconds: float = Field(60, gt=0)
    """How long the work of a dead process waits to be taken up again. Keep it above twice the time-out, since a try is
    a look-up and a send."""

    sip_listen: SipServer = None
    """The address and port on which SIP calls are answered, such as `0.0.0.0:5060`."""
    sip_allow: str = ""
    """The addresses and networks that may ring it, with commas between them."""
    sip_registrar: SipServer = None
    """The phone system with which it registers as an extension."""
    sip_proxy: SipServer = None
    """Where our own requests go. By default they go to the registrar, or to where the call came from."""
    sip_user: Annotated[str, without(' @:;<>"?\\')] | None = None
    """The extension's number or user name. On a trunk, whom our own calls are from."""
    sip_auth_user: Annotated[str, without(' ;<>"\\')] | None = None
    """The name for signing in, where it differs from the user name."""
    sip_password: Annotated[str, without('"\\')] | None = Field(None, repr=False)
    """The extension's password, or a trunk's for our own calls."""
    sip_register_seconds: int = Field(60, ge=2, le=3600)
    """How often the registration is renewed."""
    sip_transport: Literal["udp", "tcp", "tls"] = "udp"
    """What carries the signalling."""
    sip_srtp: bool | None = None
    """Whether audio must be encrypted. By default it must with TLS."""
    sip_certificate: FilePath | None = None
    """A PEM file with the certificate and its key, which a trunk needs to ring over TLS."""
    sip_ca_file: FilePath | None = None
    """The certificate authorities to trust, in place of the system's."""
    sip_public_address: IPvAnyAddress | None = None
    """The IP address by which the far end reaches a machine behind NAT."""
    sip_rtp_ports: PortRange = "16384-17383"
    """The UDP ports for audio."""
    sip_transfer: Literal["refer", "bridge"] = "refer"
    """With `refer`, the far end puts a caller through. With `bridge`, or if it refuses, this server joins the two."""
    sip_dial_format: Literal["e164", "digits", "national"] = "e164"
    """How a number is written when we dial it: `+12025550100`, `12025550100` or `2025550100`."""
    sip_trust_verstat: bool = False
    """Whether to believe the far end when it says that a caller ID passed validation."""

    webhook_url: WebAddress | None = Field(None, validation_alias="NOTIFICATION_WEBHOOK_URL", repr=False)
    """The address that receives booking events."""
    webhook_secret: WebhookSecret | None = Field(None, validation_alias="NOTIFICATION_WEBHOOK_SECRET", repr=False)
    """`whsec_` and at least 24 bytes in base64. A new `.env` has one; without it, a secret is derived."""
    smtp_host: str | None = Field(None, validation_alias="SMTP_HOST")
    """The mail server. Set this and `SMTP_FROM` to send e-mail."""
    smtp_port: int = Field(587, ge=1, le=65535, validation_alias="SMTP_PORT")
    """The mail server's port."""
    smtp_security: Literal["starttls", "tls", "none"] | None = Field(None, validation_alias="SMTP_SECURITY")
    """By default `tls` on port 465, and otherwise `starttls`. `none` is for a local relay. Certificates are checked,
    and nothing falls back to plain text."""
    smtp_username: ApiKey | None = Field(None, validation_alias="SMTP_USERNAME")
    """Set this and the password, or neither."""
    smtp_password: ApiKey | None = Field(None, validation_alias="SMTP_PASSWORD", repr=False)
    """The password for that name."""
    smtp_from: MailAddress | None = Field(None, validation_alias="SMTP_FROM")
    """The sender's address. The sender's name is the business's."""

    allow_private_urls: bool = False
    """Lets outside calendars, and pages read in the first run, use plain HTTP and private addresses."""
    calendar_refresh_seconds: float = Field(120, gt=0)
    """How often busy times are read."""
    calendar_timeout_seconds: float = Field(20, gt=0)
    """How long a whole request may take, from the look-up to the last byte, with its redirects."""
    google_calendar_base_url: BaseAddress = "https://www.googleapis.com/calendar/v3"
    """Tests point this at a stand-in."""
    google_sign_in_url: WebAddress = "https://accounts.google.com/o/oauth2/v2/auth"
    """Tests point this at a stand-in."""
    google_token_url: WebAddress = "https://oauth2.googleapis.com/token"  # noqa: S105 - an address
    """Tests point this at a stand-in."""
    google_client_id: ApiKey | None = Field(None, validation_alias="GOOGLE_CLIENT_ID")
    """Your own OAuth client, with which staff sign in with Google."""
    google_client_secret: ApiKey | None = Field(None, validation_alias="GOOGLE_CLIENT_SECRET", repr=False)
    """That client's secret."""

    whisper_model: str | None = None
    """A Whisper model on huggingface.co, such as `openai/whisper-base`, or a folder. It replaces Moonshine, which is
    much quicker, so lower `RECEPTIONIST_MOST_STREAM_CALLS` to 8 with it."""
    voice: str | None = None
    """A Piper voice, used unless the owner chooses one. The default is `en_US-ljspeech-medium`."""
    cache_folder: Path | None = None
    """Where converted models and the audio of fixed phrases are kept. By default `~/.cache/receptionist`."""
    speech_workers: int | None = Field(None, ge=1, le=32)
    """How many utterances are recognised at once. By default one for every two cores, from two to four."""
    most_stream_calls: int = Field(20, ge=1, le=100)
    """How many streams each process carries at once. Further Twilio calls get `gather` mode."""

    transcription_base_url: BaseAddress | None = None
    """What comes before `/audio/transcriptions`, such as `https://api.openai.com/v1`. Set the model too."""
    transcription_api_key: ApiKey | None = Field(None, repr=False)
    """It goes only to that address. `OPENAI_API_KEY` is never sent there."""
    transcription_model: str | None = None
    """The recogniser's name. There is no default, since vendors retire their models."""
    transcription_language_field: Literal["language", "languages", "none"] = "language"
    """The field that names the language. OpenAI's `gpt-transcribe` needs `languages`."""
    transcription_deadline_seconds: float = Field(2, gt=0, le=5)
    """For the whole request, with no retries. It is short since a call gives up on a transcript after eight."""
    tts_base_url: BaseAddress | None = None
    """What comes before `/audio/speech`, which must return 16-bit WAV at 8 kHz or more. Set the model and voice too."""
    tts_api_key: ApiKey | None = Field(None, repr=False)
    """It goes only to that address."""
    tts_model: str | None = None
    """The speech model's name."""
    tts_voice: str | None = None
    """The vendor's name for the voice."""
    tts_deadline_seconds: float = Field(2, gt=0, le=5)
    """For the whole request, with no retries."""

    # llm/providers.py finds each provider's fields by their names.
    llm: str | None = None
    """`provider:model` entries in order of preference, with commas between them. A key alone turns nothing on."""
    openai_api_key: ApiKey | None = Field(None, validation_alias="OPENAI_API_KEY", repr=False)
    """Each provider in the chain needs its key, unless its address is moved."""
    openai_base_url: BaseAddress | None = Field(None, validation_alias="OPENAI_BASE_URL")
    """Moves the `openai` provider. Its key goes with it."""
    anthropic_api_key: ApiKey | None = Field(None, validation_alias="ANTHROPIC_API_KEY", repr=False)
    """The key for `anthropic`, which needs the extra of that name."""
    anthropic_base_url: BaseAddress | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    """Moves the `anthropic` provider. Its key goes with it."""
    gemini_api_key: ApiKey | None = Field(None, validation_alias="GEMINI_API_KEY", repr=False)
    """The key for `gemini`."""
    groq_api_key: ApiKey | None = Field(None, validation_alias="GROQ_API_KEY", repr=False)
    """The key for `groq`."""
    openrouter_api_key: ApiKey | None = Field(None, validation_alias="OPENROUTER_API_KEY", repr=False)
    """The key for `openrouter`."""
    ollama_base_url: BaseAddress = "http://localhost:11434/v1"
    """Where `ollama` listens."""
    lmstudio_base_url: BaseAddress = "http://localhost:1234/v1"
    """Where `lmstudio` listens."""
    compatible_base_url: BaseAddress | None = None
    """For `compatible`: what comes before `/chat/completions`."""
    compatible_api_key: ApiKey | None = Field(None, repr=False)
    """Its key, if that server wants one."""
    claude_command: str = "claude"
    """The name or path of the program that the `claude` provider runs."""

    log_format: Literal["json", "text"] = "json"
    """`text` is easier to read."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """At `debug`, every turn is logged, without its words."""
    heartbeat_url: WebAddress | None = Field(None, repr=False)
    """A monitor's address, which is fetched while all is well."""
    heartbeat_seconds: float = Field(60, gt=0, le=86400)
    """The time between those requests."""
    trace_content: bool = False
    """Puts what people say into traces."""
    otlp_endpoint: BaseAddress | None = Field(None, validation_alias="OTEL_EXPORTER_OTLP_ENDPOINT", repr=False)
    """A collector's base address, which turns traces on. OpenTelemetry reads its other variables itself."""
    otlp_traces_endpoint: WebAddress | None = Field(
        None, validation_alias="OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", repr=False
    )
    """The whole address for traces, in place of the base address."""
    otel_disabled: bool = Field(False, validation_alias="OTEL_SDK_DISABLED")
    """Turns traces off."""
    otel_traces_exporter: str = Field("otlp", validation_alias="OTEL_TRACES_EXPORTER")
    """`none` turns traces off."""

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
        return endpoint and listening_point(endpoint)

    @field_validator("sip_allow")
    @classmethod
    def _only_networks(cls, text: str) -> str:
        return ",".join(map(str, networks_in(text)))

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
        return networks_in(self.sip_allow)

    @property
    def sip_needs_srtp(self) -> bool:
        return self.sip_transport == "tls" if self.sip_srtp is None else self.sip_srtp

    @property
    def has_twilio(self) -> bool:
        return bool(self.twilio_account_sid and self.twilio_auth_token and self.twilio_phone_number)
