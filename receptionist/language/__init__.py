"""Pure functions between words and values."""

from receptionist.language.en.understanding import understand
from receptionist.language.meaning import Context, Term, Understanding, When

__all__ = ["Context", "Term", "Understanding", "When", "understand"]
