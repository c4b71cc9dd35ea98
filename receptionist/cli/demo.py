"""`receptionist demo`"""

import errno
import json
import statistics
import textwrap
from pathlib import Path
from typing import Annotated

import httpx
import typer

from receptionist.demo import run_demo
from receptionist.demo.dashboard import serve_dashboard
from receptionist.demo.spoken_call import CALLER_NUMBER, SALON_TIME
from receptionist.simulator import CarrierError, ServerError
from receptionist.speech import SpeechError

_COLORS = {"receptionist": typer.colors.CYAN, "caller": typer.colors.YELLOW}
_LABEL_WIDTH = 14


def demo(
    recording: Annotated[Path, typer.Option(dir_okay=False, help="Where to save the call.")] = Path("demo-call.wav"),
    serve: Annotated[bool, typer.Option("--serve", help="Open a sample salon's dashboard instead.")] = False,
    sip: Annotated[bool, typer.Option("--sip", help="Make the call over SIP and RTP, on loopback.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port for --serve.")] = 8000,
) -> None:
    """Play one spoken call through the real server. Needs no settings and no account."""
    if serve and sip:
        raise typer.BadParameter("--serve makes no call, so it cannot go with --sip.")
    typer.echo("Starting the server for a sample salon. The first run downloads the speech models.")
    if serve:
        _serve(port)
        return
    how = "over SIP, in real time" if sip else "in real time"
    typer.echo(f"At the salon it is {SALON_TIME:%A, %Y-%m-%d, %H:%M}. The call runs {how}.\n")
    try:
        result = run_demo(recording, _print_line, sip)
    except (CarrierError, ServerError, SpeechError, httpx.HTTPError, OSError) as error:
        typer.secho(f"The demo failed. {error}", fg=typer.colors.RED, err=True)
        raise typer.Exit(1) from None

    for text in result.texts:
        typer.echo(f"\nText message to {CALLER_NUMBER}:\n{textwrap.indent(text, '  ')}")
    typer.echo(f"\nGET /api/bookings:\n{json.dumps(result.bookings, indent=2)}\n")
    if result.reply_seconds:
        median = statistics.median(result.reply_seconds)
        typer.echo(f"Median wait for a reply: {median:.2f} s, over {len(result.reply_seconds)} turns.")
    typer.echo(f"Listen to the call: {recording.resolve()}")
    if result.faults:
        typer.secho(f"The booking is wrong. {' '.join(result.faults)}", fg=typer.colors.RED, err=True)
        raise typer.Exit(1)
    typer.secho("The booking is right.", fg=typer.colors.GREEN)


def _serve(port: int) -> None:
    def announce(url: str) -> None:
        typer.echo(f"Dashboard: {url}\nTalk to it: {url}/try\nCtrl+C stops it, and nothing is kept.")

    try:
        serve_dashboard(port, announce)
    except (SpeechError, OSError) as error:
        is_busy = isinstance(error, OSError) and error.errno == errno.EADDRINUSE
        cause = f"Port {port} is in use. Choose another with --port." if is_busy else error
        typer.secho(f"The demo failed. {cause}", fg=typer.colors.RED, err=True)
        raise typer.Exit(1) from None


def _print_line(speaker: str, text: str) -> None:
    label = typer.style(f"{speaker.capitalize()}:".ljust(_LABEL_WIDTH), fg=_COLORS[speaker], bold=True)
    typer.echo(label + ("\n" + " " * _LABEL_WIDTH).join(textwrap.wrap(text, 100 - _LABEL_WIDTH)))
