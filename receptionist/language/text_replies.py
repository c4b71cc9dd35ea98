"""Texts that are not requests, in any of a business's languages. Each folder has a module of this name."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from receptionist.business.parts import ENGLISH


@dataclass(frozen=True)
class TextReplies:
    """English always counts, since carriers and many phones write it."""

    languages: tuple[str, ...] = ()

    def wish_to_stop(self, text: str) -> Literal["plain", "doubtful"] | None:
        wishes = self._each("wish_to_stop", text)
        return "plain" if "plain" in wishes else "doubtful" if any(wishes) else None

    def is_also_about_a_visit(self, text: str) -> bool:
        return any(self._each("is_also_about_a_visit", text))

    def is_reaction(self, text: str) -> bool:
        return any(self._each("is_reaction", text))

    def is_automatic(self, text: str) -> bool:
        return any(self._each("is_automatic", text))

    def makes_a_time_or_count(self, rest: str) -> bool:
        return any(self._each("makes_a_time_or_count", rest))

    def _each(self, question: str, text: str) -> list[Any]:
        modules = (import_module(f"receptionist.language.{code}.text_replies") for code in {ENGLISH, *self.languages})
        return [getattr(module, question)(text) for module in modules]
