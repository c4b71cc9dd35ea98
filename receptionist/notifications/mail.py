"""Sending e-mail over SMTP."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import parseaddr

from receptionist.settings import Settings

_TIMEOUT_SECONDS = 10
_TOO_LARGE = 552


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    body: str
    ics: bytes | None = None


class MailError(Exception):
    """The message never quotes the server, whose answers repeat the address."""

    def __init__(self, message: str, permanent: bool = False, of_the_account: bool = False) -> None:
        super().__init__(message)
        self.of_the_account = of_the_account  # so every other message would fail too
        self.permanent = permanent


def send_mail(settings: Settings, mail: Mail, sender_name: str, identity: str) -> None:
    """`identity` makes the Message-ID, so that a mailbox can tell a repeat."""
    if parseaddr(mail.to)[1] != mail.to:
        raise MailError("The e-mail address is not valid", permanent=True)
    sender = Address(_one_line(sender_name), addr_spec=settings.smtp_from)
    message = _message(mail, sender, identity)
    with _session(settings) as server:
        server.send_message(message, sender.addr_spec, [mail.to])


def check_mail_server(settings: Settings) -> None:
    """Signs in and names the sender, but sends nothing. Raises `MailError`."""
    with _session(settings) as server:
        server.ehlo_or_helo_if_needed()
        code, answer = server.mail(settings.smtp_from or "")
        if code != 250:
            raise smtplib.SMTPResponseException(code, answer)


@contextmanager
def _session(settings: Settings) -> Iterator[smtplib.SMTP]:
    try:
        with closing(_connect(settings)) as server:
            if settings.smtp_security_in_use == "starttls":
                server.starttls(context=ssl.create_default_context())
            if settings.smtp_username and settings.smtp_password:
                server.login(settings.smtp_username, settings.smtp_password)
            yield server
            with suppress(OSError):  # the message is accepted, however the goodbye goes
                server.quit()
    except OSError as error:
        raise _explained(error) from None


def _connect(settings: Settings) -> smtplib.SMTP:
    host, port = settings.smtp_host or "", settings.smtp_port
    if settings.smtp_security_in_use == "tls":
        return smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT_SECONDS, context=ssl.create_default_context())
    return smtplib.SMTP(host, port, timeout=_TIMEOUT_SECONDS)


def _message(mail: Mail, sender: Address, identity: str) -> EmailMessage:
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["From"] = sender
    message["To"] = mail.to
    message["Subject"] = _one_line(mail.subject)
    message["Date"] = datetime.now(UTC)
    message["Message-ID"] = f"<{identity}@{sender.domain}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(mail.body)
    if mail.ics:
        message.add_attachment(
            mail.ics, "text", "calendar", filename="appointment.ics", params={"method": "PUBLISH", "charset": "utf-8"}
        )
    return message


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _explained(error: OSError) -> MailError:
    match error:
        case smtplib.SMTPRecipientsRefused():
            code, _ = next(iter(error.recipients.values()))
            return MailError(f"The mail server refused the address ({code})", permanent=code >= 500)
        case smtplib.SMTPAuthenticationError(smtp_code=code):
            return MailError(
                f"The mail server refused SMTP_USERNAME and SMTP_PASSWORD ({code})", of_the_account=code >= 500
            )
        case smtplib.SMTPSenderRefused(smtp_code=code) if code >= 500 and code != _TOO_LARGE:
            return MailError(f"The mail server refused SMTP_FROM ({code})", of_the_account=True)
        case smtplib.SMTPResponseException(smtp_code=code):
            return MailError(f"The mail server answered {code}", permanent=code >= 500)
        case smtplib.SMTPNotSupportedError():
            return MailError(f"The mail server lacks something needed: {str(error).rstrip('.')}", permanent=True)
        case ssl.SSLCertVerificationError():
            return MailError("The mail server's certificate is not trusted")
    return MailError(f"The mail server could not be reached ({type(error).__name__})")
