"""Reading what a file holds besides its main picture, and comparing packets without decoding."""

import hashlib
import re
from collections import Counter
from collections.abc import Generator
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import zip_longest

import av
from av.container import InputContainer
from av.stream import Stream

from dynkern.compute.workers import Beat
from dynkern.copies.verify.findings import Inventory, Mix
from dynkern.copies.verify.mix import read_mix
from dynkern.copies.verify.sound import is_audible
from dynkern.video.containers import main_stream, open_container, video_streams
from dynkern.video.decoding import Video

PLACE_TAGS = ("location", "com.apple.quicktime.location.iso6709")
DATE_TAGS = ("com.apple.quicktime.creationdate", "date_recorded", "creation_time")
CAMERA_TAGS = re.compile(r"(^|\.)(make|model|firmware)$|^com\.(android|apple\.quicktime)\.")
ENCODERS = re.compile(r"lavf|handbrake|libebml|mkvmerge|google|mainconcept|adobe|resolve")
TELEMETRY = re.compile(r"gopro met|cameraMetadataMotion|dji.?meta", re.IGNORECASE)  # track names
EARLIEST_YEAR = 1971  # a clock that was never set gives 1904 or 1970


def read_inventory(video: Video) -> Inventory:
    source, beat = video.source, video.beat
    if not video.header:
        return Inventory()
    with open_container(source.path) as container:
        main, sound = main_stream(container), container.streams.audio
        further = [s for s in video_streams(container) if s is not main]
        tags, main_tags = _tags(container.metadata), _tags(main.metadata)
        handlers = " ".join(_tags(s.metadata).get("handler_name", "") for s in container.streams)
        place = next((_degrees(tags[key]) for key in PLACE_TAGS if key in tags), ())
        camera = place or "date_recorded" in tags or any(map(CAMERA_TAGS.search, tags))
        encoded = ENCODERS.search(f"{tags.get('encoder', '')} {handlers}".lower())
        lines, videos = _digests(container, [*container.streams.subtitles, *further], beat)
        audible = tuple(n for n in range(len(sound)) if is_audible(video, n))
        return Inventory(
            audible_tracks=audible,
            unreadable_tracks=sum(stream.codec_context is None for stream in sound),
            subtitles=tuple(sorted(lines)),
            chapters=tuple(_tags(c["metadata"]).get("title", "") for c in container.chapters()),
            # FFmpeg's own decoders of VP8 and VP9 leave out the alpha that this tag announces.
            alpha=main_tags.get("alpha_mode") == "1" or _is_transparent(source.path, main, beat),
            video_tracks=tuple(sorted(videos)),
            telemetry=bool(TELEMETRY.search(handlers)),
            place=place,
            date=next(filter(None, (_time(tags.get(key, "")) for key in DATE_TAGS)), None),
            date_is_recorded=bool(camera or not encoded),
            mix=read_mix(source.path, audible[0], beat) if audible else Mix(),
        )


def same_packets(video: Video, other: Video, tracks: tuple[int, int] | None = None) -> bool:
    """Whether two sound tracks, or else the main pictures, are the same without being decoded."""
    if not (video.header and other.header):
        return False
    ours, theirs = map(_packets, (video, other), tracks or (None, None))
    with suppress(av.FFmpegError), closing(ours), closing(theirs):
        return all(a == b for a, b in zip_longest(ours, theirs))
    return False


def _packets(video: Video, track: int | None) -> Generator[object, None, None]:
    with open_container(video.source.path) as container:
        stream = main_stream(container) if track is None else container.streams.audio[track]
        yield stream.codec_context and (stream.codec_context.name, stream.codec_context.extradata)
        for packet in container.demux(stream):
            video.beat()
            # An edit list may hide frames. Of sound it hides only the encoder's first packet.
            yield bytes(packet), packet.is_discard and track is None


def _digests(container: InputContainer, streams: list[Stream], beat: Beat) -> tuple[set[str], ...]:
    """A digest of each subtitle's words, and one of the packets of each of these video tracks."""
    lines, tracks = set(), {s: hashlib.sha256() for s in streams if s.type == "video"}
    frames: Counter[Stream] = Counter()
    for packet in container.demux(streams) if streams else ():
        beat()
        if packet.size and packet.stream in tracks:
            tracks[packet.stream].update(packet)
            frames[packet.stream] += 1
        elif words := packet.size and _words(packet):
            lines.add(hashlib.sha256(words).hexdigest()[:10])
    # A track of one frame is a thumbnail.
    return lines, {state.hexdigest()[:16] for s, state in tracks.items() if frames[s] > 1}


def _words(packet: av.Packet) -> bytes:
    """The same in every format of text, whatever its styles and line breaks."""
    if packet.stream.codec_context is not None:
        with suppress(av.FFmpegError, AttributeError):  # subtitles as pictures have no dialogue
            return b"".join(word for line in packet.decode() for word in line.dialogue.split())
    return bytes(packet)


def _is_transparent(path: str, stream: av.VideoStream, beat: Beat) -> bool:
    """Many formats have room for alpha and leave it opaque."""
    layout = stream.codec_context.format
    if not (layout and (layout.has_palette or any(c.is_alpha for c in layout.components))):
        return False
    with open_container(path) as container:
        for frame in container.decode(main_stream(container)):
            beat()
            if frame.to_ndarray(format="rgba")[..., 3].min() < 250:
                return True
    return False


def _tags(metadata: dict[str, str]) -> dict[str, str]:
    return {key.lower(): value for key, value in metadata.items()}


def _degrees(text: str) -> tuple[float, ...]:
    """From ISO 6709, such as +48.85+002.35/. A camera that has no fix writes zeros."""
    numbers = tuple(map(float, re.findall(r"[-+]?\d+\.?\d*", text)[:2]))
    return numbers if any(numbers) else ()


def _time(text: str) -> float | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(text.strip())
        if time.year >= EARLIEST_YEAR:
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return None
