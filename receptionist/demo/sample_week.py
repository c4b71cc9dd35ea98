"""Two weeks in the life of the sample salon, so that the dashboard has something to show."""

import random
from contextlib import closing
from datetime import date, datetime, time, timedelta

from receptionist.agent.inputs import HungUp, Said
from receptionist.app import Core
from receptionist.business import Business
from receptionist.clock import ManualClock
from receptionist.conversations import Conversations
from receptionist.store.database import Database
from receptionist.tools.bookings import BookAppointment, book_appointment
from receptionist.tools.context import Actor, ToolContext
from receptionist.tools.customers import CustomerDetails

_FIRST_NAMES = ("Ana", "Ben", "Chloe", "Dev", "Elena", "Frank", "Grace", "Hugo", "Imani", "Jonas", "Kim")
_LAST_NAMES = ("Alvarez", "Brooks", "Chen", "Dawson", "Evans", "Foster", "Gupta")
_NOTES = ("", "", "", "", "", "Prefers a quiet appointment.", "Same as last time, a little shorter.")
_MOST_TURNS = 10
_HANGS_UP = "Peter Novak"

# Hours ago, the channel, the caller's name, and what they say whenever it is up to them.
_CONVERSATIONS = (
    (140, "voice", "Laura Bennett", ["I'd like a haircut next week in the morning"]),
    (121, "voice", "Sam Ortiz", ["What time do you close on Thursday?", "Is there parking?"]),
    (108, "sms", "Nina Patel", ["Can I get my roots done next Friday?"]),
    (95, "voice", "Tom Walsh", ["Can I book a trim with James next week?"]),
    (72, "voice", "Ruth Adler", ["Do you sell gift vouchers?"]),
    (61, "voice", "Omar Hassan", ["How much is a haircut?", "I'd like to book one next week"]),
    (47, "voice", "Julia Moreno", ["I'd like to leave a message", "I think I left my blue scarf there on Saturday"]),
    (26, "voice", _HANGS_UP, ["I need a haircut next week in the afternoon"]),
    (14, "sms", "Alice Young", ["Do you take cards?"]),
    (2, "voice", "Hannah Reed", ["I'd like highlights with Maria next week"]),
)


def fill_sample_week(core: Core) -> None:
    """Book this week and the next, and let the agent take some calls. Nobody is texted."""
    business, clock = core.business(), ManualClock(core.database.clock())
    now = clock.now
    today = now.astimezone(business.zone).date()
    monday = today - timedelta(days=today.weekday())
    # A connection of its own: its clock can be wound back, and no subscriber queues texts.
    with closing(Database(core.settings.database_url, clock)) as database:
        clock.now = now - timedelta(days=14)
        _book_days(database, business, [monday + timedelta(days=offset) for offset in range(14)])
        conversations = Conversations(database, core.business, texts_are_sent=False)
        for index, (hours_ago, channel, name, lines) in enumerate(_CONVERSATIONS):
            clock.now = now - timedelta(hours=hours_ago)
            _converse(conversations, clock, channel, f"+120255501{80 + index}", name, lines)


def _book_days(database: Database, business: Business, days: list[date]) -> None:
    chance = random.Random(1)  # noqa: S311
    with database.write() as work:
        context = ToolContext(work, business, Actor("staff", "dashboard"))
        for day in days:
            for member in business.staff:
                # Tuesday at three stays free for the example prompts. The calendar refuses what does not fit.
                for hour in chance.sample((9, 10, 11, 12, 13, 16, 17), 5 if day < days[7] else 3):
                    person = chance.randrange(40)
                    name = f"{_FIRST_NAMES[person % len(_FIRST_NAMES)]} {_LAST_NAMES[person % len(_LAST_NAMES)]}"
                    booking = BookAppointment(
                        service=chance.choice([*business.services, business.services[0]]).id,
                        staff=member.id,
                        start=datetime.combine(day, time(hour), business.zone),
                        customer=CustomerDetails(name=name, phone=f"+120255501{40 + person}"),
                        notes=chance.choice(_NOTES),
                    )
                    book_appointment(context, booking)
        work.commit()


def _converse(
    conversations: Conversations, clock: ManualClock, channel: str, phone: str, name: str, lines: list[str]
) -> None:
    answers = {"name": name, "confirm": "Yes, please", "offer_alternative": "The first one", "staff": "Anyone is fine"}
    answers |= {"date": "Wednesday", "time": "The earliest you have", "date_time": "The earliest you have"}
    unsaid = iter(lines)
    conversation_id = conversations.start(channel, phone=phone, vouched=True).conversation_id
    asked = "open"
    for number in range(_MOST_TURNS):
        clock.advance(seconds=11)
        if name == _HANGS_UP and number:
            break
        words = answers.get(asked) or next(unsaid, "No, that's all, thanks")
        turn = conversations.take_turn(conversation_id, Said(words), f"sample-{number}")
        if turn.follow != "listen":
            break
        asked = turn.asked
    conversations.take_turn(conversation_id, HungUp(), "sample-end")
