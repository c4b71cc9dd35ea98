"""Finding the table in a file of any kind: its headings, its columns and its rows."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from receptionist.business import Business
from receptionist.data_transfer import files
from receptionist.data_transfer.cards_and_events import REPEATS_RUN_FOR, card_records, event_records
from receptionist.data_transfer.columns import FIELDS, NAME_FIELDS, Column, field_headed, guess_fields, is_data
from receptionist.data_transfer.files import Record, SheetError
from receptionist.data_transfer.matching import Choices, Vocabulary, key_of

MOST_COLUMNS = 300
_VALUES_KEPT = 40
_NOTHING = {"", "-", "--", "\u2013", "\u2014", "n/a", "#n/a", "null", "none", "nan"}


@dataclass(frozen=True)
class Sheet:
    columns: list[Column]
    records: list[Record]
    width: int  # of the headings
    has_appointments: bool
    titles: list[str]  # of a workbook's sheets, with this one first
    notes: list[str]

    @property
    def problem(self) -> str:
        """What the owner has to say about the columns before any row can be read."""
        used = [column for column in self.columns if column.field != "ignore"]
        if not any(column.field in NAME_FIELDS for column in used):
            return 'No column is headed "name". Say which column holds the customers\' names.'
        twins = Counter((column.field, key_of(column.heading)) for column in used if column.guess == column.field)
        if twice := [column for column in used if column.heading and twins[column.field, key_of(column.heading)] > 1]:
            return f'There are two columns headed "{twice[0].title}". Choose one to leave out.'
        fields = Counter(column.field for column in used)
        if several := [each for each in ("service", "staff", "date", "time", "end", "status") if fields[each] > 1]:
            return f'Two columns are chosen as "{FIELDS[several[0]]}". Choose one to leave out.'
        return ""


def read_sheet(data: bytes, business: Business, choices: Choices, now: datetime) -> Sheet:
    records, titles, notes = _records(data, business, choices.sheet, now)
    if not records:
        raise SheetError('The file is empty. It needs a column headed "name", and a row for each customer.')
    at = _header_among(records)
    header = records[at].cells if at >= 0 else []
    rows = [record for record in records[at + 1 :] if record.cells != header]
    if len(rows) > files.MAX_ROWS:
        raise files.too_many_rows()
    if not rows:
        raise SheetError("The file has a header, but no rows under it.")
    # A workbook's cells cannot slip sideways as a CSV file's can, so a column without a heading is still a column.
    width = max(len(header), *(len(row.cells) for row in rows)) if titles or not header else len(header)
    columns = _columns(header + [""] * (width - len(header)), rows)
    has_appointments = guess_fields(columns, _chosen(columns, choices), Vocabulary(business))
    return Sheet(columns, rows, width, has_appointments, titles, notes)


def cell_of(record: Record, column: Column) -> str:
    cell = record.cells[column.index] if column.index < len(record.cells) else ""
    return "" if len(cell) < 5 and cell.lower() in _NOTHING else cell


def _records(
    data: bytes, business: Business, wanted: str | None, now: datetime
) -> tuple[list[Record], list[str], list[str]]:
    if files.is_workbook(data):
        sheets = files.worksheets(data)
        if wanted and wanted not in sheets:
            raise SheetError(f'The workbook has no sheet "{wanted[:60]}" with rows. It has {", ".join(sheets)}.')
        title = wanted or max(sheets, key=lambda each: _best_header(sheets[each])[0], default="")
        others = [each for each in sheets if each != title]
        notes = [f'Only the sheet "{title}" is read. The workbook also has {", ".join(others)[:300]}.'] * bool(others)
        return sheets.get(title, []), [title, *others], notes
    text = files.text_of(data)
    if re.match(r"\s*BEGIN:VCARD", text, re.IGNORECASE):
        return card_records(text), [], []
    if re.match(r"\s*BEGIN:VCALENDAR", text, re.IGNORECASE):
        note = f"An event that repeats is imported date by date, up to {now + REPEATS_RUN_FOR:%B %Y}."
        return event_records(text, business, now), [], [note] * bool(re.search(r"\nRRULE:(?!FREQ=YEARLY)", text))
    beginnings = files.beginnings(text)
    separator = max(beginnings, key=lambda each: _likelihood(beginnings[each]))
    early = beginnings[separator]
    at = _header_among(early) if early else -1
    return files.csv_records(text, separator, strict_after=early[at].line if at >= 0 else 0), [], []


def _likelihood(records: list[Record]) -> tuple[int, ...]:
    """Of a separator. A lone heading such as "name" is the same under each, and then the comma is taken."""
    known, at = _best_header(records)
    return (known, len(records[at].cells)) if known else (0, *files.regularity(records))


def _best_header(records: list[Record]) -> tuple[int, int]:
    """How many fields the best of the early rows names, and its place."""
    best = (0, 0)
    for at, record in enumerate(records[: files.HEADER_WITHIN]):
        fields = {found[0] for cell in record.cells[:MOST_COLUMNS] if cell and (found := field_headed(cell))}
        if len(fields) > best[0] and (fields & NAME_FIELDS or len(fields) > 1):
            best = (len(fields), at)
    return best


def _header_among(records: list[Record]) -> int:
    """Its place, or -1 where there is none. Unknown headings are the first row that is about as full as the rest."""
    known, at = _best_header(records)
    if known:
        return at
    filled = [sum(map(bool, record.cells)) for record in records[: files.HEADER_WITHIN]]
    at = next(at for at, count in enumerate(filled) if 2 * count > max(filled))
    return -1 if is_data(records[at].cells) else at


def _columns(header: list[str], rows: list[Record]) -> list[Column]:
    filled = {index for row in rows for index, cell in enumerate(row.cells[: len(header)]) if cell}
    kept = [index for index, heading in enumerate(header) if heading or index in filled]
    if len(kept) > MOST_COLUMNS:
        raise SheetError(f"The file has over {MOST_COLUMNS} columns. Remove those that you do not need.")
    uses = Counter(key_of(header[index]) for index in kept)
    columns = []
    for index in kept:
        heading = header[index]
        is_own_name = heading and uses[key_of(heading)] == 1 and not heading.isdecimal() and len(heading) <= 100
        column = Column(index, heading, heading if is_own_name else str(index + 1), [])
        values = list(dict.fromkeys(row.cells[index] for row in rows if index < len(row.cells))) * (index in filled)
        spread = values[:: max(1, len(values) // _VALUES_KEPT)]
        column.values = [value[:200] for value in spread if value.lower() not in _NOTHING]
        columns.append(column)
    return columns


def _chosen(columns: list[Column], choices: Choices) -> dict[int, str]:
    by_label = {str(column.index + 1): column for column in columns} | {key_of(c.label): c for c in columns}
    chosen = {}
    for label, field in choices.columns.items():
        if key_of(label) not in by_label:
            labels = ", ".join(column.label for column in columns)[:600]
            raise SheetError(f'The file has no one column "{label[:60]}". Give its number, or one of: {labels}.')
        if field not in FIELDS:
            raise SheetError(f'A column cannot hold "{field[:60]}". Choose from {", ".join(FIELDS)}.')
        chosen[by_label[key_of(label)].index] = field
    return chosen
