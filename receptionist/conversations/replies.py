"""A 1 or a 2 in answer to a text of ours."""

from collections.abc import Callable

from receptionist.tools.context import ToolContext

# (context, subject_id, accepted) -> the reply. It runs in the turn's transaction, as the number that texted.
Answerer = Callable[[ToolContext, str, bool], str]

ANSWERERS: dict[str, Answerer] = {}  # by kind of question
