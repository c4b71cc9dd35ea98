"""A business's name, address, phone number and answers, in the text of its page."""

import re

import phonenumbers

from receptionist.drafting import amounts
from receptionist.drafting import service_names as names
from receptionist.drafting.draft import Draft, DraftAnswer
from receptionist.drafting.opening_hours import hours_in, mentions_hours

_STREET = re.compile(
    r"(?:\b(?:Unit|Suite|Shop|Level) \w+,? )?(?<![$£€\d.:-])\b\d{1,5}[A-Za-z]?(?:[-/]\d+)?,? "
    r"(?:(?:[A-Z][\w'.]*|\d+(?:st|nd|rd|th)) ){1,4}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court|Ct|Place|Pl|Square|Sq|Terrace"
    r"|Parade|Highway|Hwy|Parkway|Pkwy|Crescent|Close|Row|Hill|Gardens|Mews|Broadway|Circle|Trail|Pike|Plaza|Quay"
    r"|STREET|ROAD|AVENUE|LANE)\b"
)
_POSTCODE = re.compile(
    r"\b(?:[A-Z]{2,3},? \d{4,5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
)
_PHONE = re.compile(r"(?<![\d$£€])\+?\(?\d(?:[ ().-]{0,2}\d){8,13}")
_LIST_WORDS = (
    r"(?i)\b(?:welcome to|price ?list|prices|pricing|(?:services?|treatment) (?:menu|list)|menu"
    r"|fee (?:guide|schedule)|fees|rates|20\d\d)\b"
)
_MENU = re.compile(r"^Home\b.*\b(?:About|Contact|Services|Book)|(?:[|•·].*){3}", re.IGNORECASE)
_NO_BUSINESS = re.compile(r"^gift \w+$|\(|\bfloor$|^(?:find|visit) us", re.IGNORECASE)
_TOPICS = {
    "Is there parking?": r"\bparking\b|\bcar park\b",
    "How can I pay?": r"\b(?:accept|take|pay)\w*\b.*\b(?:cash|cards?|venmo|paypal|visa|transfer)\b"
    r"|\b(?:cash|cards?)\b.*\b(?:only|accepted)\b",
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
    """Of "Lessons | Ann's Piano Studio", the longer part: one word is more often the page than the business."""
    parts = (names.trimmed(re.sub(_LIST_WORDS, "", part)) for part in names.parts_of(title))
    likely = [name for name in parts if names.likeness_to_a_name(name) > 2 and not _NO_BUSINESS.search(name)]
    name = next((each for each in likely if " " in each), next(iter(likely), None))
    if name is None or names.GENERAL_HEADING.fullmatch(name):
        return None
    return name.title().replace("'S", "'s") if name.isupper() else name


def _name(lines: list[str]) -> str | None:
    """The first line that is more than a site's menu, unless it is already the list; or else what leads the address."""
    top = [line for line in lines[:30] if names.parts_of(line) and not _MENU.search(line)]
    first, second = [*(line for line in top if re.search(r"[^\W\d]", line) and "0.00)" not in line), "", ""][:2]
    is_list = amounts.prices_in(first) or "\t" in first or re.search("^Name:|:$", first) or mentions_hours(first)
    heads_a_list = amounts.prices_in(second) and len(first.split()) < 3
    leads = (line[: street.start()] for line in lines if (street := _STREET.search(line)))
    lead = next((each for each in leads if re.search(r"\w \w.*[,|•·-] $", each) and names.is_title_case(each)), "")
    return (None if is_list or heads_a_list else name_in_title(first)) or name_in_title(lead.rstrip(", "))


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
    for at, line in enumerate(lines):  # a street with no usual ending is known by the postcode after it
        if code := _POSTCODE.search(line):
            block = ", ".join([*lines[max(0, at - 2) : at], line[: code.end()]])
            if found := re.search(
                r"(?:^|(?<=[,|•·:] ))(?:(?:Unit|Suite|Shop) )?\d{1,4}[A-Za-z]?,? [A-Z][^$£€|•·]{5,100}$", block
            ):
                return found[0]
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
    sentences = [
        each
        for line in worded
        if names.is_about_other_money(line) or names.is_sentence(line) or not amounts.prices_in(line)
        for each in re.split(r"(?<=[a-z]{3}[.!]) (?=[A-Z])", line)
    ]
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
