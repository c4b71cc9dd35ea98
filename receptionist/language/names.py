"""The caller's name, and whom the booking is for."""

import re
import unicodedata
from dataclasses import dataclass

from rapidfuzz import fuzz

from receptionist.language.meaning import Context
from receptionist.language.ordinary_words import ORDINARY
from receptionist.language.spelling import Spelling, read_spelling
from receptionist.language.text import MONTHS, plain, vocabulary

_RELATION = (
    r"(?:grand|step)?(?:son|daughter|child|mother|father)|kid|boy|girl|baby|toddler|wife|husband|partner|mom|mum|dad"
    r"|sister|brother|friend|boyfriend|girlfriend|niece|nephew|aunt|uncle|cousin|grandma|grandpa|dog|cat|kids|children"
)
_STATED = re.compile(
    r"\b(?:(?<!his )(?<!her )(?<!your )(?<!'s )(?:name(?:'s|s| is| would be| will be| should be|:)|surname is)"
    r"|under(?: the)?(?: last)? name(?: of)?|(?:in|by) the name(?: of)?|name to|call me|i go by|known as|i'?m called)[, ]+",
    re.IGNORECASE,
)
_IMPLIED = re.compile(r"\b(?:this is|under|i'?m|i am|it'?s for|it is for|it'?s|it is) ", re.IGNORECASE)
_ANNOUNCED = re.compile(
    r"(?:^|[,.!] )(?:(?:hi|hello|hey) )?(?=[^,.!?]{2,40}? (?:here|speaking|calling|is my name)\b)", re.I
)
_LEAD_IN = re.compile(
    r"(?:(?:yes|yeah|yep|no|sure|ok|okay|oh|u+[mh]+|er|well|hi|hello|hey|sorry|so|of course|actually|please|just|use|it|is"
    r"|that|this|it'?s|that'?s|that'?ll|it'?ll|(?:would|will) be|be|i'?m|i am|for|under|put|down|as|book|make|you can|try"
    r"|me|my|the|his|her|their|full|first|last|name'?s?|surname|spelled|spelt|i said|thanks)\b[,.!:]? *)*",
    re.IGNORECASE,
)
_FOR_RELATION = re.compile(
    rf"\b(?:my|our) (?:(?:little|young\w*|old\w*|eldest|teenage|\w+[- ]year[- ]old) )?({_RELATION})(?:'?s)?\b"
    r"(?:[,.]? (?:(?:his |her |whose )?name(?: is|'s)|named|called))?[, ]*",
    re.IGNORECASE,
)
_OWNER = re.compile(r"\b((?:[A-Z][\w-]+ )?[^\W\d_][\w-]+)'s (?=(\w+)(?: (\w+))?)")
_THEIR_NAME = re.compile(r"\b(?:his|her|their) name(?: is|'s) ", re.IGNORECASE)
_TITLES = vocabulary("mr mrs ms miss mx dr doctor mister")
_PARTICLES = vocabulary("de del la van von der den bin al da di du le")
# Everyday words that are also names, accepted when a name is all that was said.
_ALSO_NAMES = vocabulary("an day do he so good early weeks case close friend child my son")
_NOT_NAME_ENDING = re.compile(r"\w{3,}(?:ing|ous|ful|less|able|ible|tion|ment|ive|ated|ized|sted|ssed|cked|ally|gic)$")
_WORD = re.compile(r" ?([^\s\d,.;:!?()\"/@<>=\[\]{}]+)(\.?)")


@dataclass(frozen=True)
class Named:
    rest: str  # the text without the name, so that April is no month and James no colleague
    name: str | None = None
    spelled: bool = False
    unsure: bool = False
    relation: str | None = None


def read_name(text: str, context: Context) -> Named:
    asked = context.asked in ("name", "spell_name")
    if asked or re.search(r"(?i)\b(?:name|spel+(?:ed|t|ing)?|this is|it'?s|that'?s)\b", text):
        spelling = read_spelling(text, expected=context.asked == "spell_name")
        if spelling:
            return _spelled(spelling, context)
    return _said(text, context, asked=asked)


def _said(text: str, context: Context, *, asked: bool) -> Named:
    if stated := _stated(text, context):
        return stated
    if asked and (answered := _answered(text, context)):
        return answered
    for lead in (*_IMPLIED.finditer(text), *_ANNOUNCED.finditer(text)):
        words, end = _take(text, lead.end(), context)
        if words and _looks_introduced(words, lead[0].lower(), text, end, context):
            return _named(words, f"{text[: lead.start()]}, {text[end:]}")
    return Named(text)


def _stated(text: str, context: Context) -> Named | None:
    """ "My name is Jane", also in two parts: "first name is Jane, last name is Doe"."""
    parts: list[str] = []
    rest, position = "", 0
    for lead in _STATED.finditer(text):
        words, end = _take(text, lead.end(), context)
        if words and lead.start() >= position and plain(words[0]) != "service":
            is_surname = re.search(r"(?i)(?:last|family) $", text[: lead.start()]) or "surname" in lead[0].lower()
            is_first = re.search(r"(?i)first $", text[: lead.start()])
            parts = parts + words if is_surname else words + parts if is_first else words
            rest, position = f"{rest}{text[position : lead.start()]}, ", end
    return _named(parts, rest + text[position:]) if parts else None


def _answered(text: str, context: Context) -> Named | None:
    if re.fullmatch(r"[^\W\d_]+,? [^\W\d_]+\.?", text):
        pair = text.rstrip(".").replace(",", "").split()
        everyday = [word.lower() for word in pair if plain(word) in ORDINARY or not plain(word)]
        if len(everyday) == 1 and everyday[0] in _ALSO_NAMES and pair[1].istitle() and "," not in text:
            return _named(pair, "")
    lead = _LEAD_IN.match(text)
    start = lead.end() if lead else 0
    words, end = _take(text, start, context, asked=True)
    if not words:
        return None
    # A recogniser puts a comma or a full stop wherever the caller draws breath.
    if len(words) == 1 and text[end : end + 1] in (",", "."):
        more, further = _take(text, end + 1, context, asked=True)
        if more and not text[further:].strip(" .!"):
            words, end = (more if words[0] in more else words + more), further
    after = plain(text[end:]).split()
    if after and text[end] == " " and after[0] not in ("and", "please", "thanks", "thank", "here", "is", "speaking",
                                                      "with", "that", "i", "my", "at", "on", "for", "spelled"):  # fmt: skip
        return None
    if after[:1] in (["is"], ["i"]) and len(words) == 1 and not words[0][0].isupper() and "name" not in after:
        return None
    return _named(words, text[end:], doubtful=text.endswith("?") and not after)


def _take(text: str, start: int, context: Context, *, asked: bool = False) -> tuple[list[str], int]:
    """The words from `start` that could be a name, and where they end."""
    services = {word for term in context.services for name in term.names for word in plain(name).split()}
    words: list[str] = []
    end = position = start
    while len(words) < 5 and (found := _WORD.match(text, position)):
        word, simple = found[1], plain(found[1])
        if simple in _TITLES and not words:
            position = found.end()
            continue
        initial = len(word) == 1 and word.isupper() and (word not in "AI" or bool(found[2])) and bool(words)
        everyday = (
            not simple or simple.split()[0] in ORDINARY or (simple in services and not (words and word.istitle()))
        )
        surname = bool(words) and word.istitle() and words[-1].istitle() and simple in _ALSO_NAMES - {"my", "so", "do"}
        dated = simple in MONTHS and re.match(r" (?:the )?\d", text[found.end(1) :])
        modal = simple in ("will", "may") and re.match(r"(?i) (?:you|i|it|that|be|do)\b", text[found.end(1) :])
        if (everyday and not initial and not surname) or dated or modal or not _is_letters(word):
            break
        if words and not asked and words[0][0].isupper() and word.islower() and word not in _PARTICLES and not _ends(text, found.end(1)):  # fmt: skip
            break
        words.append(word)
        end = found.end(1)
        position = found.end() if initial else end
    return words, end


def _ends(text: str, position: int) -> bool:
    return bool(re.match(r"(?i)\s*(?:$|[,.!;-]|(?:and|i|i'\w+|im|id|calling|here|speaking|please|from|again|is my)\b)", text[position:]))  # fmt: skip


def _is_letters(word: str) -> bool:
    return word[0].isalpha() and len(word) <= 40 and all(unicodedata.category(c)[0] in "LM" or c in "'-" for c in word)


def _looks_introduced(words: list[str], lead: str, text: str, end: int, context: Context) -> bool:
    """ "This is Jane" gives a name; "this is absurd" and "is this Maple Salon?" do not."""
    said = plain(" ".join(words))
    if said in MONTHS and not lead.startswith("this"):
        return False
    if len(words) > 3 or words[-1].endswith("'s") or (len(words) > 1 and said in plain(context.business_name)):
        return False
    if (
        context.business_name
        and text[end:].lstrip().startswith(("&", "and ", "?"))
        and said in plain(context.business_name)
    ):
        return False
    is_staff = any(said == plain(name) for term in context.staff for name in term.names)
    if is_staff and not lead.startswith(("this", "i'm", "im", "i am")) and context.asked != "open":
        return False
    if not lead.strip(" ,.!").startswith(("this", "under", "i")):
        if not re.match(r"(?i) (?:here|speaking|calling|is my name)\b(?!\?)", text[end:]):
            return False
        return not _NOT_NAME_ENDING.match(words[0]) or len(words) > 1
    if not words[0][0].islower() and not text.isupper():
        return True
    if not _ends(text, end) or any(_NOT_NAME_ENDING.match(word.lower()) for word in words):
        return False
    greeted = bool(re.match(r"(?i)(?:hi|hello|hey)\b", text))
    return lead.startswith("under") or greeted or (len(words) == 2 and context.asked == "open") or (lead.startswith("this") and bool(text[end:].strip(" .!")))  # fmt: skip


def _named(words: list[str], rest: str, *, doubtful: bool = False) -> Named:
    name = " ".join(word if index and word in _PARTICLES else _cased(word) for index, word in enumerate(words))
    mixed_case = words[0].istitle() and any(word.islower() and word not in _PARTICLES for word in words)
    voiceless = any(len(word) > 2 and word.isascii() and not re.search("(?i)[aeiouy]", word) for word in words)
    return Named(rest, name, unsure=doubtful or mixed_case or voiceless or len(words) > 4)


def _cased(word: str) -> str:
    if not word.islower() and not (word.isupper() and len(word) > 2):
        return word
    return re.sub(r"^Mc(\w)", lambda found: f"Mc{found[1].upper()}", word.title())


def _spelled(spelling: Spelling, context: Context) -> Named:
    """The letters win over the word that they spell, and the name's other words are kept."""
    before = re.sub(
        r"(?i)\b(?:that'?s|that is|it'?s|which is)? ?(?:spelled|spelt)?[ ,:]*$", "", spelling.before.strip()
    )
    said = _said(before, context, asked=True)
    heard = (said.name or "").split()
    rest = f"{said.rest if heard else ''} {spelling.after}"
    letters = spelling.letters
    if (
        " " not in letters
        and len(heard) > 1
        and fuzz.ratio(letters, "".join(heard).lower()) > max(fuzz.ratio(letters, word.lower()) for word in heard)
    ):
        cut = max(range(1, len(letters) + 1), key=lambda at: fuzz.ratio(letters[:at], heard[0].lower())
                  + fuzz.ratio(letters[at:], "".join(heard[1:]).lower()))  # fmt: skip
        letters = f"{letters[:cut]} {letters[cut:]}"
    for word in letters.split():
        scores = [fuzz.ratio(word, other.lower().replace("'", "")) for other in heard]
        if scores and max(scores) >= 50:
            place = scores.index(max(scores))
            heard[place] = heard[place] if max(scores) == 100 else _cased(word)
        else:
            heard.append(_cased(word))
    voiceless = letters.isascii() and not re.search("[aeiouy]", letters)
    return Named(rest, " ".join(heard)[:80], spelled=True, unsure=not spelling.clean or voiceless)


def read_other_person(text: str, context: Context) -> Named:
    """ "For my son Leo", "Leo's haircut", "a trim for Leo"."""
    staff = {word for term in context.staff for name in term.names for word in plain(name).split()}
    relation = None
    if found := _FOR_RELATION.search(text):
        words, end = _take(text, found.end(), context)
        booked_for = re.search(
            r"(?i)\b(?:for|book|bring|get|schedule|bringing|put|fit|cancel|move) $", text[: found.start()]
        )
        needs = re.match(r"(?i),? ?(?:needs?|wants?|would like|has an?|can'?t|is due)\b", text[end:])
        if booked_for or needs or re.search(r"(?i)'s\b", text[found.start() : end]):
            relation = found[1].lower()
            if words:
                name = _named([*words[:-1], words[-1].removesuffix("'s")], "").name
                return Named(f"{text[: found.end(1)]} {text[end:]}", name, relation=relation)
    if lead := _THEIR_NAME.search(text):
        words, end = _take(text, lead.end(), context)
        if words and context.asked not in ("name", "spell_name"):
            return Named(text[: lead.start()] + text[end:], _named(words, "").name, relation=relation)
    owned = {"appointment", "appointments", "appt", "booking", "reservation", "visit"}
    owned |= {word for term in context.services for name in term.names for word in plain(name).split()}
    for owner in _OWNER.finditer(text):
        words = [word for word in owner[1].split() if plain(word) not in ORDINARY]
        is_owned = owner[2].lower() in owned or (owner[3] or "").lower() in owned
        generic = not words or re.fullmatch(
            rf"{_RELATION}|men|women|lady|man|woman|gentleman|doctor|dentist|let", words[-1].lower()
        )
        if is_owned and not generic and plain(words[-1]) not in staff | owned and owner[1].endswith(words[-1]):
            start = owner.end(1) - len(" ".join(words))
            return Named(f"{text[:start]}my {text[owner.end() :]}", _named(words, "").name, relation=relation)
    if context.asked not in ("name", "spell_name"):
        for lead in re.finditer(r"(?<![Ii]t's )(?<![Ii]t is )(?<!ing )(?<!ask )\bfor (?=[A-Z][a-z])", text):
            words, end = _take(text, lead.end(), context)
            if words and plain(words[0]) not in staff | MONTHS | {"christmas", "easter", "thanksgiving"}:
                return Named(text[: lead.start()] + text[end:], _named(words, "").name, relation=relation)
    return Named(text, relation=relation)


def read_unknown_staff(text: str, context: Context) -> str | None:
    """A name in a colleague's place, to be called once no colleague has matched."""
    for lead in re.finditer(r"(?i)\b(?:with|(?:speak|talk) to|to see) ", text):
        words, _ = _take(text, lead.end(), context)
        if words and (
            words[0].istitle() or (text.islower() and len(words) == 1 and _follows_booking(text, lead.start(), context))
        ):
            return _named(words, "").name
    answered = _answered(text, context) if context.asked == "staff" else None
    return answered.name if answered else None


def _follows_booking(text: str, position: int, context: Context) -> bool:
    nouns = ["appointment", "book", *(name.lower() for term in context.services for name in term.names)]
    return text[:position].rstrip().endswith(tuple(nouns))
