"""The Python reference is made from the docstrings, so they must name every keyword."""

import importlib
import inspect
import re

import pytest

from dynkern import theory


def public_callables():
    for module in (importlib.import_module(f"dynkern.theory.{name}") for name in theory.__all__):
        for thing in filter(callable, (getattr(module, name) for name in module.__all__)):
            yield thing
            if inspect.isclass(thing):
                methods = (getattr(thing, name) for name in vars(thing) if name[0] != "_")
                yield from filter(inspect.ismethod, methods)


@pytest.mark.parametrize("function", [*public_callables()], ids=lambda f: f.__qualname__)
def test_keywords_are_typed_and_documented(function):
    parameters = inspect.signature(function).parameters.values()
    keywords = [p for p in parameters if p.kind is p.KEYWORD_ONLY]
    words = set(re.findall(r"\w+", function.__doc__ or ""))
    assert [p.name for p in keywords if p.name not in words or p.annotation is p.empty] == []
    # Only the transformers take open keywords: those of the function that they wrap.
    is_open = any(p.kind is p.VAR_KEYWORD for p in parameters)
    assert is_open == function.__name__.endswith("Transformer")
