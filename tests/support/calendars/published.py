"""A feed at a secret address, and a salon in which Maria has an outside calendar."""

import re
from datetime import UTC

from tests.support.calendars.loopback import LoopbackServer
from tests.support.desk import salon

SECRET_PATH = "/private-7f3a9c/basic.ics"


class PublishedFeed(LoopbackServer):
    def __init__(self, *periods):
        super().__init__()
        self.periods = list(periods)
        self.status = 200

    def config_at(self, url):
        return {"kind": "ics", "url": url + SECRET_PATH}

    def answer(self, request):
        if request.path != SECRET_PATH or self.status != 200:
            return 404 if self.status == 200 else self.status, {}, b""
        if not re.match(r"Mozilla/5\.0 \(.+\).* Chrome/\d+", request.headers["User-Agent"]):  # as Microsoft 365 does
            return 302, {"Location": "/owa/auth/errorfe.aspx?httpCode=500"}, b"<html>Object moved</html>"
        lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test"]
        for number, period in enumerate(self.periods):
            start, end = (f"{instant.astimezone(UTC):%Y%m%dT%H%M%SZ}" for instant in period)
            lines += ["BEGIN:VEVENT", f"UID:{number}", "SUMMARY:Dentist", f"DTSTART:{start}", f"DTEND:{end}"]
            lines.append("END:VEVENT")
        return 200, {"Content-Type": "text/calendar"}, "\r\n".join([*lines, "END:VCALENDAR", ""]).encode()


def salon_with(*calendars):
    staff = salon().as_document()["staff"]
    return salon(staff=[staff[0] | {"calendars": list(calendars)}, *staff[1:]])
