"""Adding up prices, which are the owner's own words. Only plain amounts in one currency have a total."""

import re
from collections.abc import Sequence
from decimal import Decimal

_MONEY = r"[$£€¥₹]|[A-Z]{1,2}\$|[A-Z]{3}|dollars|pounds|euros"
# "1,200" is twelve hundred, and "12,50" twelve and a half. "1.200" could be either, so it is not plain.
_PLAIN = re.compile(
    rf"(?P<before>(?:{_MONEY}) ?)?(?P<whole>\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}})(?:(?P<mark>[.,])(?P<cents>\d\d?))?"
    rf"(?P<after> ?(?:{_MONEY}))?"
)
_NOTHING = ("free", "gratis", "no charge")


def total(prices: Sequence[str | None]) -> str | None:
    """None if any is missing, or is more than an amount, such as "from $60"."""
    amounts = [_PLAIN.fullmatch(price or "") for price in prices if (price or "").lower() not in _NOTHING]
    plain = [amount for amount in amounts if amount]
    currencies = {f"{amount['before'] or ''}{amount['after'] or ''}".strip() for amount in plain}
    if len(plain) < len(amounts) or len(currencies) != 1:
        return None
    value = sum(Decimal(f"{amount['whole'].replace(',', '')}.{amount['cents'] or 0}") for amount in plain)
    figure = f"{value:,.2f}".removesuffix(".00")
    if any(amount["mark"] == "," for amount in plain):
        figure = figure.replace(",", "").replace(".", ",")
    return f"{plain[0]['before'] or ''}{figure}{plain[0]['after'] or ''}"


def quote(prices: Sequence[str | None]) -> str | None:
    """The total, or else the prices side by side. None if any is missing."""
    known = [price for price in prices if price]
    if len(known) < len(prices):
        return None
    return (total(known) if len(known) > 1 else None) or " + ".join(known)


def with_currency(price: str, like: Sequence[str | None]) -> str | None:
    """A bare amount from another system is written as the owner's own prices are. Its zero means that none was set."""
    bare = _PLAIN.fullmatch(price)
    if not bare or bare["before"] or bare["after"]:
        return price or None
    if not price.strip("0.,"):
        return None
    model = next((m for each in like if (m := _PLAIN.search(each or "")) and (m["before"] or m["after"])), None)
    return total([f"{model['before'] or ''}{price}{model['after'] or ''}" if model else price])
