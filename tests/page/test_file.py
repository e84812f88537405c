"""The written file, without a browser."""

import base64
import json
import re
from importlib.resources import files

import numpy as np
import pytest

from dynkern.render.page import MAX_CLIPS, MAX_PREVIEWS, write_page
from dynkern.video.previews import PREVIEW_BYTES, THUMBNAIL_BYTES
from tests.page.samples import collection, with_clips


def written(tmp_path, whole):
    write_page(tmp_path / "page.html", whole)
    return (tmp_path / "page.html").read_text(encoding="utf-8")


def data_of(text):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])


def test_every_asset_is_inside_and_the_policy_forbids_the_network(tmp_path):
    text = written(tmp_path, collection())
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
    heatmap = data_of(written(tmp_path, whole))["heatmap"]
    shown = np.array(heatmap["levels"])[list(base64.b64decode(heatmap["codes"]))]
    true = np.array([D[i, j] for i in range(200) for j in range(i)])
    assert np.abs(shown - true).max() <= np.ptp(true) / 250
    assert np.median(np.abs(shown / true - 1)) < 0.01


def test_the_typical_clip_is_nearest_to_the_rest_of_its_cluster(tmp_path):
    whole = collection()
    members = [range(cluster, 24, 3) for cluster in range(3)]
    central = [min(m, key=lambda i, m=m: sum(whole.distances[i, j] for j in m)) for m in members]
    assert data_of(written(tmp_path, whole))["typical"] == central


@pytest.mark.parametrize(("count", "preview"), [(MAX_PREVIEWS, PREVIEW_BYTES), (MAX_CLIPS, 0)])
def test_the_largest_pages_are_under_40_mb(tmp_path, count, preview):
    pictures = {"thumbnail": bytes(THUMBNAIL_BYTES), "preview": bytes(preview)}
    long_names = {"name": "n" * 120, "path": "p" * 120, "folder": "f" * 80}
    path = tmp_path / "page.html"
    write_page(path, with_clips(collection(count), lambda index: pictures | long_names))
    assert count * (THUMBNAIL_BYTES + preview) < path.stat().st_size < 40e6
