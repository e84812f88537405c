"""The written file, without a browser."""

import base64
import re
from importlib.resources import files

import numpy as np
import pytest

from dynkern.render.page import MAX_BYTES, MAX_CLIPS, MAX_PREVIEWS, room_for_passages, write_page
from dynkern.video.previews import PREVIEW_BYTES, THUMBNAIL_BYTES
from tests.page.samples import collection, data_of, with_clips


def written(tmp_path, whole):
    write_page(tmp_path / "page.html", whole)
    return tmp_path / "page.html"


def test_every_asset_is_inside_and_the_policy_forbids_the_network(tmp_path):
    text = written(tmp_path, collection()).read_text(encoding="utf-8")
    for asset in (files("dynkern.render") / "assets" / "explore").iterdir():
        if asset.name.endswith((".css", ".js")):
            assert asset.read_text(encoding="utf-8") in text, asset.name
    policy = re.search(r'Content-Security-Policy"\s+content="(.*?)"', text)[1]
    sources = {word for rule in policy.split("; ") for word in rule.split()[1:]}
    assert policy.startswith("default-src 'none';")
    assert {word for word in sources if not word.startswith("'sha256-")} == {"'none'", "data:"}


def test_the_heatmap_keeps_its_detail_beside_a_far_outlier(tmp_path):
    whole = collection(200)
    D = whole.distances
    D[0, 1:] = D[1:, 0] = 1e6
    D[1, 2] = D[2, 1] = 0
    heatmap = data_of(written(tmp_path, whole))["heatmap"]
    bits = np.unpackbits(np.frombuffer(base64.b64decode(heatmap["codes"]), np.uint8))
    shown = np.array(heatmap["levels"])[bits.reshape(-1, 12) @ 2 ** np.arange(12)[::-1]]
    true = np.array([D[i, j] for i in range(200) for j in range(i)])
    assert shown == pytest.approx(true, rel=0.003, abs=0)


def test_the_typical_clip_is_nearest_to_the_rest_of_its_cluster(tmp_path):
    whole = collection()
    members = [range(cluster, 24, 3) for cluster in range(3)]
    central = [min(m, key=lambda i, m=m: sum(whole.distances[i, j] for j in m)) for m in members]
    assert data_of(written(tmp_path, whole))["typical"] == central


@pytest.mark.parametrize(("count", "preview"), [(MAX_PREVIEWS, PREVIEW_BYTES), (MAX_CLIPS, 0)])
def test_the_largest_pages_are_under_40_mb(tmp_path, count, preview):
    pictures = {"thumbnail": bytes(THUMBNAIL_BYTES), "preview": bytes(preview)}
    long_names = dict.fromkeys(("name", "path"), "f" * 80 + "/" + "n" * 39)
    whole = with_clips(collection(count), lambda index: pictures | long_names)
    size = written(tmp_path, whole).stat().st_size + room_for_passages(whole.clips, []) * 4 / 3
    assert count * (THUMBNAIL_BYTES + preview) < size < MAX_BYTES == 40e6
