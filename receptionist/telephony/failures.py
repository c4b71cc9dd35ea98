"""Logging a failure without what the caller said."""

import logging
import traceback

log = logging.getLogger(__name__)


def log_failure(place: str, error: BaseException) -> None:
    # An exception's message can quote a number, a name or a transcript, so only its type and frames are logged.
    log.error("%s failed with %s\n%s", place, type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    if isinstance(error, BaseExceptionGroup):
        for cause in error.exceptions:
            log_failure(place, cause)
