"""The table of events, and the files that go with it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dynkern.basics.errors import DynkernError, UsageError
from dynkern.basics.files import PathLike, obstacle_to_writing
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table, save_csv
from dynkern.render.events.report import EventReport
from dynkern.render.figures import PICTURE_SUFFIXES
from dynkern.timeline.camera.files import CameraFile
from dynkern.video.excerpts import is_digest

COLUMNS = ("path", "start", "end", "score", "x", "y", "width", "height", "peak", "kind")
LAST_COLUMNS = ("event", "time", "reason")  # these follow `saved`, if that is there


class EventOutputs:
    """The files to write, which are checked before the work that fills them."""

    def __init__(
        self,
        files: Sequence[CameraFile],
        other_inputs: Sequence[PathLike | None],
        scores: PathLike | None,
        save: PathLike | None,
        digest: PathLike | None,
        picture: PathLike | None,
    ) -> None:
        inputs = [*other_inputs, *(f.source.path for f in files if f.source.array is None)]
        self.scores = output_path(scores, (".csv",), *inputs) if scores else None
        suffixes = (*PICTURE_SUFFIXES, ".html")
        self.picture = output_path(picture, suffixes, *inputs) if picture else None
        self.digest = _digest_path(digest, inputs) if digest else None
        self.folder = _folder_for_clips(save) if save else None

    def originals(self, files: list[CameraFile]) -> list[CameraFile]:
        """Without the clips in the folder for clips, which earlier releases left unmarked."""
        folder = self.folder and self.folder.resolve()
        clips = {
            file
            for file in files
            if (path := Path(file.source.path)).parent == folder
            and path.match("*_*.[0-9]-*.[0-9]*.mp4")
        }
        return [file for file in files if file.normal or file not in clips] or files

    def write(self, report: EventReport) -> list[tuple[object, ...]]:
        """Write the files, and return the rows."""
        if self.scores:
            save_csv(self.scores, COLUMNS[:4], _score_rows(report))
        if self.picture and self.picture.suffix.lower() == ".html":
            from dynkern.render.events.page import write_events_page

            write_events_page(self.picture, report)
        elif self.picture:
            from dynkern.render.events.figure import draw_events

            draw_events(self.picture, report)
        if self.digest:
            report.write_digest(self.digest)
        saved = report.save_clips(self.folder) if self.folder else {}
        rows: list[tuple[object, ...]] = []
        for event, number in report.events.items():
            clip = [str(saved[event])] if saved else []
            for part in event.parts():
                clock = part.file.clock_at(part.start)
                time = clock and clock.isoformat(timespec="milliseconds")
                row = part.file.source.name, part.start, part.end, part.score, *part.box, part.peak
                rows.append((*row, event.kind, *clip, number, time, str(event.reason)))
        return rows

    def table(self, rows: list[tuple[object, ...]], skipped: dict[str, str]) -> Table:
        return Table((*COLUMNS, *["saved"] * bool(self.folder), *LAST_COLUMNS), rows, skipped)


def _folder_for_clips(save: PathLike) -> Path:
    folder = Path(save)
    if obstacle_to_writing(folder):
        raise DynkernError(f"Clips cannot be saved in {save}. Name a folder that can be written.")
    return folder


def _digest_path(digest: PathLike, inputs: Sequence[PathLike | None]) -> Path:
    """It may replace an earlier digest, and no other video."""
    if Path(digest).is_file() and is_digest(Path(digest)):
        return output_path(digest, (".mp4",))
    path = output_path(digest, (".mp4",), *inputs)
    if path.is_file() and path.stat().st_size:
        raise UsageError(f"{digest} exists, and is not an earlier digest. Choose another name.")
    return path


def _score_rows(report: EventReport) -> Iterator[tuple[str, float, float, float]]:
    for timeline in report.timelines:
        values = iter(timeline.values.tolist())
        for file in timeline.recording.files:
            for step in range(file.steps):
                yield file.source.name, *file.span(range(step, step + 1)), round(next(values), 4)
