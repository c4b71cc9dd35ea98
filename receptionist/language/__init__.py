"""Pure functions between words and values."""

from receptionist.language.meaning import Context, Term, Understanding, When
from receptionist.language.understanding import understand

__all__ = ["Context", "Term", "Understanding", "When", "understand"]
