"""CSV series as people save them give the clean file's values, or a message that names the line."""

import numpy as np
import pytest

from dynkern.basics.errors import InputError
from dynkern.video.readers.table import read_series

VALUES = np.array([[0.5, -1], [1.25, 2], [-3, 0.125], [1250.5, 4], [0.001, 5], [2, -0.75]])


def rows(pattern, mark="."):
    def spelled(value):
        return f"{value:g}".replace(".", mark)

    lines = (
        pattern.format(x=spelled(x), y=spelled(y), i=i, t=spelled(round(i / 30, 3)), s=i * i + i)
        for i, (x, y) in enumerate(VALUES)
    )
    return "".join(f"{line}\n" for line in lines)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "series.csv").write_bytes(text.encode())
        return read_series(str(tmp_path / "series.csv"))

    return read


BOTH = {
    "bare": rows("{x},{y}"),
    "header, BOM and CRLF": ("\ufeffx,y\n" + rows("{x},{y}")).replace("\n", "\r\n"),
    "semicolons and decimal commas": rows("{x};{y}", ","),
    "tabs and decimal commas": "x\ty\n" + rows("{x}\t{y}", ","),
    "quoted decimal commas": "x,y\n" + rows('"{x}","{y}"', ","),
    "spaces": "# x y\n" + rows("{x} {y}"),
    "stated separator": "sep=|\n" + rows("{x}|{y}"),
    "titles": "Run 3, 2024-01-02\nRate,100\n,\nx,y\n\n" + rows("{x},{y}\n,") + "Source: bench\n",
    "margins": ",,,\n,x,y,\n" + rows(",{x},{y},"),
    "thousands": "x;y\n" + rows("{x};{y}", ",").replace("1250", "1.250"),
    "typeset minus": "x,y\n" + rows("{x},{y}").replace("-", "\u2212"),
    "row numbers": rows("{i},{x},{y}"),
    "rounded seconds": rows("{t};{x};{y}", ","),
    "uneven times, last": "x,y,Time (s)\n" + rows("{x},{y},{s}"),
    "times and units": "t_ms,x,y\nms,-,-\n" + rows("{s},{x},{y}"),
    "times in another language": "Zeit;x;y\n" + rows("{t};{x};{y}", ","),
    "dates": "day,x,y\n" + rows("1{i}.02.2024,{x},{y}"),
    "timestamps": rows("2024-01-02 10:00:0{i},{x},{y}"),
    "pandas with an index": ",0,1\n" + rows("{i},{x},{y}"),
    "pandas with an index and times": ",time,x,y\n" + rows("{i},{t},{x},{y}"),
    "a column of words": "x,y,note\n" + rows("{x},{y},walk"),
}
FIRST = {
    "bare": rows("{x}"),
    "decimal commas": rows("{x}", ","),
    "title, header and decimal commas": "Run 3\nx\n" + rows("{x}", ","),
    "quoted": "x\n" + rows('"{x}"', ","),
    "times": "time,value\n" + rows("{t},{x}"),
}


@pytest.mark.parametrize("name", BOTH)
def test_two_features(read, name):
    np.testing.assert_array_equal(read(BOTH[name]), VALUES)


@pytest.mark.parametrize("name", FIRST)
def test_one_feature(read, name):
    np.testing.assert_array_equal(read(FIRST[name]), VALUES[:, :1])


def test_the_header_of_pandas_is_no_row(read):
    np.testing.assert_array_equal(read("0,1,2\n" + rows("{x},{y},{x}")), VALUES[:, [0, 1, 0]])


def test_features_that_resemble_times_are_kept(read):
    np.testing.assert_array_equal(read("T,time_on_task\n" + rows("{x},{y}")), VALUES)
    assert read("distance,y\n" + rows("{s},{y}"))[:, 0].tolist() == [0, 2, 6, 12, 20, 30]
    assert read("a,b\n1,5\n3,2\n2,7\n").tolist() == [[1, 5], [3, 2], [2, 7]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,5\n3,2\n2,7\n", "1,5 on line 1, which may be one number or two"),
        ("x;y\n1.234;5\n980;7\n", "1.234 on line 2, which may mean decimals or thousands"),
        ("x;y\n1,5;2\n2.5;3\n", "'2.5' on line 3, in column 'x'. Put a number such as 1,5"),
        (rows("{s},{x}"), "rises unevenly in column 1 from line 1"),
        ("x,y\n,2\n" + rows("{x},{y}"), "an empty cell on line 2, in column 'x'"),
        ("x,y\n1.5,oops\n" + rows("{x},{y}"), "'oops' on line 2, in column 'y'"),
        ("x\nNaN\n" + rows("{x}"), "'NaN' on line 2"),
        ("x,y\n" + rows("{x},{y}") + "#N/A,#N/A\n", "'#N/A' on line 8"),
        ("x,y\n" + rows("{x},{y}") + "7.5\n", "an empty cell on line 8, in column 'y'"),
        ("x,y\n" + rows("{x},{y}") + "1,5,2,5\n", "line"),
        ("x,y\n" + rows("{x},{y}%"), "'-1%' on line 2, in column 'y'"),
        (2 * ("x,y\n" + rows("{x},{y}")), "'x' on line 8, amid the numbers"),
        ("time,x\n" + 2 * rows("{i},{x}"), "back in time on line 8, in column 'time'"),
        ("day,x\n2024-03-02,1.5\n2024-03-01,2\n", "back in time, to 2024-03-01 on line 3"),
        ("day,x\n" + rows("2024-03-1{i},{x}") + "Total,9\n", "'Total' on line 8"),
        ("path,label\na.mp4,walk\n", "no column of numbers"),
        ("time\n1\n2\n", "only times"),
        ("x,y\n1.5,2\n", "only one row"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
