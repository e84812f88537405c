"""The entry point, where every failure becomes a short message and an exit status."""

import gc
import logging
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from dynkern import commands
from dynkern.basics.errors import DynkernError, UsageError
from dynkern.basics.progress import log
from dynkern.commands.shell.group import dynkern
from dynkern.commands.shell.output import Notices, discard_output, set_up_streams, tell

for _module in pkgutil.iter_modules(commands.__path__, "dynkern.commands."):
    import_module(_module.name)  # Importing a module adds its commands to the group.


def main() -> NoReturn:
    set_up_streams()
    log.addHandler(Notices())
    log.setLevel(logging.INFO)
    # A scheduler sends SIGTERM, and a lost terminal SIGHUP. Turning them into SystemExit lets
    # `fit` commit the files that it has finished.
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    status = run(sys.argv[1:])
    gc.freeze()  # Otherwise Python would search all the libraries' objects for garbage on exit.
    sys.exit(status)


def run(arguments: list[str]) -> int:
    try:
        status = dynkern.main(arguments, "dynkern", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "dynkern"
        return _fail(f"{' '.join(error.format_message().split())} See `{path} --help`.", 2)
    except DynkernError as error:
        return _fail(error.message.for_shell, 2 if isinstance(error, UsageError) else 1)
    except (click.Abort, KeyboardInterrupt):
        return _fail("Interrupted. Run the command again to finish it.", 130)
    except OSError as error:
        discard_output(sys.stdout)  # Writing to it may be what failed.
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}. Put that right and try again.", 1)
    except MemoryError:
        return _fail("Out of memory. Lower --memory or --jobs, or use fewer clips.", 1)
    except Exception as error:
        if os.environ.get("DYNKERN_DEBUG"):
            raise
        cause = f"{type(error).__name__}: {error}"
        return _fail(f"dynkern has a fault ({cause}). Set DYNKERN_DEBUG=1 to see where.", 1)
    return status or 0


def _fail(message: str, status: int) -> int:
    tell(f"Error: {message}")
    return status
