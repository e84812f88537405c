"""Commands that make a matrix, a picture, a page or a video."""

import sys
from typing import Any

import click

import dynkern
from dynkern.cli import options, storing
from dynkern.cli.group import command
from dynkern.cli.options import FILE, choice, option, switch
from dynkern.cli.output import SOME_SKIPPED, say, show, show_rows
from dynkern.progress import log
from dynkern.settings import METHODS

SHOWN_CLIPS = 12  # a larger matrix is printed only on request
CURRENT = "that of the last `gram`, or blend"


@command()
@options.kernel()
@switch("--distance", help="Give distances instead of kernel values.")
@options.against
@options.scheduler
@options.output("A .csv, .npy, .npz or .h5 file. An .h5 is streamed, and resumes after a kill.")
@option("--format", "form", type=choice("table", "csv", "json"), help="Print the matrix.")
def gram(form: str | None = None, **given: Any) -> None:
    """Compute the kernel or distance matrix.

    It becomes the current matrix, which `heatmap` and `embed` draw. One made with --against
    does not, and is printed unless it goes to a file.
    """
    result = dynkern.gram(**given)
    rows, columns = result.matrix.shape
    what = f"{rows:,} x {columns:,} {'distances' if given.get('distance') else 'kernel values'}"
    small = sys.stdout.isatty() and max(rows, columns) <= SHOWN_CLIPS
    printed = form or ("output" not in given and (small or "against" in given))
    if printed and form != "table" and (form or not sys.stdout.isatty()):
        show_rows(["clip", *result.against], result._rows(), form)
    elif printed:  # names as headings would be far too wide
        numbered = ([number, *row] for number, row in enumerate(result._rows(), 1))
        show_rows(["", "clip", *map(str, range(1, columns + 1))], numbered, "table")
    tell = log.info if printed else say
    if "output" in given:
        tell(f"Wrote {given['output']}: {what} ({result.kernel}).")
    elif not printed:
        tell(f"Computed {what} ({result.kernel}). See them with `heatmap`, `embed` or -o FILE.")


@command()
@option("--sort", type=choice("name", "cluster"), help="Order of the clips.", usual="name")
@options.labels
@options.output("A .png, .svg or .pdf file.", "heatmap.png")
@options.kernel(CURRENT)
def heatmap(output: str = "heatmap.png", **given: Any) -> None:
    """Draw the current distances, dark where clips are close."""
    dynkern.heatmap(output=output, **given)
    say(f"Wrote {output}.")


@command()
@option("--method", type=choice(*METHODS), help="How to lay the clips out.", usual="lle")
@option(
    "--neighbors", type=int, metavar="N", help="Size of a neighbourhood, for lle, isomap and tsne."
)
@option("--dim", type=int, metavar="N", help="Dimensions of the map.", usual=2)
@options.labels
@options.output("A .png, .svg or .pdf picture, or a .csv of coordinates.", "embedding.png")
@option(
    "--format", "form", type=choice("table", "csv", "json"), help="Print the coordinates instead."
)
@options.exact
@options.kernel(CURRENT)
def embed(output: str | None = None, form: str | None = None, **given: Any) -> None:
    """Draw a map of the current distances, with thumbnails."""
    output = output or (None if form else "embedding.png")
    table = dynkern.embed(output=output, **given)
    if form:
        show(table, form)
    if output:
        (log.info if form else say)(f"Wrote {output}.")


@command()
@click.argument("paths", nargs=-1, type=FILE, metavar="[PATH]...")
@options.output("The page to write.", "explore.html")
@options.labels
@options.fitting
@storing.timeout
@options.kernel()
def explore(paths: tuple[str, ...] = (), output: str = "explore.html", **given: Any) -> int:
    """Fit what is new, and write one page that shows it all.

    The page holds a map, moving previews, neighbours, duplicates and outliers. It opens offline
    and needs neither the videos nor the store.
    """
    report = dynkern.explore(storing.with_stdin(paths), output=output, **given)
    if paths:
        log.info(storing.summary(report))
    say(f"Wrote {output}. Open it in a browser.")
    return SOME_SKIPPED if report.skipped else 0


@command()
@click.argument("clip", type=FILE)
@options.output("A .mp4, .webm, .avi, .gif or .npy file.", "synth.mp4")
@option("--frames", type=int, metavar="N", help="Length of the video.", usual=120)
@option("--scale", type=int, metavar="N", help="Enlarge the video N times.", usual=1)
@option("--seed", type=int, metavar="N", help="Seed of the noise that drives it.", usual=0)
def synth(clip: str, output: str = "synth.mp4", **given: Any) -> None:
    """Play new video from a clip's model, to see what it has learnt."""
    dynkern.synth(clip, output=output, **given)
    say(f"Wrote {output}.")


@command()
@options.form
def kernels(form: str | None = None, store: str | None = None) -> None:
    """List the kernels, their options, and when to choose each."""
    show(dynkern.list_kernels(), form)
