"""Real telephone software on loopback: Kamailio as a registrar, and SIPp as a caller."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

from receptionist.simulator.sip_trunk import free_udp_port
from tests.support.needs import missing

PASSWORD = "a long; password"
_MODULES = ("tm", "sl", "rr", "pv", "siputils", "textops", "usrloc", "registrar", "auth")
_KAMAILIO = """#!KAMAILIO
children=1
disable_tcp=yes
auto_aliases=no
dns=no
rev_dns=no
listen=udp:127.0.0.1:{port}
{modules}
modparam("registrar", "min_expires", 1)
request_route {{
    if (is_method("REGISTER")) {{
        if (!pv_www_authenticate("$fd", "{password}", "0")) {{ www_challenge("$fd", "1"); exit; }}
        save("location");
        exit;
    }}
    if (has_totag()) {{ loose_route(); t_relay(); exit; }}
    record_route();
    if (!lookup("location")) {{ sl_send_reply("404", "Not Found"); exit; }}
    t_relay();
}}
"""


def _program(name):
    return shutil.which(name, path=f"{os.environ.get('PATH')}:/usr/sbin") or missing(f"{name} is not installed")


class Kamailio:
    """It keeps its registrations in memory, so a restart forgets them."""

    def __init__(self, folder):
        self.port, self._folder, self._program = free_udp_port(), folder, _program("kamailio")
        modules = "\n".join(f'loadmodule "{name}.so"' for name in _MODULES)
        (folder / "kamailio.cfg").write_text(_KAMAILIO.format(port=self.port, modules=modules, password=PASSWORD))
        self._process = None

    def start(self):
        command = [self._program, "-f", self._folder / "kamailio.cfg", "-Y", self._folder, "-DD", "-E", "-m", "16"]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
        while not self._answers():
            assert self._process.poll() is None, "Kamailio did not start"
            time.sleep(0.02)

    def stop(self):
        if self._process:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None

    def _answers(self):
        here = "sip:nobody@127.0.0.1"
        with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
            probe.settimeout(0.2)
            probe.connect(("127.0.0.1", self.port))
            head = f"Via: SIP/2.0/UDP 127.0.0.1;rport;branch=z9hG4bK1\r\nFrom: <{here}>;tag=1\r\nTo: <{here}>"
            probe.send(f"OPTIONS {here} SIP/2.0\r\n{head}\r\nCall-ID: 1\r\nCSeq: 1 OPTIONS\r\n\r\n".encode())
            return bool(probe.recv(2048))
        return False


def sipp_program():
    return _program("sipp")
