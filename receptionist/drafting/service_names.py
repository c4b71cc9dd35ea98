"""Telling a service's name from the other words on a price list."""

import re

from receptionist.drafting.opening_hours import DAY

SEPARATOR = re.compile(r"\t| [-|•·/=]+ |: |[|•·]|\.{2,}| -(?=\D)|(?<=\D)- ")
_EDGE = ' \t-|•·:;,.=*+#/@~>"“”!'


def _any_of(*choices: str, form: str = "(?:{})") -> re.Pattern[str]:
    return re.compile(form.format("|".join(choices)), re.IGNORECASE)


_WHOLE_WORDS = r"\b(?:{})\b"

# Money that a page mentions, but for which nobody books.
_NOT_A_SERVICE = _any_of(
    r"gift ?(?:card|voucher|cert)|voucher|deposit|cancell?(?:ation|ed|ing)|no[- ]shows?|surcharge|discount|coupon",
    r"rush (?:service|fee|order|charge)",
    r"(?:late|missed|failed|broken) (?:fee|pick|arriv|appoint|collect|pay|charge)|returned (?:check|cheque)",
    r"(?:booking|card|admin|registration|joining|processing|rescheduling|travel) (?:fee|charge)",
    r"shipping|postage|parking(?! brake| sensor| lot \w)|car park|member(?:ship)?s?\b|subscription|loyalty|gratuit",
    r"minimum (?:spend|order|charge)|refer(?:ral| a)|insured|liability|financ|copyright|sub ?total|orders? over",
    r"rebate|claim\b|retainer (?:is|of)|half price|donat|tickets?\b|raffle|prize|will be charged",
    r"storage|(?:holiday|special|limited) offer|cart\b(?! \w)|^buy\b",
    r"(?:spend|save|cart|basket|total|vat|tax)\s*$",
    form=r"\b(?:{})",
)
# Buttons, badges and labels.
_NOT_A_NAME = _any_of(
    r"book(?: now| online| here| this| it| today| (?:an )?appointment)?|select|add(?: to \w+)?|reserve|schedule",
    r"(?:read|learn|see|show|view|find out) (?:more|details|all|less)|more(?: info)?|details|skip to [\w ]+",
    r"[ei]nquire(?: now)?|buy(?: now)?|home|about(?: us)?|contact(?: us)?|menu|cart|log ?in|sign in",
    r"(?:most )?popular|best ?(?:seller|value)|new|sale|featured|from|only|just|each|now|was|or|and|for",
    r"prices?|pricing|cost|fees?|rates?|duration|time|length|(?:starting|regular|sale) price|per \w+",
    r"(?:tel|phone|call|fax|mobile|text|whatsapp|est|established|since|suite|unit|page|updated|zip)\b[\W\d]{0,4}",
    rf"(?:{DAY}|[-&, ]|to|and)+|(?:inc|incl|plus|ex|excl)\.? (?:vat|gst|tax)",
)
OTHER_GOODS = _any_of(
    r"products?|retail|shop|merch\w*|gift \w+|memberships?|take[- ]home",
    r"polic(?:y|ies)|reviews|testimonials|terms|faqs?|blog|posts|news|rebates?",
    r"(?:clients|customers|patients) (?:say|are saying)",
    form=_WHOLE_WORDS,
)
GENERAL_HEADING = _any_of(
    r"services|treatments|(?:service|treatment) (?=menu|list|price)|prices?|pricing|price ?list|menu|fees|rates",
    r"packages",
    r"what we (?:do|offer)|we offer|guide|list|and|&|\d{4}",
    form=r"(?:(?:our|the|full|list of|all) )*(?:(?:{}) ?)+",
)
_SENTENCE_WORDS = _any_of(
    "we|i|you|your|our|us|my|it|they|she|he|that|this|if|when|which|who",
    "is|are|was|were|will|be|has|have|can|may|must|please",
    form=_WHOLE_WORDS,
)
_DESCRIBING = _any_of(
    r"includ\w+|incl?\b|excl|with\b|w/|for\b|an? |plus\b|per\b|up to|by\b|all\b(?![- ]over)|most\b|add\b|\w+ only$",
    r"perfect|ideal|great|best|suitable|recommended|designed|comes|using|uses|covers|depend|requires?|available",
    r"enjoy|get\b|price[sd]?\b",
)
_RANKS = r"junior|senior|master|graduate|director|apprentice|associate|stylist|therapist|barber|artist|level"
# Words that only say which size, tier or quantity of a service is meant.
_VARIANT = _any_of(
    r"x{0,2}-?(?:small|large)|extra|very|medium|med|mid|giant|toy|x{0,2}[sml]|short|long|thick|hair|length|sized?",
    _RANKS,
    r"adults?|child(?:ren)?|kids?|students?|concessions?|persons?|people|breeds?|dogs?",
    r"sedans?|suvs?|trucks?|vans?|coupes?|cars?|hatchback|minivans?|(?:bed|bath)(?:room)?s|bed(?:room)?|studio",
    r"lbs?|kg|mins?|minutes?|hours?|hrs?|under|over|up|to|and|or|for|of|one|two|three",
    r"single|sessions?|areas?|weekdays?|weekends?|pack|course",
    form=r"(?:(?:{})\b|[\d\W])++",
)
_BODY_PART = _any_of(
    r"full|half|upper|lower|and|eye ?brows?|brows?|lip|chin|face|neck|back|chest|(?:under ?)?arms?|legs?|bikini|line",
    r"brazilian|hollywood|nose|ears?|sideburns|stomach",
    form=r"(?:(?:{})\b|\W)++",
)
_SMALL_WORDS = {"and", "or", "of", "with", "for", "the", "a", "in", "to", "per", "on"}


def trimmed(text: str) -> str:
    text = re.sub(r"\( *[,;/|-]* *\)|\[ *\]", "", text)
    text = re.sub(r"\( *[,;-]? *", "(", re.sub(r" *[,;-]? *\)", ")", " ".join(text.split(" "))))
    text = re.sub(" +", " ", text).strip(_EDGE)
    if text.count("(") > text.count(")"):
        text = text[: text.rindex("(")]
    elif text.count(")") > text.count("("):
        text = text[text.index(")") + 1 :] if text.index(")") < len(text) - 1 else text[:-1]
    return text.strip(_EDGE)


def without_brackets(text: str) -> str:
    """Of the same length, so that places in it are places in the text."""
    return re.sub(r"\([^()]*\)", lambda found: "x" * len(found[0]), text)


def parts_of(text: str) -> list[str]:
    """Split at separators, but not inside brackets, and without buttons and badges."""
    masked = without_brackets(text)
    cuts = [0, *(end for found in SEPARATOR.finditer(masked) if found[0] != " / " for end in found.span()), len(text)]
    parts = (trimmed(text[start:end]) for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return [part for part in parts if re.search(r"\w", part) and not _NOT_A_NAME.fullmatch(part)]


def split_name(text: str) -> tuple[str, str]:
    """The name, and the description that follows it."""
    name, *rest = parts_of(re.sub(r"^(?:(?:Name|Service|Treatment|Item): |D\d{4} )", "", text)) or [""]
    if rest and re.fullmatch(r"[A-Z]{0,3}-?\d{2,5}", name):  # a catalogue number
        name, *rest = rest
    if rest and (
        is_variant(rest[0]) or (len(rest[0].split()) <= 3 and is_title_case(rest[0]) and not _DESCRIBING.match(rest[0]))
    ):
        name = f"{name} - {rest.pop(0)}"
    if (
        (aside := re.search(r" ?\(([^()]*)\)", name))
        and not is_variant(aside[1])
        and (len(aside[1].split()) > 3 or _DESCRIBING.match(aside[1]))
    ):
        name, rest = name.replace(aside[0], ""), [aside[1], *rest]
    if more := re.search(r",? (?=includ(?:es|ing) |incl?\.? )|\. (?=[A-Z]\w+ \w+ )(?<!Dr\. )", name) or (
        len(name.split()) > 7 and re.search(", ", name)
    ):
        name, rest = name[: more.start()], [name[more.end() :], *rest]
    return trimmed(name), ", ".join(rest)


def is_variant(name: str) -> bool:
    return bool(_VARIANT.fullmatch(name[:60]))


def are_ranks(labels: list[str]) -> bool:
    """Prices by the staff member's rank are one service, since nobody asks for a rank by phone."""
    return len(labels) > 1 and sum(bool(re.search(_RANKS, each, re.IGNORECASE)) for each in labels) > len(labels) / 2


def under_heading(name: str, heading: str) -> str:
    """A size means nothing without its heading, and nor does "Chin" without "Waxing"."""
    is_area = re.search(r"(?i)wax|thread|laser|sugaring|hair removal", heading) and _BODY_PART.fullmatch(name)
    if not heading or GENERAL_HEADING.fullmatch(heading) or not (is_area or is_variant(name)):
        return name
    return f"{heading} ({name.replace('(', '').replace(')', '')})"


def is_title_case(text: str) -> bool:
    return all(not word[0].islower() or word in _SMALL_WORDS for word in text.split())


def is_sentence(text: str) -> bool:
    return len(text.split()) > 9 or (
        bool(_SENTENCE_WORDS.search(text))
        and not (is_title_case(text) and len(text.split()) < 6)
        and not GENERAL_HEADING.fullmatch(text)
    )


def is_service(name: str) -> bool:
    has_words = (
        re.search(r"[^\W\d_]{2}", name)
        and len(name) <= 100
        and not re.search(r"[?@]|https?:|www\.| (?:an?|the|pay|\w+s over)$", name)
    )
    return bool(has_words) and not (_NOT_A_NAME.fullmatch(name) or is_about_other_money(name) or is_sentence(name))


def is_about_other_money(text: str) -> bool:
    return bool(_NOT_A_SERVICE.search(text))


def likeness_to_a_name(line: str) -> float:
    """For a line with no price. Above 0 it could be a name; a description of a few words scores lower."""
    text = trimmed(line)
    name = split_name(text)[0]
    if (
        not re.search(r"[^\W\d_]{2}", name)
        or is_sentence(name)
        or "?" in name
        or re.search(r"\d{3}\D{0,2}\d{4}|\d\)? (?:reviews|stars)", text)
    ):
        return 0
    score = 5.5 + 1.5 * line.startswith("#") + is_title_case(name) - 0.25 * len(name.split())
    score -= (
        4 * (line.endswith((".", "!")) and len(text.split()) > 2)
        + 3 * bool(_DESCRIBING.match(name))
        + 4 * line.startswith("(")
    )
    return score - 2 * (len(name.split()) > 5) - 2 * ("," in name) - name[0].islower() - 2 * line.startswith("•")


def as_spoken(name: str) -> str:
    """Capitals would be spelt out; short ones, as in MOT, are meant to be."""
    if name.isupper() and any(len(word) > 4 for word in name.split()):
        return name.capitalize()
    return name[:1].upper() + name[1:] if name.split()[0].islower() else name
