"""The caller's name: volunteered, asked for or spelled."""

import re

from rapidfuzz import fuzz

from receptionist.language.en.name_words import (
    ALSO_NAMES,
    FOR_SOMEONE,
    Named,
    cased,
    ends_a_name,
    is_a_client,
    named,
    take_name,
)
from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.spelling import Spelling, read_spelling
from receptionist.language.en.text import MONTHS, plain
from receptionist.language.meaning import Asked, Context

_STATED = re.compile(
    r"\b(?:(?<!his )(?<!her )(?<!your )(?<!'s )(?<!salon )(?:name(?:'s|s| is| would be| will be| should be|:)"
    r"|surname is|(?:(?<=first )|(?<=last ))name(?! is))"
    r"|under(?: the| my)?(?: last)? name(?: of)?|(?:in|by|on) the name(?: of)?|name to|call me|i go by|known as"
    r"|(?:i'?m|i am) called)[, ]+",
    re.IGNORECASE,
)
_IMPLIED = re.compile(
    r"\b(?:this is|under|i'?m|i am|it'?s for|it is for|it'?s|it is|(?:is|was|made) by) ", re.IGNORECASE
)
_RELATED = re.compile(r"\b(?i:(?:it'?s|it is|this is|i'?m|i am) (?:her|his) \w+),? (?=[A-Z])")
_ANNOUNCED = re.compile(
    r"(?:^|[,.!] )(?:(?:hi|hello|hey) )?(?=[^,.!?]{2,40}? (?:here|speaking|calling|is my name)\b)", re.I
)
_LEAD_IN = re.compile(
    r"(?:(?:yes|yeah|yep|no|sure|ok|okay|oh|u+[mh]+|er|well|hi|hello|hey|sorry|so|of course|actually|please|just"
    r"|use|it|is"
    r"|that|this|it'?s|that'?s|that'?ll|it'?ll|(?:would|will) be|be|i'?m|i am|for|under|put|down|as|book|make"
    r"|you can|try"
    r"|me|my|the|his|her|their|full|first|last|name'?s?|surname|spelled|spelt|i said|thanks)\b(?!')[,.!:]? *)*",
    re.IGNORECASE,
)
_FIRST_NAME_TWICE = re.compile(r"(?i)\b(\w+)(?:[,.]|,? with an? \w[,.]?) (?=\1 \w\w)")  # "Bob. Bob Smith."
_C_OR_K = re.compile(r"\b[CK]([a-z]+),? with a ([CKck])\b")  # "Catherine with a K"
_NOT_NAME_ENDING = re.compile(r"\w{3,}(?:ing|ous|ful|less|able|ible|tion|ment|ive|ated|ized|sted|ssed|cked|ally|gic)$")


def read_name(text: str, context: Context) -> Named:
    text = _C_OR_K.sub(lambda found: found[2].upper() + found[1], _FIRST_NAME_TWICE.sub("", text))
    asked = context.asked in (Asked.NAME, Asked.SPELL_NAME)
    if asked or re.search(r"(?i)\b(?:name|spel+(?:ed|t|ing)?|this is|it'?s|that'?s)\b", text):
        spelling = read_spelling(text, expected=context.asked == Asked.SPELL_NAME)
        if spelling:
            return _spelled(spelling, context)
    return _said(text, context, asked=asked)


def _said(text: str, context: Context, *, asked: bool) -> Named:
    if stated := _stated(text, context):
        return stated
    if (related := _RELATED.search(text)) and (taken := take_name(text, related.end(), context))[0]:
        return named(taken[0], f"{text[: related.start()]}, {text[taken[1] :]}")
    if asked and (answered := read_bare_name(text, context)):
        return answered
    for lead in (*_IMPLIED.finditer(text), *_ANNOUNCED.finditer(text)):
        words, end = take_name(text, lead.end(), context)
        if words and _looks_introduced(words, lead[0].lower(), text, end, context):
            return named(words, f"{text[: lead.start()]}, {text[end:]}")
    # A full name after "for" is the name of the booking; a first name alone is somebody else's.
    for lead in FOR_SOMEONE.finditer(text):
        words, end = take_name(text, lead.end(), context)
        if 2 <= len(words) <= 3 and words[-1].istitle() and is_a_client(words, context):
            return named(words, text[: lead.start()] + text[end:])
    return Named(text)


def _stated(text: str, context: Context) -> Named | None:
    """ "My name is Jane", also in two parts: "first name is Jane, last name is Doe"."""
    parts: list[str] = []
    rest, position = "", 0
    for lead in _STATED.finditer(text):
        words, end = take_name(text, lead.end(), context)
        if words and lead.start() >= position:
            is_surname = re.search(r"(?i)(?:last|family) $", text[: lead.start()]) or "surname" in lead[0].lower()
            is_first = re.search(r"(?i)first $", text[: lead.start()])
            if is_surname and not parts and context.asked == Asked.NAME:  # "Catherine, last name Walsh"
                bare = read_bare_name(
                    re.sub(r"(?i)\W*(?:and |my )*(?:last|family)? ?$", "", text[: lead.start()]), context
                )
                parts = [word for word in (bare.name or "").split() if word not in words] if bare else []
            parts = parts + words if is_surname else words + parts if is_first else words
            rest, position = f"{rest}{text[position : lead.start()]}, ", end
    return named(parts, rest + text[position:]) if parts else None


def read_bare_name(text: str, context: Context) -> Named | None:
    if re.fullmatch(r"[^\W\d_]+,? [^\W\d_]+\.?", text):
        pair = text.rstrip(".").replace(",", "").split()
        everyday = [word.lower() for word in pair if plain(word) in ORDINARY or not plain(word)]
        if len(everyday) == 1 and everyday[0] in ALSO_NAMES and pair[1].istitle() and "," not in text:
            return named(pair, "")
    lead = _LEAD_IN.match(text)
    start = lead.end() if lead else 0
    words, end = take_name(text, start, context, asked=True)
    if not words:
        return None
    # A recogniser puts a comma or a full stop wherever the caller draws breath.
    if len(words) == 1 and text[end : end + 1] in (",", "."):
        more, further = take_name(text, end + 1, context, asked=True)
        if more and not text[further:].strip(" .!"):
            words, end = (more if words[0] in more else words + more), further
    after = plain(text[end:]).split()
    if (
        after
        and text[end] == " "
        and after[0]
        not in (
            "and",
            "please",
            "thanks",
            "thank",
            "here",
            "is",
            "speaking",
            "with",
            "that",
            "i",
            "my",
            "at",
            "on",
            "for",
            "spelled",
        )
    ):
        return None
    if after[:1] in (["is"], ["i"]) and len(words) == 1 and not words[0][0].isupper() and "name" not in after:
        return None
    return named(words, text[end:], doubtful=text.endswith("?") and not after)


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
    if is_staff and not lead.startswith(("this", "i'm", "im", "i am")) and context.asked != Asked.OPEN:
        return False
    if not lead.strip(" ,.!").startswith(("this", "under", "i", "was", "made")):
        if not re.match(r"(?i) (?:here|speaking|calling|is my name)\b(?!\?)", text[end:]):
            return False
        return not _NOT_NAME_ENDING.match(words[0]) or len(words) > 1
    if not words[0][0].islower() and not text.isupper():
        return True
    if not ends_a_name(text, end) or any(_NOT_NAME_ENDING.match(word.lower()) for word in words):
        return False
    greeted = bool(re.match(r"(?i)(?:hi|hello|hey)\b", text))
    return (
        lead.startswith("under")
        or greeted
        or (len(words) == 2 and context.asked == Asked.OPEN)
        or (lead.startswith("this") and bool(text[end:].strip(" .!")))
    )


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
        cut = max(
            range(1, len(letters) + 1),
            key=lambda at: (
                fuzz.ratio(letters[:at], heard[0].lower()) + fuzz.ratio(letters[at:], "".join(heard[1:]).lower())
            ),
        )
        letters = f"{letters[:cut]} {letters[cut:]}"
    for word in letters.split():
        scores = [fuzz.ratio(word, other.lower().replace("'", "")) for other in heard]
        if scores and max(scores) >= 50:
            place = scores.index(max(scores))
            heard[place] = heard[place] if max(scores) == 100 else cased(word)
        else:
            heard.append(cased(word))
    surname = take_name(spelling.after, 0, context)[0]  # "Kim, that's K I M, Lee"
    if len(heard) == 1 and surname and plain(spelling.after) == plain(surname[0]):
        heard, rest = [*heard, cased(surname[0])], ""
    voiceless = letters.isascii() and not re.search("[aeiouy]", letters)
    return Named(rest, " ".join(heard)[:80], spelled=True, unsure=not spelling.clean or voiceless)
