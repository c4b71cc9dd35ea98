"""A business with several languages: offering the others, and changing to one in mid-conversation."""

from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.language.meaning import Asked
from receptionist.store import customers

_KEYS = "87"  # for the other languages, in order; clear of the keypad's menus
_TAKE_ANY_DIGIT = (Asked.PHONE, Asked.REFERENCE, Asked.MESSAGE)
_WORTH_SAYING_AGAIN = ("emergency", "if_in_danger", "do_not_drive", "urgent_noted")


def others_by_key(scene: Scene) -> dict[str, str]:
    others = (each for each in scene.business.languages if each != scene.business.language)
    return dict(zip(_KEYS, others, strict=False))


def chosen_by(scene: Scene, digits: str) -> str | None:
    is_taken = digits in scene.state.menu or scene.state.asked in _TAKE_ANY_DIGIT
    return None if is_taken else others_by_key(scene).get(digits)


def are_offered(scene: Scene, reply: Reply) -> bool:
    """With the greeting, and again on a call whose opening was not understood."""
    state = scene.state
    is_lost = scene.on_call and 0 < state.failures == state.turns
    return reply.asked == Asked.OPEN and (state.turns == 0 or is_lost)


def is_only_asked_for(scene: Scene, words: str) -> bool:
    if len(scene.business.languages) == 1:
        return False
    from receptionist.language.detection import only_asks_for_a_language  # noqa: PLC0415 - one language needs none

    return only_asks_for_a_language(words)


def change_to(scene: Scene, language: str) -> None:
    """They may have understood nothing so far, so no read-back stands, and no failure counts against them."""
    state, actor, earlier = scene.state, scene.tools.actor, scene.business.language
    if language == earlier:
        return
    state.language, state.proposal_id = language, None
    state.failures, state.keypad, state.turned_away = 0, False, None
    if state.worry:
        state.worry.reply = None
    if last := state.last_reply:
        # Other phrases hold the owner's words and names in the earlier language.
        kept = [each for each in last.phrases if each.key in _WORTH_SAYING_AGAIN]
        state.last_reply = last.model_copy(update={"phrases": kept or [phrase("ask_open")]})
        if language not in state.greeted_in:
            scene.say("disclosure")
        state.greeted_in = sorted({*state.greeted_in, earlier, language})
    if actor.phone and not actor.rehearsal:
        for customer in customers.customers_on(scene.tools.work, actor.phone):
            customer.language = language
