"""Which language a customer's page is in, and its words."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from receptionist.business import Business
from receptionist.language.phrasing import phrasing_for, words_of


def for_visitor(business: Business, request: Request) -> Business:
    """In the language that the address names, or else the browser's best liked that the business speaks."""
    liked = (each.strip()[:2].lower() for each in request.headers.get("accept-language", "").split(","))
    wanted = (request.query_params.get("lang"), *liked)
    return business.speaking(next((each for each in wanted if each in business.languages), None))


def other_languages(business: Business, path: str, query: Mapping[str, str]) -> list[tuple[str, str, str]]:
    """The code, the own name and this page's address of each."""
    return [
        (code, str(phrasing_for(code).written["page.language_name"]), f"{path}?{urlencode({**query, 'lang': code})}")
        for code in business.languages
        if code != business.language
    ]


def explained(business: Business, table: str, reason: str) -> str:
    words, key = words_of(business), f"{table}.{reason}"
    return words(key if key in words.phrasing.written else f"{table}.other")


@pass_context
def page_words(context: Context, key: str, /, **values: Any) -> Markup:
    """`t` in a template."""
    safe = {name: escape(value) if isinstance(value, str) else value for name, value in values.items()}
    return Markup(words_of(context["business"])(f"page.{key}", **safe))  # noqa: S704
