"""Messages that name options, worded once for Python and once for the command line.

Message("The SVM has no use for ", Option("k"), ". Drop it, or use ", Option("method", "knn"), ".")

reads `k` and `method='knn'` in Python, and `-k` and `--method knn` in a shell.
"""

import shlex
from dataclasses import dataclass
from typing import Self

SHORT_FLAGS = {"k": "-k", "output": "-o"}


@dataclass(frozen=True)
class Option:
    """An option by its Python keyword, with or without a value."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value!r}"

    @property
    def for_shell(self) -> str:
        word, value = self.name.rstrip("_").replace("_", "-"), self.value
        flag = SHORT_FLAGS.get(word, f"--no-{word}" if value is False else f"--{word}")
        if value is None or isinstance(value, bool):
            return flag
        if isinstance(value, tuple | list):
            return f"{flag} {('x' if word == 'size' else ',').join(map(str, value))}"
        return f"{flag} {shlex.quote(str(value))}"


class Call:
    """A command to run, with its options."""

    def __init__(self, name: str, **options: object) -> None:
        self.name, self.options = name, [Option(*item) for item in options.items()]

    def __str__(self) -> str:
        return f"`dynkern.{self.name}({', '.join(map(str, self.options))})`"

    @property
    def for_shell(self) -> str:
        command = {"list_clips": "list", "list_kernels": "kernels"}.get(self.name, self.name)
        return f"`{' '.join(['dynkern', command, *(o.for_shell for o in self.options)])}`"


Part = str | Option | Call


class Message(str):
    """A string in Python's wording, whose `for_shell` is the same in the command line's."""

    for_shell: str
    names_options: bool

    def __new__(cls, *parts: Part) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.for_shell = "".join(map(for_shell, parts))
        message.names_options = any(isinstance(part, Option) for part in parts)
        return message


def for_shell(part: Part) -> str:
    return part.for_shell if isinstance(part, Option | Call | Message) else part
