"""A request as a line of tokens. Each rule takes out what it has read, so whatever is left was not understood."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache

from receptionist.language.en.text import NUMBERS, TIME_WORDS, plain, tidy
from receptionist.language.en.when.time_rules import LENGTH, length_of
from receptionist.language.en.when.tokens import MONTH, WEEKDAY, tokenise
from receptionist.language.staff_request import Question

GAP = "|"  # stands where words were taken out
SERVICE, STAFF, DAY, CLOCK = r"\$\d+", r"@\d+", r"#\d+", r"~\d+"  # the marks that stand for mentions

_SHORTHAND = {
    "sat": "saturday", "sun": "sunday", "wed": "wednesday", "mons": "mondays", "fris": "fridays", "sats": "saturdays",
    "mwf": "mon/wed/fri", "tth": "tue/thu", "mos": "months", "yr": "year", "yrs": "years", "mtg": "meeting",
    "apt": "appointment", "resched": "reschedule", "cxl": "cancel", "excl": "except", "excluding": "except",
    "each": "every", "everyday": "every day", "everybody": "everyone", "let's": "lets", "ill": "sick",
}  # fmt: skip
_TYPED = (
    (r"->|=>|\u2192", " to "), (r"\bw/o\b", " without "), (r"\bm/w/f\b", "mwf"), (r"\bw/ ?|\bw (?=\w\w)", " with "),
    (r"\btu?/th\b", "tth"), (r"\bm-f\b", "mon - fri"), (r"[();]|:(?!\d)", " , "), (r"\+", " and "),
    (r"(?<=\d) ?h\b(?! ?\d)", " hours"), (r"(?<=\d)m\b", " minutes"), (r"\bx(\d+)\b|\b(\d+) ?x\b", r"\1\2 times"),
    (r"\b(?:(?:one|1)[ -](?:on|to)[ -](?:one|1)|1-2-1|1:1)\b", "one-on-one"), (r"(?<=s)'(?!\w)", "'s"),
    (r"\b(stand|catch|wrap|clean|kick(?= off)|all(?= hands)|off(?= site)|first(?= aid)|(?<=\w )check(?= in\b))"
     r" (up|off|hands|site|aid|in)\b", r"\1-\2"),
    (r"\b(bi|semi|re)[- ](?=weekly|monthly|annual|book|schedul)", r"\1"), (r"\b(mrs?|ms|dr|appt|excl)\.", r"\1"),
    (r"(?<![\d/-])(\d\d?(?::\d\d)?) ?[-\u2013\u2014] ?(?=\d\d?(?![\d/-]))", r"\1 through "),
)  # fmt: skip
_TOKENS = (
    (r"(this|that|the|next|last|long|\dth|no|every|which|later|earlier|other|new|wrong) 1"
     r"(?! (?:[ap]m|hours|days?|weeks?))", r"\1 one"),
    (r"(?<!\d )(?<!an )hours long", "an hours"), (r"(?:a )?day long", "all day"), (r"every single", "every"),
    (r"(?:with )?(?:the )?1th (?:one )?(?:is |being )?on|starting from", "starting"),
    (rf"({WEEKDAY}s?)(?= {WEEKDAY})", r"\1 /"), (r"(year|valentine|mother|father|president|veteran) 's", r"\1s"),
    (r"(\d hours \d\d)(?! minutes| [ap]m| through| to)", r"\1 minutes"),
    (LENGTH.replace(")) ", "))"), lambda found: f"{length_of(found[0].lower()) // timedelta(minutes=1)} minutes"),
)  # fmt: skip
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff]|['-](?=[^\W\d_]))*")
_OF_TIME = re.compile(
    rf"(?:(?:{'|'.join(NUMBERS | TIME_WORDS)}|{WEEKDAY}|{MONTH}|mon|tues?|wed|thur?s?|fri|sat|sun|o'clock|all|full|long"
    r"|hours?|min(?:ute)?s?|day|end|year|am|to|past|twice|once)(?:-|$))+"
)
_ALSO_A_NAME = re.compile(
    r"(?i)ty\b|(?:(?<=for )|(?<=book )|(?<=move )|(?<=meant ))(?:jan|ah|(?-i:Sun(?= [A-Z])))\b(?!\.? ?\d)"
)
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)  # str.lower() can change a text's length


@lru_cache(maxsize=1024)
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{source})(?!\S)", re.IGNORECASE)


@dataclass
class Line:
    text: str
    doubts: list[Question] = field(default_factory=list)

    @classmethod
    def of(cls, text: str) -> "Line":
        """The callers' tokens, except that words which may be names or titles come out as they were typed."""
        typed: dict[str, str] = {}

        def spelled(word: str, is_a_name: bool = False) -> str:
            lower, written_out = word.lower(), plain(word)
            if lower in _SHORTHAND and not is_a_name:
                return _SHORTHAND[lower]
            if word.replace("'", "").isalpha() and written_out != lower.replace("'", "") and not is_a_name:
                return written_out
            if lower.endswith("'s") and len(word) > 2:
                return f"{spelled(word[:-2])} {spelled(word[-2:])}"
            is_safe = not is_a_name and ((word.isascii() and word.isalpha()) or _OF_TIME.fullmatch(lower))
            token = lower if is_safe else f"z{'q' * (len(typed) + 2)}"
            typed[token] = min(word, typed.get(token, word))
            return token

        text = tidy(text)
        for source, replacement in _TYPED:
            text = re.sub(source, replacement, text, flags=re.IGNORECASE)
        text = _WORD.sub(lambda found: spelled(found[0], bool(_ALSO_A_NAME.match(text, found.start()))), text)
        text = " ".join(typed.get(token, token) for token in tokenise(text).split())
        for source, rewritten in _TOKENS:
            text = pattern(source).sub(rewritten, text)
        return cls(text)

    def padded(self, gap: str) -> str:
        """As the callers' rules expect a line, with `gap` where words were taken out."""
        return f" {self.text.translate(_LOWER).replace(GAP, gap)} "

    def mark(self, sign: str, spans: list[tuple[int, int]]) -> None:
        """Puts a numbered mark in place of each stretch of the padded line."""
        for number, (start, end) in reversed(list(enumerate(spans))):
            self.text = f"{self.text[: start - 1]}{sign}{number}{self.text[end - 2 :]}"

    def find(self, source: str) -> re.Match[str] | None:
        return pattern(source).search(self.text)

    def take(self, source: str, leaving: str = GAP) -> re.Match[str] | None:
        if found := self.find(source):
            self.text = f"{self.text[: found.start()]}{found.expand(leaving)}{self.text[found.end() :]}"
        return found

    def take_each(self, source: str) -> Iterator[re.Match[str]]:
        while found := self.take(source):
            yield found

    def drop(self, source: str) -> bool:
        return bool(list(self.take_each(source)))

    def doubt(self, question: Question) -> None:
        if question not in self.doubts:
            self.doubts.append(question)
