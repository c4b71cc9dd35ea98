"""Calls by SIPp, which plays recordings into real RTP at set times."""

import socket
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from receptionist.simulator.sip_trunk import free_udp_port

_HEAD = """Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch];rport
From: <sip:[field0]@[local_ip]>;tag=[call_number]
To: <sip:[service]@[remote_ip]:[remote_port]>{tag}
Call-ID: [call_id]
Max-Forwards: 70"""
_IN_CALL = f"[next_url] SIP/2.0\n{_HEAD.format(tag='[peer_tag_param]')}\n[routes]"
_RING = f"""<send retrans="500"><![CDATA[
INVITE sip:[service]@[remote_ip]:[remote_port] SIP/2.0
{_HEAD.format(tag="")}
CSeq: 1 INVITE
Contact: <sip:[field0]@[local_ip]:[local_port]>
Content-Type: application/sdp
Content-Length: [len]

v=0
o=- 1 1 IN IP4 [local_ip]
s=-
c=IN IP4 [media_ip]
t=0 0
m=audio [rtpstream_audio_port] RTP/AVP 0
a=rtpmap:0 PCMU/8000
]]></send>
<recv response="100" optional="true"/>
<recv response="180" optional="true"/>
<recv response="200" rrs="true"/>
<send><![CDATA[
ACK {_IN_CALL}
CSeq: 1 ACK
Content-Length: 0
]]></send>"""
HANG_UP = f"""<send retrans="500"><![CDATA[
BYE {_IN_CALL}
CSeq: 2 BYE
Content-Length: 0
]]></send>
<recv response="200"/>"""


def play(mulaw_files: Sequence[str]) -> str:
    """A caller's second field says which, and the third for how many milliseconds. SIPp cannot name a file by one."""
    choices = "".join(
        f"""<nop><action><test assign_to="is{index}" variable="field1" compare="equal" value="{index}"/></action></nop>
<nop condexec="is{index}"><action><exec rtp_stream="{name},1,0"/></action></nop>\n"""
        for index, name in enumerate(mulaw_files)
    )
    fields = "".join(
        f'<assignstr assign_to="text" value="[{name}]"/><todouble assign_to="{name}" variable="text"/>'
        for name in ("field1", "field2")
    )
    return f'<nop><action>{fields}</action></nop>\n{choices}<pause variable="field2"/>'


def start_calls(
    folder: Path, port: int, to: str, callers: Iterable[str], steps: Iterable[str], *options: str, program: str = "sipp"
) -> subprocess.Popen[bytes]:
    """One call for each of `callers`, whose fields are a number and whatever `steps` refer to. 0 if all succeed."""
    callers = list(callers)
    scenario = "\n".join(['<?xml version="1.0"?>', '<scenario name="call">', _RING, *steps, "</scenario>"])
    (folder / "call.xml").write_text(scenario, encoding="utf-8")
    (folder / "callers.csv").write_text("\n".join(["SEQUENTIAL", *callers, ""]), encoding="utf-8")
    addresses = ["-i", "127.0.0.1", "-mi", "127.0.0.1", "-ci", "127.0.0.1", "-bind_local"]
    ports = ["-p", str(free_udp_port()), "-cp", str(free_udp_port()), "-mp", str(_free_run_of_ports())]
    calls = ["-sf", "call.xml", "-inf", "callers.csv", "-s", to, "-m", str(len(callers)), "-nostdin", "-trace_err"]
    with (folder / "sipp.log").open("wb") as log:
        command = [program, f"127.0.0.1:{port}", *addresses, *ports, *calls, *options]
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)


def _free_run_of_ports() -> int:
    """SIPp takes the one that it is given, and the next but one."""
    while True:
        port = free_udp_port()
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("127.0.0.1", port + 2))
            except OSError:
                continue
        return port
