"""The optional parts of the install, and the one error for a setting that needs a missing one."""

import shlex
import sys
from importlib import import_module

from receptionist.settings import SettingsError

# Each extra in pyproject.toml that a setting can need, and a module that only it brings.
EXTRAS = {
    "anthropic": "anthropic",
    "caldav": "caldav",
    "google": "google.oauth2",
    "postgres": "psycopg",
    "sip": "baresip",
    "tracing": "opentelemetry.exporter.otlp.proto.http",
}


class MissingExtra(SettingsError):
    def __init__(self, extra: str, needed_by: str) -> None:
        self.problem = f'{needed_by} needs the "{extra}" extra, which is not installed.'
        # This very Python already has the package, so pip adds the extra's libraries and fetches no other copy of it.
        self.cure = f'Run: {shlex.quote(sys.executable)} -m pip install "receptionist[{extra}]"'
        super().__init__(f"{self.problem} {self.cure}")


def require_extra(extra: str, needed_by: str) -> None:
    """`needed_by` begins a sentence, and names the setting: "PostgreSQL in DATABASE_URL"."""
    try:
        import_module(EXTRAS[extra])
    except ModuleNotFoundError:
        raise MissingExtra(extra, needed_by) from None
