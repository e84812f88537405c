import csv

import dynkern
from tests.support import ROOT

FOLDER = ROOT / "tests/data/awkward"


def test_every_file_has_its_right_outcome_in_one_job(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(FOLDER)
    with (FOLDER / "manifest.csv").open() as file:
        outcomes = {row["file"]: row["expect"] for row in csv.DictReader(file)}
    result = cli("fit", *outcomes, "--store", tmp_path)
    assert result.status == 3
    for name, outcome in outcomes.items():
        notices = [line for line in result.err.splitlines() if f" {name}:" in f" {line}"]
        expected = {"refuse": [True], "partial": [False]}.get(outcome, [])
        assert [line.startswith("Skipped") for line in notices] == expected, name

    for kernel in ("blend", "trace", "martin"):
        found = dynkern.gram(store=tmp_path, kernel=kernel, distance=True)
        distance = dict(
            zip(found.clips, found.matrix[found.clips.index("reference.mp4")], strict=True)
        )
        far = [
            n
            for n in outcomes
            if outcomes[n] == "same" and distance[n] >= distance["other_content.mp4"]
        ]
        assert far == [], kernel
