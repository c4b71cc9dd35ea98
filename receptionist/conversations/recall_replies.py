"""What a 1 or a 2 does when it answers a recall."""

from calendar_core.tables import Booking
from receptionist.agent import tasks
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Search
from receptionist.business.variants import Key
from receptionist.language.meaning import Asked
from receptionist.store import open_questions, people
from receptionist.store.open_questions import OpenQuestion
from receptionist.tools import recalls


def answer(scene: Scene, question: OpenQuestion, accepted: bool) -> Reply:
    """A yes hands the dialogue the same appointment again, where a read-back applies as ever. A no ends such texts."""
    work, business = scene.tools.work, scene.business
    open_questions.withdraw(work, question.kind, question.subject_id)
    last = work.session.get_one(Booking, question.subject_id)
    customer = people.customer_of(work, last)
    if customer is None or customer.phone != question.phone:
        scene.say("reply.no_longer_open")
        return scene.ask(Asked.OPEN, None)
    if not accepted:
        customer.recalls_agreed_at = None
        scene.say("recall.ended")
        return scene.ask(Asked.ANYTHING_ELSE, None)
    base = business.service(Key.of(last.service).service)
    extras = [each for each in Key.of(last.service).add_ons if (s := business.service(each)) and recalls.interval_of(s)]
    services = [last.service] if base and recalls.interval_of(base) else extras
    owner = people.owner_of(work, question.phone)
    is_other = owner is not None and owner.id != customer.id
    scene.drop_task()
    scene.state.caller.name = scene.state.caller.name or (owner or customer).name
    search = Search(browse="spread")
    scene.state.task = BookTask(
        services=services, search=search, for_other=is_other, for_name=customer.name if is_other else None
    )
    scene.state.last_reply = tasks.advance(scene)
    return scene.state.last_reply
