"""Cuts a reply into the pieces that are synthesised and cached apart."""

import re

_BREAK = re.compile(r"(?<=[,;:.?!])\s+")
_ABBREVIATION = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|St|Ave|(?<!\.)[A-Z])\.$")
# Alone, a letter or a digit comes out garbled, so it stays with what follows.
_SPELLED = re.compile(r"(?:^|[,:.] )(?:\w|oh|zero|one|two|three|four|five|six|seven|eight|nine),$", re.IGNORECASE)


def split_clauses(text: str) -> list[str]:
    """Each keeps its punctuation, from which the voice takes its tune."""
    clauses: list[str] = []
    for piece in _BREAK.split(text.strip()):
        if clauses and (_ABBREVIATION.search(clauses[-1]) or _SPELLED.search(clauses[-1])):
            clauses[-1] += f" {piece}"
        elif piece:
            clauses.append(piece)
    return clauses


def pause_after(clause: str) -> float:
    return 0.28 if clause.endswith((".", "?", "!")) else 0.1
