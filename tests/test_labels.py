import unicodedata
from pathlib import Path

import numpy as np
import pytest

from dynkern.basics.errors import InputError, UsageError
from dynkern.io.labels import read_labels

FILES = ["fire/one.mp4", "fire/café.mp4", "sea/three.mp4", "sea/four.mp4"]
CLEAN = "path,label,group\nfire/one.mp4,fire,a\nfire/café.mp4,fire,b\nsea/three.mp4,calm sea,b\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
WINDOWS = ["long.mp4#t=0,4", "long.mp4#t=4,8.5", "short.mp4#t=0,4"]


@pytest.fixture
def read(tmp_path):
    def read(content, clips=FILES, prefix="videos/"):
        file = tmp_path / "labels.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        paths = [str(tmp_path.resolve() / clip.partition("#t=")[0]) for clip in clips]
        return read_labels(str(file), paths, [prefix + clip for clip in clips])

    return read


def joined(rows, separator=","):
    return "\n".join(separator.join(row) for row in rows)


SAME = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": joined(ROWS, ";"),
    "tabs": joined(ROWS, "\t"),
    "sep line": "sep=:\r\n" + joined(ROWS, ":"),
    "spaces": joined(ROWS, " , "),
    "quotes": joined([[f'"{cell}"' for cell in row] for row in ROWS], ";"),
    "header case": CLEAN.replace("path,label,group", "PATH,Label,Group"),
    "other headings": CLEAN.replace("path,label", "File name,Class"),
    "path case": CLEAN.replace("fire/café.mp4", "Fire/CAFÉ.MP4"),
    "label case": CLEAN.replace("fire,b", "Fire ,B") + "sea/three.mp4,calm  SEA,b",
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "title": "Clips, by label; May\n\n" + joined(ROWS, ";"),
    "column order": joined([row[::-1] for row in ROWS]),
    "extra columns": joined([["x", *row, "notes", ""] for row in ROWS]),
    "repeated header": CLEAN + CLEAN,
    "no header": joined(ROWS[1:]),
    "title and no header": "My clips\n" + joined(ROWS[1:], ";"),
    "backslashes": CLEAN.replace("/", "\\").replace("\nsea", "\n.\\sea"),
    "names": CLEAN.replace("path", "clip").replace("\n", "\nvideos/").removesuffix("videos/"),
    "blank label": CLEAN + "sea/four.mp4,,\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_every_layout_reads_the_same(read, content):
    found = read(content)
    assert found.labels == ["fire", "fire", "calm sea", None]
    assert found.groups == ["a", "b", "b", None]
    assert found.unknown == []


REFUSED = {
    "is UTF-16": CLEAN.encode("utf-16"),
    r"not UTF-8 \(line 3\)": CLEAN.encode("cp1252"),
    "is a workbook": b"PK\x03\x04\x14\x00",
    "is empty": "\n",
    "gives no stored clip a label": "path,label\n",
    "no header that names": "path,size\nfire/one.mp4,12\n",
    "names a path column": "7,fire/one.mp4,fire\n",
    "two columns named 'label'": "path,label,Label\nfire/one.mp4,a,b\n",
    "'fire' on line 2 and 'sea' on line 5": CLEAN + "fire/one.mp4,sea,a\n",
    "more cells on line 2": "path,label\nfire/one.mp4,fire, large\n",
    "never closes a quote on line 2": CLEAN.replace("fire,a", '"fire,a'),
    "matches no stored clip: it starts with 'one.mp4'": "path,label\none.mp4,fire\n",
}


@pytest.mark.parametrize(("cause", "content"), REFUSED.items(), ids=REFUSED)
def test_a_refusal_names_its_cause(read, cause, content):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_missing_file_mentions_folders(tmp_path):
    with pytest.raises(InputError, match=r"No such file.*the word folders"):
        read_labels(str(tmp_path / "folder"), ["/a.mp4"], ["a.mp4"])


def test_unknown_clips_are_reported(read):
    assert read(CLEAN + "gone.mp4,fire\n,sea\n").unknown == [
        "gone.mp4",
        "line 6, which has no path",
    ]


def test_two_columns_need_no_header_in_either_order(read):
    assert read("fire;fire/one.mp4\nsea;sea/four.mp4").labels == ["fire", None, None, "sea"]


def test_absolute_paths_and_links(read, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "sea")
    found = read(f"path,label\n{tmp_path}/fire/one.mp4,a\nlink/four.mp4,b\n")
    assert found.labels == ["a", None, None, "b"]


def test_a_real_file_is_not_taken_for_a_clip_of_the_same_name(read, tmp_path):
    (tmp_path / "videos/fire").mkdir(parents=True)
    (tmp_path / "videos/fire/one.mp4").touch()
    found = read("path,label\nvideos/fire/one.mp4,a\nvideos/sea/four.mp4,b\n")
    assert (found.labels, found.unknown) == ([None, None, None, "b"], ["videos/fire/one.mp4"])


def test_a_row_with_a_span_overrules_the_row_for_its_file(read, tmp_path):
    content = 'path,label\n"long.mp4#t=4.00,8.50",b\nlong.mp4,a\n"short.mp4#t=1,2",c\n'
    found = read(content, WINDOWS)
    assert found.labels == ["a", "b", None]
    assert found.groups == [str(tmp_path.resolve() / "long.mp4")] * 2 + [None]
    assert found.unknown == ["short.mp4#t=1,2"]


def test_our_own_output_reads_back(read):
    clips = ["=a.mp4", "b\nc.mp4", "d\udcff.mp4"]
    found = read("clip,label\n'=a.mp4,'-1\nb\\nc.mp4,'tis\nd\\xff.mp4,x\n", clips, prefix="")
    assert found.labels == ["-1", "'tis", "x"]


def test_letter_case_counts_when_it_tells_files_apart(read):
    assert read("path,label\nA.mp4,x\n", ["a.mp4", "A.mp4"]).labels == [None, "x"]
    with pytest.raises(InputError, match=r"'a\.MP4' on line 2, which could be"):
        read("path,label\na.MP4,x\n", ["a.mp4", "A.mp4"])


def test_folders_label_a_link_by_where_it_lies():
    paths = ["/blobs/1", "/data/sea/b.mp4", "/data/sea/b.mp4"]
    found = read_labels("folders", paths, ["fire/a.mp4", "b.mp4#t=0,4", "b.mp4#t=4,8"])
    assert found.labels == ["fire", "sea", "sea"]
    assert found.groups == [None, paths[1], paths[1]]


NAMES = ["b", "a", "long#t=0,4", "long#t=4,8"]
PATHS = ["/b", "/a", "/long", "/long"]
HELD = {
    "list": [7, 0, None, 2],
    "floats with a gap": np.array([7, 0, np.nan, 2]),
    "generator": (value for value in [np.int8(7), 0, "", 2]),
    "bytes": [7, 0, b"", 2],
    "mapping": {"a": 0, Path("/b"): 7, "long#t=4.0,8": 2},
}


@pytest.mark.parametrize("held", HELD.values(), ids=HELD)
def test_numbers_from_python_are_labels_and_come_back_as_numbers(held):
    found = read_labels(held, PATHS, NAMES)
    assert found.labels == ["7", "0", None, "2"]
    assert [found.as_given(label) for label in found.labels] == [7, 0, None, 2]
    assert found.groups == [None, None, "/long", "/long"]


def test_a_mapping_keeps_letter_case_and_reports_unknown_keys():
    held = {"long#t=0,4": "x", "long": "X", "gone": "x"}
    found = read_labels(held, PATHS, NAMES, groups=[1, 1, None, 2], splits={"a": "test"})
    assert (found.labels, found.unknown) == ([None, None, "x", "X"], ["gone"])
    assert (found.groups, found.splits) == (["1", "1", "/long", "2"], [None, "test", None, None])


def test_a_series_goes_by_its_names_or_else_by_its_order():
    pandas = pytest.importorskip("pandas")
    by_name = pandas.Series({"a": "x", "b": "y"})
    assert read_labels(by_name, PATHS, NAMES).labels == ["y", "x", None, None]
    in_order = pandas.Series([1, 2, None, 3], index=[9, 3, 5, 0], dtype="Int64")
    assert read_labels(in_order, PATHS, NAMES).labels == ["1", "2", None, "3"]
    with pytest.raises(UsageError, match="names in another order"):
        read_labels(pandas.Series(["x", "y"], index=[1, 0]), ["0", "1"], ["0", "1"])


@pytest.mark.parametrize(
    ("held", "cause"),
    [
        (["x", "y"], "labels has 2 values for 4 clips"),
        (np.eye(4), r"labels is of shape \(4, 4\)"),
        ([[1]] * 4, "labels holds a list"),
        ({"c": "x"}, "matches no stored clip: it starts with 'c'"),
        ({"a": "x", "/a": "y"}, "gives a both 'x' and 'y'"),
    ],
)
def test_labels_from_python_that_cannot_be_meant_are_refused(held, cause):
    with pytest.raises(UsageError, match=cause):
        read_labels(held, PATHS, NAMES)


def test_the_split_column_is_read(read):
    found = read("path,Split,label\nfire/one.mp4,train,a\nsea/four.mp4,test,b\n")
    assert found.splits == ["train", None, None, "test"]
