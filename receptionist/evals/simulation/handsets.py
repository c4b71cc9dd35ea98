"""What comes back from a phone that we have texted: reactions, automatic replies and requests to stop."""

from receptionist.evals.simulation.channels import TextLine
from receptionist.evals.simulation.promises import Party, Promise
from receptionist.evals.simulation.providers import Sent
from receptionist.evals.simulation.world import Actor, World

_POLITE_STOPS = ("STOP thanks", "opt out", "Please stop texting me reminders", "no more texts please")


def handset(world: World, text: Sent) -> Actor:
    yield
    if text.to in world.talking or text.to in world.carrier.asked_to_stop:
        return
    world.talking.add(text.to)
    line = TextLine(world, Party(text.to), f"handset-{text.id[-4:]}")
    has_reacted = line.maybe_send_noise(text.body, 0.5 if "Reply 1 to confirm" in text.body else 0.08)
    if has_reacted and _has_only_a_reminder_open(world, text):
        yield
        if _has_only_a_reminder_open(world, text):
            world.counts["confirmed after a reaction"] += 1
            line.post_text("1")  # it agrees to no change, so any change breaks a promise
    elif world.fault("polite opt-out", 0.02):
        _ask_to_stop(world, line)
    world.talking.remove(text.to)


def _has_only_a_reminder_open(world: World, text: Sent) -> bool:
    kinds = world.ledger.rows("SELECT kind FROM openquestion WHERE phone = ?", text.to)
    return kinds == [("reminder",)] and not world.ledger.has(
        "conversation WHERE channel = 'sms' AND phone = ?", text.to
    )


def _ask_to_stop(world: World, line: TextLine) -> None:
    """They try again for as long as they get an apology."""
    phone, is_plain = line.party.phone or "", world.chance(0.7)

    def insist(body: str) -> str:
        while (words := line.post_text(body)) is None:
            pass
        return words

    words = insist(world.random.choice(_POLITE_STOPS) if is_plain else "too many texts")
    world.carrier.asked_to_stop.add(phone)
    world.last_reply_texted.pop(phone, None)
    if "should we stop" in words:
        world.oracles.require(not is_plain, Promise.NO_WRITE_WITHOUT_CONSENT, "a plain request to stop was questioned")
        if world.chance(0.5):
            insist("STOP")
        else:
            world.carrier.asked_to_stop.remove(phone)
            insist("START")
