import re
import runpy

import numpy as np
import pytest

import dynkern
from dynkern.basics import limits
from dynkern.commands.shell.main import dynkern as group
from dynkern.kernels.table import KERNELS
from dynkern.models.table import MODELS
from dynkern.store.records import CLIP
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def python_in(name):
    return re.findall(r"```python\n(.*?)```", text(name), re.DOTALL)


def test_the_references_are_current():
    for page, write in runpy.run_path(ROOT / "scripts/make_reference.py")["PAGES"].items():
        assert text(f"docs/{page}") == write(), "run scripts/make_reference.py"


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .*pytest.*$", text("README.md"), re.MULTILINE)
    assert command in text(".ci/run").splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_scripts_exist(page):
    content = page.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)(?:#[\w-]+)?\)", content)
    assert [link for link in links if not (page.parent / link).exists()] == []
    scripts = re.findall(r"scripts/\w+\.py", content)
    assert [script for script in scripts if not (ROOT / script).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in text("README.md")


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_headings_that_exist():
    broken = [
        (page.name, target, anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", text(page))
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert broken == []


def test_the_limits_page_has_the_real_limits():
    values = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert [value for value in values if f"{value:,}" not in text("docs/limits.md")] == []


def test_the_format_page_names_all_that_a_segment_holds():
    page = text("docs/store.md")
    arrays = [name for model in MODELS.values() for name in model.names()]
    singly = [name for name in arrays if f"`{name.split('/')[0]}/…`" not in page]
    assert [name for name in (*MODELS, *singly, *CLIP.names) if f"`{name}`" not in page] == []


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(ROOT / "data")
    scope = {}
    for code in python_in("docs/python.md"):
        exec(code, scope)
    assert scope["search"].best_score_ > 0.9
    assert (scope["nearest"], scope["scores"][0]["nn_accuracy"]) == ("pace 0.9", 1)
    [code] = python_in("docs/vectors.md")
    exec(code, scope)
    assert (len(scope["frame"]), scope["nearest"]) == (12, "clip 7")


def test_the_worked_example_adds_a_model_a_kernel_and_a_command(waves, cli, monkeypatch):
    monkeypatch.setattr(group, "commands", dict(group.commands))
    scopes = [{"__name__": "example"} for _ in range(4)]
    for code, scope in zip(python_in("docs/architecture.md"), scopes, strict=True):
        exec(code, scope)
    monkeypatch.setitem(MODELS, "glow", scopes[0]["Glow"])
    monkeypatch.setitem(KERNELS, "glow", scopes[1]["GlowKernel"])
    monkeypatch.setattr(
        dynkern.Collection, "brightness", scopes[2]["BrightnessMixin"].brightness, raising=False
    )
    assert cli("fit", "--jobs", 1).status == 0
    levels = np.array([float(row["level"]) for row in cli("brightness").rows])
    found = dynkern.gram(kernel="glow", distance=True).matrix
    np.testing.assert_allclose(found, abs(levels[:, None] - levels), atol=1e-6)
