"""What a 1 or a 2 does when it answers a reminder."""

from calendar_core.tables import Booking
from receptionist.agent.reply import Phrase, Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import Option
from receptionist.language.meaning import Asked
from receptionist.store import open_questions, people
from receptionist.store.open_questions import OpenQuestion
from receptionist.tools import reminders


def confirm(scene: Scene, question: OpenQuestion) -> Phrase:
    work, visit = scene.tools.work, _take_up(scene, question)
    if not visit:
        return phrase("reply.no_longer_open")
    label = reminders.label_of(scene.business, visit[0])
    if any(booking.displacement not in (None, "kept") for booking in visit):
        return phrase("reply.cannot_keep", label=label)
    reminders.acknowledge(scene.tools, reminders.Acknowledge(booking_ids=tuple(booking.id for booking in visit)))
    open_questions.ask(
        work, question.phone, reminders.ACKNOWLEDGED, question.subject_id, question.label, question.expires_at
    )
    scene.reach("answered")
    return phrase("reply.confirmed", label=label)


def offer_to_change(scene: Scene, question: OpenQuestion) -> Reply | None:
    """Hands the booking to the dialogue, where cut-offs and read-backs apply as ever."""
    visit = _take_up(scene, question)
    if not visit:
        return None
    for booking in visit:
        booking.acknowledged_at = None
    scene.drop_task()
    staff = scene.staff_names([booking.staff for booking in visit])
    scene.say("have_booking", what=scene.describe(visit), staff=staff, start=scene.promised(visit[0]))
    scene.say("reply.move_or_cancel")  # by key, because the word "cancel" on its own would unsubscribe them
    reply = scene.state.last_reply = scene.ask(Asked.OPEN, None)
    scene.state.paused = None
    scene.state.menu = {"1": Option(intent="reschedule"), "2": Option(intent="cancel")}
    return reply


def _take_up(scene: Scene, question: OpenQuestion) -> list[Booking]:
    """The visit, which "it" now refers to. Empty if it is no longer this number's."""
    work = scene.tools.work
    scene.tools.diary.begin_write()
    open_questions.withdraw(work, question.kind, question.subject_id)
    booking = work.session.get_one(Booking, question.subject_id)
    customer = people.customer_of(work, booking)
    visit = next((each for each in reminders.visits_with(work, scene.business, booking) if booking in each), [])
    if customer is None or customer.phone != question.phone or booking.start_at != question.expires_at or not visit:
        return []
    scene.unlock(visit)
    scene.state.in_mind = [part.id for part in visit]
    owner = people.owner_of(work, question.phone)
    if owner and not scene.business.privacy.discreet:
        scene.state.caller.name = scene.state.caller.name or owner.name
    return visit
