import doctest
import importlib
import re
from pathlib import Path

import pytest

from dynkern import theory

PAGE = Path(__file__).parents[2] / "docs" / "library.md"


def test_the_examples_print_what_the_page_shows():
    results = doctest.testfile(
        str(PAGE), module_relative=False, encoding="utf-8", optionflags=doctest.ELLIPSIS
    )
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("module", theory.__all__)
def test_the_page_names_everything_public(module):
    words = set(re.findall(r"\w+", PAGE.read_text(encoding="utf-8")))
    assert set(importlib.import_module(f"dynkern.theory.{module}").__all__) <= words
