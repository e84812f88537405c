"""Write the manual's two references: commands from their --help, and Python from its docstrings."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import dynkern
from dynkern.api import keywords
from dynkern.commands.shell import options
from dynkern.commands.shell.group import SECTIONS
from dynkern.commands.shell.main import dynkern as group

DOCS = Path(__file__).parent.parent / "docs"
WIDTH = 120
SHARED_FLAGS = {
    "fit settings": options.fitting,
    "kernel options": options.kernel_options,
    "resources": options.resources,
}
EVERYWHERE = ("store", "config", "help", "form", "summary")
SHARED_KEYWORDS = {
    "settings": keywords.FitOptions,
    "kernel_options": keywords.KernelOptions,
    "resources": keywords.ResourceOptions,
}


def commands() -> str:
    root = click.Context(group, info_name="dynkern", terminal_width=WIDTH, **group.context_settings)
    shared = {
        title: click.command()(add(lambda: None)).params for title, add in SHARED_FLAGS.items()
    }
    parts = [
        "# Commands",
        "Generated from `--help` by `python scripts/make_reference.py`. Every command takes "
        "`--config FILE.toml` and `--format csv|json`, and each that uses a store takes `--store`. "
        "[Shared options](#shared-options) stand once, at the end.",
    ]
    for command in (command for title in SECTIONS for command in group.section(title)):
        context = click.Context(command, root, info_name=command.name)
        own = [p for p in command.params if p.name not in EVERYWHERE]
        taken = [title for title, params in shared.items() if _names(params) <= _names(own)]
        own = [p for p in own if not any(p.name in _names(shared[title]) for title in taken)]
        pieces = [command.name, *command.collect_usage_pieces(context)[1:]]
        text = " ".join(inspect.cleandoc(command.help).replace("\b", "").split())
        also = f" It takes the {', the '.join(taken)}." if taken else ""
        parts += [f"## {command.name}", f"`dynkern {' '.join(pieces)}`: {text}{also}"]
        parts += _flags(own, context)
    parts.append("## Shared options")
    for title, params in shared.items():
        parts += [f"The {title}:", *_flags(params, root)]
    return "\n\n".join(parts) + "\n"


def _names(params: list[click.Parameter]) -> set[str]:
    return {param.name for param in params}


def _flags(params: list[click.Parameter], context: click.Context) -> list[str]:
    formatter = click.HelpFormatter(width=WIDTH)
    if rows := [p.get_help_record(context) for p in params if isinstance(p, click.Option)]:
        formatter.write_dl(rows, col_max=36)
    return [f"```text\n{formatter.getvalue()}```"] if rows else []


def python() -> str:
    methods = [name for name in _members(dynkern.Collection) if not name.startswith("_")]
    parts = [
        "# Python reference",
        "Generated from the docstrings by `python scripts/make_reference.py`. "
        "[Python](python.md) and [Theory](theory.md) have examples.",
        "## dynkern",
        "These methods of `Collection` are also functions of `dynkern`, which take `store=` in "
        f"place of the Collection: {', '.join(f'`{n}`' for n in methods if n in dynkern.__all__)}.",
    ]
    for name in (name for name in dynkern.__all__ if name not in methods or name == "explore"):
        parts += _entries(name, getattr(dynkern, name))
    parts.append("## Shared keywords")
    described: set[str] = set()
    for title, shared in reversed(SHARED_KEYWORDS.items()):
        hints = {k: v for k, v in shared.__annotations__.items() if k not in described}
        described |= hints.keys()
        notes = (f"- `{name}`: {hint.__metadata__[0]}" for name, hint in hints.items())
        extra = ", which include the resources" if title == "kernel_options" else ""
        parts += [f"`**{title}`{extra}:", "\n".join(notes)]
    for found in pkgutil.iter_modules(dynkern.theory.__path__, "dynkern.theory."):
        if "._" not in found.name:
            module = import_module(found.name)
            parts.append(f"## {found.name}")
            parts += (p for name in module.__all__ for p in _entries(name, getattr(module, name)))
    return "\n\n".join(parts) + "\n"


def _entries(name: str, thing: Any) -> Iterator[str]:
    """A function, or a class and its documented members."""
    if not (inspect.isroutine(thing) or inspect.isclass(thing) or isinstance(thing, property)):
        return
    text, _, arguments = (inspect.getdoc(thing) or "").partition("Args:")
    call, own = _call(thing)
    notes = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", arguments, re.MULTILINE)
    listed = "".join(f"\n- `{key}`: {' '.join(note.split())}" for key, note in notes if key in own)
    yield f"**`{name}{call}`** {_as_markdown(text)}{listed}"
    for member, value in _members(thing).items() if inspect.isclass(thing) else ():
        if not member.startswith(("_", "set_")) and _is_documented(value):
            yield from _entries(f"{name}.{member}", getattr(thing, member))


def _members(kind: type) -> dict[str, Any]:
    """Those that a class defines and, for a Collection, its questions too."""
    bases = kind.__mro__ if kind is dynkern.Collection else [kind]
    return {name: member for base in bases for name, member in vars(base).items()}


def _is_documented(member: Any) -> bool:
    return (inspect.isroutine(member) or isinstance(member, property)) and bool(member.__doc__)


def _call(thing: Any) -> tuple[str, set[str]]:
    """The parameters without their types, the shared ones folded; and the names of the rest."""
    if isinstance(thing, property) or thing is dynkern.Collection or _is_error(thing):
        return "", set()
    signature = inspect.signature(thing)
    own = {n: p.replace(annotation=p.empty) for n, p in signature.parameters.items() if n != "self"}
    folded = []
    for title, shared in SHARED_KEYWORDS.items():
        if shared.__annotations__.keys() <= own.keys():
            own = {name: p for name, p in own.items() if name not in shared.__annotations__}
            folded.append(f"**{title}")
    listed = re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(list(own.values()))))
    return f"({', '.join(filter(None, [listed[1:-1], *folded]))})", set(own)


def _is_error(thing: Any) -> bool:
    return inspect.isclass(thing) and issubclass(thing, Exception)


def _as_markdown(text: str) -> str:
    """Paragraphs run together; formulas and examples keep their layout."""
    blocks = [block for block in text.strip().split("\n\n") if not block.startswith(">>>")]
    laid = [f"\n\n{b}\n\n" if b.startswith(" ") else " ".join(b.split()) + " " for b in blocks]
    return re.sub(r" +\n", "\n", "".join(laid)).replace("\n\n\n\n", "\n\n").rstrip()


PAGES = {"commands.md": commands, "reference.md": python}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), encoding="utf-8")
