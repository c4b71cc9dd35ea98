"""The SIP stack as our settings describe it: its port, its one account, and staying registered."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import baresip
from baresip import Account, BaresipError, Config, Event, Runtime, StackEvent, UserAgent

from receptionist.monitoring import metrics
from receptionist.monitoring.logs import log_failure
from receptionist.settings import Endpoint, Settings, SettingsError
from receptionist.telephony.sip.caller_id import HEADERS
from receptionist.telephony.sip.gate import Gate

log = logging.getLogger(__name__)

DEAD_STREAM_SECONDS = 30  # without a packet of audio, unless on hold
REGISTRAR_SECONDS = 10.0
FIRST_RETRY_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 30.0
_WRONG_LOGIN_RETRY_SECONDS = 600.0  # phone systems ban an address that keeps failing to log in
_LEAVING_SECONDS = 0.3  # for the registrar to ask for the password
_WRONG_LOGIN = (401, 403, 407)
_MOST_LEGS = 250  # the stack has room for the audio of 256


class Stack:
    """There can be one in a process."""

    def __init__(
        self,
        settings: Settings,
        user: str,
        on_call: Callable[[baresip.Call, Endpoint | None], None],
        is_stopping: Callable[[], bool],
    ) -> None:
        """`user` is who our own calls are from. `on_call` gets no source for a call that must not be taken."""
        self.obstacle: str | None = "the SIP line has not started"  # why no call could come
        self._settings = settings
        self._user = user
        self._on_call = on_call
        self._listen = settings.sip_listen or _any_port_towards(settings.sip_registrar)
        require_free(self._listen, settings.sip_transport)
        self._gate = Gate(settings, self._public_contact(), is_stopping)
        self._runtime = Runtime()
        self._agent: UserAgent | None = None
        self._lapsed = asyncio.Event()
        self._registering: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._gate.install()
        try:
            await self._runtime.start(self._config())
        except BaresipError as error:
            self._gate.remove()
            log.error("SIP cannot start (%s). Run `receptionist doctor`.", str(error).rpartition(": ")[2])
            raise
        self._runtime.on_dead = lambda: self._note("the SIP stack has failed, and needs the server restarted")
        # A far end's REFER would have us dial whatever it names.
        self._agent = await UserAgent.create(self._runtime, self._account(), transfer_policy="reject")
        self._agent.on_incoming(self._ring)
        if self._settings.sip_registrar:
            self._note("the SIP registrar has not answered yet")
            self._agent.on(self._follow_registration)
            self._registering = asyncio.create_task(self._stay_registered(self._agent))
        else:
            self._note(None)

    async def unregister(self) -> None:
        """So that the phone system sends its calls elsewhere. Those under way go on."""
        if (registering := self._registering) and self._agent:
            self._registering = None
            registering.cancel()
            self._agent.off(self._follow_registration)
            self._note("the server is stopping")
            with suppress(BaresipError):
                await self._gate.leave_registrar(self._runtime, self._agent)
                await asyncio.sleep(_LEAVING_SECONDS)

    async def stop(self) -> None:
        await self.unregister()
        self._note("the server is stopping")
        await self._runtime.close()
        self._gate.remove()

    def address_of(self, number: str, source: Endpoint) -> str:
        """`source` is where the call came from that is being passed on. No header has a say in this."""
        host = self._settings.sip_registrar or self._settings.sip_proxy or source
        return f"sip:{number}@{host};transport={self._settings.sip_transport}"

    async def dial(self, number: str, source: Endpoint, shown_caller_id: str | None) -> baresip.Call:
        if self._agent is None:
            raise BaresipError("the stack has not started")
        headers = {"P-Asserted-Identity": f"<sip:{shown_caller_id}@{self._domain()}>"} if shown_caller_id else {}
        # The binding misses what happens before it has made its `Call`, such as a voicemail that picks up at once.
        early: list[StackEvent] = []
        self._runtime.subscribe(early.append)
        try:
            call = await self._agent.dial(self.address_of(number, source), headers)
        finally:
            self._runtime.unsubscribe(early.append)
        for event in early:
            call._on_stack_event(event)
        return call

    def _ring(self, call: baresip.Call) -> None:
        self._on_call(call, self._gate.source_of(call.call_id or ""))

    def _follow_registration(self, event: StackEvent) -> None:
        if event.event is Event.REGISTER_OK:
            if self.obstacle:
                log.info("Registered with the SIP registrar.")
            self._note(None)
        elif event.event is Event.REGISTER_FAIL:
            self._lapsed.set()

    async def _stay_registered(self, agent: UserAgent) -> None:
        """The stack renews a registration, but after a failure it would wait for up to half an hour."""
        wait = FIRST_RETRY_SECONDS
        while True:
            is_wrong_login = False
            try:
                await agent.register(timeout=REGISTRAR_SECONDS)
                wait = FIRST_RETRY_SECONDS
                self._lapsed.clear()
                await self._lapsed.wait()
            except baresip.RegistrationError as error:
                is_wrong_login = error.status in _WRONG_LOGIN
            except BaresipError as error:
                log_failure("Registering", error)
            cause = "refuses the user or the password" if is_wrong_login else "cannot be reached"
            if self.obstacle != (obstacle := f"the SIP registrar {cause}"):
                log.warning("No SIP call can come, since %s. It will be tried again.", obstacle)
            self._note(obstacle)
            await asyncio.sleep(_WRONG_LOGIN_RETRY_SECONDS if is_wrong_login else wait)
            wait = min(2 * wait, _LONGEST_RETRY_SECONDS)

    def _note(self, obstacle: str | None) -> None:
        self.obstacle = obstacle
        metrics.SIP_UP.labels("extension" if self._settings.sip_registrar else "trunk").set(obstacle is None)

    def _config(self) -> Config:
        settings, listen = self._settings, self._listen
        port = listen.port or 0
        if port and settings.sip_transport == "tls":
            port -= 1  # the stack puts TLS on the port after the one that it is given
        lines = {
            "sip_listen": Endpoint(listen.host, port),
            "net_af": settings.sip_listen and f"ipv{ip_address(listen.host).version}",
            "sip_transports": settings.sip_transport,
            "sip_trans_def": settings.sip_transport,
            "sip_certificate": settings.sip_certificate and f'"{settings.sip_certificate}"',
            "sip_cafile": f'"{settings.sip_ca_file or ssl.get_default_verify_paths().cafile}"',
            "sip_verify_server": "yes",
            "call_accept": "no",  # the gate does
            "call_hold_other_calls": "no",
            "rtp_ports": settings.sip_rtp_ports,
            # It catches up after a stall by dropping speech, which could be a "no". A recogniser can take it late.
            "audio_jitter_buffer_type": "off",
        }
        return Config(
            net_interface=None if ip_address(listen.host).is_unspecified else listen.host,
            expose_headers=HEADERS,
            max_concurrent_calls=min(4 * settings.most_stream_calls + 20, _MOST_LEGS),  # staff's calls take two
            rtp_timeout=DEAD_STREAM_SECONDS,
            extra_config_text="".join(f"{name} {value}\n" for name, value in lines.items() if value),
        )

    def _account(self) -> Account:
        settings = self._settings
        is_proxied = settings.sip_registrar and settings.sip_proxy
        return Account(
            user=self._user,
            domain=self._domain(),
            password=settings.sip_password or "",
            auth_user=settings.sip_auth_user,
            registrar=f"{settings.sip_proxy};transport={settings.sip_transport}" if is_proxied else None,
            reg_interval=settings.sip_register_seconds if settings.sip_registrar else 0,
            transport=settings.sip_transport,
            # A trunk addresses its calls to whichever number was dialled.
            extra_params=("catchall=yes", *(["mediaenc=srtp-mand"] if settings.sip_needs_srtp else [])),
        )

    def _domain(self) -> str:
        settings = self._settings
        server = settings.sip_registrar or settings.sip_proxy
        return str(server or Endpoint(str(settings.sip_public_address or own_host(self._listen))))

    def _public_contact(self) -> str | None:
        if not (address := self._settings.sip_public_address):
            return None
        return f"sip:{self._user}@{Endpoint(str(address), self._listen.port)};transport={self._settings.sip_transport}"


def own_host(listen: Endpoint) -> str:
    """The address by which others reach a port that listens on all of them."""
    if not ip_address(listen.host).is_unspecified:
        return listen.host
    # Connecting a UDP socket sends nothing; it only picks the address that would be used.
    family, nowhere = (socket.AF_INET6, "2001:db8::1") if ":" in listen.host else (socket.AF_INET, "192.0.2.1")
    with socket.socket(family, socket.SOCK_DGRAM) as probe:
        try:
            probe.connect((nowhere, 9))
        except OSError:
            return "127.0.0.1"
        return str(probe.getsockname()[0])


def require_free(listen: Endpoint, transport: str) -> None:
    """Found out before the server starts, where the cause can be told plainly."""
    family = socket.AF_INET6 if ":" in listen.host else socket.AF_INET
    with socket.socket(family, socket.SOCK_DGRAM if transport == "udp" else socket.SOCK_STREAM) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, transport != "udp")
        try:
            probe.bind((listen.host, listen.port or 0))
        except OSError as error:
            raise SettingsError(f"RECEPTIONIST_SIP_LISTEN: cannot listen on {listen} ({error.strerror})") from None


def _any_port_towards(registrar: Endpoint | None) -> Endpoint:
    """The stack leaves loopback out unless it is named."""
    is_here = registrar is not None and (registrar.host == "localhost" or registrar.host.startswith("127."))
    return Endpoint("127.0.0.1" if is_here else "0.0.0.0", 0)  # noqa: S104 - the gate lets in only the registrar
