import doctest
import re
from pathlib import Path

import pytest

from dynkern import theory

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["theory.md", "series.md"])
def test_the_examples_print_what_the_page_shows(page):
    results = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert results.attempted > 0
    assert results.failed == 0


def test_the_page_names_every_module():
    words = re.findall(r"\w+", (DOCS / "theory.md").read_text(encoding="utf-8"))
    assert set(theory.__all__) <= set(words)
