"""One turn, one transaction, for every channel."""

from receptionist.conversations.service import Conversations
from receptionist.conversations.turns import MAX_TEXT_LENGTH, Turn, UnknownConversation

__all__ = ["MAX_TEXT_LENGTH", "Conversations", "Turn", "UnknownConversation"]
