"""A store on disk: a directory of segments, or one exported file."""

import hashlib
import os
import shutil
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.errors import StoreError
from dynkern.basics.files import TEMPORARY, obstacle_to_writing, publish, temporary_in, whole_file
from dynkern.basics.wording import Call, Option
from dynkern.store import hdf5, npz, segment
from dynkern.store.base import Store
from dynkern.store.records import FORMAT, Manifest

DEFAULT = "dynkern.store"
MANIFEST = "store.json"
# Each segment lists this many of the segments before it, so that `check` notices if one is lost.
LINKED_SEGMENTS = 8
SEGMENTS, CACHE, DAMAGED, LOCK = "segments", "cache", "damaged", "compact.lock"
OWN_ENTRIES = (SEGMENTS, CACHE, DAMAGED, LOCK, "lost+found")

StorePath = str | os.PathLike[str] | None


@dataclass(frozen=True)
class DiskStore(Store):
    """A store's directory, or an exported file, which can only be read."""

    path: Path

    @classmethod
    def at(cls, place: StorePath) -> "DiskStore":
        return cls(Path(place or os.environ.get("DYNKERN_STORE") or DEFAULT))

    @property
    def is_export(self) -> bool:
        return self.path.is_file()

    @property
    def folder(self) -> Path:
        """Where the segments lie."""
        return self.path.parent if self.is_export else self.path / SEGMENTS

    @property
    def cache_folder(self) -> Path | None:
        return None if self.is_export else self.path / CACHE

    def absolute(self) -> "DiskStore":
        return DiskStore(self.path.absolute())

    def exists(self) -> bool:
        return self.is_export or self.folder.is_dir()

    def manifest(self) -> Manifest:
        if not self.exists():
            raise StoreError(
                f"There is no store at {self.path}. Run ",
                Call("fit"),
                " on some videos first, or point ",
                Option("store"),
                " at one.",
            )
        if self.is_export:
            try:
                return self.manifest_in(self.path.name)
            except hdf5.Damaged as error:
                raise StoreError(
                    f"{self.path} is not a whole dynkern export. Point ",
                    Option("store"),
                    " at a store, or export it again.",
                ) from error
        try:
            return Manifest.from_json((self.folder / MANIFEST).read_bytes(), self.path)
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise hdf5.Damaged.at(self.folder / MANIFEST) from error

    def manifest_in(self, name: str) -> Manifest:
        """The copy of the manifest that a segment carries."""
        with self.open(name) as file:
            return segment.read_manifest(file, self.path)

    def write_manifest(self, manifest: Manifest) -> None:
        with whole_file(self.folder / MANIFEST) as temporary:
            temporary.write_text(manifest.to_json())

    def open(self, segment: str) -> AbstractContextManager[h5py.File]:
        return hdf5.reading(self.folder / segment, shared=self.is_export)

    def segments(self) -> list[str]:
        """The segments' names. The folder is listed until it is stable, in case `compact` runs."""
        if self.is_export:
            return [self.path.name]
        seen = None
        while True:
            entries = (entry.name for entry in os.scandir(self.folder))
            names = sorted(n for n in entries if n.endswith(".h5") and not n.startswith("."))
            if names == seen:
                return names
            seen = names

    def links(self, segments: list[str]) -> tuple[set[str], set[str]]:
        """The segments that these ones list as present, and those that they list as retired."""
        links = []
        for name in segments:
            with self.open(name) as file:
                links.append(segment.read_links(file))
        return {n for seen, _ in links for n in seen}, {n for _, gone in links for n in gone}

    def check_writable(self) -> None:
        if self.is_export:
            raise StoreError(
                f"{self.path} is a file, and an exported store cannot change. Point ",
                Option("store"),
                " at a store's directory.",
            )
        if obstacle := obstacle_to_writing(self.folder):
            cause = f"{obstacle} cannot be written to. "
            raise StoreError(cause, "Choose another ", Option("store"), ".")
        is_new_in_folder = self.path.exists() and not self.folder.exists()
        if is_new_in_folder and any(
            entry.name not in OWN_ENTRIES and not entry.name.startswith(".")
            for entry in self.path.iterdir()
        ):
            raise StoreError(
                f"{self.path} holds other files and is not a store. Point ",
                Option("store"),
                " at a new or empty directory.",
            )

    def establish(self, manifest: Manifest) -> Manifest:
        if not self.exists():
            # Renaming onto a directory that holds files fails. So if several jobs create the store
            # at once, exactly one of them succeeds, and the others use its manifest.
            draft = temporary_in(self.path)
            try:
                draft.mkdir(parents=True)
                (draft / TEMPORARY).write_text(manifest.to_json())
                publish(draft / TEMPORARY, draft / MANIFEST)
                draft.rename(self.folder)
            except OSError:
                if not self.exists():
                    raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        return self.manifest()

    def add_segment(self, contents: segment.SegmentContents) -> None:
        manifest, seen = self.manifest(), [*contents.seen, *self.segments()[-LINKED_SEGMENTS:]]
        temporary = temporary_in(self.folder)
        try:
            segment.write(temporary, manifest, replace(contents, seen=seen))
            # The format is raised first, so that an earlier release never meets the new segment.
            if manifest.format < FORMAT:
                self.write_manifest(manifest)
            publish(temporary, self.folder / f"{time.time_ns():016x}-{checksum(temporary)}.h5")
        except OSError as error:
            if isinstance(error, FileNotFoundError):
                raise
            raise StoreError(
                f"Cannot write to {self.path}: {error.strerror}. Put that right and run the "
                "command again; all that was stored before is safe."
            ) from error
        finally:
            temporary.unlink(missing_ok=True)

    def cached(self, name: str, *keys: str, mapped: bool = False) -> Arrays | None:
        return npz.read_checked(self.path / CACHE / f"{name}.npz", keys, mapped)

    def cache(self, name: str, arrays: Arrays) -> None:
        (self.path / CACHE).mkdir(exist_ok=True)
        with whole_file(self.path / CACHE / f"{name}.npz") as temporary:
            np.savez(temporary, **arrays)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
