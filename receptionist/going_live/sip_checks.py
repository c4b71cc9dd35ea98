"""Checks of the SIP line. Its requests only ask: none rings a phone or changes a registration."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack
from ipaddress import ip_address

from aiosipua import Dialog, SipDigestAuth, SipMessage, SipResponse, generate_call_id, generate_tag
from aiosipua.auth import answer_challenge

from receptionist.going_live.findings import Finding, GoingLiveError, failed, ok, warning
from receptionist.settings import Endpoint, Settings
from receptionist.telephony.sip.stack import own_host

TIMEOUT_SECONDS = 4.0
_WIDEST_PREFIX = {4: 16, 6: 32}


def check_sip(settings: Settings) -> Iterator[Finding]:
    for network in settings.sip_networks:
        if network.prefixlen < _WIDEST_PREFIX[network.version] and not (network.prefixlen and network.is_private):
            cure = "List only your provider's addresses in RECEPTIONIST_SIP_ALLOW."
            yield warning(f"Anybody in {network} may ring, under any caller ID.", cure)
    if settings.sip_needs_srtp and settings.sip_transport != "tls":
        yield warning("The audio's keys travel unencrypted.", "Set RECEPTIONIST_SIP_TRANSPORT to tls.")
    if listen := settings.sip_listen:
        yield _check_listening(settings, listen)
        is_rung_from_outside = any(network.is_global for network in settings.sip_networks)
        if is_rung_from_outside and not settings.sip_public_address and not ip_address(own_host(listen)).is_global:
            yield warning(
                "This machine has a private address, so a provider outside could not send it audio.",
                "Set RECEPTIONIST_SIP_PUBLIC_ADDRESS, and forward the SIP port and the RTP ports to this machine.",
            )
    if settings.sip_registrar:
        yield check_registrar(settings, settings.sip_registrar)


def check_registrar(settings: Settings, registrar: Endpoint) -> Finding:
    """A REGISTER with no contact lists those that there are."""
    server, user = settings.sip_proxy or registrar, settings.sip_user or ""
    try:
        answer = _ask(settings, server, "REGISTER", f"sip:{registrar}", f"sip:{user}@{registrar}")
    except ssl.SSLCertVerificationError as error:
        cure = "Give the name that is on its certificate, or its authority in RECEPTIONIST_SIP_CA_FILE."
        raise GoingLiveError(f"The certificate of {server} is not trusted: {error.verify_message}", cure) from None
    except OSError:
        cure = "Check its name, its port and RECEPTIONIST_SIP_TRANSPORT, and that no firewall is in the way."
        raise GoingLiveError(f"{server} does not answer over {settings.sip_transport.upper()}.", cure) from None
    if answer.status_code != 200:
        cure = "Compare RECEPTIONIST_SIP_USER and RECEPTIONIST_SIP_PASSWORD with the phone system's."
        raise GoingLiveError(f"{server} refuses {user}, with status {answer.status_code}.", cure)
    if not answer.get_header("Contact"):
        return warning(f"{server} accepts the password, but {user} is not registered.", "Start the server.")
    return ok(f"{server} accepts the password, and {user} is registered.")


def _check_listening(settings: Settings, listen: Endpoint) -> Finding:
    here = Endpoint(own_host(listen), listen.port)
    try:
        answer = _ask(settings, here, "OPTIONS", f"sip:doctor@{here}", f"sip:doctor@{here}", is_ours=True)
    except OSError:
        return failed(f"Nothing answers on {here}.", "Start the server, and run this on its machine.")
    if "baresip" not in (answer.get_header("Server") or ""):
        return failed(f"Another program answers on {here}.", "Choose another port in RECEPTIONIST_SIP_LISTEN.")
    return ok(f"It answers on {here}, to calls from {settings.sip_allow.replace(',', ', ') or 'the registrar'}.")


def _ask(
    settings: Settings, server: Endpoint, method: str, target: str, user: str, is_ours: bool = False
) -> SipResponse:
    login = SipDigestAuth(settings.sip_auth_user or settings.sip_user or "", settings.sip_password or "")
    with _connect(settings, server, is_ours) as line:
        host, port = line.getsockname()[:2]
        dialog = Dialog(generate_call_id(host), generate_tag(), "", user, user, remote_target=target)

        def exchange(*authorization: str) -> SipResponse:
            transport = settings.sip_transport.upper()
            request = dialog.create_request(method, via_host=host, via_port=port, via_transport=transport)
            if authorization:
                request.set_header(*authorization)
            line.sendall(bytes(request))
            while data := line.recv(65535):
                if isinstance(answer := SipMessage.parse(data), SipResponse) and answer.status_code >= 200:
                    return answer
            raise ConnectionResetError

        answer = exchange()
        is_challenge = answer.status_code in (401, 407) and not is_ours
        proof = answer_challenge(login, answer, answer.status_code, method, target) if is_challenge else None
        return exchange(*proof) if proof else answer


def _connect(settings: Settings, server: Endpoint, is_ours: bool) -> socket.socket:
    transport = settings.sip_transport
    kind = socket.SOCK_DGRAM if transport == "udp" else socket.SOCK_STREAM
    port = server.port or (5061 if transport == "tls" else 5060)
    family, _, _, _, address = min(socket.getaddrinfo(server.host, port, type=kind), key=lambda found: found[0])
    with ExitStack() as on_failure:
        line = on_failure.enter_context(socket.socket(family, kind))
        line.settimeout(TIMEOUT_SECONDS)
        line.connect(address)
        if transport == "tls":
            context = ssl.create_default_context(cafile=settings.sip_ca_file)
            if is_ours:  # our certificate names the public host, and nothing secret is sent
                context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            line = context.wrap_socket(line, server_hostname=server.host)
        on_failure.pop_all()
    return line
