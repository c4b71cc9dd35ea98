"""Finds the owner's answer to a question, however it is worded."""

from receptionist.faq.matching import find_answer, warm

__all__ = ["find_answer", "warm"]
