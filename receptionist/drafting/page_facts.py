"""A business's name, address, phone number and answers, in the text of its page."""

import re

import phonenumbers

from receptionist.drafting import amounts
from receptionist.drafting import service_names as names
from receptionist.drafting.draft import Draft, DraftAnswer
from receptionist.drafting.opening_hours import hours_in, mentions_hours

_STREET = re.compile(
    r"(?:\b(?:Unit|Suite|Shop|Level) \w+,? )?(?<![$£€\d.:-])\b\d{1,5}[A-Za-z]?(?:[-/]\d+)?,? (?:(?:[A-Z][\w'.]*|\d+(?:st|nd|rd|th)) ){1,4}"
    r"(?i:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court|Ct|Place|Pl|Square|Sq|Terrace|Parade|Highway|Hwy"
    r"|Parkway|Pkwy|Crescent|Close|Row|Hill|Gardens|Mews|Broadway|Circle|Trail|Pike|Plaza|Quay|Walk|Yard)\b"
)
_POSTCODE = re.compile(
    r"\b(?:[A-Z]{2,3},? \d{4,5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
)
_PHONE = re.compile(r"(?<![\d$£€])\+?\(?\d(?:[ ().-]{0,2}\d){8,13}")
_LIST_WORDS = r"(?i)\b(?:welcome to|price ?list|prices|pricing|(?:services?|treatment) (?:menu|list)|menu|fee (?:guide|schedule)|fees|rates|20\d\d)\b"
_TOPICS = {
    "Is there parking?": r"\bparking\b|\bcar park\b",
    "How can I pay?": r"\b(?:accept|take|pay)\w*\b.*\b(?:cash|cards?|venmo|paypal|visa|transfer)\b|\b(?:cash|cards?)\b.*\b(?:only|accepted)\b",
    "What is your cancellation policy?": r"\bcancel|\bno[- ]shows?\b",
    "Do you take insurance?": r"\binsurance\b|\binsurers\b|\bhealth funds?\b",
    "Do you take walk-ins?": r"\bwalk[- ]ins?\b",
    "Do I need to pay a deposit?": r"\bdeposit\b",
    "Do you sell gift cards?": r"\bgift (?:cards?|vouchers?|certificates?)\b",
    "Is there wheelchair access?": r"\bwheelchair|\bstep-free\b",
    "Which areas do you cover?": r"\b(?:we (?:serve|cover)|serving|service area|areas covered)\b",
}


def is_contact_line(line: str) -> bool:
    return bool(_STREET.search(line) or _POSTCODE.search(line) or _PHONE.search(line))


def facts_in(lines: list[str], country: str) -> Draft:
    return Draft(
        name=_name(lines),
        address=_address(lines),
        phone=_phone(lines, country),
        hours=hours_in(lines),
        answers=_answers(lines),
    )


def name_in_title(title: str) -> str | None:
    for part in names.parts_of(title):
        name = names.trimmed(re.sub(_LIST_WORDS, "", part))
        if names.likeness_to_a_name(name) > 2 and not names.GENERAL_HEADING.fullmatch(name):
            return name.title().replace("'S", "'s") if name.isupper() else name
    return None


def _name(lines: list[str]) -> str | None:
    """The first line, unless it is already the list or one of its headings."""
    first, second = [*filter(None, lines), "", ""][:2]
    is_list = amounts.prices_in(first) or first.count("\t") or first.count("|") > 2 or mentions_hours(first)
    heads_a_list = amounts.prices_in(second) and len(first.split()) < 2
    return None if is_list or heads_a_list else name_in_title(first)


def _address(lines: list[str]) -> str | None:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if street := _STREET.search(line):
            text = re.split(
                r"[|•·\t(]| - |(?<=[a-z]{4})\. |,? (?i:tel|phone|call|open)\b|,? (?!upon|on )[a-z]+ ",
                line[street.start() :],
            )[0]
            if code := _POSTCODE.search(text):
                text = text[: code.end()]
            elif (code := _POSTCODE.search(following)) and code.end() < 50:
                text = f"{text.rstrip(', ')}, {following[: code.end()]}"
            return names.trimmed(_PHONE.split(text)[0])[:200]
    return None


def _phone(lines: list[str], country: str) -> str | None:
    for line in lines:
        if _PHONE.search(line):
            for found in phonenumbers.PhoneNumberMatcher(line, country, phonenumbers.Leniency.POSSIBLE):
                if not re.search(r"(?i)fax\W*$", line[: found.start]) and _PHONE.search(found.raw_string):
                    return str(found.raw_string)
    return None


def _answers(lines: list[str]) -> list[DraftAnswer]:
    """The page's own questions, and then its sentences on what callers often ask. An answer is always its own words."""
    worded = [re.sub(r"^[#•\s]*(?:[QA][:.)] )?", "", line).replace("\t", " ") for line in lines if line]
    answers = []
    for line, following in zip(worded, [*worded[1:], ""], strict=False):
        asked = re.match(
            r"((?:Do|Does|Can|Is|Are|How|What|Where|When|Will|Should|Which|Who)\b[^?.]{5,150}\?) ?(?:A: )?(.*)",
            line,
            re.IGNORECASE,
        )
        answer = asked and (asked[2] or following)
        if (
            asked
            and answer
            and len(answer) <= 600
            and "?" not in answer
            and (answer.endswith((".", "!")) or len(answer.split()) > 5)
        ):
            answers.append(DraftAnswer(question=asked[1], answer=answer))
    covered = " ".join(f"{each.question} {each.answer}" for each in answers)
    sentences = [each for line in worded for each in re.split(r"(?<=[a-z]{3}[.!]) (?=[A-Z])", line)]
    for question, pattern in _TOPICS.items():
        said = [
            each
            for each in sentences
            if re.search(pattern, each, re.IGNORECASE)
            and 3 <= len(each.split()) < 50
            and "?" not in each
            and each not in covered
            and (each.endswith((".", "!")) or not names.is_title_case(each))
        ]
        if said:
            answers.append(
                DraftAnswer(question=question, answer=" ".join(each.rstrip(".!") + "." for each in said[:2])[:600])
            )
    return answers
