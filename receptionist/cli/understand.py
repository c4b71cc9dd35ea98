"""`receptionist understand`."""

import json
import sys

import typer

from receptionist.language.rows import Row, RowError, understand_row

MAX_LINE_BYTES = 1_000_000


def understand() -> None:
    """Show what the agent makes of utterances: JSON Lines in, JSON Lines out.

    A row is {"now": "2027-01-13T10:00", "text": "Friday at two"}, and may have "id", "asked" and "pending".
    """
    failed = False
    for number, line in enumerate(sys.stdin.buffer, start=1):
        if not line.strip():
            continue
        meaning = _answer(line)
        if "error" in meaning:
            failed = True
            meaning["error"] = f"line {number}: {meaning['error']}"
            print(meaning["error"], file=sys.stderr)
        print(json.dumps(meaning), flush=True)
    if failed:
        raise typer.Exit(1)


def _answer(line: bytes) -> Row:
    """A bad row gets a row too, so that the output lines up with the input."""
    if len(line) > MAX_LINE_BYTES:
        return {"error": f"longer than {MAX_LINE_BYTES:,} bytes"}
    try:
        row = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return {"error": "not UTF-8 text"}
    except RecursionError:
        return {"error": "nested too deeply"}
    except ValueError as error:
        return {"error": f"not JSON: {getattr(error, 'msg', error)}"}
    try:
        return understand_row(row)
    except RowError as error:
        known = {"id": row["id"]} if isinstance(row, dict) and "id" in row else {}
        return known | {"error": str(error)}
