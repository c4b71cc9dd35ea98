"""Decides whose calls may ring, before the stack sets anything aside for them, and gives out our public address.

The Python binding tells nobody where a request came from, and has no setting for NAT. So this uses baresip's C
interface, which the binding's library exports. That is why the extra pins one version. The private methods
run on the stack's own thread.
"""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

from baresip import Event, Runtime, UserAgent, _native
from cffi import FFI

from receptionist.monitoring import metrics
from receptionist.settings import Endpoint, Settings

log = logging.getLogger(__name__)

_ffi = FFI()
_ffi.cdef("""
    struct pl { const char *p; size_t l; };
    typedef void (event_h)(int kind, void *event, void *arg);
    typedef void (trace_h)(bool sent, int transport, void *from, void *to, const char *bytes, size_t size, void *arg);
    int bevent_register(event_h *handler, void *arg);
    void bevent_unregister(event_h *handler);
    void *bevent_get_msg(void *event);
    void *bevent_get_call(void *event);
    void *bevent_get_ua(void *event);
    void *conf_cur(void);
    void *conf_config(void);
    int config_parse_conf(void *config, void *text);
    void *baresip_network(void);
    int net_add_address(void *network, void *address);
    int uag_reset_transp(bool registers, bool reinvites);
    void *uag_sip(void);
    void *uag_find_msg(void *msg);
    int ua_accept(void *ua, void *msg);
    void ua_stop_register(void *ua);
    void ua_pub_gruu_set(void *ua, struct pl *contact);
    void sip_set_trace_handler(void *sip, trace_h *handler);
    int sip_reply(void *sip, void *msg, uint16_t status, const char *reason);
    const char *call_id(void *call);
    int call_msg_src(void *call, void *address);
    void call_set_media_estdir(void *call, int audio, int video);
    void *call_audio(void *call);
    void *audio_strm(void *audio);
    void *stream_sdpmedia(void *stream);
    void *sdp_media_laddr(void *media);
    void sdp_media_set_laddr(void *media, void *address);
    int sa_ntop(void *address, char *text, int size);
    uint16_t sa_port(void *address);
    int sa_set_str(void *address, const char *host, uint16_t port);
""")
_c: Any = _ffi.dlopen(_native.__file__)

_ADDRESS_WORDS = 32  # room for a `struct sa`
_BOTH_WAYS, _INACTIVE = 3, 0
_WARN_EVERY_SECONDS = 60.0  # a public port draws scanners all day


@dataclass(frozen=True)
class _Refusal:
    status: int
    reason: bytes
    label: str


_STRANGER = _Refusal(403, b"Forbidden", "not_allowed")
_STOPPING = _Refusal(503, b"Service Unavailable", "stopping")  # a trunk then tries its next server


class Gate:
    def __init__(self, settings: Settings, contact: str | None, is_stopping: Callable[[], bool]) -> None:
        """`contact` is how a far end is to address us, if not as this machine sees itself."""
        self._allowed = settings.sip_networks
        self._public_address = settings.sip_public_address
        self._contact = contact
        self._listens_everywhere = settings.sip_listen is not None and settings.sip_listen.host == "0.0.0.0"  # noqa: S104
        self._is_stopping = is_stopping
        self._registrars: deque[str] = deque(maxlen=8)  # one name can stand for several addresses
        self._sources: dict[str, Endpoint] = {}  # by Call-ID
        self._is_leaving = False
        self._warned_at = -_WARN_EVERY_SECONDS
        self._event_handler = _ffi.callback("event_h", self._on_event)
        self._trace_handler = _ffi.callback("trace_h", self._on_packet)

    def install(self) -> None:
        """Before the stack starts."""
        _c.bevent_register(self._event_handler, _ffi.NULL)

    def remove(self) -> None:
        """After the stack has stopped."""
        _c.bevent_unregister(self._event_handler)

    async def leave_registrar(self, runtime: Runtime, agent: UserAgent) -> None:
        """The binding's way leaves the renewal running, and closing with both unanswered corrupts the heap."""
        self._is_leaving = True
        await runtime.cmd(_native.lib.BP_CMD_UA_UNREGISTER, args=str(agent.handle))

    def source_of(self, call_id: str) -> Endpoint | None:
        """Where the packet came from, whatever its headers say. None for a call that must not be taken."""
        return self._sources.get(call_id)

    def _on_event(self, kind: int, event: Any, _arg: Any) -> None:
        match kind:
            case Event.SIPSESS_CONN:
                self._screen(_c.bevent_get_msg(event))
            case Event.CALL_INCOMING:
                self._prepare_call(event)
            case Event.CALL_OUTGOING:
                self._advertise_audio(_c.bevent_get_call(event))
            case Event.CALL_CLOSED:
                self._sources.pop(_call_id(event), None)
            case Event.REGISTERING:
                _c.sip_set_trace_handler(_c.uag_sip(), self._trace_handler)
            case Event.UNREGISTERING if self._is_leaving:
                self._is_leaving = False
                _c.ua_stop_register(_c.bevent_get_ua(event))
            case Event.CREATE:
                self._prepare_account(_c.bevent_get_ua(event))

    def _prepare_account(self, account: Any) -> None:
        # The binding overrules our `call_accept no`, without which every call would ring unasked.
        _c.config_parse_conf(_c.conf_config(), _c.conf_cur())
        if self._listens_everywhere:  # the stack leaves loopback out, where a phone system on this machine would ring
            _c.net_add_address(_c.baresip_network(), _address("127.0.0.1", 0))
            _c.uag_reset_transp(False, False)
        if self._contact:
            text = _ffi.new("char[]", self._contact.encode())
            _c.ua_pub_gruu_set(account, _ffi.new("struct pl *", [text, len(text) - 1]))

    def _prepare_call(self, event: Any) -> None:
        call, address = _c.bevent_get_call(event), _ffi.new("uint64_t[]", _ADDRESS_WORDS)
        _c.call_msg_src(call, address)
        if self._may_ring(source := _endpoint(address)):  # again, so that a stack which skips `_screen` lets nobody in
            self._sources[_call_id(event)] = source
        # It expects video, and would otherwise follow our answer with a needless INVITE.
        _c.call_set_media_estdir(call, _BOTH_WAYS, _INACTIVE)
        self._advertise_audio(call)

    def _may_ring(self, source: Endpoint) -> bool:
        return source.host in self._registrars or any(ip_address(source.host) in each for each in self._allowed)

    def _screen(self, invite: Any) -> None:
        source = _endpoint(invite)  # a message begins with its source address
        if not self._may_ring(source):
            self._refuse(invite, _STRANGER)
            if time.monotonic() - self._warned_at >= _WARN_EVERY_SECONDS:
                self._warned_at = time.monotonic()
                log.warning("Refused a SIP call from %s, which RECEPTIONIST_SIP_ALLOW does not list.", source.host)
        elif self._is_stopping():
            self._refuse(invite, _STOPPING)
        else:
            _c.ua_accept(_c.uag_find_msg(invite), invite)

    def _refuse(self, invite: Any, refusal: _Refusal) -> None:
        """Once, keeping no state: a forged sender can neither fill our memory nor have repeats sent to another."""
        metrics.SIP_CALLS.labels(refusal.label).inc()
        _c.sip_reply(_c.uag_sip(), invite, refusal.status, refusal.reason)

    def _on_packet(self, sent: bool, _transport: int, _from: Any, to: Any, packet: Any, size: int, _arg: Any) -> None:
        """The registrar is wherever the stack's own look-up has led it."""
        is_register = sent and _ffi.unpack(packet, min(size, 9)) == b"REGISTER "
        if is_register and (host := _endpoint(to).host) not in self._registrars:
            self._registrars.append(host)

    def _advertise_audio(self, call: Any) -> None:
        if self._public_address:
            media = _c.stream_sdpmedia(_c.audio_strm(_c.call_audio(call)))
            _c.sdp_media_set_laddr(media, _address(str(self._public_address), _c.sa_port(_c.sdp_media_laddr(media))))


def _address(host: str, port: int) -> Any:
    address = _ffi.new("uint64_t[]", _ADDRESS_WORDS)
    _c.sa_set_str(address, host.encode(), port)
    return address


def _endpoint(address: Any) -> Endpoint:
    text = _ffi.new("char[64]")
    _c.sa_ntop(address, text, len(text))
    return Endpoint(_text(text), _c.sa_port(address))


def _call_id(event: Any) -> str:
    call_id = _c.call_id(_c.bevent_get_call(event))
    return _text(call_id) if call_id else ""


def _text(pointer: Any) -> str:
    text = _ffi.string(pointer)
    return text.decode(errors="replace") if isinstance(text, bytes) else text
