"""A phone sends a tap on a message as a text that quotes it, with a few words in the phone's own language."""

import re
from collections.abc import Iterator
from itertools import islice

from sqlmodel import col, select

from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import Delivery
from receptionist.store.tables import Conversation, TurnRecord

_QUOTATION = re.compile(
    r"""[“”"„«»「『](.+)[“”"«»」』]|[“"„«「『](.+)|(?<!\w)['\u2018](.+)['\u2019](?!\w)""", re.DOTALL
)
_OPENING = re.compile("[“”\"„«»「『'\u2018]")
_RECENT = 30
_MOST_WORDS_OF_A_PHONE = 7  # "Hat mit einem Sticker auf ... reagiert"
_TELLING_LENGTH = 15  # a long message is quoted only in part


def own_words(work: UnitOfWork, phone: str, body: str) -> str | None:
    """The text without what it quotes of the thread. None for a reaction."""
    # The phone's own words may have quotation marks too, so each opening one is tried.
    starts = [mark.start() for mark in islice(_OPENING.finditer(body), 4)]
    quotations = [found for start in starts if (found := _QUOTATION.match(body, start))]
    if not quotations and len(body) < 2 * _TELLING_LENGTH:
        return body
    for earlier, is_ours in _thread(work, phone):
        whole = _letters(earlier)
        if found := next((each for each in quotations if _quotes(each, whole)), None):
            before, after = body[: found.start()], body[found.end() :]
        elif is_ours and len(whole) >= 2 * _TELLING_LENGTH and earlier in body:
            before, _, after = body.partition(earlier)
        else:
            continue
        rest = f"{before.strip()} {after.strip()}".strip()
        is_a_reply_below = "\n" in after and after.strip() and not _letters(before)
        return rest if is_a_reply_below or len(re.findall(r"[^\W\d]{2,}", rest)) > _MOST_WORDS_OF_A_PHONE else None
    return body


def _quotes(found: re.Match[str], whole: str) -> bool:
    quoted = _letters(found[found.lastindex or 0])
    return bool(quoted) and whole.startswith(quoted) and (quoted == whole or len(quoted) >= _TELLING_LENGTH)


def _thread(work: UnitOfWork, phone: str) -> Iterator[tuple[str, bool]]:
    """The latest texts, each with whether we sent it."""
    sent = select(Delivery.body).where(Delivery.phone == phone).order_by(col(Delivery.updated_at).desc())
    yield from ((body, True) for body in work.session.exec(sent.limit(_RECENT)).all())
    theirs = select(Conversation.id).where(Conversation.channel == "sms", Conversation.phone == phone)
    turns = select(TurnRecord.reply_text, TurnRecord.caller_text).where(col(TurnRecord.conversation_id).in_(theirs))
    for ours, their_own in work.session.exec(turns.order_by(col(TurnRecord.created_at).desc()).limit(_RECENT)).all():
        yield from ((ours, True), (their_own, False))


def _letters(text: str) -> str:
    """Phones change quotation marks, spaces and line breaks."""
    return "".join(filter(str.isalnum, text.casefold()))
