"""The `receptionist` command."""

import sys

import typer

from receptionist.business import BusinessError
from receptionist.cli.chat import chat
from receptionist.cli.demo import demo
from receptionist.cli.init import init
from receptionist.cli.serve import serve
from receptionist.settings import SettingsError
from receptionist.speech import SpeechError
from receptionist.store.database import DatabaseError

app = typer.Typer(
    help="A phone receptionist that a small business runs itself.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, init, serve, chat):
    app.command()(command)


def main() -> None:
    try:
        app()
    except (BusinessError, DatabaseError, SettingsError, SpeechError) as error:
        sys.exit(str(error))
