"""The types of value that options take, and how each is read from its text."""

import re
from typing import Any

import click


class CommaList(click.ParamType):
    """Several values in one word, separated by commas. A config file may give them as a list."""

    def __init__(self, name: str) -> None:
        self.name = name

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


class IntegerPair(CommaList):
    """Two whole numbers, such as 64x48 or 3/8."""

    def __init__(self, name: str, separators: str, example: str) -> None:
        self.name, self.separators, self.example = name, separators, example

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, int]:
        is_list = isinstance(value, list | tuple)
        text = self.separators[0].join(map(str, value)) if is_list else value
        match = re.fullmatch(rf"\s*(\d+)\s*[{self.separators}]\s*(\d+)\s*", str(text))
        if not match:
            self.fail(f"{value!r} is not {self.name}, as in {self.example}.", param, ctx)
        return int(match[1]), int(match[2])


class Numbers(CommaList):
    """A number, or several separated by commas."""

    def convert(self, value: Any, param: Any, ctx: Any) -> float | tuple[float, ...]:
        words: list[Any] = str(super().convert(value, param, ctx)).split(",")
        numbers = tuple(click.FLOAT(word, param, ctx) for word in words)
        return numbers if len(numbers) > 1 else numbers[0]


class Inches(CommaList):
    """A width and a height, such as 6x4.5."""

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, float]:
        try:
            width, height = map(float, re.split("[xX×,]", str(super().convert(value, param, ctx))))
        except ValueError:
            self.fail(f"{value!r} is not {self.name} in inches, as in 6x4.5.", param, ctx)
        return width, height


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


class KernelName(click.ParamType):
    """A choice among the kernels, whose table loads only once a name has to be checked."""

    name = "NAME"

    def choices(self) -> click.Choice[str]:
        from dynkern.kernels.table import KERNELS

        return choice(*KERNELS)

    def convert(self, value: Any, param: Any, ctx: Any) -> str:
        return self.choices().convert(value, param, ctx)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        return self.choices().shell_complete(ctx, param, incomplete)
