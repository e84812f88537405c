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
@click.argument("paths", nargs=-1, required=True, type=FILE, metavar="PATH...")
@option(
    "--normal",
    type=FILE,
    multiple=True,
    metavar="PATH",
    help="Learn what is usual from this file or folder. May be repeated.",
    usual="the files themselves",
)
@option("--region", metavar="X,Y,W,H", help="Look only at this part of the frame, in pixels.")
@option(
    "--sensitivity", type=float, metavar="X", help="From 0.1 to 10; more events if higher.", usual=1
)
@option("--scores", type=FILE, metavar="FILE.csv", help="Write the score of every half second.")
@option("--save", type=FILE, metavar="DIR", help="Write each event there as an .mp4 clip.")
@options.output("The timeline: a .png, .svg or .pdf with stills, or an .html with previews.")
@options.form
@option("--fps", type=float, metavar="RATE", help="Of numbered pictures and .npy files.", usual=25)
@options.jobs
@options.timeout
def events(paths: tuple[str, ...], form: str | None = None, **given: Any) -> None:
    """List when and where a fixed camera saw something unusual.

    The files are recordings of one camera, and one long file is enough. An event is something
    that moves unlike the rest: in speed, size, texture or direction. `-` reads a list of files
    from stdin. No store is used.
    """
    found = dynkern.events(options.with_stdin(paths), **given)
    if not found:
        log.warning(Message("No events. A higher ", Option("sensitivity"), " finds fainter ones."))
    show(found, form)
