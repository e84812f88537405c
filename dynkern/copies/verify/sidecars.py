"""The files that belong to a video by lying beside it under its name, such as its subtitles."""

import filecmp
import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

SUBTITLES = "srt vtt ass ssa sub idx sup smi sbv scc stl ttml dfxp"
DESCRIPTIONS = "xmp xml aae nfo json txt yaml yml edl chapters gpx moi modd moff dop eaf lrv lrf"
STILLS = "jpg jpeg heic heif png tif tiff webp avif dng cr2 cr3 nef arw raf orf rw2 thm tbn"
SOUNDS = "wav aif aiff flac mka m4a ac3 eac3 dts aac mp3 opus"
SUFFIXES = frozenset(f".{word}" for word in f"{SUBTITLES} {DESCRIPTIONS} {STILLS} {SOUNDS}".split())
SUBTITLE_FOLDERS = "sub", "subs", "subtitles"  # beside the video, in which players look too
# What cameras and media libraries put between a video's name and the suffix.
ENDINGS = "m01", "-poster", "-thumb", "-fanart"


class Sidecars:
    """Each folder is listed once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def of(self, path: str) -> list[Path]:
        """Such as film.en.srt, FILM.JPG or film.mp4.xmp, for film.mp4."""
        file = Path(path)
        if file.parent not in self._folders:
            self._folders[file.parent] = _by_owner(file.parent)
        owners = dict.fromkeys((file.name.casefold(), file.stem.casefold()))
        found = (one for owner in owners for one in self._folders[file.parent].get(owner, ()))
        return sorted(one for one in found if one != file)

    def beyond(self, path: str, other: str) -> list[Path]:
        """The sidecars of one file for which the other has none with the same bytes."""
        theirs = self.of(other)
        return [one for one in self.of(path) if not any(_same(one, twin) for twin in theirs)]


def _by_owner(folder: Path) -> dict[str, list[Path]]:
    """Each sidecar under the longest start of its name that is another file's name or stem."""
    files = _files_in(folder)
    others = [file for file in files if file.suffix.lower() not in SUFFIXES]
    owners = {name.casefold() for file in others for name in (file.name, file.stem)}
    found = defaultdict(list)
    for file in set(files) - set(others):
        stem, is_text = file.stem.casefold(), _is_subtitles(file)
        # Subtitles add their language in many ways, as in "film - English.srt".
        breaks = [m.start() for m in re.finditer(r"[._ -]" if is_text else r"\.", stem)]
        starts = [stem, *(stem[:end] for end in reversed(breaks)), *map(stem.removesuffix, ENDINGS)]
        if owner := next((start for start in starts if start in owners), None):
            found[owner].append(file)
    return found


def _files_in(folder: Path) -> list[Path]:
    """Its own files, and the subtitles in its folder for those."""
    files = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                files.append(Path(entry))
            elif entry.name.casefold() in SUBTITLE_FOLDERS:
                files += (file for file in Path(entry).glob("*") if _is_subtitles(file))
    return files


def _is_subtitles(file: Path) -> bool:
    return file.suffix[1:].lower() in SUBTITLES.split()


def _same(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return first == second or filecmp.cmp(first, second, shallow=False)
    return False
