"""From pasted text, a web address or a file to a draft."""

import re
from contextlib import closing, suppress
from email.message import Message
from urllib.parse import urldefrag, urljoin, urlsplit

import lxml.html
from lxml import etree

from receptionist.data_transfer.files import SheetError, read_rows
from receptionist.drafting.draft import Draft, DraftError
from receptionist.drafting.lines import clean_lines, is_html, text_of_page
from receptionist.drafting.page_facts import facts_in, name_in_title
from receptionist.drafting.price_list import services_in
from receptionist.drafting.price_tables import columns_of
from receptionist.drafting.schema_org import described_by
from receptionist.drafting.with_model import improved
from receptionist.llm.interface import Client
from receptionist.outside_calendars.http import GuardedHttp
from receptionist.outside_calendars.interface import CalendarError

MOST_BYTES = 3_000_000
MOST_CHARACTERS, MOST_LINES = 100_000, 5000  # of what is to be read, without markup
_SECONDS, _MOST_LINKS = 10, 3
_WORTH_A_VISIT = ("pric|fees|rates", "service|treatment|menu", "contact|hours", "faq")
_PASTE = "Open the page yourself, select all of it, and paste that here."


def draft_from_text(text: str, country: str = "US", model: Client | None = None) -> Draft:
    if is_html(text):
        return _from_pages([_parsed(text.encode(errors="replace"), "utf-8")], country, model)
    first_lines = [line for line in text.splitlines() if line.strip()][:5]
    if any(
        mark in line and "\t" not in line and columns_of(line[:500].replace(mark, "\t").replace('"', ""))
        for line in first_lines
        for mark in ",;"
    ):
        with suppress(SheetError):
            text = _as_text(read_rows(text.encode(errors="replace")))
    return _from_lines(_lines(text), country, model)


def draft_from_file(name: str, data: bytes, country: str = "US", model: Client | None = None) -> Draft:
    if len(data) > MOST_BYTES:
        raise DraftError(f"The file is over {MOST_BYTES // 1_000_000} MB. Keep only the price list in it.")
    if data.startswith(b"%PDF") or name.lower().endswith((".doc", ".docx", ".jpg", ".jpeg", ".png")):
        raise DraftError(
            "Only spreadsheets and text files can be read. Open this one, copy its text, and paste that here."
        )
    try:
        if name.lower().endswith((".txt", ".md", ".html", ".htm")):
            return draft_from_text(data.decode("utf-8-sig"), country, model)
        return _from_lines(_lines(_as_text(read_rows(data))), country, model)
    except UnicodeDecodeError:
        raise DraftError("The file is not UTF-8 text. Open it, copy its text, and paste that here.") from None
    except SheetError as error:
        raise DraftError(str(error)) from None


def is_address(text: str) -> bool:
    return bool(
        re.fullmatch(r"(?:https?://\S+|(?:[\w-]+\.)+[a-z]{2,}(?:[/?]\S*)?)", text.strip()[:2000], re.IGNORECASE)
    )


def draft_from_address(address: str, allow_private: bool, country: str = "US", model: Client | None = None) -> Draft:
    """Reads the page, and up to three of the same site that it links to for prices, hours and questions."""
    address = address.strip()
    if not (allow_private and "://" in address):
        address = "https://" + re.sub(r"(?i)^https?://", "", address)
    with closing(GuardedHttp(allow_private, _SECONDS, most_bytes=MOST_BYTES)) as http:
        pages = [_fetched(http, address)]
        for link in _links(pages[0]):
            with suppress(DraftError):
                pages.append(_fetched(http, link))
    return _from_pages(pages, country, model)


def _fetched(http: GuardedHttp, address: str) -> lxml.html.HtmlElement:
    try:
        reply = http.request("GET", address, headers={"Accept": "text/html"})
    except CalendarError as error:
        raise DraftError(f"That page could not be fetched. {str(error).replace('calendar', 'page')} {_PASTE}") from None
    kind = Message()
    kind["Content-Type"] = reply.headers.get("Content-Type", "text/html")
    if reply.status != 200:
        raise DraftError(f"That page could not be fetched: its server answered {reply.status}. {_PASTE}")
    if "html" not in kind.get_content_type():
        raise DraftError(f"That address is not a web page. {_PASTE}")
    declares_its_own = b"charset" in reply.body[:2048].lower()
    return _parsed(reply.body, kind.get_content_charset(None if declares_its_own else "utf-8"), reply.url)


def _parsed(data: bytes, encoding: str | None, address: str | None = None) -> lxml.html.HtmlElement:
    try:
        return lxml.html.document_fromstring(data, lxml.html.HTMLParser(encoding=encoding), base_url=address)
    except (etree.LxmlError, LookupError):
        raise DraftError(f"That page has nothing that can be read. {_PASTE}") from None


def _links(page: lxml.html.HtmlElement) -> list[str]:
    here = page.base_url
    found: list[str] = []
    for pattern in _WORTH_A_VISIT:
        for link in page.xpath("//a[@href]")[:500]:
            with suppress(ValueError):
                target = urldefrag(urljoin(here, link.get("href"))).url
                is_ours = urlsplit(target)[:2] == urlsplit(here)[:2] and target not in (here, *found)
                if is_ours and re.search(pattern, f"{urlsplit(target).path} {link.text_content()}", re.IGNORECASE):
                    found.append(target)
                    break
    return found[:_MOST_LINKS]


def _from_pages(pages: list[lxml.html.HtmlElement], country: str, model: Client | None) -> Draft:
    described = Draft()
    for page in pages:
        described = described.filled_from(described_by(page))
    titles = pages[0].xpath("//meta[@property='og:site_name']/@content") or pages[0].xpath("//title/text()")
    title = name_in_title("".join(clean_lines(titles[0][:300]))) if titles else None
    read = _from_lines(_lines("\n\n".join(map(text_of_page, pages))), country, model)
    return described.filled_from(Draft(name=title)).filled_from(read)


def _as_text(rows: list[list[str]]) -> str:
    return "\n".join("\t".join(" ".join(cell.replace("|", "/").split()) for cell in row) for row in rows)


def _lines(text: str) -> list[str]:
    if len(text) > MOST_CHARACTERS or len(text.splitlines()) > MOST_LINES:
        limit = f"{MOST_CHARACTERS:,} characters or {MOST_LINES:,} lines"
        raise DraftError(f"That is over {limit}. Paste only the part with your services and hours.")
    return clean_lines(text)


def _from_lines(lines: list[str], country: str, model: Client | None) -> Draft:
    draft = facts_in(lines, country)
    draft.services = services_in(lines)
    if any(each.name.startswith(draft.name or "\n") for each in draft.services):
        draft.name = None
    return improved(draft, lines, model) if model and any(lines) else draft
