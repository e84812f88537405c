"""Finding the videos that a list of files and folders stands for. No video is decoded here."""

import glob
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dynkern.basics.progress import log
from dynkern.basics.text import some
from dynkern.video import formats, sequences
from dynkern.video.source import Source

# Kept by operating systems and network disks; they hold deleted files and small copies.
_HOUSEKEEPING = {"$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir", "__MACOSX"}


def find_sources(paths: Iterable[str]) -> tuple[list[Source], list[tuple[str, str]]]:
    """The sources under `paths`, and the name of each thing skipped with its reason."""
    walk = _Walk()
    for name in paths:
        walk.given(name)
    if patterns := walk.photographs:
        log.warning(
            f"Left out {some(patterns)}: these pictures do not follow one another as frames do. "
            f'To fit them all the same, name their pattern, as in "{patterns[0]}".'
        )
    return list(walk.sources.values()), list(walk.skipped.items())


def exists(path: str) -> bool:
    """Is the source with this path still there? `Source.at` also tells what it holds."""
    return Path(path).is_file() or bool(sequences.frame_files(path))


@dataclass
class _Walk:
    sources: dict[str, Source] = field(default_factory=dict)  # by resolved path
    skipped: dict[str, str] = field(default_factory=dict)
    has_videos: dict[str, bool] = field(default_factory=dict)  # for each folder walked
    photographs: list[str] = field(default_factory=list)  # patterns that were no frames

    def given(self, name: str) -> None:
        path = Path(name)
        try:
            if not name or "\0" in name:
                self.skipped[name] = "is not a file name."
            elif path.is_dir():
                if not self.walk(name):
                    self.skipped[name] = "holds no video. Name a file itself to have it tried."
            elif frames := sequences.frame_files(name):
                self.add_sequence(name, frames)
            elif matches := _matches(name):
                for match in matches:
                    self.given(match)
            elif not _is_sidecar(path):  # `find` puts these in its lists
                self.add_file(name)
        except OSError as error:
            self.skip(name, error)

    def walk(self, top: str) -> bool:
        """Add all below a folder, and say whether there was anything to add or to report."""
        visited, found, stack = [], False, [top]
        while stack:
            folder = stack.pop()
            try:
                identity = os.path.realpath(folder)
                if identity in self.has_videos:
                    found |= self.has_videos[identity]
                    continue
                self.has_videos[identity] = False
                visited.append(identity)
                if Path(folder, "segments", "store.json").exists():
                    continue
                folders, files = _listing(folder)
                stack += reversed(folders)
                found |= self.add_files(folder, files, alone=folder == top and not folders)
            except OSError as error:
                self.skip(folder, error)
                found = True
        self.has_videos.update(dict.fromkeys(visited, found))
        return found

    def add_files(self, folder: str, files: list[os.DirEntry[str]], alone: bool) -> bool:
        """Add the videos and sequences of one folder. `alone`: it was named, and has no others."""
        groups = sequences.group_pictures(files)
        # One look tells frames from videos under a picture's suffix; a look at each is too slow.
        pictures = {key: names for key, names in groups.items() if not _is_video(folder, names[0])}
        framed = {name for names in pictures.values() for name in names}
        videos = sum(self.consider(file.path) for file in files if file.name not in framed)
        chosen = {
            pattern: names
            for pattern, names in pictures.items()
            if sequences.is_named_as_frames(Path(folder, pattern), len(names), videos)
        }
        if alone and not videos and not chosen:
            chosen = pictures
        for pattern, names in list(chosen.items()):
            if not sequences.follow_one_another([Path(folder, name) for name in names]):
                self.photographs.append(_join(folder, pattern))
                del chosen[pattern]
        for pattern, names in chosen.items():
            only = len(chosen) == 1 and names is max(groups.values(), key=len)
            name = folder.rstrip("/" + os.sep) if only else _join(folder, pattern)
            self.add_sequence(name, [Path(folder, frame) for frame in names])
        return bool(videos or chosen)

    def consider(self, name: str) -> bool:
        """Add a file met in a folder unless it is evidently no video."""
        path = Path(name)
        try:
            if stat.S_ISREG(path.stat().st_mode):
                wanted = formats.looks_like_clip(path)
            else:
                wanted = bool(formats.VIDEO_SUFFIXES.fullmatch(path.suffix))
            if wanted:
                self.add_file(name)
        except OSError as error:
            # With no suffix, a broken link may have led to a whole folder of videos.
            wanted = bool(formats.VIDEO_SUFFIXES.fullmatch(path.suffix))
            wanted |= path.suffix.lower() in ("", ".gif", ".npy", ".ts")
            if wanted:
                self.skip(name, error)
        return wanted

    def add_file(self, name: str) -> None:
        if not stat.S_ISREG(Path(name).stat().st_mode):
            self.skipped[name] = "is a named pipe or a device. Save the video to a file first."
        elif (path := os.path.realpath(name)) not in self.sources:
            self.sources[path] = Source.of_file(name, path)

    def add_sequence(self, name: str, frames: list[Path]) -> None:
        try:
            if (path := os.path.realpath(name)) not in self.sources:
                self.sources[path] = Source.of_pictures(name, path, frames)
        except OSError as error:
            self.skip(name, error)

    def skip(self, name: str, error: OSError) -> None:
        if os.path.islink(name) and not isinstance(error, PermissionError):  # noqa: PTH114
            self.skipped[name] = "is a link that leads nowhere. Mend or remove the link."
        elif isinstance(error, FileNotFoundError):
            self.skipped[name] = "does not exist. Check the name."
        else:
            self.skipped[name] = f"cannot be read: {error.strerror}."


def _matches(name: str) -> list[str]:
    """What `*` and `?` stand for, where no shell has expanded them, as on Windows.

    click's expansion is not used: it would break a pattern of numbered pictures into stills.
    """
    if not {"*", "?"} & set(name) or os.path.lexists(name):
        return []
    return sorted(glob.glob(name.replace("[", "[[]"), recursive=True))  # noqa: PTH207


def _listing(folder: str) -> tuple[list[str], list[os.DirEntry[str]]]:
    """The paths of the folders in a folder, and all else that is in it; links come last."""
    with os.scandir(folder) as scan:
        entries = [e for e in scan if not e.name.startswith(".") and e.name not in _HOUSEKEEPING]
    entries.sort(key=lambda entry: (entry.is_symlink(), entry.name))
    folders = {e.name: e for e in entries if os.path.isdir(e)}  # noqa: PTH112 (never raises)
    below = [e.path for e in folders.values() if not _leads_up(e)]
    return below, [e for e in entries if e.name not in folders]


def _leads_up(entry: os.DirEntry[str]) -> bool:
    """A link to a folder above is a loop, and would bring in everything beside this one."""
    if not entry.is_symlink():
        return False
    return Path(entry).parent.resolve().is_relative_to(Path(entry).resolve())


def _is_video(folder: str, name: str) -> bool:
    with suppress(OSError):
        return formats.container(formats.head(Path(folder, name))) is not None
    return False


def _is_sidecar(path: Path) -> bool:
    return path.name.startswith("._") and path.is_file() and not _is_video("", str(path))


def _join(folder: str, name: str) -> str:
    return os.path.join(folder, name)  # noqa: PTH118 (Path would drop a leading "./")
