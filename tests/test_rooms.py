"""Data moves one way: a room imports only those before it, and no modules import each other."""

import ast
import graphlib
import re
from collections import defaultdict

import pytest

from tests.support import ROOT

ROOMS = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("dynkern/**/*.py")
}


def imports(node):
    """What a module imports, within functions and for types too."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            inner = (f"{child.module}.{alias.name}" for alias in child.names)
            yield from (name if name in MODULES else child.module for name in inner)
        else:
            yield from imports(child)


IMPORTS = {name: set(imports(ast.parse(path.read_text()))) for name, path in MODULES.items()}


def rooms_used_by(room):
    used = (i for name in MODULES if name.split(".")[1:2] == [room] for i in IMPORTS[name])
    return {name.split(".")[1] for name in used if name.startswith("dynkern.")} - {room}


def test_every_module_is_in_a_room_that_the_manual_describes():
    entries = {name.split(".")[1] for name in MODULES if name != "dynkern"}
    assert entries == {*ROOMS, "__main__", "errors"}


@pytest.mark.parametrize("room", ROOMS)
def test_a_room_imports_only_those_before_it(room):
    allowed = {"basics", "linalg"} if room == "theory" else {*ROOMS[: ROOMS.index(room)]}
    assert rooms_used_by(room) - allowed == set()


def test_there_is_no_circle_of_imports():
    # The top package names everything for type checkers, and loads each name on first use.
    own = {name: used & MODULES.keys() for name, used in IMPORTS.items()} | {"dynkern": set()}
    assert len(list(graphlib.TopologicalSorter(own).static_order())) == len(MODULES)


@pytest.mark.parametrize(("library", "room"), [("h5py", "store"), ("click", "commands")])
def test_one_room_alone_knows_a_library(library, room):
    assert {name.split(".")[1] for name, used in IMPORTS.items() if library in used} == {room}


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for name, path in MODULES.items():
        for found in re.findall(r"^class _?(\w+)", path.read_text(), re.MULTILINE):
            homes[found].append(name)
    assert {found: modules for found, modules in homes.items() if len(modules) > 1} == {}
