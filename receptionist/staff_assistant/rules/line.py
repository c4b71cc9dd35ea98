"""A request as a line of words. Each rule takes out what it has read, so whatever is left was not understood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from receptionist.language.en.text import tidy
from receptionist.language.en.when.number_words import to_digits
from receptionist.language.en.when.tokens import WEEKDAYS
from receptionist.staff_assistant.requests import Question

GAP = "|"  # stands where words were taken out
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = (
    r"(?:jan(?:uary)?|febr?(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)

_VARIANTS = {
    "monday": "mon", "tuesday": "tue tues tusday teusday tuseday", "wednesday": "wed weds wensday wednsday wendsday",
    "thursday": "thu thur thurs thrusday thurday", "friday": "fri firday", "saturday": "sat saterday", "sunday": "sun",
    "mondays": "mons", "fridays": "fris", "saturdays": "sats", "tomorrow": "tmrw tmr tmw tomorow tommorow tommorrow",
    "minutes": "minute min mins", "hours": "hour hr hrs", "week": "wk", "weeks": "wks", "months": "mos", "year": "yr",
    "years": "yrs", "until": "till til 'til untill", "through": "thru", "noon": "midday", "and": "& +", "at": "@",
    "appointment": "appt apt", "appointments": "appts", "meeting": "mtg", "please": "pls plz", "next": "nxt",
    "coming": "upcoming", "every": "each", "everyone": "everybody", "anyone": "anybody", "what is": "whats what's",
    "who is": "whos who's", "when is": "whens when's", "how is": "hows how's", "it is": "it's", "that is": "that's",
    "there is": "there's", "she is": "she's", "he is": "he's", "lets": "let's", "do not": "don't dont",
    "can not": "can't cant cannot", "will not": "won't wont", "is not": "isn't isnt", "are not": "aren't",
    "does not": "doesn't doesnt", "i am": "i'm im", "i would": "i'd", "i will": "i'll", "we are": "we're",
    "we will": "we'll", "we would": "we'd", "they are": "they're", "today evening": "tonight", "afternoon": "arvo",
    "monday / wednesday / friday": "mwf", "tuesday / thursday": "tth", "except": "excl excluding", "to": "\u2192",
    ".": "! ;", ",": "( ) :", "reschedule": "resched", "cancel": "cxl",
}  # fmt: skip
_SPELLINGS = {variant: word for word, variants in _VARIANTS.items() for variant in variants.split()}
_SHORT_DAY = r"(?:mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|day|sday|nesday|rsday|urday)?s?"
_UNITS = "one|two|three|four|five|six|seven|eight|nine|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_BEFORE_SPLITTING = (
    (r"[\u2012-\u2015]", "-"),
    (r"->|=>", " to "),
    (r"\bw/o\b", " without "),
    (r"\bw/ ?|\bw (?=\w\w)", " with "),
    (r"\bm/w/f\b", "mwf"),
    (r"\btu?/th\b", "tth"),
    (r"\bm-f\b", "monday - friday"),
    (r"(?<![a-z])([ap])\.m\b\.?", r"\1m"),
    (r"(?<=\d)([ap])\b", r"\1m"),
    (r"\b(\d\d?)[.h]([0-5]\d)(?![\d.]| ?h)", r"\1:\2"),
    (r"\b(\d\d?)([0-5]\d)(?= ?[ap]m\b)", r"\1:\2"),
    (r"(?<=\d) ?h\b", " hours"),
    (r"(?<=\d)m\b", " minutes"),
    (r" ?o'? ?clock\b", " oclock"),
    (r"\b(one|1)[ -](on|to)[ -](one|1)\b|\b1-2-1\b", "one-on-one"),
    (r"\b(stand|catch|wrap|clean) (up)\b|\b(kick) (off)\b", lambda found: found[0].replace(" ", "-")),
    (r"\b(?:all hands|off site|first aid|first thing|(?<=\w )check in)\b", lambda found: found[0].replace(" ", "-")),
    (r"\b(bi|semi|re)[- ](?=weekly|monthly|annual|book|schedul)", r"\1"),
    (r"\b(hour|minute|day|week)-long\b", r"\1 long"),
    (r"\bweek (day|end)(?=s?\b)", r"week\1"),
    (r"\b(all|half|full|twice|once)-(?=day|hour|week|month|year)", r"\1 "),
    (rf"\b(twenty|thirty|forty|fifty)-(?={_UNITS})|\b(\d+|{_UNITS}|\w+teen|\w+ty|ten|twelve)-(?=min|h(?:ou)?r|day|week"
     r"|month|thirty|fifteen|forty)", r"\1\2 "),
    (rf"\b({_SHORT_DAY})-(?={_SHORT_DAY}\b)", r"\1 - "),
    (r"(?<=[\d ][ap]m)-|(?<=noon)-", " - "),
    (rf"\b({_SHORT_DAY}(?<!day)(?<!days)|{MONTH}(?=\. \d)|mrs?|ms|dr|min|appt|excl)\.", r"\1"),
    (r"(?<=s)'(?!\w)", "'s"),
    (r"\bx(\d+)\b|\b(\d+) ?x\b", r"\1\2 times"),
)  # fmt: skip
_TOKEN = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{2,4})?(?!\d)|\d+:\d+|\d\.\d+|\d+(?:st|nd|rd|th)\b|\d+"
    r"|[^\W\d_][\w\u0300-\u036f]*(?:['-][^\W\d_]+)*|[-,.?!;:()@&+/\u2192]",
    re.IGNORECASE,
)
_AFTER_SPLITTING = (
    (r"(this|that|the|next|last|long|\dth|no|every|which|later|earlier|other|new) 1(?! (?:[ap]m|hours|days?|weeks?))",
     r"\1 one"),
    (r"(?:a )?couple(?: of)?(?= (?:hours|days|weeks|months|times))", "2"),
    (r"(?:an?|1) hours and a half|1 and a half hours", "90 minutes"),
    (r"(\d) and a half hours", r"\1.5 hours"),
    (r"(?:a )?half (?:an )?hours", "30 minutes"),
    (r"(?:a )?quarter (?:of an )?hours", "15 minutes"),
    (r"an hours|(?<!\d )hours(?= long)", "1 hours"),
    (r"(?:a )?day long", "all day"),
    (r"(day|days) of the week", r"\1"),
    (r"(?:with )?(?:the )?1th (?:one )?(?:is |being )?on", "starting"),
    (r"(\d) hours (?:and )?(\d\d)(?: minutes|(?! [ap]m| -| to))",
     lambda found: f"{int(found[1]) * 60 + int(found[2])} minutes"),
    (rf"({MONTH} \d\d?)|(\d\d?) (15|30|45)(?! minutes| {MONTH})", lambda found: found[1] or f"{found[2]}:{found[3]}"),
    (r"half (?:past )?(\d\d?)", r"\1:30"),
    (r"(?:a )?quarter (?:past|after) (\d\d?)", r"\1:15"),
    (r"(?:a )?quarter to (\d\d?)", lambda found: f"{int(found[1]) - 1 or 12}:45"),
    (r"(?:12 )?noon", "12 pm"),
    (r"(at|from|to|until) ([01]?\d)(00|15|30|45)", r"\1 \2:\3"),
    (r"every single", "every"),
    (r"everyday", "every day"),
)  # fmt: skip


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{source})(?!\S)", re.IGNORECASE)


@dataclass
class Line:
    text: str
    doubts: list[Question] = field(default_factory=list)

    @classmethod
    def of(cls, text: str) -> "Line":
        """One spelling of each date word and number. Other words keep their capitals, as they may be names."""
        text = tidy(text)
        for source, replacement in _BEFORE_SPLITTING:
            text = re.sub(source, replacement, text, flags=re.IGNORECASE)
        line = cls(" ".join(to_digits([_spelling(word) for word in _TOKEN.findall(text)])))
        for source, replacement in _AFTER_SPLITTING:
            line.text = pattern(source).sub(replacement, line.text)
        return line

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


def _spelling(word: str) -> str:
    lower = word.lower()
    if lower in _SPELLINGS:
        return _SPELLINGS[lower]
    if lower.endswith("'s"):
        return f"{_spelling(word[:-2])} 's"
    if re.fullmatch(r"\d+(?:st|nd|rd|th)", lower):
        return f"{lower[:-2]}th"
    return lower if to_digits([lower]) != [lower] or lower.removesuffix("s") in WEEKDAYS else word
