import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.output import show


@command(MEASURE)
@options.form
def kernels(form: str | None = None, store: str | None = None) -> None:
    """List the kernels, their options, and when to choose each."""
    show(dynkern.list_kernels(), form)
