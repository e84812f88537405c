"""What a program can depend on, read from whichever dynkern is installed.

    python tests/release/surface.py > tests/data/release-COMMIT.json

pins a release. Only public names are used here, so that this also runs on the latest release.
"""

import contextlib
import dataclasses
import inspect
import json
import pkgutil
import re
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np

import dynkern

SAMPLES = Path(__file__).resolve().parents[2] / "data/clips"
FILMS = SAMPLES.with_name("films")
TABLES = (
    "list",
    "kernels",
    "search clips/0.npy",
    "duplicates",
    "outliers",
    "cluster",
    "classify --labels labels.csv",
    "evaluate --labels labels.csv",
    "embed --labels labels.csv",
    "embed --dim 3 -o map.csv",
    "search clips/0.npy --save hits",
    "cluster --pick 2",
    "evaluate --labels labels.csv --per-class",
    "evaluate --labels labels.csv --per-clip",
    "overlaps",
    "overlaps clips/0.npy",
    "compare clips/0.npy clips/1.npy",
    "events clips --jobs 1 --scores scores.csv",
    "events clips --jobs 1 --save moments",
    "gram",
    "vectors",
    "heatmap",
    "explore",
    "synth clips/0.npy --frames 2 -o synth.npy",
    "export export.h5",
    "check",
    "fit twin --jobs 1",
    "duplicates --move-to spare",
    "restore spare",
    "relocate twin/0.npy twin/renamed.npy",
    "remove twin",
    "compact",
)
KERNELS = (
    *("blend", "bhattacharyya", "trace", "martin", "cepstral"),
    *("determinant", "compound", "fredholm", "nonlinear"),
)


def in_a_process(*arguments):
    return subprocess.check_output([sys.executable, "-m", "dynkern", *arguments], text=True)


def flags(run):
    """For each command, its flags, and the choices of those that list some."""
    found = {}
    for command in re.findall(r"^  ([a-z]+)  ", run("--help"), re.MULTILINE):
        lines = re.findall(r"^  (-\S.*?)(?:  |$)", run(command, "--help"), re.MULTILINE)
        found[command] = {
            flag: re.findall(r"[\[|](\w+)(?=[|\]])", line)
            for line in lines
            for flag in re.findall(r"(?<![\w-])--?[\w-]+", line)
        }
    return found


def columns(run):
    """The heading of each table. It writes in the working directory."""
    save(Path("clips"), frames())
    Path("labels.csv").write_text(
        "path,label\n" + "".join(f"clips/{n}.npy,{n % 2}\n" for n in range(4))
    )
    dynkern.fit("clips", jobs=1)
    save(Path("twin"), [np.load("clips/0.npy")])
    texts = {}
    for line in TABLES:
        if line.startswith("relocate"):
            Path(line.split()[1]).rename(line.split()[2])
        texts[line] = run(*line.split(), "--format", "csv")
    for pattern in ("map.csv", "scores.csv", "spare/dynkern-moves-*.csv"):
        texts[pattern] = next(Path().glob(pattern)).read_text()
    return {line: text.partition("\n")[0].split(",") for line, text in texts.items()}


def names():
    """The parameters of each public function, class and method, and the fields of results."""
    theory = pkgutil.iter_modules(dynkern.theory.__path__, "dynkern.theory.")
    modules = [dynkern, *(import_module(m.name) for m in theory if "._" not in m.name)]
    found = {}
    for module in modules:
        for name in module.__all__:
            thing = getattr(module, name)
            found[f"{module.__name__}.{name}"] = parameters(thing)
            for member in members(thing):
                found[f"{module.__name__}.{name}.{member}"] = parameters(getattr(thing, member, 0))
    return found


def members(thing):
    if not inspect.isclass(thing):
        return []
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    own = (vars(kind) for kind in thing.__mro__ if kind.__module__.startswith("dynkern"))
    names = [*(name for names in own for name in names), *(field.name for field in fields)]
    return sorted({name for name in names if not name.startswith(("_", "set_"))})


def parameters(thing):
    """Each as [name, kind, default]; the default is None where it is required."""
    try:
        signature = inspect.signature(thing)
    except (TypeError, ValueError):
        return []
    return [
        [
            p.name,
            p.kind.name,
            None if p.default is p.empty else re.sub(r" at 0x\w+", "", repr(p.default)),
        ]
        for p in signature.parameters.values()
    ]


def frames():
    """Five clips of waves, each with a direction and a pace of its own."""
    random = np.random.RandomState(0)  # only RandomState promises the same numbers for ever
    t, y, x = np.ogrid[:70, :48, :64]
    for _ in range(5):
        across, down, pace = random.uniform(0.1, 0.6, (3, 6, 1, 1, 1))
        waves = np.sin(across * x + down * y - pace * t) * 0.7 ** np.arange(6).reshape(6, 1, 1, 1)
        yield (0.5 + 0.12 * waves.sum(axis=0) + random.normal(0, 0.01, waves.shape[1:])).clip(0, 1)


def save(folder, clips):
    folder.mkdir()
    for number, clip in enumerate(clips):
        np.save(folder / f"{number}.npy", clip.astype(np.float32))
    return folder


def distances(kind):
    """A fresh fit's distances from the first clip. It writes in the working directory."""
    if kind == "video":
        paths = sorted(SAMPLES.glob("*/*-amber.mp4"))
    else:
        clips = (c if kind == "frames" else c[:, ::12, ::16].reshape(len(c), -1) for c in frames())
        paths = save(Path(kind), clips)
    dynkern.fit(paths, store=f"{kind}.store", jobs=1)
    options = {name: {"kernel": name} for name in KERNELS}
    if kind == "frames":
        options |= {
            f"{name} on patches": {"kernel": name, "view": "patches"} for name in KERNELS[2:]
        }
    if kind == "features":
        options["series"] = {"kernel": "series"}
    else:
        options["tangent"] = {"kernel": "tangent"}
        options["mirror-blind"] = {"kernel": "blend", "mirror_blind": True}
    return {
        name: dynkern.gram(store=f"{kind}.store", distance=True, **own).matrix[0].round(7).tolist()
        for name, own in options.items()
    }


def vector():
    """Every tenth number of the first clip's vector, which compares with those of any store."""
    clips = dynkern.Collection.from_arrays([next(frames())], models="blend", jobs=1)
    return clips.vectors()[0, ::10].astype(float).round(5).tolist()


def answers(store):
    """What the sample films share, with files by their names alone and rows in a fixed order."""

    def rows(table, *columns):
        def cell(row, column):
            return Path(row[column]).name if column in ("path", "other") else row[column]

        return sorted([cell(row, column) for column in columns] for row in table)

    times = "start", "end", "other_start", "other_end", "speed"
    edit = "mirrored", "turn", "crop", "other_crop"
    return {
        "overlaps": rows(dynkern.overlaps(store=store, jobs=1), "path", "other", *times, *edit),
        "duplicates": rows(dynkern.duplicates(store=store, jobs=1), "path", "best", "relation"),
    }


def fit_films():
    """It writes in the working directory."""
    dynkern.fit(FILMS, store="films.store", models=["blend", "footage", "quality"], jobs=1)
    return "films.store"


def compactly(pins):
    """JSON with one entry a line."""
    parts = (
        f"{json.dumps(part)}: {{\n"
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        + "\n}"
        for part, entries in pins.items()
    )
    return "{\n" + ",\n".join(parts) + "\n}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        pins = {"flags": flags(in_a_process), "columns": columns(in_a_process), "names": names()}
        pins |= {kind: distances(kind) for kind in ("frames", "features", "video")}
        print(compactly(pins | {"vectors": {"first": vector()}, "films": answers(fit_films())}))
