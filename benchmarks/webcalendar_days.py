"""Our busy times against a real WebCalendar's day page, minute by minute, for a year.

python -m benchmarks.webcalendar_days
"""

from datetime import date

from tests.support.calendars.real_webcalendar import RealWebCalendar
from tests.support.calendars.webcalendar_kinds import KINDS, ZONES, compare


def main() -> None:
    for zone in ZONES:
        with RealWebCalendar(zone=zone) as server:
            differences = compare(server, date(2027, 3, 1), date(2028, 3, 1))
        wrong = {kind: both for kind, both in differences.items() if any(both)}
        print(f"{zone}: {len(KINDS) - len(wrong)} of {len(KINDS)} kinds agree")
        for kind, (missed, extra) in wrong.items():
            print(f"  {kind}: {len(missed)} minutes missed, {len(extra)} too many, from {min(missed | extra)[0]}")


if __name__ == "__main__":
    main()
