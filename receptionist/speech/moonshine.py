"""English speech to text on this machine, with Moonshine. It takes no prompt, so no hint can leak into a transcript."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from jellyfish import metaphone
from rapidfuzz import fuzz
from tokenizers import Tokenizer

from receptionist.language.en.spoken import number, ordinal
from receptionist.language.en.text import MONTHS
from receptionist.speech.codec import SAMPLE_RATE, Samples
from receptionist.speech.engines import Hint, Transcript, said_once, tidy
from receptionist.speech.lone_digits import DIGIT_WORDS, may_be_a_digit, may_hide_a_digit
from receptionist.speech.moonshine_decoder import END, Decoding, Model, Tokens

# Chances are natural logarithms throughout.
# Given noise, the model would rather say nothing. So it would for some real phone numbers, but then goes on surely.
_WOULD_SAY_NOTHING, _GOES_ON_SURELY = math.log(0.8), -0.6
_MUSIC = re.compile("[©♪♫🎵🎶]")  # it learned from subtitles, and gives music their credits
_LONGEST_LONE_WORD_SECONDS = 2
_LEAST_DIGIT_CHANCE = -7.5  # a word that was really said leaves every digit below -8.5
_DIGIT_BONUS = 4.0  # against several words
_LETTER_BONUS = 2.0
_SURE_WORD, _DOUBTED_WORD = math.log(0.7), math.log(0.35)
_KNOWN_NAME_BONUS = 6.0  # the model thinks a name rare that is common on this line
# For one that is only faintly alike. "Haircut" is 5 behind a misheard "hacker" at most, and 11 behind a real one.
_FAR_NAME_BONUS, _FAR_SHORT_NAME_BONUS = 5.5, 2.0
_ALIKE, _FAINTLY_ALIKE = 65, 50
_SHORT_WORD = 5
_LEAD_SAMPLES = SAMPLE_RATE // 10
_MOST_RIVALS = 6
_DAYS = tuple(map(ordinal, range(1, 32)))
_STARTS_A_DAY = {*_DAYS, *map(number, range(1, 32)), "the", "at", "in", "on", "or", "and", "i", "we", "no", "not"}
_MONTH_WITHOUT_A_DAY = re.compile(rf"\b(?:{'|'.join(map(str.title, MONTHS))})\b(?!\W*\d)")
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")


class Moonshine:
    uses_drafts = True

    def __init__(self, folder: Path) -> None:
        self._model = Model(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        pieces = [self._text([token]).strip() for token in range(self._model.vocabulary_size)]
        # Written as figures, a number loses digits to the shapes that the model has often seen.
        figures = np.array([piece.isdecimal() or piece in ("", "(") for piece in pieces], np.float32)
        figures[END] = 0
        letters = np.array([bool(re.fullmatch("[A-Za-z]", piece)) for piece in pieces], np.float32)
        self._leanings = {"digits": -99 * figures, "letters": _LETTER_BONUS * letters}
        forms = (form for value, word in enumerate(DIGIT_WORDS) for form in (word, word.title(), str(value)))
        self._digits = [self._tokens(form) for form in forms]

    def transcribe(self, samples: Samples, hint: Hint) -> Transcript:
        if not samples.any():
            return Transcript()
        samples = _without_long_lead(samples)
        decoding = Decoding(self._model, samples, self._tokens(hint.draft), self._leanings.get(hint.expects))
        raw = self._text(decoding.tokens)
        is_noise = decoding.silence_chance > _WOULD_SAY_NOTHING and np.mean(decoding.log_chances) < _GOES_ON_SURELY
        if is_noise or _MUSIC.search(raw):
            return Transcript()
        once = said_once(raw, len(samples) / SAMPLE_RATE)
        is_brief = len(samples) <= _LONGEST_LONE_WORD_SECONDS * SAMPLE_RATE
        if hint.expects == "digits" and is_brief and (digit := self._lone_digit(decoding, once)):
            return Transcript(f"{digit.title()}.")
        if once != raw:
            return Transcript(once)
        words = self._words(decoding, raw)
        text = self._with_known_name(decoding, raw, words, hint)
        doubted = (word[0] for word, chance in words if chance < _DOUBTED_WORD and word[0] in text)
        # It ends one finished sentence in five on a comma, and as many unfinished ones on a full stop.
        text = re.sub(",$", ".", re.sub(r"^Know\b", "No", text))
        return Transcript(tidy(text), frozenset(doubted))

    def _lone_digit(self, decoding: Decoding, text: str) -> str | None:
        """With no words around it, "seven" comes out as "Kevin" and "zero" as "The Euro"."""
        if not may_hide_a_digit(text):
            return None
        chances = np.logaddexp.reduce(np.reshape(decoding.score(self._digits), (len(DIGIT_WORDS), -1)), axis=1)
        least = _LEAST_DIGIT_CHANCE if may_be_a_digit(text) else sum(decoding.log_chances) - _DIGIT_BONUS
        return DIGIT_WORDS[int(chances.argmax())] if chances.max() >= least else None

    def _words(self, decoding: Decoding, text: str) -> list[tuple[re.Match[str], float]]:
        """Each with its chance, which is that of all the tokens that it is made of."""
        ends = [len(self._text(decoding.tokens[:count])) for count in range(len(decoding.tokens) + 1)]
        spans = list(zip(pairwise(ends), decoding.log_chances, strict=True))
        return [
            (word, sum(chance for (start, end), chance in spans if start < word.end() and end > word.start()))
            for word in _WORD.finditer(text)
        ]

    def _with_known_name(
        self, decoding: Decoding, text: str, words: list[tuple[re.Match[str], float]], hint: Hint
    ) -> str:
        """Puts a name in place of unsure words that are like it, if the audio fits it nearly as well."""
        likest = sorted(set(self._rivals(text, words, hint)), reverse=True)[:_MOST_RIVALS]
        bonuses = {rival: _bonus(likeness, name) for likeness, name, rival in reversed(likest)}
        bonuses |= dict.fromkeys(self._days_of_the_month(decoding, text, words), _KNOWN_NAME_BONUS)
        if not bonuses:
            return text
        chances = decoding.score([(*self._tokens(each), END) for each in bonuses])
        chance, best = max((chance + bonuses[rival], rival) for chance, rival in zip(chances, bonuses, strict=True))
        return best if chance > sum(decoding.log_chances) else text

    def _rivals(
        self, text: str, words: list[tuple[re.Match[str], float]], hint: Hint
    ) -> Iterator[tuple[float, str, str]]:
        unheard = [name for name in hint.vocabulary if name.lower() not in text.lower()]
        for span in (words[start : start + length] for length in (1, 2, 3) for start in range(len(words) - length + 1)):
            start, end = span[0][0].start(), span[-1][0].end()
            said = text[start:end]
            # "Yes" is never Jess, nor "same" Sam. A capital in mid-sentence shows that a name was heard.
            is_everyday = len(self._tokens(said.lower())) == 1 and (start == 0 or said.islower())
            is_known = said.lower() in map(str.lower, hint.vocabulary)
            if (is_everyday and len(said) <= _SHORT_WORD) or is_known or sum(chance for _, chance in span) > _SURE_WORD:
                continue
            sound = metaphone(said).replace(" ", "")
            customers = hint.customer_names.get(sound, ()) if len(span) == 1 and not is_everyday else ()
            for name in (*unheard, *(() if said in customers else customers)):
                likeness = (fuzz.ratio(said.lower(), name.lower()) + fuzz.ratio(sound, metaphone(name))) / 2
                likeness = min(likeness, _FAINTLY_ALIKE) if is_everyday else likeness
                is_lower = said.islower() and len(self._tokens(name.lower())) <= len(self._tokens(name))
                is_no_name = said.islower() or (start == 0 and len(name) > _SHORT_WORD and not is_everyday)
                if likeness >= (_FAINTLY_ALIKE if name in unheard and is_no_name else _ALIKE):
                    yield likeness, name, text[:start] + (name.lower() if is_lower else name) + text[end:]

    def _days_of_the_month(self, decoding: Decoding, text: str, words: list[tuple[re.Match[str], float]]) -> list[str]:
        """A phone line carries no "th", so that "April thirtieth" may come out as "April, so cheers"."""
        if not (month := _MONTH_WITHOUT_A_DAY.search(text)):
            return []
        following = [(word, chance) for word, chance in words if word.start() >= month.end()][:2]
        if not following or following[0][1] > _SURE_WORD or following[0][0][0].lower() in _STARTS_A_DAY:
            return []
        beginnings = [f"{text[: month.end()]} {day}" for day in _DAYS]
        chances = decoding.score([self._tokens(each) for each in beginnings])
        best = sorted(zip(chances, beginnings, strict=True))[-2:]
        return [beginning + text[word.end() :] for _, beginning in best for word, _ in following]

    def _tokens(self, text: str) -> Tokens:
        return tuple(map(int, self._tokenizer.encode(text, add_special_tokens=False).ids)) if text else ()

    def _text(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))


def _bonus(likeness: float, name: str) -> float:
    if likeness >= _ALIKE:
        return _KNOWN_NAME_BONUS
    return _FAR_NAME_BONUS if len(name) > _SHORT_WORD else _FAR_SHORT_NAME_BONUS


def _without_long_lead(samples: Samples) -> Samples:
    """Silence before the first sound costs time, and makes the model likelier to hear nothing."""
    first = int(np.argmax(np.abs(samples) > 0.02 * np.abs(samples).max()))
    return samples[max(first - _LEAD_SAMPLES, 0) :]
