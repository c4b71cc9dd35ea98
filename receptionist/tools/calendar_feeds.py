"""The secret links by which staff subscribe to their own appointments."""

from datetime import timedelta

from sqlalchemy import delete
from sqlmodel import col, select

from receptionist.store import tokens
from receptionist.store.database import UnitOfWork
from receptionist.store.tokens import Token
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool

_LIFETIME = timedelta(days=36_500)


class FeedLink(Arguments):
    staff: Id


@tool
def stop_feed(context: ToolContext, arguments: FeedLink) -> Refused | None:
    if context.actor.is_customer:
        return Refused("not_allowed")
    theirs = (col(Token.purpose) == tokens.FEED, col(Token.subject) == tokens.FEED_SUBJECT + arguments.staff)
    context.work.session.exec(delete(Token).where(*theirs))
    return None


@tool
def reset_feed(context: ToolContext, arguments: FeedLink) -> str | Refused:
    """A new secret, which ends the old one. Only its hash is kept."""
    if context.business.member(arguments.staff) is None:
        return Refused("unknown_staff")
    return stop_feed(context, arguments) or tokens.issue(
        context.work, tokens.FEED, tokens.FEED_SUBJECT + arguments.staff, _LIFETIME
    )


def staff_with_feeds(work: UnitOfWork) -> dict[str, Token]:
    found = work.session.exec(select(Token).where(Token.purpose == tokens.FEED))
    return {token.subject.removeprefix(tokens.FEED_SUBJECT): token for token in found}


def feed_owner(work: UnitOfWork, secret: str) -> str | None:
    token = work.session.get(Token, tokens.digest(secret))
    return token.subject.removeprefix(tokens.FEED_SUBJECT) if token and token.purpose == tokens.FEED else None
