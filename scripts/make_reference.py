"""Write docs/commands.md from the commands' own --help."""

from pathlib import Path

import click

from dynkern.commands.shell.group import SECTIONS
from dynkern.commands.shell.main import dynkern

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"


def reference() -> str:
    root = click.Context(
        dynkern, info_name="dynkern", terminal_width=100, **dynkern.context_settings
    )
    parts = [
        "# Commands",
        "Generated from `--help` by `python scripts/make_reference.py`.",
        f"```text\n{root.get_help()}\n```",
    ]
    for name in (command.name for title in SECTIONS for command in dynkern.section(title)):
        context = click.Context(dynkern.commands[name], root, info_name=name)
        parts += [f"## {name}", f"```text\n{context.get_help()}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
