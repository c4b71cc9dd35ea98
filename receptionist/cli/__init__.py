"""The `receptionist` command."""

import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

# Each command's module in this package, and its function.
_FUNCTIONS = {
    "demo": "demo.demo",
    "init": "init.init",
    "models": "models.models",
    "serve": "serve.serve",
    "connect": "going_live.connect",
    "doctor": "going_live.doctor",
    "chat": "chat.chat",
    "assistant": "chat.assistant",
    "users": "users.users",
    "import": "import_file.import_file",
    "business": "business.business",
    "calendars": "calendars.calendars",
    "backup": "database.backup",
    "restore": "database.restore",
    "move-database": "database.move_database",
    "understand": "understand.understand",
    "eval": "evals.evaluate",
    "simulate": "evals.simulate",
}


class _Commands(TyperGroup):
    """Loads only the command that is run: the server's libraries take seconds, which a filter should not wait for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_FUNCTIONS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _FUNCTIONS:
            return None
        module, function = _FUNCTIONS[cmd_name].split(".")
        single = typer.Typer(add_completion=False)
        single.command(cmd_name)(getattr(import_module(f"{__name__}.{module}"), function))
        return typer.main.get_command(single)


app = typer.Typer(cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _describe() -> None:
    """A phone receptionist that a small business runs itself."""


def main() -> None:
    try:
        app()
    except Exception as error:
        if isinstance(error, import_module(f"{__name__}.errors").EXPLAINED):
            sys.exit(str(error))
        raise
