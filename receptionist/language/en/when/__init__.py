"""Days and times as people say and type them, read as constraints.

Text is rewritten into plain tokens (`tokens`, `number_words`). Rules find the mentions of days (`day_*`) and then of
times (`time_*`). `roles` decides which are wanted, refused or point to an existing booking, and `combine` makes one
answer of them.
"""

from receptionist.language.en.when.combine import read_when

__all__ = ["read_when"]
