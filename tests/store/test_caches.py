import numpy as np
import pytest
from numpy.testing import assert_equal

from dynkern.store.caches import memo
from dynkern.store.disk import DiskStore

ARRAYS = {"wide": np.arange(12.0).reshape(3, 4).T, "word": np.array("one"), "none": np.zeros(0)}


@pytest.mark.parametrize("mapped", [False, True])
def test_a_cache_with_any_byte_changed_is_right_or_unused(tmp_path, mapped):
    store, path = DiskStore(tmp_path), tmp_path / "cache" / "some.npz"
    store.cache("some", ARRAYS)
    assert_equal(store.cached("some", mapped=mapped), ARRAYS)
    sound = path.read_bytes()
    for place, byte in enumerate(sound):
        path.write_bytes(sound[:place] + bytes([byte ^ 1 << place % 8]) + sound[place + 1 :])
        if (arrays := store.cached("some", mapped=mapped)) is not None:
            assert_equal(arrays, ARRAYS)
        del arrays


def test_a_memo_outlasts_an_interruption_and_starts_afresh_when_damaged(tmp_path):
    store = DiskStore(tmp_path)

    def interrupted():
        with memo(store, "looks") as looks:
            looks["a b"] = [1.5, "sound"]
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    with memo(store, "looks") as looks:
        assert looks == {"a b": [1.5, "sound"]}
    path = tmp_path / "cache" / "looks.npz"
    path.write_bytes(path.read_bytes().replace(b"1.5", b"2.5"))
    with memo(store, "looks") as looks:
        assert looks == {}


def test_check_names_a_damaged_cache(waves, cli):
    store = DiskStore.at(None)
    store.cache("some", ARRAYS)
    assert "damaged" not in cli("check").err
    path = store.cache_folder / "some.npz"
    path.write_bytes(path.read_bytes().replace(b"(4, 3)", b"(2, 3)"))
    done = cli("check")
    assert (done.status, "some.npz is damaged" in done.err) == (0, True)
