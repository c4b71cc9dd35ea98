"""The question that is open when no task is."""

from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import Option
from receptionist.language.meaning import Asked


def ask_what_next(scene: Scene, asked: Asked = Asked.ANYTHING_ELSE) -> Reply:
    if scene.state.keypad:
        choices = [
            (phrase("label_book"), Option(intent="book")),
            (phrase("label_move"), Option(intent="reschedule")),
            (phrase("label_cancel"), Option(intent="cancel")),
            (phrase("label_lookup"), Option(intent="lookup")),
        ]
        if asked == Asked.ANYTHING_ELSE:
            scene.say("ask_anything_else")
            choices.append((phrase("label_done"), Option(intent="goodbye")))
        return scene.ask_menu(asked, choices)
    return scene.ask(Asked.OPEN, "ask_open_again") if scene.retrying else scene.ask(asked, f"ask_{asked}")
