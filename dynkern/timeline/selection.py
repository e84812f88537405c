"""Choosing the files that are new, finished and of the one camera, and reading them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.progress import log
from dynkern.basics.wording import Option
from dynkern.timeline.camera.files import CameraFile, CameraReader
from dynkern.timeline.camera.ignoring import Ignored
from dynkern.timeline.camera.recordings import MAX_GAP_SECONDS
from dynkern.timeline.camera.scenes import Scene, find_scenes
from dynkern.timeline.camera.unfinished import Unfinished
from dynkern.timeline.usual.baseline import Baseline
from dynkern.video import formats
from dynkern.video.geometry import Size
from dynkern.video.settings import Region

ANOTHER_CAMERA_REMEDY = "It was left as it is. Give each camera a baseline of its own."


class CameraFootage(NamedTuple):
    """The files that were chosen and read, and what part of their frames counts."""

    files: list[CameraFile]
    scenes: list[Scene]  # the first is the camera's own
    region: Region
    watched: np.ndarray  # (rows, columns) bool: the cells that are not ignored


class FileSelection:
    """With a baseline, files that it has seen or that are unfinished are left out quietly."""

    def __init__(self, reader: CameraReader, baseline: Baseline | None, wants_normal: bool) -> None:
        self.reader, self.baseline, self.wants_normal = reader, baseline, wants_normal
        self.known = baseline if baseline and baseline.usual else None  # if it has seen footage
        self.unfinished = Unfinished([])

    def select(
        self, files: list[CameraFile], region: Region | None, ignored: Ignored, folder: Path
    ) -> CameraFootage | None:
        """None if no file is left. With no baseline, that is an error."""
        if not (files := self._opened(files)):
            return None
        region = self._checked_region(region or Region(0, 0, *files[0].size), files[0])
        watched = ignored.watched_cells(files[0].size, region)
        files, scenes = self._read(files, region, folder)
        return CameraFootage(files, scenes, region, watched) if files else None

    def _opened(self, files: list[CameraFile]) -> list[CameraFile]:
        """The files to read, which all have one size. There may be none if there is a baseline."""
        if baseline := self.baseline:
            for file in files:
                if file.normal:
                    file.scored = False
                    file.normal = not baseline.has_seen(file.source, as_normal=True)
                else:
                    file.scored = not baseline.has_seen(file.source, as_normal=False)
            files = [file for file in files if file.scored or file.normal]
            self.unfinished = Unfinished(file.source for file in files if file.scored)
            files = [file for file in files if not self._waits(file)]
        files = self.reader.probed(files, lambda file: self._waits(file, _begins_as_video(file)))
        # Read as footage, the clips and digests of earlier runs would repeat their events.
        footage = [file for file in files if file.normal or not file.is_excerpt]
        files = footage if baseline or any(file.scored for file in footage) else files
        if not self._usable(files):
            return []
        return self.reader.of_one_size(files, self._known_size(files))

    def _checked_region(self, region: Region, file: CameraFile) -> Region:
        try:
            region.box(*file.size)
        except InputError as error:
            raise UsageError(f"{file.source.name} ", error.message) from None
        if self.known and list(region) != self.known.facts.region:
            raise InputError(
                f"The baseline {self.known.path} watches the region "
                f"{Region(*self.known.facts.region)}, not {region}. Give the same ",
                Option("region"),
                " as before, or start a new baseline.",
            )
        return region

    def _read(
        self, files: list[CameraFile], region: Region, folder: Path
    ) -> tuple[list[CameraFile], list[Scene]]:
        files = self.reader.read(files, region, folder)
        files = [file for file in files if not self._waits(file, broken=_is_cut_short(file))]
        for file in files:
            if file.damaged:
                log.warning(f"{file.source.name}: is damaged; some frames were passed over.")
        scenes = find_scenes(files, self.known.outlines if self.known else ())
        skipped = self._other_cameras(files, scenes)
        for scene in scenes:
            scene.takes = [take for take in scene.takes if take.file not in skipped]
        return self._usable([file for file in files if file not in skipped]), scenes

    def _waits(self, file: CameraFile, broken: bool = False) -> bool:
        """An unfinished file looks damaged, so a recent one that is `broken` waits too."""
        source, unfinished = file.source, self.unfinished
        waits = unfinished.is_being_written(source) or (broken and unfinished.is_recent(source))
        if waits:
            log.warning(f"{source.name}: is still being written, so it waits for the next run.")
        return waits

    def _usable(self, files: list[CameraFile]) -> list[CameraFile]:
        """With a baseline it is no error if nothing is left, since nothing may be new."""
        if self.baseline:
            return files
        if not any(file.scored for file in files):
            raise InputError("No file could be searched for events. Give a fixed camera's video.")
        if self.wants_normal and not any(file.normal for file in files):
            raise InputError(
                "No file of ", Option("normal"), " could be used. Give the camera's video."
            )
        return files

    def _known_size(self, files: Sequence[CameraFile]) -> Size | None:
        if not self.known:
            return None
        width, height = self.known.facts.size
        if not any(file.has_size((width, height)) for file in files):
            raise InputError(
                f"The baseline {self.known.path} is of another camera: its frames are "
                f"{width}x{height}, but {files[0].source.name} has "
                f"{files[0].probe.width}x{files[0].probe.height}. {ANOTHER_CAMERA_REMEDY}"
            )
        return width, height

    def _other_cameras(self, files: Sequence[CameraFile], scenes: list[Scene]) -> set[CameraFile]:
        """Skip the files that never show the camera's scene, and plainly show another."""
        if not scenes:
            return set()
        own, *others = scenes
        in_own_scene = {take.file for take in own.takes}
        elsewhere = {
            take.file for scene in others if scene.distinct for take in scene.takes
        } - in_own_scene
        shown = [scene for scene in others if not scene.is_blank]
        if self.known and shown and not in_own_scene:
            name = shown[0].takes[0].file.source.name
            raise InputError(
                f"The baseline {self.known.path} is of another camera: {name} shows another "
                f"scene. {ANOTHER_CAMERA_REMEDY} A camera that was turned needs a new one too."
            )
        reference = (
            f"the baseline {self.known.path}" if self.known else own.takes[0].file.source.name
        )
        for file in files:
            if file in elsewhere:
                remedy = "Give the recordings of one camera at a time."
                self.reader.skip(file, f"shows another scene than {reference}. {remedy}")
            elif file.blocks and file not in in_own_scene:
                log.warning(
                    f"{file.source.name}: does not look like {reference}, so it is judged apart. "
                    "If it is from another camera, leave it out."
                )
        return elsewhere


def _begins_as_video(file: CameraFile) -> bool:
    """An empty file counts too, since a recorder may not have written its header yet."""
    with suppress(OSError):
        head = formats.head(file.source.path)
        return not head or formats.container(head) is not None
    return False


def _is_cut_short(file: CameraFile) -> bool:
    return file.damaged or file.seconds < file.probe.seconds - MAX_GAP_SECONDS
