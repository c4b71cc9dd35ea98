import asyncio
import errno
import gc
import io
import json
import logging
import re
import traceback

import pytest

from receptionist.monitoring.logs import InConversation, log_failure, log_handler

PRIVATE = "Ottoline +14155550142"
ours, library = logging.getLogger("receptionist.anything"), logging.getLogger("library")


@pytest.fixture(params=["json", "text"])
def written(request, caplog):
    caplog.set_level(logging.DEBUG)
    stream = io.StringIO()
    handler = log_handler(request.param, stream)
    logging.root.addHandler(handler)
    yield stream.getvalue
    logging.root.removeHandler(handler)
    assert "Ottoline" not in stream.getvalue() and not re.search("555 ?0142", stream.getvalue())


def fail():
    try:
        raise KeyError(PRIVATE)
    except KeyError as cause:
        raise ExceptionGroup(PRIVATE, [OSError(errno.ENOSPC, PRIVATE, PRIVATE)]) from cause


def test_causes_and_groups_are_logged_by_type_and_frames(written):
    try:
        fail()
    except Exception:
        library.exception("It broke")
    assert all(part in written() for part in ("ExceptionGroup", "KeyError", "No space left", "in fail"))


def test_a_librarys_values_and_debugging_are_left_out(written):
    library.debug(PRIVATE)
    library.warning("Refused %s with %d", PRIVATE, 503)
    library.warning(f"Couldn't parse {PRIVATE!r}")
    library.warning("No answer from https://example.com/Ottoline or +1 415 555 0142")
    library.error(ValueError(PRIVATE))
    ours.warning("Sending failed with %s", ValueError(PRIVATE))
    assert all(part in written() for part in ("Refused ... with ... [503]", "Couldn't parse", "with ValueError"))


def test_a_traceback_that_is_already_text_keeps_only_its_frames(written):
    try:
        fail()
    except Exception:
        library.error(traceback.format_exc())
    assert "in fail" in written()


def test_asyncio_does_not_quote_a_lost_tasks_error_or_a_callbacks_arguments(written):
    async def broken():
        fail()

    async def lose_them():
        asyncio.ensure_future(broken())  # noqa: RUF006
        asyncio.get_running_loop().call_soon(int, PRIVATE)
        await asyncio.sleep(0.01)

    asyncio.run(lose_them())
    gc.collect()
    assert "never retrieved" in written() and "Exception in callback" in written()


def test_a_line_break_cannot_forge_a_line(written):
    ours.warning("Refused %s", "/a\nERROR forged")
    assert written().count("\n") == 1


def test_the_conversation_crosses_a_thread_hop_both_ways_and_ends_with_its_block():
    def turn():
        with InConversation("inner"):
            fail()

    async def call():
        with InConversation("outer"):
            await asyncio.to_thread(ours.warning, "In a thread")
        try:
            await asyncio.to_thread(turn)
        except Exception as error:
            log_failure("A turn", error)
        ours.warning("Afterwards")

    handler = log_handler("json", stream := io.StringIO())
    logging.root.addHandler(handler)
    asyncio.run(call())
    logging.root.removeHandler(handler)
    assert [json.loads(line).get("conversation") for line in stream.getvalue().splitlines()] == ["outer", "inner", None]
