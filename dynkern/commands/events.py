from typing import Any

import click

import dynkern
from dynkern.basics.progress import log
from dynkern.basics.wording import Message, Option
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import FILE, option
from dynkern.commands.shell.output import show


@command(ASK, store=False)
@click.argument("paths", nargs=-1, type=FILE, metavar="PATH...")
@option(
    "--normal",
    type=FILE,
    multiple=True,
    metavar="PATH",
    help="Learn what is usual from this file or folder, or add it to the baseline. Repeatable.",
    usual="the files themselves",
)
@option(
    "--baseline",
    type=FILE,
    metavar="FILE",
    help="Remember the camera here, and report only the files that it has not seen.",
)
@option(
    "--ignore",
    multiple=True,
    metavar="X,Y,W,H|MASK.png",
    help="Ignore this rectangle, or what is white in this picture. Repeatable.",
)
@option("--region", metavar="X,Y,W,H", help="Look only at this part of the frame, in pixels.")
@option(
    "--sensitivity", type=float, metavar="X", help="From 0.1 to 10; more events if higher.", usual=1
)
@option("--min-duration", type=float, metavar="SECONDS", help="Leave out shorter events.")
@option("--min-size", type=float, metavar="PIXELS", help="Leave out things whose box is smaller.")
@option("--scores", type=FILE, metavar="FILE.csv", help="Write the score of every half second.")
@option("--save", type=FILE, metavar="DIR", help="Write each event there as an .mp4 clip.")
@option("--digest", type=FILE, metavar="FILE.mp4", help="Join the events into one video.")
@option(
    "--padding", type=float, metavar="SECONDS", help="Shown before and after an event.", usual=1.5
)
@options.output("The timeline: a .png, .svg or .pdf with stills, or an .html with previews.")
@options.form
@option("--fps", type=float, metavar="RATE", help="Of numbered pictures and .npy files.", usual=25)
@options.jobs
@options.timeout
def events(paths: tuple[str, ...] = (), form: str | None = None, **given: Any) -> None:
    """List when and where a fixed camera saw something unusual.

    The files are recordings of one camera, and one long file is enough. Where things are rare,
    every visitor is an event, but weather and light are not. Where things are common, an event is
    one that is unlike the rest. `-` reads a list of files from stdin. No store is used.
    """
    if not paths and not (given.get("baseline") and given.get("normal")):
        raise click.UsageError("Missing argument 'PATH...'.")
    found = dynkern.events(options.with_stdin(paths), **given)
    if not found and not given.get("baseline"):
        log.warning(Message("No events. A higher ", Option("sensitivity"), " finds fainter ones."))
    show(found, form)
