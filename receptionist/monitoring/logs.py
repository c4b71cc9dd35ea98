"""One handler for every logger in the process, and which conversation the running code serves."""

import json
import logging
import sys
import threading
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, TextIO

from receptionist.monitoring import metrics, redacting

log = logging.getLogger(__name__)

_current: ContextVar[str | None] = ContextVar("conversation", default=None)
_TAG = "_in_conversation"


class InConversation:
    """Marks logs and spans as a conversation's. Tasks and `asyncio.to_thread` inherit it."""

    def __init__(self, conversation_id: str | None) -> None:
        self._id = conversation_id

    def __enter__(self) -> None:
        self._token = _current.set(self._id)

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        _current.reset(self._token)
        if error is not None:  # whoever logs it may be on the other side of a thread hop
            vars(error).setdefault(_TAG, self._id)


def current_conversation(error: BaseException | None = None) -> str | None:
    cause = error.__cause__ if error is not None else None
    return getattr(error, _TAG, None) or getattr(cause, _TAG, None) or _current.get()


class _Withheld(Exception):
    """Carries an exception to our formatter. Any other formatter, in a program that embeds us, sees no message."""

    def __init__(self, error: BaseException) -> None:
        super().__init__()
        self.error = error


def log_failure(place: str, error: BaseException) -> None:
    """For a failure that a caller notices. `place` is a metric's label, so it must be one of a fixed few."""
    metrics.FAILURES.labels(place).inc()
    withheld = (_Withheld, _Withheld(error), error.__traceback__)
    log.error("%s failed with %s", place, type(error).__name__, exc_info=withheld)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record))


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        whose = f" [{fields['conversation']}]" if "conversation" in fields else ""
        source = "" if redacting.is_ours(record.name) else f" {record.name}:"
        lines = [f"{fields['time']} {record.levelname}{whose}{source} {fields['message']}"]
        for error in fields.get("errors", ()):
            lines += [f"  {error['type']}", *(f"    {frame}" for frame in error["frames"])]
        return "\n".join(line if line.isprintable() else ascii(line)[1:-1] for line in lines)


class _Handler(logging.StreamHandler[TextIO]):
    def filter(self, record: logging.LogRecord) -> bool:
        """Below warnings, libraries log addresses, headers and bodies."""
        return record.levelno >= logging.WARNING or redacting.is_ours(record.name)

    def handleError(self, record: logging.LogRecord) -> None:
        """The usual report would print the record's arguments."""
        with suppress(OSError):  # the disk may be full, and a caller must still get an answer
            sys.stderr.write(f"A log line from {record.pathname}:{record.lineno} could not be written\n")


def log_handler(log_format: str, stream: TextIO) -> logging.Handler:
    handler = _Handler(stream)
    handler.setFormatter(JsonFormatter() if log_format == "json" else TextFormatter())
    return handler


def configure_logging(log_format: str = "json", level: str = "info") -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[log_handler(log_format, sys.stderr)], force=True)
    keep_one_handler()
    logging.getLogger("receptionist").setLevel(level.upper())
    logging.captureWarnings(True)
    threading.excepthook = lambda failed: log.error("A thread died", exc_info=failed.exc_value)
    sys.unraisablehook = lambda failed: log.warning("An exception was ignored", exc_info=failed.exc_value)


def keep_one_handler() -> None:
    """Some libraries give themselves a handler when they are imported, which would go round our formatter."""
    for logger in list(logging.root.manager.loggerDict.values()):
        if isinstance(logger, logging.Logger):
            logger.handlers.clear()
            logger.propagate = True


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    error = record.exc_info[1] if record.exc_info else None
    error = error.error if isinstance(error, _Withheld) else error
    fields: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "process": record.process,
        "message": redacting.message_of(record),
    }
    if conversation_id := current_conversation(error):
        fields["conversation"] = conversation_id
    if error is not None:
        fields["errors"] = redacting.describe(error)
    elif frames := redacting.printed_frames(record):
        fields["errors"] = [{"type": "unknown", "frames": frames}]
    return fields
