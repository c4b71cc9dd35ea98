"""A yes may repeat what it agrees to: "yes, with Maria", "yes, that's Jane Doe"."""

import re
from dataclasses import replace

from receptionist.language.en.answers import YES_OR_NO_QUESTIONS
from receptionist.language.en.terms import find_terms
from receptionist.language.en.text import plain
from receptionist.language.meaning import Context, Understanding


def restated_name(words: str, context: Context) -> str | None:
    name = context.pending_name if context.asked in YES_OR_NO_QUESTIONS else None
    return name if name and plain(name) and f" {plain(name)} " in f" {words} " else None


def news_in(heard: Understanding, context: Context) -> Understanding:
    """`heard`, less the details that were already on the table."""
    return replace(
        heard,
        services=() if set(heard.services) == set(context.pending_services) else heard.services,
        staff=None if heard.staff == context.pending_staff else heard.staff,
        name=None if _is_pending_name(heard.name, context) and not heard.name_spelled else heard.name,
        for_name=None if _is_pending_name(heard.for_name, context) else heard.for_name,
    )


def without_restated(words: str, context: Context) -> str:
    """`words` with "that" for each pending detail. Any other service or person stays, as an unknown word."""
    if name := restated_name(words, context):
        words = re.sub(rf"\b(?:under )?{re.escape(plain(name))}\b", "that", words)
    if context.pending_services:
        services = find_terms(words, context.services, "that", asked=False, people=False)
        if set(services.wanted) == set(context.pending_services):
            words = services.masked
    if context.pending_staff:
        staff = find_terms(words, context.staff, "that", asked=False, people=True)
        if staff.wanted == (context.pending_staff,):
            words = staff.masked
    return words


def _is_pending_name(name: str | None, context: Context) -> bool:
    pending = plain(context.pending_name or "")
    return bool(name and pending) and plain(name or "") in (pending, pending.split()[0])
