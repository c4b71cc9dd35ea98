"""Turning phrases into words, for the ear or for the eye."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from receptionist.agent.reply import Phrase, phrase
from receptionist.business import Business
from receptionist.language.phrasing import Words

_MOST_STOCK_PARTS = 200  # pairs of a service and a person; each takes a quarter of a second to synthesise


@dataclass(frozen=True)
class Renderer(Words):
    def render(self, said: Phrase) -> str:
        return self(said.key, **said.values)

    def format_field(self, value: Any, format_spec: str) -> str:
        return self.render(value) if isinstance(value, Phrase) else super().format_field(value, format_spec)


def fixed_spoken_phrases(business: Business) -> list[str]:
    """What can be synthesised before anyone rings, the greeting first."""
    renderer = Renderer("spoken", business.country, language=business.language)
    greeting = [phrase("greeting", business=business.name), phrase("disclosure")]
    if business.greeting:
        greeting[0] = phrase("owner_text", text=business.greeting)
    templates = [
        text for value in renderer.phrasing.spoken.values() for text in ([value] if isinstance(value, str) else value)
    ]
    whole_sentences = [text for text in templates if "{" not in text and text.lstrip("¿¡")[0].isupper()]
    openings = [re.split("(?<=[,:.]) ", text)[0] for text in templates if text[0].isupper()]
    answers = [phrase("owner_text", text=entry.answer) for entry in business.faq if entry.answer]
    phrases = [
        *map(renderer.render, greeting),
        *whole_sentences,
        *map(renderer.render, answers),
        *_stock_clauses(business),
        *(text for text in openings if "{" not in text and text[-1] in ",:."),
    ]
    return list(map(business.voice.aloud, phrases))


def _stock_clauses(business: Business) -> list[str]:
    """Offers, read-backs and common answers, less their dates and callers' names. Those are made while these play."""
    renderer = Renderer("spoken", business.country, language=business.language)
    in_mid_sentence = renderer.phrasing.in_mid_sentence
    week = [date(2001, 1, 1) + timedelta(days) for days in range(7)]
    moments = [datetime.combine(day, time(9)) for day in week]
    moments += [datetime.combine(week[0], time(hour, minute)) for hour in range(8, 20) for minute in (0, 15, 30, 45)]
    parts = [
        phrase("part", service=in_mid_sentence(service.name), staff=member.name)
        for service in business.services
        for member in business.staff
    ]
    samples = [phrase("read_booking_unnamed", parts=[part], start=moments[0]) for part in parts[:_MOST_STOCK_PARTS]]
    samples += [
        phrase("understood", services=[phrase("some_service", service=in_mid_sentence(service.name))])
        for service in business.services[:_MOST_STOCK_PARTS]
    ]
    if len(business.services) <= 3:  # a longer list is not read out
        services = [phrase("some_service", service=in_mid_sentence(service.name)) for service in business.services]
        samples.append(phrase("ask_service_from", services=services))
    for start in moments:
        slots = [phrase("slot_full", start=start), phrase("slot_time", start=start)]
        samples += [phrase("on_day", day=start), phrase("now_at", start=start)]
        samples += [phrase(key, slot=slots[0]) for key in ("offer_first", "offer_only", "offer_earliest")]
        samples += [phrase(key, slot=slot) for key in ("offer_middle", "offer_last") for slot in slots]
        samples += [phrase("read_booking_unnamed", parts=parts[:1], start=start)]
    about_a_day = ("open_on", "open_weekday", "closed", "closed_weekday", "day_full")
    answers = [phrase(key, day=day, shifts=[""]) for key in about_a_day for day in moments[:7]]
    answers += [
        phrase("price", service=in_mid_sentence(service.name), price="")
        for service in business.services[:_MOST_STOCK_PARTS]
    ]
    clauses = dict.fromkeys(clause for sample in samples for clause in re.split("(?<=,) ", renderer.render(sample)))
    openings = (re.split("(?<=,) ", renderer.render(answer))[0] for answer in answers)
    clauses |= dict.fromkeys(text for text in openings if not text.endswith(" ."))  # that one lacks its hours
    return [clause for clause in clauses if renderer.phrasing.short_months[0] not in re.findall(r"\b\w{3}", clause)]
