from receptionist.demo.sample_week import fill_sample_week
from receptionist.store.tables import Conversation


def test_the_sample_week_has_bookings_calls_and_an_inbox_but_texts_nobody(desk):
    fill_sample_week(desk.core)
    assert len(desk.bookings()) > 40
    assert sum(conversation.outcome == "booked" for conversation in desk.rows(Conversation)) >= 4
    assert {item.kind for item in desk.inbox()} >= {"message", "question", "gave_up"}
    assert desk.texts() == []
