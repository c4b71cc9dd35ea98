"""Names given letter by letter."""

import re
from dataclasses import dataclass

from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.text import vocabulary

_NATO = vocabulary(
    """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november oscar papa
    quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu"""
)
_ALSO_NAMES = vocabulary("charlie india juliet lima mike oscar romeo sierra victor")
_LETTER_NAMES = {
    "ay": "a", "bee": "b", "be": "b", "see": "c", "sea": "c", "cee": "c", "dee": "d", "ee": "e", "eff": "f", "gee": "g",
    "aitch": "h", "haitch": "h", "eye": "i", "jay": "j", "kay": "k", "el": "l", "ell": "l", "em": "m", "en": "n",
    "oh": "o", "pee": "p", "cue": "q", "queue": "q", "are": "r", "ess": "s", "tea": "t", "tee": "t", "you": "u",
    "vee": "v", "ex": "x", "why": "y", "zee": "z", "zed": "z",
}  # fmt: skip
_MARKS = {"apostrophe": "'", "hyphen": "-", "dash": "-", "space": " "}
_EXAMPLE = re.compile(r"\b([a-z]),? (?:as in|as for|for|like|like in) (?=\1)[a-z]{2,}\b", re.IGNORECASE)
# Between two runs of letters, "lash name" and "lost name" can only be "last name".
_NEXT_NAME = re.compile(r"\b(?:and |then )?(?:my |the )?(?:(?:l\w+|family|second) name|sur ?name)(?: is)?\b")
_TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?|\d+")


@dataclass(frozen=True)
class Spelling:
    letters: str  # lower case, with a space where the caller marked a new word
    before: str
    after: str
    clean: bool  # False where the recogniser ran letters together


def read_spelling(text: str, *, expected: bool) -> Spelling | None:
    """The longest run of letters. When one was `expected`, clumps such as "ju L IA" count as letters too."""
    text = _EXAMPLE.sub(r"\1", re.sub(r"(?i)\bx-ray\b", "xray", text))
    text = re.sub(r"(?i)\b(?:capital|uppercase|lowercase) ", "", re.sub(r"(?i)\bdouble[- ]you\b", "w", text))
    text = re.sub(r"(?i)\b(?:double|two)[- ]([a-z])(?:'?s)?\b", r"\1 \1", text)
    text = re.sub(r"(?<=-[^\W\d_]),? (?=[^\W\d_]-)", " space ", text)
    if not re.search(r"(?i)(?<![\w'])[^\W\d_](?![\w'])|" + "|".join(_NATO), text):
        return None
    text = re.sub(rf"(?i)(?<=\b[a-z])[,.]? {_NEXT_NAME.pattern}[,:]?(?= [a-z]\b)", " space", text)
    runs: list[list[tuple[re.Match[str], str]]] = [[]]
    for token in _TOKEN.finditer(text):
        letters = _letters(token[0], expected=expected, started=bool(runs[-1]))
        if letters:
            runs[-1].append((token, letters))
        elif runs[-1]:
            runs.append([])
    run = max(runs, key=len)
    if len(run) > 2 and text[run[-1][0].end() :].strip(" .") and run[-1][0][0].lower() in ("i", "you", "see"):
        run = (
            run[:-1]
            if text[run[-2][0].end() : run[-1][0].start()] != text[run[0][0].end() : run[1][0].start()]
            else run
        )
    certain = sum(len(token[0]) == 1 or token[0].lower() in _NATO for token, _ in run)
    # Unasked, "Victor Oscar Lima" is somebody's name.
    only_names = all(token[0].lower() in _ALSO_NAMES for token, _ in run)
    if certain < (2 if expected else 3) or (only_names and not expected):
        return None
    clean = all(len(letters) == 1 for _, letters in run)
    spelled = "".join(letters for _, letters in run).strip(" '-")
    return Spelling(spelled, text[: run[0][0].start()], text[run[-1][0].end() :], clean)


def _letters(token: str, *, expected: bool, started: bool) -> str | None:
    word = token.lower()
    if not word.isalpha():
        return None
    if len(word) == 1:
        return word if word != word.upper() else None
    if word in _NATO:
        return word[0]
    if started and word in _MARKS:
        return _MARKS[word]
    if expected and word in _LETTER_NAMES and (started or word not in ORDINARY):
        return _LETTER_NAMES[word]
    clump = (token.isupper() and len(word) <= 4) or (
        len(word) <= (4 if started else 3) and token.islower() and word not in ORDINARY
    )
    if expected and word not in ("um", "uh") and (clump or (len(word) == 2 and (started or word not in ORDINARY))):
        return word
    return None
