"""The rows of text in a spreadsheet, whether it was saved as CSV or as an Excel workbook."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Any, NamedTuple

import openpyxl

from receptionist.data_transfer.pacing import paced

MAX_FILE_BYTES = 10_000_000
MAX_ROWS = 50_000
HEADER_WITHIN = 30  # rows, since a report may begin with a title
FORMULA_STARTS = "=+-@\t\r\n\uff1d\uff0b\uff0d\uff20"
# A spreadsheet may pad its export with empty cells, as far as its own last row and column.
_MOST_LINES, _MOST_COLUMNS = 1_100_000, 16_384
_MOST_CELLS = 5_000_000
_MOST_UNPACKED_BYTES = 100_000_000
_SAVE_AS = 'In your spreadsheet choose Save As, then "Excel Workbook (.xlsx)" or "CSV UTF-8".'
# Phones put direction marks and variation selectors round numbers. Joiners stay, since some scripts spell with them.
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_CURRENCY = re.compile(r"[$\u00a3\u20ac\u00a5\u20b9]")


class SheetError(Exception):
    """Nothing in the file can be read; the message gives the cure."""


class Record(NamedTuple):
    line: int
    cells: list[str]


def read_rows(data: bytes) -> list[list[str]]:
    """Every row that is not empty, of a CSV file or of all a workbook's sheets."""
    if is_workbook(data):
        return [record.cells for records in worksheets(data).values() for record in records]
    text = text_of(data)
    separator = max(beginnings(text).items(), key=lambda each: regularity(each[1]))[0]
    return [record.cells for record in csv_records(text, separator, strict_after=0)]


def is_workbook(data: bytes) -> bool:
    if len(data) > MAX_FILE_BYTES:
        raise SheetError(f"The file is over {MAX_FILE_BYTES // 1_000_000} MB. Split it, and import each part.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SheetError(f"This is an old .xls workbook, or one with a password. {_SAVE_AS}")
    return data.startswith(b"PK\x03\x04")


def text_of(data: bytes) -> str:
    try:
        text = data.decode(json.detect_encoding(data))  # UTF-8, or the UTF-16 of Excel's "Unicode Text"
    except UnicodeDecodeError:
        raise SheetError(f"The file is not UTF-8 text. {_SAVE_AS}") from None
    if "\x00" in text:
        raise SheetError(f"The file is not UTF-8 text. {_SAVE_AS}")
    if max(text.count("\n"), text.count("\r")) > _MOST_LINES:
        raise SheetError(f"The file has over {_MOST_LINES:,} lines. Remove the empty ones, or split it.")
    return text


def beginnings(text: str) -> dict[str, list[Record]]:
    """How the file begins under each separator that it might have."""
    return {separator: list(islice(_lines(text, separator, None), HEADER_WITHIN)) for separator in ",;\t|"}


def regularity(records: list[Record]) -> tuple[int, int]:
    """How many rows have the commonest width above one, and that width."""
    widths = Counter(len(record.cells) for record in records if len(record.cells) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 1))


def csv_records(text: str, separator: str, strict_after: int) -> list[Record]:
    """Past the line `strict_after`, a stray quote is an error: it could swallow later rows."""
    return limited(_lines(text, separator, strict_after))


def worksheets(data: bytes) -> dict[str, list[Record]]:
    """The visible sheets that hold anything, by title. A formula gives the value that was saved with it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise SheetError(f"The workbook unpacks to over {_MOST_UNPACKED_BYTES // 1_000_000} MB. Split it.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            budget = iter(range(_MOST_CELLS // 10))
            return {sheet.title: found for sheet in visible if (found := limited(_sheet_rows(sheet, budget)))}
    except SheetError:
        raise
    except Exception:  # openpyxl raises all sorts for a damaged file
        raise SheetError(f"The file is damaged, or is not an Excel workbook. {_SAVE_AS}") from None


def limited(records: Iterable[Record]) -> list[Record]:
    found = list(islice(paced(records), MAX_ROWS + HEADER_WITHIN + 1))
    if len(found) > MAX_ROWS + HEADER_WITHIN:
        raise too_many_rows()
    return found


def too_many_rows() -> SheetError:
    return SheetError(f"The file has over {MAX_ROWS:,} rows. Split it, and import each part.")


def clean(text: str) -> str:
    """Also without the apostrophe, or the ="...", by which exports keep a cell from being calculated."""
    if not text.isascii():  # NFC, or one accented name could become two customers
        text = unicodedata.normalize("NFC", _UNSEEN.sub("", text)).replace("\u00a0", " ").replace("\u202f", " ")
    text = text.strip()
    if len(text) < 2 or text[0] not in "'=":
        return text
    if text[0] == "'" and text[1] in FORMULA_STARTS + "'0123456789":
        return text[1:]
    return wrapped[1] if (wrapped := re.fullmatch(r'="([^"]*)"', text)) else text


def _lines(text: str, separator: str, strict_after: int | None) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            if len(cells := next(reader)) > _MOST_COLUMNS:
                raise SheetError(f"Line {line} has over {_MOST_COLUMNS:,} columns.")
            if any(cells) and any(cells := [cell and clean(cell) for cell in cells]):
                yield Record(line, cells)
        except StopIteration:
            return
        except csv.Error:
            if strict_after is not None and line > strict_after:
                too_long = f"a cell is too long (over {csv.field_size_limit():,} characters)"
                raise SheetError(f'Line {line}: a quotation mark (") is out of place, or {too_long}.') from None


def _sheet_rows(sheet: Any, budget: Iterator[int]) -> Iterator[Record]:
    """`budget` has an item for every ten cells that may still be read."""
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
    for line, row in enumerate(sheet.iter_rows(), 1):
        if line > _MOST_LINES or (row and next(islice(budget, len(row) // 10, None), None) is None):
            raise SheetError(f"The workbook has over {_MOST_CELLS:,} cells or {_MOST_LINES:,} lines. Split it.")
        if any(cells := ["" if cell.value is None else _written(cell) for cell in row]):
            yield Record(line, cells)


def _written(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        value = (value + timedelta(seconds=30)).replace(second=0, microsecond=0)  # a time is stored as a fraction
        return f"{value:%Y-%m-%d}" if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    if isinstance(value, timedelta):
        return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, int | float) and not isinstance(value, bool):
        sign = _CURRENCY.search(re.sub(r"\[\$", "[", cell.number_format or ""))
        if sign:
            return f"{sign[0]}{value:.2f}".removesuffix(".00")
        return f"{value:.15g}"
    return clean(str(value))
