"""The options of every command that draws a figure for a paper."""

import re
from typing import Any

from dynkern.commands.shell.options import Listed, option, together


class Inches(Listed):
    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, float]:
        try:
            width, height = map(float, re.split("[xX×,]", str(super().convert(value, param, ctx))))
        except ValueError:
            self.fail(f"{value!r} is not {self.name} in inches, as in 6x4.5.", param, ctx)
        return width, height


picture = together(
    option("--title", metavar="TEXT", help="The picture's title, which may be empty."),
    option("--figsize", type=Inches("WxH"), help="Its size in inches.", usual="what suits it"),
    option("--dpi", type=int, metavar="N", help="Its dots an inch.", usual=150),
)
