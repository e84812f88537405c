"""Folders of the kinds that mislead duplicate finders. They share one store."""

import numpy as np
import pytest

import dynkern
from tests.duplicates.films import (
    black,
    branded,
    by_name,
    encode,
    film,
    fit,
    joined,
    levels,
    noisy,
    outline,
    resized,
    save,
)


def faded(frames):
    return levels(frames * np.minimum(np.arange(len(frames)) / 37, 1)[:, None, None])


def pillared(frames):
    return np.pad(frames[:, :, 16:32], ((0, 0), (0, 0), (16, 16)))


def crossed(frames):
    frames = frames.copy()
    for step in range(44):
        frames[100 + step, 16:21, step : step + 4] = 255
    return frames


def episodes(seed):
    return {f"episode{n}": joined(film(seed, 3), film(seed + n, 7)) for n in (1, 2, 3)}


def cases():
    yield "shared_intro", episodes(10)
    yield "intro_alone", episodes(20) | {"intro": film(20, 3)}
    yield "black_leader", {f"{n}": joined(black(3), film(30 + n, 2)) for n in (1, 2)}
    yield "all_black", {"a": black(4), "b": black(4)[:, :24], "c": black(5)}
    yield "fade_in", {f"{n}": faded(film(40 + n, 3, camera=40)) for n in range(3)}
    yield "pillarbox", {f"{n}": pillared(film(50 + n, 3)) for n in range(3)}
    yield "short_same_camera", {f"{n}": film(60, 1.5, start=1.6 * n) for n in range(3)}
    yield "quiet_camera", {f"{n}": noisy(film(65, 3, spots=0), 8, seed=n) for n in range(2)}
    pieces = {f"piece{n}": film(70 + n, 4) for n in range(3)}
    yield "compilation", pieces | {"reel": noisy(joined(*pieces.values()))}
    copy = noisy(branded(joined(film(81, 3), film(80, 10))), 5)
    yield "logo_and_intro", {"original": film(80, 10), "copy": copy}
    yield "longer_intro", {"original": film(90, 30), "copy": joined(film(91, 8), film(90, 30))}
    yield "excerpt", {"original": film(100, 30), "copy": noisy(film(100, 4, start=17.3))}
    other = joined(film(110, 5), film(111, 2), film(110, 5, start=7))
    yield "cutaway", {"original": film(110, 12), "copy": other}
    other = joined(film(120, 9), film(121, 4))
    yield "other_ending", {"original": film(120, 13), "copy": other}
    short = {"original": film(130, 1), "copy": resized(film(130, 1), (32, 24))}
    yield "very_short", short | {"other": film(131, 1, camera=130)}
    still = film(140, 3, spots=0)
    yield (
        "still",
        {"original": still, "copy": resized(still, (32, 24)), "other": film(141, 3, spots=0)},
    )
    quiet = film(150, 12, spots=0)
    yield "small_event", {"original": quiet, "copy": crossed(quiet)}
    visited = film(155, 8, spots=0)
    visited[75:125, 30:34, 20:23] = 255
    yield "visitor", {"original": film(155, 8, spots=0), "copy": visited}
    yield "chain", {f"link{n}": film(160, 8, start=3 * n) for n in range(4)}
    wide = film(170, 6)
    yield "crop_of_long", {"long": resized(wide[:, 4:32, 5:43], (48, 36)), "wide": wide[25:100]}
    yield (
        "silent_leader",
        {"original": film(180, 4), "copy": noisy(joined(black(1), film(180, 4)), 0.3)},
    )
    twin = joined(film(190, 6), film(191, 2))
    yield "twins", {"long": film(190, 13), "twin1": twin, "twin2": twin}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    for name, films in cases():
        save(folder / name, films)
    frames = film(200, 8, size=(96, 72))
    encode(folder / "other_speed/original.mp4", frames, rate=24)
    encode(folder / "other_speed/copy.mp4", frames, rate=25)
    table = dynkern.duplicates(store=fit(folder, folder / "store"))
    folders = {(row["group"], row["path"].split("/")[-2]) for row in table}
    assert len(folders) == table[-1]["group"], "a group reaches over two cases"
    return lambda case: [row for row in table if f"/{case}/" in row["path"]]


@pytest.mark.parametrize(
    "case",
    [
        *("shared_intro", "black_leader", "all_black", "fade_in", "pillarbox"),
        *("short_same_camera", "quiet_camera"),
    ],
)
def test_different_videos_are_not_grouped(found, case):
    assert found(case) == []


def test_an_opening_joins_one_episode_and_links_no_others(found):
    assert outline(found("intro_alone")) == {"episode1": {"intro": "part"}}


def test_what_a_longer_file_holds_is_a_part_of_it(found):
    assert outline(found("compilation")) == {"reel": {f"piece{n}": "part" for n in range(3)}}
    assert outline(found("excerpt")) == {"original": {"copy": "part"}}
    assert outline(found("longer_intro")) == {"copy": {"original": "part"}}


@pytest.mark.parametrize("case", ["other_speed", "very_short", "still", "silent_leader"])
def test_the_same_footage_is_the_same(found, case):
    rows = found(case)
    assert by_name(rows).keys() == {"original", "copy"}
    assert (rows[1]["relation"], rows[1]["own_seconds"]) == ("same", 0)
    assert "identical" not in rows[1]["note"]


@pytest.mark.parametrize(
    ("case", "own"), [("cutaway", 2), ("other_ending", 4), ("logo_and_intro", 3)]
)
def test_footage_that_the_best_lacks_is_counted(found, case, own):
    _, other = found(case)
    assert (other["relation"], other["own_seconds"]) == ("overlap", pytest.approx(own, abs=0.5))


def test_a_small_event_is_not_given_up_for_an_empty_scene(found):
    for case in ("small_event", "visitor"):
        assert "copy" not in {
            name
            for name, row in by_name(found(case)).items()
            if row["relation"] in ("same", "part")
        }


def test_every_member_shares_most_of_itself_with_the_best(found):
    assert outline(found("chain")) == {"link0": {"link1": "overlap"}, "link2": {"link3": "overlap"}}


def test_picture_that_the_best_has_cropped_away_is_footage(found):
    _, wide = found("crop_of_long")
    assert (wide["relation"], wide["own_seconds"]) == ("overlap", pytest.approx(3, abs=0.3))
    assert "more of the picture" in wide["note"]


def test_identical_files_that_the_best_cannot_replace_have_their_own_group(found):
    assert outline(found("twins")) == {"twin1": {"twin2": "same"}}
    assert [row["note"] for row in found("twins")] == ["tie: identical files", "identical"]
