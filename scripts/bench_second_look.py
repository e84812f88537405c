"""How well the second look of `duplicates` judges, and what it costs. It needs ffmpeg.

python scripts/bench_second_look.py verdicts VIDEO@SECOND...   judges variants of 5 s of each video
python scripts/bench_second_look.py cost VIDEO                 times a look at 720p against decoding

The first two videos must have sound. `slides` in place of a video stands for generated slides.
"""

import argparse
import logging
import resource
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import _variants as variants
import av
from _variants import PICTURES, SOUNDS, X264, Variant, ffmpeg

import dynkern
from dynkern.api.base import read_clips
from dynkern.compute.workers import Workers
from dynkern.copies.align.find import shared
from dynkern.copies.choose.disk import Links
from dynkern.copies.choose.items import StoredItems
from dynkern.copies.choose.judge import Judge
from dynkern.copies.choose.members import Copy
from dynkern.copies.choose.preferences import Preferences
from dynkern.copies.choose.relate import CopyPair, copy_pair
from dynkern.copies.settings import COPY_DISTANCE
from dynkern.copies.verify.verifier import Request, Verifier

OTHER_SLIDES = {"other digit": {"number": 1043}, "other word": {"word": "amounts"}}


def pairs_in(folder: Path, store: Path) -> dict[Path, CopyPair]:
    """Each file against the original beside it, so that no other variant can help it."""
    dynkern.fit(folder, store=store, models="footage,quality")
    items = StoredItems(read_clips(store), by_file=True)
    items.check(items.files())
    copies: dict[Path, Copy] = {Path(c.path): c for c in map(items.copy, items.files())}
    pairs = {}
    for path, copy in copies.items():
        if copy is not (original := copies[path.with_name("original.mp4")]):
            find = partial(shared, copy.track(), original.track(), idle=True)
            pairs[path] = copy_pair(copy, original, find, 1 - COPY_DISTANCE)
    return pairs


def write_variants(names: list[str], folder: Path) -> None:
    originals = [folder / str(number) / "original.mp4" for number in range(len(names))]
    for name, original in zip(names, originals, strict=True):
        if name == "slides":
            variants.write_slides(original)
            for kind, change in OTHER_SLIDES.items():
                variants.write_slides(original.with_stem(kind), **change)
        else:
            video, _, start = name.partition("@")
            variants.write_original(Path(video), float(start or 0), original)
    for number, original in enumerate(originals):
        for kind, variant in (PICTURES | (SOUNDS if number < 2 else {})).items():
            target = original.with_name(f"{kind}.{variant.suffix}")
            variants.write_variant(original, originals[number == 0], variant, target)


def verdicts(names: list[str], work: Path) -> None:
    if not (work / "variants").exists():
        write_variants(names, work / "variants")
    pairs, tally = pairs_in(work / "variants", work / "store"), defaultdict(list)
    found = {path: pair for path, pair in pairs.items() if pair.stretches}
    with Workers() as workers:
        judge = Judge(Verifier(workers, {}), Preferences(), Links([]), ())
        judged = dict(zip(found, judge.verdicts(list(found.values())), strict=True))
        for path in sorted(pairs):
            variant = (PICTURES | SOUNDS).get(path.stem, Variant("picture"))
            label = f"{Path(names[int(path.parent.name)]).stem}: {path.stem}"
            own = judged[path].own if path in judged else ["picture"]
            if variant.own:
                tally[f"with {variant.own} of their own are kept"].append(
                    (label, variant.own in own)
                )
            else:
                what = "sound" if path.stem in SOUNDS else "picture"
                tally[f"with the same {what} can go"].append((label, not own))
            if variant.poorer and path in judged:
                tally["poorer ones lose to the original"].append(
                    (label, judge.lead(pairs[path]) < 0)
                )
    for words, results in tally.items():
        missed = [label for label, right in results if not right]
        print(f"{len(results) - len(missed)} of {len(results)} {words}", *missed, sep="\n    ")


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def decode(path: str) -> None:
    """Pictures and sound, on one thread, with nothing done to them."""
    with av.open(path) as file:
        file.streams.video[0].codec_context.thread_count = 1
        for _ in file.decode():
            pass


def cost(names: list[str], work: Path) -> None:
    original = work / "720p" / "original.mp4"
    if not original.exists():
        original.parent.mkdir()
        scaled = f"-vf scale=1280:720,noise=alls=3:allf=t {X264} -crf 20 -ac 2"
        ffmpeg("-i", names[0], *scaled.split(), original)
        for kind, edit in {
            "same size": "null",
            "half": "scale=640:360",
            "logo": variants.BOX,
        }.items():
            ffmpeg("-i", original, "-vf", edit, *X264.split(), original.with_stem(kind))
    for path, pair in pairs_in(original.parent, work / "720p.store").items():
        request = Request(pair.first.subject, pair.other.subject, pair.stretches)
        seconds = defaultdict(list)
        for _ in range(3):
            start = cpu_seconds()
            decode(pair.first.path), decode(pair.other.path)
            middle = cpu_seconds()
            with Workers(1, isolated=False) as workers:
                [findings] = Verifier(workers, {}).findings([request])
            seconds["decode"].append(middle - start)
            seconds["look"].append(cpu_seconds() - middle)
        ratio = min(seconds["look"]) / min(seconds["decode"])
        print(f"{path.stem}: {ratio:.2f} times the CPU time of decoding; own: {findings.own}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("trial", choices=("verdicts", "cost"))
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--keep", type=Path, help="keep the files in this folder, and reuse them")
    given = parser.parse_args()
    logging.getLogger("dynkern").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        work = (given.keep or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        {"verdicts": verdicts, "cost": cost}[given.trial](given.videos, work)


if __name__ == "__main__":
    main()
