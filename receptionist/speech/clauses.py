"""Cuts a reply into the pieces that are synthesised and cached apart."""

import re

_BREAK = re.compile(r"(?<=[,;:.?!])\s+")
_ABBREVIATION = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|St|Ave|[A-Za-z])\.$")
_SHORTEST_CLAUSE = 7  # a lone letter or digit comes out garbled, so it stays with what follows


def split_clauses(text: str) -> list[str]:
    """Each keeps its punctuation, from which the voice takes its tune."""
    clauses: list[str] = []
    for piece in _BREAK.split(text.strip()):
        if clauses and _runs_on(clauses[-1]):
            clauses[-1] += f" {piece}"
        elif piece:
            clauses.append(piece)
    return clauses


def pause_after(clause: str) -> float:
    return 0.28 if clause.endswith((".", "?", "!")) else 0.1


def _runs_on(clause: str) -> bool:
    last_piece = _BREAK.split(clause)[-1]
    return bool(_ABBREVIATION.search(clause)) or (last_piece.endswith(",") and len(last_piece) < _SHORTEST_CLAUSE)
