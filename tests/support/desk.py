"""A wired receptionist on a manual clock, and conversations that read like conversations."""

import tomllib
from datetime import datetime
from importlib.resources import files
from zoneinfo import ZoneInfo

from sqlmodel import select

from calendar_core.tables import Booking, new_id
from receptionist.agent.inputs import HungUp, Pressed, Said, Silence
from receptionist.app import build_core
from receptionist.business import validate_business
from receptionist.clock import ManualClock
from receptionist.settings import Settings
from receptionist.store.tables import InboxItem, TurnRecord
from receptionist.tools.bookings import BookAppointment, book_appointment
from receptionist.tools.context import Actor, Refused, ToolContext
from receptionist.tools.customers import CustomerDetails

ZONE = ZoneInfo("America/New_York")
NOW = datetime(2027, 1, 13, 10, 0, tzinfo=ZONE)  # a Wednesday
CALLER = "+12025550134"
STAFF = Actor("staff", "api")
TOKEN = "test-token"


def at(text):
    """ "01-19 15:00", on the salon's clock in 2027."""
    return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=ZONE)


def salon(**changes):
    document = tomllib.loads(files("receptionist").joinpath("templates/sample.toml").read_text())
    return validate_business(document | {"transfer_to": "+12025550100", "alerts": {"phones": []}} | changes)


def team_salon(**changes):
    """Three stylists who do everything. James needs longer for a haircut, and a color has a free gap."""
    gap = {"buffer_minutes": 15, "gap_after_minutes": 30, "gap_minutes": 30}
    services = [
        {"id": "haircut", "name": "Haircut", "minutes": 30, "price": "$40"},
        {"id": "blowout", "name": "Blowout", "minutes": 30, "price": "$35"},
        {"id": "color", "name": "Hair color", "minutes": 90, "price": "from $110", **gap},
    ]
    james = {"id": "james", "name": "James", "minutes": {"haircut": 45}, "prices": {"haircut": "$55"}}
    staff = [{"id": "maria", "name": "Maria"}, james, {"id": "priya", "name": "Priya"}]
    return salon(**{"services": services, "staff": staff} | changes)


def studio(seats=12, **changes):
    """Ana's class meets on Tuesday and Thursday at six and on Saturday at nine. Ben can cover, in the one room."""
    sessions = [
        {"days": ["tuesday", "thursday"], "at": "6pm", "staff": "ana"},
        {"days": "sat", "at": "9am", "staff": "ana"},
    ]
    in_the_room = {"minutes": 60, "needs": ["room"]}
    vinyasa = {"id": "vinyasa", "name": "Vinyasa class", "aliases": ["flow"], "price": "$22", **in_the_room}
    document = {
        "name": "Stillwater Yoga",
        "timezone": "America/New_York",
        "hours": {"tuesday": "7am-9pm", "thursday": "7am-9pm", "saturday": "8am-2pm"},
        "resources": [{"id": "room", "name": "Room"}],
        "services": [
            vinyasa | {"seats": seats, "sessions": sessions},
            {"id": "private", "name": "Private lesson", "price": "$90", **in_the_room},
        ],
        "staff": [{"id": "ana", "name": "Ana"}, {"id": "ben", "name": "Ben"}],
    }
    return validate_business(document | changes)


class Handset:
    """Takes the place of the carrier where a test is not about the carrier."""

    def __init__(self):
        self.texts = []

    def send(self, to, body, callback=None):
        self.texts.append((to, body))
        return f"SM{len(self.texts):032x}"

    def find(self, to, body):
        return [f"SM{index + 1:032x}" for index, text in enumerate(self.texts) if text == (to, body)]


class Desk:
    def __init__(self, database_url, business=None, **settings):
        self.clock = ManualClock(NOW)
        self.handset = Handset()
        usual = {"database_url": database_url, "api_token": TOKEN, "voice_mode": "gather"}
        self.settings = Settings(_env_file=None, **usual | settings)
        self.core = build_core(self.settings, self.clock, business or salon(), self.handset)
        self.database = self.core.database

    def run(self, tool, arguments, actor=STAFF):
        business = self.core.business()
        with self.database.write() as work:
            result = tool(ToolContext(work, business, actor), arguments)
            work.commit()
            return result

    def book(self, when, service="haircut", staff="maria", name="Pat Lee", phone=None, **more):
        customer = CustomerDetails(name=name, phone=phone)
        arguments = BookAppointment(service=service, start=at(when), staff=staff, customer=customer, **more)
        result = self.run(book_appointment, arguments)
        assert not isinstance(result, Refused), result
        return result[0]

    def rows(self, table, *where):
        with self.database.read() as work:
            return list(work.session.exec(select(table).where(*where)))

    def bookings(self):
        return sorted(self.rows(Booking, Booking.status != "cancelled"), key=lambda booking: booking.start_at)

    def inbox(self):
        return self.rows(InboxItem)

    def texts(self):
        self.core.worker.drain()
        return [body for _, body in self.handset.texts]

    def call(self, phone=CALLER, channel="voice", vouched=False):
        return Call(self, phone, channel, vouched)


class Heard:
    """A turn, whose `text` has its numbers in digits."""

    def __init__(self, desk, turn):
        self.turn = turn
        same = (TurnRecord.conversation_id == turn.conversation_id, TurnRecord.number == turn.number)
        self.text = desk.rows(TurnRecord, *same)[0].reply_text

    def __getattr__(self, name):
        return getattr(self.turn, name)

    def __repr__(self):
        return f"<{self.asked}: {self.text}>"


class Call:
    def __init__(self, desk, phone, channel, vouched):
        self.desk = desk
        self.last = Heard(desk, desk.core.conversations.start(channel, phone=phone, vouched=vouched))
        self.bookings = desk.bookings

    def do(self, did, key=None):
        turn = self.desk.core.conversations.take_turn(self.last.conversation_id, did, key or new_id())
        self.last = Heard(self.desk, turn)
        print(f"> {did}\n{self.last}")
        return self.last

    def say(self, *lines, **how):
        for line in lines:
            self.do(Said(line, **how))
        return self.last

    def press(self, *keys, **how):
        for digits in keys:
            self.do(Pressed(digits, **how))
        return self.last

    def stay_silent(self):
        return self.do(Silence())

    def hang_up(self, text="", **how):
        return self.do(HungUp(text, **how))

    def reach_read_back(self, service="haircut", when="Tuesday at three"):
        if self.say(f"I'd like a {service} on {when}").asked == "name":
            self.say("Jane Doe")
        assert self.last.asked == "confirm", self.last
        return self.last
