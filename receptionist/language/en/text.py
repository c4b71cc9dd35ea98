"""The plain form that every rule is written against: lower case, no punctuation, contractions written out."""

import re
import unicodedata
from functools import lru_cache

from receptionist.language.en.spoken import CARDINALS, ORDINALS
from receptionist.language.model.tagger import Tagged
from receptionist.language.patterns import phrases as phrases
from receptionist.language.patterns import vocabulary as vocabulary

_QUOTES = str.maketrans("\u2018\u2019\u02bc`\u2010\u2011\\", "''''-- ")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_CLAUSE = re.compile(r"(?:[^.,;!?\n]|(?<=\d)[.,](?=\d)|(?<=\b[apAP])\.(?=[mM]\b)|(?<=\b[dD]r)\.)+[.,;!?]*")

_WRITTEN_OUT = {
    **{f"{verb}nt": f"{verb} not" for verb in ("do", "does", "did", "is", "was", "are", "were", "has", "have")},
    **{f"{verb}nt": f"{verb} not" for verb in ("could", "would", "should", "need")},
    **{f"{word}s": f"{word} is" for word in ("that", "it", "what", "there", "where", "how", "who", "when", "he")},
    **{f"{word}s": f"{word} is" for word in ("she", "here", "whoever", "everything")},
    "cant": "can not", "cannot": "can not", "wont": "will not", "aint": "is not", "im": "i am", "ive": "i have",
    "id": "i would", "ill": "i will", "youre": "you are", "theyre": "they are", "thatll": "that will",
    "thatd": "that would", "itll": "it will", "itd": "it would", "youd": "you would", "youve": "you have",
    "wanna": "want to", "gonna": "going to", "gotta": "got to", "dunno": "do not know", "idk": "i do not know",
    "lemme": "let me", "gimme": "give me", "nevermind": "never mind", "nvm": "never mind", "u": "you", "ya": "you",
    "ur": "your", "pls": "please", "plz": "please", "thx": "thanks", "thanx": "thanks", "thankyou": "thank you",
    "ty": "thank you", "ok": "okay", "appt": "appointment", "appts": "appointments", "alright": "all right",
    "anybody": "anyone", "somebody": "someone", "anytime": "any time", "tho": "though", "outta": "out of",
    "doin": "doing", "goin": "going",
}  # fmt: skip
_ENDINGS = {"ll": "will", "re": "are", "ve": "have", "d": "would"}
_FILLERS = re.compile(r"u+[hm]+|e+r+m*|h+m+|a+h+")


def tidy(text: str) -> str:
    """The caller's own words and capitals, with one kind of apostrophe and of space."""
    text = unicodedata.normalize("NFKC", text.translate(_QUOTES))
    text = "".join(letter for letter in text if unicodedata.category(letter) not in ("Cs", "Cf"))
    text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
    text = re.sub(r"(?i)\b(wan)'t\b", r"\1t", text)  # or it would read as a negative
    text = re.sub(r"(?<=[a-z]{2}[.?!])(?=[A-Z][a-z]+(?:\s|$))", "" if "@" in text else " ", text)  # "Fine.Thanks"
    return " ".join(re.sub(r"(?<=\w)\s*\n", ". ", text).split())


@lru_cache(maxsize=4096)  # one reading asks for the same words, and for every name in the business, many times
def plain(text: str) -> str:
    text = re.sub(r"\b(uh|um|mm+)[- ]?(huh|hm+)\b", "mhm", text.lower().replace("&", " and "))
    text = re.sub(r"\b(uh|nuh|mm)-(uh|mm)\b", "nope", text).replace("\U0001f44d", " yes ")
    text = re.sub(r"\bo\.k\b", "okay", re.sub(r"\b([ap])\.m\b", r"\1m", text))
    text = re.sub(r"^ya\b", "yeah", text)
    return " ".join(_write_out(word) for word in _WORD.findall(text) if not _FILLERS.fullmatch(word))


def _write_out(word: str) -> str:
    stem, _, ending = word.rpartition("'")
    if stem and ending in _ENDINGS:
        return f"{stem} {_ENDINGS[ending]}"
    if word == "name's":
        return "name is"
    word = word.replace("'", "")
    return _WRITTEN_OUT.get(word, word)


def sources(turn: Tagged, words: str) -> list[int]:
    """For each of the plain `words`, the word of the turn that it came from."""
    return turn.sources(words.split(), lambda word: plain(word).split())


def clauses(text: str) -> list[str]:
    """The stretches between punctuation marks, each with its closing mark."""
    return [clause.strip() for clause in _CLAUSE.findall(text) if clause.strip()]


WEEKDAYS = vocabulary("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = vocabulary("january february march april may june july august september october november december")
NUMBERS = frozenset(word for word in CARDINALS | ORDINALS if " " not in word)
TIME_WORDS = vocabulary(
    "today tomorrow tonight morning afternoon evening noon midday week month oclock pm half quarter"
)
