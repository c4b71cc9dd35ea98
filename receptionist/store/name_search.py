"""Matching names as people type them: case, accents and apostrophes make no difference."""

import re
import sqlite3
import unicodedata
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Engine,
    LargeBinary,
    String,
    and_,
    case,
    cast,
    event,
    func,
    literal_column,
    or_,
    true,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import col

from receptionist.store.tables import Customer

_IGNORED = "['`\u2018\u2019\u02bb\u02bc\u2032\u0300-\u036f]"
_IGNORED_PATTERN = re.compile(_IGNORED)
# Letters whose accent Unicode does not count as one.
_PLAIN = {"\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00df": "ss", "\u00e6": "ae", "\u0153": "oe"}
_PLAIN_TABLE = str.maketrans(_PLAIN)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    apart = unicodedata.normalize("NFKD", text.replace("\u00b4", ""))
    plain = _IGNORED_PATTERN.sub("", apart).lower().translate(_PLAIN_TABLE)
    return plain if plain.strip() else text


class Folded(FunctionElement[str]):
    """`fold`, inside a query."""

    type = String()
    inherit_cache = True


@compiles(Folded, "sqlite")
def _on_sqlite(element: Folded, compiler: SQLCompiler, **options: Any) -> str:
    """Most names are ASCII, and need no call into Python."""
    (text,) = element.clauses
    is_ascii = func.length(text) == func.length(cast(text, LargeBinary))
    quickly = func.lower(func.replace(func.replace(text, "'", ""), "`", ""))
    return compiler.process(case((is_ascii, quickly), else_=func.fold(text)), **options)


@event.listens_for(Engine, "engine_connect")
def _teach_sqlite(connection: Any) -> None:
    driver = connection.connection.driver_connection
    if isinstance(driver, sqlite3.Connection) and not connection.info.get("folds"):
        driver.create_function("fold", 1, lambda text: text and fold(text), deterministic=True)
        connection.info["folds"] = True


@compiles(Folded, "postgresql")
def _on_postgres(element: Folded, compiler: SQLCompiler, **options: Any) -> str:
    """The unaccent extension would do, but installing it takes rights that a hosted database may not give."""
    (text,) = element.clauses
    apart = func.normalize(func.replace(text, "\u00b4", ""), literal_column("NFKD"))
    plain: Any = func.regexp_replace(apart, _IGNORED, "", "g")
    for letter, usual in _PLAIN.items():
        plain = func.replace(func.replace(plain, letter, usual), letter.upper(), usual)
    return compiler.process(func.lower(plain), **options)


def name_has(word: str) -> ColumnElement[bool]:
    return Folded(col(Customer.name)).contains(fold(word) or word, autoescape=True)


def customer_matches(typed: str) -> ColumnElement[bool]:
    """By any part of a number, or by words of the name or email in any order."""
    if (digits := re.sub(r"[\s().+#-]", "", typed)).isdecimal():
        # A national number's leading zero is not part of the stored one.
        return col(Customer.phone).contains(digits.lstrip("0") or digits)
    in_email = col(Customer.email).icontains
    words = typed.replace(",", " ").split() or typed.split()
    return and_(true(), *(or_(name_has(word), in_email(word, autoescape=True)) for word in words))
