import pytest

from dynkern.basics.text import printable


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\nb\tc", r"a\nb\tc"),
        ("\x1b[31mred\x9b", r"\x1b[31mred\x9b"),
        (b"caf\xe9.mp4".decode(errors="surrogateescape"), r"caf\xe9.mp4"),
        ("clip\u202e4pm.exe", r"clip\u202e4pm.exe"),
        ("\ud800", r"\ud800"),
    ],
)
def test_what_could_act_becomes_an_escape(text, shown):
    assert printable(text) == shown


def test_ordinary_text_is_unchanged():
    text = "C:\\vidéo\u00a0$1 [b] 海 👩\u200d🔬.mp4"
    assert printable(text) == text
