"""What a program can depend on, read from whichever dynkern is installed.

    python tests/release/surface.py > tests/data/release-COMMIT.json

pins a release. Only public names are used here, so this runs on every release.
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
    return {
        line: run(*line.split(), "--format", "csv").splitlines()[0].split(",") for line in TABLES
    }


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
    own = (base for base in thing.__mro__ if base.__module__.startswith("dynkern"))
    names = [*(name for base in own for name in vars(base)), *(field.name for field in fields)]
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
    return {
        name: dynkern.gram(store=f"{kind}.store", distance=True, **own).matrix[0].round(7).tolist()
        for name, own in options.items()
    }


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
        print(compactly(pins | {kind: distances(kind) for kind in ("frames", "features", "video")}))
