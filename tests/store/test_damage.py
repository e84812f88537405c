from pathlib import Path

import numpy as np
import pytest

import dynkern
from tests.support import wave


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[int(at * len(data))] ^= 0x10
    path.write_bytes(data)


def newest():
    return max(Path("dynkern.store/segments").glob("*.h5"))


@pytest.mark.parametrize(
    "harm", [lambda p: flip(p, 0), lambda p: flip(p, 0.6), lambda p: p.write_bytes(b"")]
)
def test_check_finds_damage_and_its_advice_works(waves, cli, harm):
    np.save("clips/new.npy", wave(seed=9))
    dynkern.fit("clips")
    assert cli("check").status == 0
    harm(segment := newest())
    result = cli("check")
    assert result.status == 1
    assert segment.name in result.err
    assert "--repair" in result.err
    assert "12 clips remain" in cli("check", "--repair").out
    assert dynkern.fit("clips").files == 1
    assert "sound, with 13 clips" in cli("check").out
    assert (Path("dynkern.store/damaged") / segment.name).exists()


def test_no_flipped_bit_gives_a_wrong_answer(waves):
    dynkern.export("all.h5")
    path, job = Path("all.h5"), {"store": "all.h5", "kernel": "trace"}
    sound, expected, noticed = path.read_bytes(), dynkern.gram(**job), 0
    for at in np.random.default_rng(0).uniform(size=40) ** 2:
        path.write_bytes(sound)
        flip(path, at)
        try:
            found = dynkern.gram(**job)
        except dynkern.StoreError:
            noticed += 1
            assert dynkern.check(store="all.h5").damaged
        else:
            assert (found.matrix == expected.matrix).all()
            assert found.clips == expected.clips
    assert noticed


def test_a_lost_manifest_is_restored(waves, cli):
    Path("dynkern.store/segments/store.json").write_text("{")
    assert "dynkern check" in cli("list").err
    cli("check", "--repair")
    assert len(cli("list").rows) == 12


def test_clips_lost_with_a_deleted_segment_are_noticed_and_refitted(waves, cli):
    dynkern.compact()
    max(Path("dynkern.store/segments").glob("*.h5"), key=lambda p: p.stat().st_size).unlink()
    result = cli("check")
    assert (result.status, result.err.count("Has lost clips")) == (1, 12)
    assert dynkern.fit("clips").files == 12
    assert cli("check").status == 0
