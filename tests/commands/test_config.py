from pathlib import Path

import pytest

from dynkern.store.disk import DiskStore
from tests.support import ROOT

CLEAN = '[gram]\nkernel = "trace"\n\n[trace]\nlambda = 0.2\nbackground = false\n'


def gram(cli, content, *flags):
    Path("c.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return cli("gram", "--config", "c.toml", *flags)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        '[Gram]\nKernel = "TRACE"\n[TRACE]\nLambda = "0.2"\nno_background = true',
        'kernel = "trace"\nlambda = 0.2\n--no-background = true\norder = 3',
        CLEAN + "[martin]\nview = 'patches'\n[compound]\nlambda = 5",
    ],
)
def test_ways_of_writing_one_setting(waves, cli, content):
    assert "(trace --lambda 0.2 --no-background)" in gram(cli, content).out


def test_flags_beat_the_file_and_another_kernel_leaves_the_table(waves, cli):
    assert "(trace --lambda 0.5)" in gram(cli, CLEAN, "--lambda", 0.5, "--background").out
    assert "(martin)" in gram(cli, CLEAN, "--kernel", "martin").out


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[fit]\noder = 3", "unknown key 'oder' in [fit]. Did you mean order?"),
        ("[martin]\nlambda = 1", "unknown key 'lambda' in [martin]"),
        ("[traces]", "Did you mean trace?"),
        ("[fit]\norder = 2.5", "wrong order"),
        ("[fit]\norder = [1, 2]", "one value"),
        ("[fit]\ncenter = true\nno-center = true", "twice"),
        ("[trace]\nlambda = 0,2", "line 2"),
        ('store = "data\\new.store"', "its \\n is a control character"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_wrong_file_names_the_cause(waves, cli, content, words):
    result = gram(cli, content)
    assert result.status == 2
    assert words in result.err


@pytest.mark.parametrize(
    ("name", "size", "center"), [("paper", (170, 115), False), ("quick", (32, 24), True)]
)
def test_the_shipped_files(waves, cli, name, size, center):
    options = ["--config", ROOT / f"configs/{name}.toml", "--store", "s"]
    assert cli("fit", "clips/down", *options).status == cli("gram", *options).status == 0
    settings = DiskStore.at("s").manifest().settings
    assert (settings.size, settings.center) == (size, center)


def test_a_kernel_named_by_flag_leaves_out_the_files_other_options(waves, cli):
    content = '[gram]\nkernel = "trace"\nlambda = 0.5\nview = "patches"'
    assert "(martin --view patches)" in gram(cli, content, "--kernel", "martin").out
