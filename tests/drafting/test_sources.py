import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from receptionist.drafting import DraftError, draft_from_address, draft_from_file, draft_from_text
from receptionist.llm.interface import Completion, Message, ModelError

PAGE = """Bright Keys Piano Studio | Prices
Find us at 48 Orchard Lane
Fairview, NJ 07022
Call (202) 555-0100

Trial lesson (30 min) $20
Do you teach adults?
Yes, about half of our pupils are adults.
There is free parking behind the building. We look forward to meeting you.
"""
SCHEMA = {
    "@graph": [
        {
            "@type": "LocalBusiness",
            "name": "Oak &amp; Iron",
            "telephone": "+1 202 555 0100",
            "address": {"streetAddress": "1 Mill Rd", "addressLocality": "Troy"},
            "openingHours": ["Mo,We 09:00-12:00", "Mo 13:00-17:00"],
            "openingHoursSpecification": {
                "dayOfWeek": ["https://schema.org/Saturday"],
                "opens": "10:00:00",
                "closes": "14:00:00",
            },
            "makesOffer": [
                {
                    "@type": "Offer",
                    "itemOffered": {"@type": "Service", "name": "Sharpening"},
                    "price": 12.5,
                    "priceCurrency": "USD",
                },
                {"@type": "Offer", "itemOffered": {"@type": "Product", "name": "Whetstone"}, "price": 30},
            ],
        },
        {"@type": "Question", "name": "Scissors too?", "acceptedAnswer": {"text": "<p>Yes.</p>"}},
    ]
}
SITE = {
    "/": f'<script type="application/ld+json">{json.dumps(SCHEMA)}</script><a href="/prices">Prices</a>',
    "/prices": '<p>Sharpening, 15 min: $12.50</p><div itemscope itemtype="https://schema.org/Service">'
    '<b itemprop="name">Café knives</b><i itemprop="offers" itemscope><meta itemprop="price" content="40">'
    '<meta itemprop="priceCurrency" content="GBP"></i></div>',
}


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.send_response(200 if self.path in SITE else 404)
            self.end_headers()
            self.wfile.write(SITE.get(self.path, "").encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def services(draft):
    return [(each.name, each.price, each.minutes) for each in draft.services]


def test_a_pasted_page_gives_its_name_address_number_and_answers_in_its_own_words():
    draft = draft_from_text(PAGE)
    assert (draft.name, draft.phone) == ("Bright Keys Piano Studio", "(202) 555-0100")
    assert (draft.address, draft.hours) == ("48 Orchard Lane, Fairview, NJ 07022", {})
    assert {each.question: each.answer for each in draft.answers} == {
        "Do you teach adults?": "Yes, about half of our pupils are adults.",
        "Is there parking?": "There is free parking behind the building.",
    }


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("Mon–Wed 9-5, Sat 10am to 2pm, Sun closed", "mon 9am-5pm; tue 9am-5pm; wed 9am-5pm; sat 10am-2pm"),
        ("Monday\nClosed\nTuesday\n9:00 AM - 5:30 PM", "tue 9am-5:30pm"),
        ("Open 8.30am - 6pm Tuesdays & Thurs.", "tue 8:30am-6pm; thu 8:30am-6pm"),
        ("Fri: 08:00-12:00 and 13:00-16:00\nWeekends 10-noon", "fri 8am-12pm, 1pm-4pm; sat 10am-12pm; sun 10am-12pm"),
        ("Closed Mondays. Tue 9-5", "tue 9am-5pm"),
        ("Sat 9-1 (closed Sunday)\nMon 1-5", "sat 9am-1pm"),
    ],
)
def test_opening_hours_are_read_unless_they_could_mean_two_things(text, hours):
    assert "; ".join(f"{day[:3]} {shifts}" for day, shifts in draft_from_text(text).hours.items()) == hours


def test_a_site_is_read_from_its_schema_org_data_and_its_price_page(site):
    draft = draft_from_address(site.address, allow_private=True)
    assert (draft.name, draft.address, draft.answers[0].answer) == ("Oak & Iron", "1 Mill Rd, Troy", "Yes.")
    assert draft.hours == {"monday": "9am-12pm, 1pm-5pm", "wednesday": "9am-12pm", "saturday": "10am-2pm"}
    assert services(draft) == [("Sharpening", "$12.50", 15), ("Café knives", "£40", None)]
    with pytest.raises(DraftError, match="answered 404"):
        draft_from_address(f"{site.address}/gone", allow_private=True)


def test_by_default_a_private_address_is_not_fetched(site):
    with pytest.raises(DraftError, match="RECEPTIONIST_ALLOW_PRIVATE_URLS"):
        draft_from_address(site.address, allow_private=False)
    assert site.asked == []


def test_a_spreadsheet_is_read_and_another_file_is_refused_with_the_cure():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["Our prices"], ["Price (£)", "Treatment", "Minutes"], [42.5, "Gel nails", 45]):
        book.active.append(row)
    book.save(saved)
    assert services(draft_from_file("prices.xlsx", saved.getvalue())) == [("Gel nails", "£42.50", 45)]
    with pytest.raises(DraftError, match="copy its text"):
        draft_from_file("prices.pdf", b"%PDF-1.7")
    with pytest.raises(DraftError, match="100,000 characters"):
        draft_from_text("a" * 100_001)


class Model:
    name = "scripted"

    def __init__(self, answer):
        self.answer = answer

    def complete(self, request, seconds):
        if self.answer is None:
            raise ModelError("down")
        return Completion(Message("assistant"), request.output.model_validate(self.answer))


def test_a_model_reads_what_the_rules_cannot_but_nothing_that_it_makes_up_is_kept():
    text = PAGE + "Ana will happily come round to do your tuning, and asks 95 for it.\n"
    answer = {
        "services": [
            {"name": "Trial lesson", "price": "$25", "minutes": 45},
            {"name": "Tuning", "price": "95"},
            {"name": "Violin lesson", "price": "$20"},
        ],
        "staff": ["Ana", "Bob"],
        "hours": ["Mon-Fri 9am-6pm"],
        "answers": [{"question": "Cards?", "answer": "We take all cards."}],
    }
    draft = draft_from_text(text, model=Model(answer))
    assert services(draft) == [("Trial lesson", "$20", 30), ("Tuning", "95", None)]
    assert (draft.staff, draft.hours, draft.answers) == (["Ana"], {}, draft_from_text(text).answers)
    assert draft_from_text(text, model=Model(None)) == draft_from_text(text)


PIECES = [
    *"\n\n\t|,:()/#-.? ",
    "$5",
    "£1,200",
    "20",
    "30 min",
    "Cut",
    "small",
    "from",
    "is",
    "Mon",
    "9-5",
    "Price",
    "Free",
    "<p>",
    "</p>",
    "Service",
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join))
def test_any_text_gives_a_draft_with_no_number_of_its_own(text):
    for service in draft_from_text(text).services:
        assert all(word.strip("$£") in text for word in (service.price or "").split() if word[-1].isdigit())
