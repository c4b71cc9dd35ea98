"""Rewrites an utterance as one line of plain tokens, with a space before and after each.

"Tues. at Two-thirty P.M.?" becomes " tuesday at 2 30 pm . ", so a rule has one spelling of each thing to match.
"""

import re
import unicodedata

from receptionist.language.en.when.number_words import join_compounds, restore_misheard, to_digits

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = f"(?:{'|'.join(MONTHS)})"

_VARIANTS = {
    "tuesday": "tues tusday teusday tuseday",
    "wednesday": "weds wensday wendsday wednsday wedensday",
    "thursday": "thur thurs thrusday thurday",
    "saturday": "saterday",
    "february": "febuary",
    "september": "sept",
    "tomorrow": "tmrw tmr tmw tomorow tommorow tommorrow tomoz tomorrows 2morrow 2moro",
    "today": "todays 2day",
    "this night": "tonight tonite tonights",
    "afternoon": "arvo afternoons",
    "morning": "mornings forenoon",
    "evening": "evenings",
    "noon": "midday noontime",
    "noon ish": "noonish",
    "lunch time": "lunchtime lunchtimes",
    "work week": "workweek",
    "mid week": "midweek",
    "mid morning": "midmorning",
    "mid afternoon": "midafternoon",
    "any time": "anytime",
    "some time": "sometime",
    "quarter": "quater qtr",
    "until": "till til untill",
    "through": "thru",
    "minutes": "minute min mins",
    "hours": "hour hr hrs",
    "week": "wk",
    "weeks": "wks",
    "forty": "fourty",
    "ninth": "nineth",
    "twelfth": "twelth",
    "christmas": "xmas",
    "cant": "cannot",
    "coming": "upcoming",
    "next": "nxt",
    "night": "nite",
    "end of the day": "eod",
    "end of the week": "eow",
    "end of the month": "eom",
    "end of the year": "eoy",
    "at": "@",
    "and": "&",
    ".": "? ! ;",
    "": "um umm uh uhh er erm hmm ah",
}
_SPELLINGS = {variant: word for word, variants in _VARIANTS.items() for variant in variants.split()}
# These abbreviations are also words or names, and count only beside a number or a word of time.
_WORDS_TOO = {"sat": "saturday", "sun": "sunday", "wed": "wednesday", "mar": "march", "jan": "january"}
_SPELLINGS |= {name[:3]: name for name in WEEKDAYS + MONTHS if name[:3] not in _WORDS_TOO}

_NAME_START = f"(?:{'|'.join(name[:3] for name in WEEKDAYS + MONTHS)})"
_TOKEN = re.compile(
    r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?![0-9])"
    r"|[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?|[0-9]{1,2}[./][0-9]{1,2}(?![0-9])"
    r"|[0-9]+(?:st|nd|rd|th)\b|2(?:day|morrow|moro)\b|[0-9]+|[^\W0-9_]+|[-,.?!;@&$£€%/]"
)
_BEFORE_SPLITTING = (
    (re.compile(r"\bwe['\u2019]d\b"), "we would"),
    (re.compile(r"\b1:1\b|\b24[/-]7\b"), " "),
    (
        re.compile(
            r"\b(\d+|o.clock|noon|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirty|fifteen|\d+th)'s "
        ),
        r"\1 is ",
    ),
    (re.compile(r"\b(\d\d?)[.,] ([0-5]\d)(?= ?[ap]\.? ?m\b)"), r"\1:\2"),
    (re.compile(r"['\u2019`\"]"), ""),
    (re.compile(r"[\u2010-\u2015~]"), "-"),
    (re.compile(r"(?<![a-z])([ap]) ?\.? ?m\b(?: ?\.(?! ?$))?"), r" \1m "),
    (re.compile(r"(?<=[0-9])([ap])\b"), r" \1m"),
    (re.compile(r"(?<![a-z])o[ -]?clock"), " oclock"),
    (re.compile(r"(?<=[0-9]) ?: ?(?=[0-9]{2})|(?<=[0-9])h(?=[0-9]{2}\b)"), ":"),
    (re.compile(r"\b(three|four|five|six|seven|eight|nine|ten|eleven|twelve|one|two|thirty)ish\b"), r"\1 ish"),
    (re.compile(rf"\b({_NAME_START}[a-z]*)-(?={_NAME_START})"), r"\1 - "),
    (re.compile(r"(?<=[a-z])(?<![ap]m)(?<!noon)-(?=[a-z])|(?<=[0-9])-(?=ish|min|hour)|(?<=mid)-"), " "),
)
_SHORT = "|".join(_WORDS_TOO)
_AFTER_SPLITTING = (
    (re.compile(r" ,(?: ,)+ "), " , "),
    (re.compile(r" (never been (?:here |in |there )?)before "), r" \1. "),
    (re.compile(r" (next|this|at|on|the|around|about|after|before|past|of|like) [,.] (?!no )"), r" \1 "),
    (
        re.compile(
            r" (at|on|around|about|(?<!days )(?<!week )(?:after|before)|for) "
            r"(?:like|maybe|say|exactly|precisely|roughly) (?:, )?"
        ),
        r" \1 ",
    ),
    (re.compile(rf"({MONTH}) [-.,/] (?=\d{{1,2}}(?:th)? (?!am|pm|oclock))"), r"\1 "),
    (re.compile(rf"(?:(?<=\d)|(?<=\dth)) [-/] (?={MONTH} (?!\d\d?(?:th)? ))"), " "),
    (re.compile(r" (\d\d?) / (\d\d?) (?![/\d])"), r" \1/\2 "),
    (
        re.compile(r" (20\d\d) [-/] (0[1-9]|1[0-2]) (?![-/\d])"),
        lambda match: f" {MONTHS[int(match[2]) - 1]} {match[1]} ",
    ),
    (re.compile(r" (0?[1-9]|1[0-2]) / (20\d\d) "), lambda match: f" {MONTHS[int(match[1]) - 1]} {match[2]} "),
    (re.compile(r" and half "), " and a half "),
    (re.compile(r"(?<=\d) \. (?=[ap]m )"), " "),
    (re.compile(rf" final (?=(?:{WEEKDAY}|day|week|weekend) (?:of|in) )"), " last "),
    (re.compile(r" mid night "), " midnight "),
    (re.compile(r" mid day "), " noon "),
    (re.compile(r" this (week|weekend|month) (or|and) (?:the )?next (?=$|[.,]|please )"), r" this \1 \2 next \1 "),
    (re.compile(rf" this ({WEEKDAY}|week|weekend) ((?:, )?(?:but |or )?)the 1 after "), r" this \1 \2next \1 "),
    (re.compile(rf" (sounds|thats|is|all|very|looks|be|ok|okay) good (?={WEEKDAY} )"), r" \1 good , "),
    (re.compile(r" week end "), " weekend "),
    (re.compile(r" w / c "), " week commencing "),
    (re.compile(r" prior to "), " before "),
    (re.compile(r" (between|from) now (and|to|until|through) (?!\d+(?::\d+)? (?![a-z]+ber))"), r" \1 today \2 "),
    (re.compile(r" (quarter|half|5|10|20|25) (?:pass|passed) "), r" \1 past "),
    (re.compile(r" (a|1|per) 2th (?!of )"), r" \1 moment "),
    (re.compile(r" (?:a )?couple (?:of )?(?=days|weeks|months|hours)"), " 2 "),
    (re.compile(r" (\d\d?) [-,] (15|30|45) (?![-\d])"), r" \1 \2 "),
)
_LENGTH = r"(?:\d{1,3}|an?) (?:days?|weeks?|months?|years?) "
_A_YEAR = r"(?:(?:this|next) year|20\d\d) "
# Rarer ways to say a thing, turned into the way that a rule reads.
_REWORDINGS = (
    # On a noisy line, "at" is heard as "and", and "forty" as "four to".
    (re.compile(rf"({MONTH} \d\d?(?:th)? |{WEEKDAY} )(?:, )?and (?=\d\d?[:.]?(?:00|15|30|45) )"), r"\1at "),
    (re.compile(r" at (\d\d?)[ .]4 (?:to|2) 5 "), r" at \1:45 "),
    (re.compile(r" (\d\d?) h ([0-5]\d) "), r" \1:\2 "),
    (re.compile(r" (in|within|next) (\d\d?) h "), r" \1 \2 hours "),
    (re.compile(r" ([1-4](?::\d\d| [0-5]\d)?(?: oclock)?) (?:at )?midnight "), r" \1 am "),
    (re.compile(r" ([12](?::\d\d| [0-5]\d| oclock)) (?:at )?noon "), r" \1 pm "),
    (re.compile(r" at (\d\d?) and a half (?=$|[.,]|in the |on |tomorrow |today )"), r" at \1:30 "),
    (re.compile(r"(?<!between) (\d\d?) and (1[3-9]|[2-5]\d) (?=[ap]m )"), r" \1:\2 "),
    (re.compile(rf" next next ({WEEKDAY}|weekend|week|month) "), r" \1 after next "),
    (re.compile(r" day after next (?=$|[.,]|at |in |please )"), " day after tomorrow "),
    (re.compile(r" (today|tomorrow) (week|fortnight) (?=$|[.,]|at |please )"), r" a \2 from \1 "),
    (re.compile(r"(?<=\d) in the ([ap]m) "), r" \1 "),
    (
        re.compile(
            r"(?<!day)(?<!days)(?<!week)(?<!weeks) (after|before) "
            rf"(today|tomorrow|{WEEKDAY}) (?=[\d:]+ (?:[ap]m|oclock) |noon )"
        ),
        r" \2 \1 ",
    ),
    (re.compile(rf" in ({_LENGTH})(?:and )?({_LENGTH})"), r" \2from in \1"),
    (re.compile(rf" ({_LENGTH})(?:and )?({_LENGTH})(?=from |after |later )"), r" \2from \1"),
    (re.compile(r" (?:in )?(\d\d? (?:or|to|-) \d\d?|a few) (days|weeks|months) from now "), r" in \1 \2 "),
    (re.compile(rf" week ([1-5]) (?:of|in) (?={MONTH} |(?:this|next) month )"), r" \1th week of "),
    (
        re.compile(rf" (?:the )?(?:([1-9]|1[0-2])th|last) month (?:of|in) (?={_A_YEAR})"),
        lambda match: f" {MONTHS[int(match[1] or 12) - 1]} ",
    ),
    (
        re.compile(rf" ((?:this|next) year )(?:, )?(?:on |in )?((?!may (?:be|work|i) ){MONTH} (?:\d\d?(?:th)? )?+)"),
        r" \2\1",
    ),
)
_ABBREVIATION = re.compile(rf"(?<= )({_SHORT}) (?:\. )?")
_CUE_BEFORE = re.compile(r"(?:^| (?:on|next|this|of|or|not|for|about|until|to|mid|early|late|\d+(?:th)?|[ap]m|-)) $")
_CUE_AFTER = re.compile(rf"(?:, )?(?:\d|the \d|at \d|morning|afternoon|evening|or |next |- |{MONTH})")


def tokenise(text: str, *, time_was_asked: bool = False) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    for pattern, plain in _BEFORE_SPLITTING:
        text = pattern.sub(plain, text)
    words = [_spelling(match[0]) for match in _TOKEN.finditer(text)]
    line = join_compounds(f" {' '.join(to_digits([word for word in words if word]))} ")
    line = _ABBREVIATION.sub(_expand, line)
    for pattern, replacement in (*_AFTER_SPLITTING, *_REWORDINGS):
        line = pattern.sub(replacement, line)
    return restore_misheard(line, time_was_asked=time_was_asked)


def _spelling(word: str) -> str:
    if word[0].isdigit() and word.endswith(("st", "nd", "rd")):
        return f"{word[:-2]}th"
    return _SPELLINGS.get(word, word)


def _expand(match: re.Match[str]) -> str:
    line, start = match.string, match.start()
    if _CUE_BEFORE.search(line, max(0, start - 12), start) or _CUE_AFTER.match(line, match.end()):
        return f"{_WORDS_TOO[match[1]]} "
    return match[0]
