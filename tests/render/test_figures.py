import io
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread, imsave
from matplotlib.text import Text
from scipy.spatial.distance import pdist

from dynkern.basics.errors import UsageError
from dynkern.render import confusion, heatmap, placement, scatter
from dynkern.render.figures import Canvas
from dynkern.render.legend import styles_of
from dynkern.render.lettering import short_names

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # such as a missing glyph

ODD = [r"$\frac$", "_hidden", "two\nlines\x1b", "caf\udce9", "海\U000e0fff<&"]
SHOWN = {r"$\frac$", "_hidden", r"two\nlines\x1b", r"caf\xe9"}
LINE = np.abs(np.arange(5.0)[:, None] - np.arange(5))


def red_jpeg(clip):
    stream = io.BytesIO()
    imsave(stream, np.full((12, 16, 3), [255, 0, 0], dtype=np.uint8), format="jpeg")
    return stream.getvalue()


DRAW = {
    "heatmap": lambda picture: heatmap.draw_heatmap(picture, LINE, ODD, labels=ODD, title=ODD[0]),
    "map": lambda picture: scatter.draw_map(picture, LINE, ODD, thumbnail=red_jpeg, labels=ODD),
    "confusion": lambda picture: confusion.draw_confusion(picture, ODD, {ODD[0]: ODD[::-1]}),
}


@pytest.fixture
def drawn(monkeypatch):
    """Figures are kept here, and not saved."""
    figures = []
    monkeypatch.setattr("dynkern.render.figures.save", lambda fig, *_, **__: figures.append(fig))
    return figures


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


@pytest.mark.parametrize("draw", DRAW.values(), ids=DRAW)
def test_names_and_labels_stay_text(draw, tmp_path):
    draw(Canvas(tmp_path / "a.svg"))
    assert set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext()) >= SHOWN


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.Pdf", b"%PDF")])
def test_the_suffix_picks_the_format(name, start, tmp_path):
    DRAW["map"](Canvas(tmp_path / name))
    assert [file.read_bytes()[:4] for file in tmp_path.iterdir()] == [start]


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"End it in \.png, \.svg, \.pdf"):
        DRAW["heatmap"](Canvas(tmp_path / "a.bmp"))


def test_the_suffixes_load_without_matplotlib():
    code = "import sys, dynkern.render.figures; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_large_heatmap_is_dark_where_close_despite_an_outlier(drawn, tmp_path):
    x = np.r_[np.linspace(0, 1, 1499), 1e6]
    heatmap.draw_heatmap(Canvas(tmp_path / "a.png"), np.abs(x[:, None] - x), list(map(str, x)))
    (image,) = drawn[0].axes[0].images
    row = image.to_rgba(image.get_array()[0, :-1])[:, :3].mean(axis=1)
    assert row[0] < 0.1 < 0.7 < row[-1]
    assert (np.diff(row[::100]) > 0).all()


@pytest.mark.parametrize("total", [1, 3])
def test_identical_clips_are_drawn(total, drawn, tmp_path):
    names = list("abc"[:total])
    heatmap.draw_heatmap(Canvas(tmp_path / "a.png"), np.zeros((total, total)), names)
    scatter.draw_map(
        Canvas(tmp_path / "a.png"), np.zeros((total, 1)), names, thumbnail=lambda _: b""
    )
    assert all(texts(figure) >= set(names) for figure in drawn)


def test_a_large_map_fetches_few_thumbnails_and_shows_them(tmp_path):
    fetched = []
    points = np.random.default_rng(0).normal(size=(6000, 3))

    def thumbnail(clip):
        fetched.append(clip)
        return red_jpeg(clip)

    scatter.draw_map(Canvas(tmp_path / "a.png"), points, ["clip"] * 6000, thumbnail=thumbnail)
    red, green = imread(tmp_path / "a.png")[..., :2].T
    assert len(set(fetched)) <= 48
    assert np.mean((red > 0.9) & (green < 0.1)) > 0.1


def test_thumbnails_of_one_spot_do_not_overlap():
    box = np.array([1.0, 0.8])
    centres = placement.place(np.full((30, 2), 4.0), np.arange(30), box, np.array([11, 8]), np.inf)
    assert len(centres) == 30
    assert pdist(np.array(list(centres.values())) / box, "chebyshev").min() >= 1 - 1e-9


def test_confusion_has_true_classes_in_rows(drawn, tmp_path):
    confusion.draw_confusion(Canvas(tmp_path / "a.png"), ["2", "2", "10"], {"t": ["2", "10", "10"]})
    shares = drawn[0].axes[0].images[0].get_array().filled(0)
    assert shares.tolist() == [[0.5, 0.5], [0, 1]]


def test_common_labels_all_look_different_and_rare_ones_are_pooled():
    styles, codes = styles_of([*map(str, range(45)), "44", None])
    assert len({style.color for style in styles}) == len(styles) == 42
    assert [styles[code].name for code in codes[-4:]] == ["5 more", "44", "44", "no label"]


def test_shortened_names_stay_apart():
    assert short_names(["v/a/x.mp4#t=0,4.5", "v/b/x.avi"], 20) == ["a/x#t=0,4.5", "b/x"]
    assert short_names(["v/x.mp4", "v/x.avi"], 20) == ["x.mp4", "x.avi"]
    short = short_names([f"{'a' * 40}{n}{'z' * 40}" for n in (1, 2)], 20)
    assert len(set(short)) == 2
    assert max(map(len, short)) <= 20


@pytest.mark.parametrize("layout", ["constrained", "tight"])
def test_plots_compose_into_the_callers_subplots(layout):
    figure = Figure((13, 4), layout=layout)
    panels = figure.subplots(1, 3)
    for axes, draw in zip(panels, DRAW.values(), strict=True):
        assert draw(Canvas(ax=axes)) is axes
    figure.draw_without_rendering()
    boxes = [axes.get_tightbbox() for axes in panels]
    assert (np.diff([0, *(x for box in boxes for x in box.intervalx), figure.bbox.x1]) > -1).all()
    assert (panels[2].get_xlabel(), panels[2].get_ylabel()) == ("Predicted label", "True label")


def test_a_map_without_thumbnails_is_dots_at_their_own_coordinates():
    axes = scatter.draw_map(Canvas(ax=Figure().subplots()), 100 + LINE, ODD)
    assert sorted(axes.collections[0].get_offsets().tolist()) == sorted(
        (100 + LINE[:, :2]).tolist()
    )
    assert axes.get_xlim()[0] < 100 < 104 < axes.get_xlim()[1]
    assert not [*axes.images, *axes.texts]


@pytest.mark.parametrize("draw", DRAW.values(), ids=DRAW)
def test_the_title_size_and_resolution_are_the_callers(draw, tmp_path):
    axes = draw(Canvas(tmp_path / "a.png", title="Cost in $ and $", figsize=(5, 4), dpi=50))
    assert imread(tmp_path / "a.png").shape[:2] == (200, 250)
    assert (axes.get_title(), axes.title.get_parse_math()) == ("Cost in $ and $", False)


def test_a_pdf_embeds_true_type_fonts(tmp_path):
    DRAW["confusion"](Canvas(tmp_path / "a.pdf"))
    content = (tmp_path / "a.pdf").read_bytes()
    assert (b"/CIDFontType2" in content, b"/Type3" in content) == (True, False)


@pytest.mark.parametrize(
    ("wishes", "cause"),
    [
        ({"figsize": (800, 600)}, "A side of figsize, in inches, is 800"),
        ({"figsize": (50, 50), "dpi": 600}, "dpi is 600. Choose a value from 30 to 200"),
        ({"figsize": (4, 3), "ax": object()}, "ax has a size already"),
    ],
)
def test_a_size_that_cannot_be_meant_is_refused(wishes, cause):
    with pytest.raises(UsageError, match=cause):
        Canvas(**wishes)
