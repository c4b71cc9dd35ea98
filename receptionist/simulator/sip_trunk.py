"""A SIP trunk on loopback, with its callers and the staff's phones. Its stack shares no code with the server's."""

import asyncio
import socket
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from aiosipua import (
    Dialog,
    DialogState,
    IncomingCall,
    SdpMessage,
    SipRequest,
    SipResponse,
    SipTransport,
    SipUAC,
    SipUAS,
    build_sdp,
)
from aiosipua.refer import notify_refer

from receptionist.simulator.call_audio import ReplyTiming
from receptionist.simulator.carrier import caller_speech
from receptionist.simulator.line import Line
from receptionist.simulator.phone_call import Heard, SimulatedCall, Voice
from receptionist.simulator.rtp import KEY_PAYLOAD_TYPE, PAYLOAD_TYPES, RtpStream
from receptionist.simulator.tunnel import CarrierError, Tunnel

T = TypeVar("T")

_ANSWER_TIMEOUT_SECONDS = 30
_BYE_SECONDS = 0.4  # it follows a goodbye's last packet by a moment


def free_udp_port() -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
    return port


class _Udp(SipTransport, asyncio.DatagramProtocol):
    """The library's own trips an assertion on Python 3.11."""

    async def start(self) -> None:
        loop = asyncio.get_running_loop()
        self._socket, _ = await loop.create_datagram_endpoint(lambda: self, self.local_addr)
        self.local_addr = self._socket.get_extra_info("sockname")

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        self._dispatch(data, addr)

    def send(self, message: SipRequest | SipResponse, addr: tuple[str, int]) -> None:
        self._socket.sendto(bytes(message), addr)

    async def stop(self) -> None:
        self._socket.close()


class SipCall(SimulatedCall):
    """`say` and `press` act, then listen, and return what was heard."""

    def __init__(self, trunk: "SipTrunk", dialog: Dialog, invite: SipRequest, stream: RtpStream, voice: Voice) -> None:
        super().__init__(dialog.call_id, trunk.tunnel, voice)
        self.dialog = dialog
        self.invite = invite
        self.stream = stream
        self.incoming: IncomingCall | None = None  # on a call that the server has made
        self.status: int | None = None  # the final answer to the INVITE
        self._trunk = trunk
        self._settled = threading.Event()

    @property
    def timings(self) -> list[ReplyTiming]:
        return self.stream.timings

    def wait_for_answer(self) -> int | None:
        if not self._settled.wait(_ANSWER_TIMEOUT_SECONDS):
            raise CarrierError(f"The call was neither picked up nor refused in {_ANSWER_TIMEOUT_SECONDS} seconds")
        return self.status

    def say(self, text: str) -> Heard:
        self.stream.speak(self.voice(text))
        return self.listen()

    def press(self, keys: str) -> Heard:
        for key in keys:
            self.stream.press(key)
        return self.listen()

    def listen(self) -> Heard:
        if self.wait_for_answer() != 200:
            raise CarrierError(f"The call was refused with {self.status}")
        words = self.stream.hear_reply(self._new_replies)
        self.stream.wait_until(lambda: False, _BYE_SECONDS)
        asked = None if self.ended else self._trunk.tunnel.api(f"/api/calls/{self.sid}")["asked"]
        self.heard = Heard(" ".join(words), asked, self.ended)
        return self.heard

    def reinvite(self, direction: str = "sendrecv", address: str | None = None) -> None:
        """Offer `stream` again: to hold, to resume, or because it has been replaced."""
        offer = self._trunk.describe(self.stream, direction, address)
        self._trunk.do(lambda: self._trunk.client.send_reinvite(self.dialog, offer, self._trunk.server))

    def hang_up(self, send_bye: bool = True) -> None:
        def end() -> None:
            if self.dialog.state is DialogState.CONFIRMED:
                self._trunk.client.send_bye(self.dialog, self._trunk.server)
            elif ringing := self._trunk.client.get_call(self.sid):
                ringing.cancel(self._trunk.client)

        if send_bye and not self.ended:
            self._trunk.do(end)
        self.ended |= send_bye
        self.stream.close()

    def save_wav(self, path: Path) -> None:
        self.stream.save_wav(path)

    def settle(self, status: int, description: SdpMessage | None = None) -> None:
        self.status, self.stream.peer = status, description.rtp_address if description else None
        if status != 200:
            self.close()
        self._settled.set()

    def close(self) -> None:
        self.ended = True
        self.stream.close()


class SipTrunk:
    def __init__(self, tunnel: Tunnel, host: str = "127.0.0.1", server_port: int | None = None) -> None:
        """`tunnel` reads the server's transcripts."""
        self.tunnel = tunnel
        self.host = host
        self.server = ("127.0.0.1", server_port or free_udp_port())
        self.staff: int | Literal["no_answer"] = 200  # how their phones answer a call from the server
        self.referrals_end_in: int | None = 200  # None refuses REFER
        self.referred_to: list[str] = []
        self.dialled: list[SipCall] = []
        self._calls: dict[str, SipCall] = {}
        transport = _Udp(local_addr=(host, 0))
        self.client = SipUAC(transport)
        self._phones = SipUAS(transport, uac=self.client)
        self._phones.on_invite = self._ring_staff
        self._phones.on_bye = lambda call, _bye: self._calls[call.call_id].close()
        self._phones.on_cancel = lambda cancel, _source: self._calls[cancel.call_id or ""].settle(487)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._phones.start(), self._loop).result()
        return self

    def __exit__(self, *exception: object) -> None:
        self.hang_up_all()
        asyncio.run_coroutine_threadsafe(self._phones.stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def port(self) -> int:
        return self.client.transport.local_addr[1]

    @property
    def environment(self) -> dict[str, str]:
        """The settings of a server that takes this trunk's calls."""
        return {"RECEPTIONIST_SIP_LISTEN": "{}:{}".format(*self.server), "RECEPTIONIST_SIP_ALLOW": self.host}

    def hang_up_all(self) -> None:
        for call in list(self._calls.values()):
            call.hang_up()

    def dial(
        self,
        caller_id: str,
        *,
        to: str = "+12025550199",
        codec: str = "PCMU",
        headers: Mapping[str, str] | None = None,
        voice: Voice = caller_speech,
        line: Line | None = None,
        listen: bool = True,
    ) -> SipCall:
        """Ring the server, and hear the greeting."""
        stream = RtpStream(self.host, codec, line)
        addresses = f"sip:{caller_id}@{self.host}", "sip:{}@{}:{}".format(to, *self.server)

        def invite() -> SipCall:
            self._phones.on_refer = self._follow_referral if self.referrals_end_in else None
            sent = self.client.send_invite(
                *addresses, self.server, self.describe(stream), extra_headers=dict(headers or {})
            )
            call = self._calls[sent.call_id] = SipCall(self, sent.dialog, sent.invite, stream, voice)
            sent.on_answer = lambda answered: call.settle(200, answered.sdp_answer)
            sent.on_rejected = lambda _sent, status, _reason: call.settle(status)
            return call

        call = self.do(invite)
        if listen:
            call.listen()
        return call

    def describe(self, stream: RtpStream, direction: str = "sendrecv", address: str | None = None) -> SdpMessage:
        kind = PAYLOAD_TYPES[stream.codec]
        description = build_sdp(address or self.host, stream.port, kind, stream.codec, 8000, KEY_PAYLOAD_TYPE)
        attributes = description.media[0].attributes
        attributes[direction] = attributes.pop("sendrecv")
        return description

    def do(self, work: Callable[[], T]) -> T:
        """On the thread that the stack lives on."""

        async def run() -> T:
            return work()

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result()

    def _ring_staff(self, incoming: IncomingCall) -> None:
        call = SipCall(self, incoming.dialog, incoming.invite, RtpStream(self.host), caller_speech)
        self._calls[call.sid] = call
        call.incoming = incoming
        incoming.ringing()
        if self.staff == 200:
            incoming.accept(self.describe(call.stream))
            call.settle(200, incoming.sdp_offer)
        elif isinstance(self.staff, int):
            incoming.reject(self.staff)
            call.settle(self.staff)
        self.dialled.append(call)

    def _follow_referral(self, call: IncomingCall, address: str) -> None:
        self.referred_to.append(address)
        call.dialog = self._calls[call.call_id].dialog  # the library makes a new one, with its count at zero
        notify_refer(call, self.referrals_end_in or 603)
