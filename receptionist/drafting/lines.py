"""Any source as clean lines. A heading starts with #, a table's cells have tabs between them, and "" parts blocks."""

import re
import unicodedata
from collections.abc import Iterator

import lxml.html
from lxml import etree

_LONGEST_LINE, _LONGEST_PIECE, _MOST_NUMBERS = 1500, 620, 100
# A name that runs on to the next line, as out of a PDF.
_WRAPPED = re.compile(r"( (?:with|and|&|of|or|the|including|plus)(?=\n\t?[^\W\d])|(?m:^)• [^\d\n]+(?=\n[a-z]))\n\t?")
_LOOKALIKES = str.maketrans("\uff04\U0001f4b2\u30fb\uff5c", "$$•|")
_UNSEEN = "//script|//style|//noscript|//template|//svg|//nav|//select|//del|//s|//strike|//head|//comment()"
_BLOCKS = {"p", "div", "br", "li", "dt", "dd", "tr", "summary", "caption", "figcaption", "address", "button", "label"}
_PARTS = {
    "section",
    "article",
    "header",
    "footer",
    "main",
    "aside",
    "ul",
    "ol",
    "dl",
    "table",
    "details",
    "blockquote",
    "hr",
}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "caption"}


def clean_lines(text: str) -> list[str]:
    pieces = (piece for line in unicodedata.normalize("NFC", text).splitlines() for piece in _pieces(line))
    cleaned = "\n".join(map(_clean, pieces))
    return [line[:_LONGEST_LINE] for line in _WRAPPED.sub(r"\1 ", cleaned).split("\n")]


def _pieces(line: str) -> Iterator[str]:
    """A whole list may come as one paragraph. It is cut after a sentence, or else after an item."""
    while len(line) > _LONGEST_PIECE and "\t" not in line[:_LONGEST_PIECE]:
        cuts = (line.rfind(mark, 0, _LONGEST_PIECE) + 1 for mark in (". ", "; ", "|", "•", ", ", " "))
        cut = next((each for each in cuts if each > _LONGEST_PIECE // 4), _LONGEST_PIECE)
        yield line[:cut]
        line = line[cut:]
    yield line[:_LONGEST_LINE]


def _clean(line: str) -> str:
    if len(re.findall(r"\d+", line)) > _MOST_NUMBERS:
        return ""  # no list of prices, and slow to read as one
    line = re.sub(r"[\u2010-\u2013\u2212]", "-", line).replace("\u2014", " - ")
    line = re.sub(r"[\u2018\u2019\u2032]", "'", line).replace("\u2026", "...").translate(_LOOKALIKES)
    line = re.sub(r"~~[^~]*~~|!\[[^\]]*\]\([^)]*\)", "", line)  # Markdown's struck-out text and pictures
    line = re.sub(r"\[([^\]\[]*)\]\([^)]*\)", r"\1", line)
    line = re.sub(
        r"(?: ?• ?){2,}",
        " • ",
        "".join(_plain(character) for character in line).replace("•  ", "• ").replace("  •", " •"),
    )
    if re.fullmatch(r"[-=_*~|:+.\s]*", line):
        return ""
    if line.strip().startswith("|"):
        line = line.strip().strip("|").replace("|", "\t")
    if framed := re.fullmatch(r"(\*\*|__|[=~*-]{2,}|~) ?([^*$£€\t]+?) ?\1:?", line.strip()):
        line = f"# {framed[2]}"
    line = re.sub(r"\*\*|__(?!_)(?<!___)", "", line)
    if "\t" not in line:
        line = re.sub(r"(?:[._·] ?){4,}|-{3,}|(?<=\S) {3,}(?=\S)", "\t", line.strip(" "))  # leaders and columns
    line = re.sub(r" ?\t ?", "\t", re.sub(" +", " ", line)).strip(" ").rstrip("\t")
    return re.sub(r"^(?:[-*>•·+]+ ?(?=[^\d\s])|[-*>•·] |\d{1,2}[.)] (?=\D))\s*(?:• ?)*", "• ", line)


def _plain(character: str) -> str:
    """Pictures and ornaments are only ever bullets or separators."""
    kind = unicodedata.category(character)
    if character in "\t°":
        return character
    if character in "®™©" or kind in ("Cf", "Cs", "Co") or character in "\ufe0e\ufe0f\u20e3":
        return ""
    if kind == "So" or character in "→⇒▪‣◦∙⋅" or (kind == "Sk" and ord(character) > 0xFFFF):
        return " • "
    return " " if kind in ("Zs", "Cc") else character


def is_html(text: str) -> bool:
    return len(re.findall(r"</(?:html|body|div|p|li|td|h\d|span|script|dd)>|<br ?/?>", text, re.IGNORECASE)) > 1


def text_of_page(page: lxml.html.HtmlElement) -> str:
    """What a visitor would read. It takes the unseen parts out of `page`."""
    for unseen in page.xpath(_UNSEEN):
        if unseen.getparent() is not None:
            unseen.drop_tree()
    pieces: list[str] = []
    in_cell, is_first_cell = 0, True
    for event, element in etree.iterwalk(page, ("start", "end")):
        tag, is_start = element.tag, event == "start"
        if tag == "tr" and is_start:
            pieces.append("\n")  # even inside a cell: an old page may leave its cells open
            is_first_cell = True
        elif tag in ("td", "th") and is_start:
            pieces.append("" if is_first_cell else "\t")
            is_first_cell = False
        if tag in ("td", "th") and element.find(".//table") is None and len(element.text_content()) < 400:
            in_cell += 1 if is_start else -1
        elif in_cell:
            pieces.append(" - " if is_start and pieces[-1].strip() and tag in {"small", *_BLOCKS} else "")
        elif tag in _HEADINGS:
            pieces.append(f"\n\f\n{'#' * int(tag[1] if tag != 'caption' else 6)} " if is_start else "\n")
        elif tag in _PARTS or tag in _BLOCKS:
            is_bullet = tag == "li" and is_start and not any(each.tag in _BLOCKS | _HEADINGS for each in element)
            pieces.append("\n\f\n" if tag in _PARTS else "\n• " if is_bullet else "\n")
        elif tag in ("span", "a", "small", "em", "time") and is_start and _follows_a_sibling(element):
            pieces.append(" · ")  # side by side on the page, as a name, its length and its price are
        pieces.append(re.sub(r"\s+", " ", (element.text if is_start else element.tail) or ""))
    lines = (re.sub(" +", " ", line).strip(" ") for line in "".join(pieces).split("\n"))
    return "\n".join(line.replace("\f", "") for line in lines if line.strip(" \t•#"))


def _follows_a_sibling(element: lxml.html.HtmlElement) -> bool:
    before = element.getprevious()
    if before is None or (before.tail or "").strip():
        return False
    is_one_price = re.search(r"(?i)(?:[$£€]|\bfrom)\s*$", before.text_content())
    return not (is_one_price or re.match(r"\s*(?:[/+]|per |[.,]\d|[€$£]\s*$)", element.text_content()))
