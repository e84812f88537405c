"""Write docs/commands.md from the commands' own --help."""

from pathlib import Path

import click

from dynkern.cli.group import SECTIONS
from dynkern.cli.main import dynkern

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
    for name in (name for names in SECTIONS.values() for name in names):
        context = click.Context(dynkern.commands[name], root, info_name=name)
        parts += [f"## {name}", f"```text\n{context.get_help()}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
