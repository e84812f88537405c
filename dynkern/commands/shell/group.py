"""The `dynkern` group, and what all of its commands have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dynkern import __version__
from dynkern.commands.shell.config import Config, Options, read_config
from dynkern.commands.shell.options import FILE, option
from dynkern.compute.machine import at_most

SECTIONS = START, ASK, MEASURE, KEEP = "Start here", "Ask", "Measure and draw", "Keep the store"
OWN_KERNEL_BY_DEFAULT = ("gram", "cluster", "classify", "search", "explore", "outliers")


class CommandGroup(click.Group):
    def section(self, title: str) -> list["Command"]:
        by_name = (command for _, command in sorted(self.commands.items()))
        return [c for c in by_name if isinstance(c, Command) and c.section == title]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title in SECTIONS:
            rows = [(f"{c.name:10}", c.get_short_help_str(64)) for c in self.section(title)]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(cls=CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", message="dynkern %(version)s")
def dynkern() -> None:
    """Tell how alike video clips are by how they move.

    Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some inputs were skipped.
    """


class Command(click.Command):
    """Calls its function with only the options that were given, as flags or in the file."""

    section: str  # the heading under which `dynkern --help` lists it

    def invoke(self, ctx: click.Context) -> Any:
        flags = {name: value for name, value in ctx.params.items() if value not in (None, ())}
        for parameter in self.params:
            # An empty value usually comes from an unset shell variable. Only a title may be empty.
            if flags.get(parameter.name or "") == "" and parameter.name != "title":
                raise click.UsageError(f"{parameter.opts[-1]} is empty. Give it a value.", ctx)
        file = flags.pop("config", None)
        ctx.obj = read_config(Path(file), dynkern.commands, ctx) if file else Config()
        given = ctx.obj.for_command(self, flags.get("kernel")) | flags
        if isinstance(given.get("kernel"), str):
            given = kernel_table(given["kernel"]) | given
        elif "kernel" not in given and file and self.name in OWN_KERNEL_BY_DEFAULT:
            given = kernel_table(store_kernel(given)) | given
        assert self.callback
        with at_most(given.get("jobs")):
            return self.callback(**given)


def store_kernel(given: Options) -> str:
    """The kernel that the store uses when none is named."""
    from dynkern.store.disk import DiskStore

    store = DiskStore.at(given.get("store"))
    return store.manifest().kernel if store.exists() else "blend"


def kernel_table(name: str) -> Options:
    config: Config = click.get_current_context().obj
    return config.tables.get(name, {})


def command(
    section: str, name: str | None = None, *, store: bool = True
) -> Callable[[Callable[..., Any]], click.Command]:
    """Add a command, with `--config` and, if it uses one, `--store` after its own options."""

    def add(function: Callable[..., Any]) -> click.Command:
        made = dynkern.command(name, cls=Command)(function)
        assert isinstance(made, Command)
        made.section = section
        if store:
            usual = "$DYNKERN_STORE, or dynkern.store"
            option("--store", type=FILE, help="The store, or an export of one.", usual=usual)(made)
        help = "Read options from this file. Flags override it."
        option("--config", type=FILE, metavar="FILE.toml", help=help)(made)
        return made

    return add
