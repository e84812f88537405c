"""`--config FILE.toml`: options at the top, in a command's table, or in a kernel's table."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from dynkern.basics.errors import UsageError
from dynkern.basics.text import printable
from dynkern.commands.shell.values import CommaList

Options = dict[str, Any]


@dataclass
class Config:
    top: Options = field(default_factory=dict)
    tables: dict[str, Options] = field(default_factory=dict)

    def for_command(self, command: click.Command, kernel: object) -> Options:
        """A command's options. If a flag names a `kernel`, other kernels' options are dropped."""
        inherited = self.tables.get("fit", {}) if command.name == "explore" else {}
        taken = {parameter.name for parameter in command.params}
        shared = {name: value for name, value in (self.top | inherited).items() if name in taken}
        options = shared | self.tables.get(command.name or "", {})
        if options and isinstance(kernel, str):
            from dynkern.kernels.table import KERNELS, option_names

            unused = {o for name in KERNELS for o in option_names(name)} - {*option_names(kernel)}
            return {name: value for name, value in options.items() if name not in unused}
        return options


def read_config(path: Path, commands: Mapping[str, click.Command], ctx: click.Context) -> Config:
    """Read the file and check every key in it, including those for other commands."""
    from dynkern.kernels.table import KERNELS

    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}. Write key = value once for each option, with a "
            "point in numbers, true and false in lower case, and text in 'single quotes'."
        ) from error
    parser = _TableParser(path, ctx)
    plain = {key: value for key, value in content.items() if not isinstance(value, dict)}
    config = Config(parser.options(plain, "at the top", _top_level(commands)))
    for key in (key for key in content if key not in plain):
        name = _tidy(key)
        if name in config.tables:
            raise UsageError(f"{path} has the table [{name}] twice. Join the two.")
        if name in KERNELS:
            parameters = _of_kernel(name, commands["gram"])
        elif name in commands:
            parameters = commands[name].params
        else:
            remedy = _suggest(name, [*commands, *KERNELS], "Name a command or a kernel.")
            raise UsageError(f"{path} has an unknown table [{key}]. {remedy}")
        config.tables[name] = parser.options(content[key], f"in [{key}]", parameters)
    return config


def _top_level(commands: Mapping[str, click.Command]) -> list[click.Parameter]:
    """Options that mean the same to every command that has them."""
    parameters = (p for command in commands.values() for p in command.params if not p.multiple)
    return [p for p in parameters if p.name not in ("method", "output", "k", "summary")]


def _of_kernel(name: str, gram: click.Command) -> list[click.Parameter]:
    from dynkern.kernels.table import option_names

    return [parameter for parameter in gram.params if parameter.name in option_names(name)]


@dataclass
class _TableParser:
    path: Path
    ctx: click.Context

    def options(self, table: Options, where: str, parameters: Iterable[click.Parameter]) -> Options:
        known = {
            flag.lstrip("-"): (parameter, flag in parameter.secondary_opts)
            for parameter in parameters
            if isinstance(parameter, click.Option) and parameter.name != "config"
            for flag in (*parameter.opts, *parameter.secondary_opts)
        }
        options: Options = {}
        for key, value in table.items():
            if _tidy(key) not in known:
                remedy = _suggest(_tidy(key), known, "Move it to its own table, or drop it.")
                raise UsageError(f"{self.path} has an unknown key {key!r} {where}. {remedy}")
            parameter, negated = known[_tidy(key)]
            if parameter.name in options:
                raise UsageError(f"{self.path} sets {key} twice {where}. Keep one.")
            converted = self.convert(parameter, key, value)
            options[str(parameter.name)] = not converted if negated else converted
        return options

    def convert(self, parameter: click.Option, key: str, value: Any) -> Any:
        """Convert a value as the command line would, so that an order of 2.5 is refused too."""
        try:
            if parameter.multiple:
                values = value if isinstance(value, list) else [value]
                return tuple(parameter.type.convert(str(v), None, self.ctx) for v in values)
            if isinstance(value, str) and (escaped := re.search(r"[\x00-\x1f]", value)):
                raise click.BadParameter(
                    f"its {printable(escaped[0])} is a control character, since a backslash in "
                    "double quotes begins an escape. Put the value in 'single quotes'."
                )
            if isinstance(parameter.type, click.Path) and isinstance(value, str):
                return os.path.expanduser(value)  # noqa: PTH111 (as a shell would, and no more)
            pair = isinstance(value, list) and isinstance(parameter.type, CommaList)
            if isinstance(value, list | dict) and not pair:
                raise click.BadParameter("it takes one value.")
            return parameter.type.convert(value if pair else str(value).strip(), None, self.ctx)
        except click.BadParameter as error:
            raise UsageError(f"{self.path} has a wrong {key}: {error.message}") from error


def _tidy(key: str) -> str:
    return key.strip(" -_").lower().replace("_", "-").replace(" ", "-")


def _suggest(word: str, known: Iterable[str], otherwise: str) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]}?" if close else otherwise
