"""How rich a sound track is. The same sound may be in stereo in one copy, and mono in another."""

from contextlib import suppress

import av
import numpy as np

from dynkern.compute.workers import Beat
from dynkern.copies.verify.findings import Mix
from dynkern.video.containers import open_container

SAMPLE_SECONDS, SAMPLED_AT_SHARES = 2, (0.2, 0.45, 0.7)  # of the length of the file
FAINT_POWER_SHARE = 0.01  # of the strongest channel's power; a channel with less does not count
MAX_SEPARATE_CORRELATION = 0.2


def read_mix(path: str, track: int, beat: Beat) -> Mix:
    """The mix of one track, or an empty one if its sample is silent or cannot be decoded."""
    pieces, seconds, size = list[np.ndarray](), 0.0, 0
    # A ValueError means that the layout changed, as it may in a broadcast.
    with open_container(path) as container, suppress(av.FFmpegError, ValueError):
        as_floats = av.AudioResampler(format="flt", frame_size=8192)
        for number, share in enumerate(SAMPLED_AT_SHARES, 1):
            if container.duration:
                container.seek((container.start_time or 0) + int(share * container.duration))
            for packet in container.demux(container.streams.audio[track]):
                beat()
                size += packet.size
                for frame in packet.decode():
                    seconds += frame.samples / frame.sample_rate
                    frame.pts = None  # the resampler need not know of the seeks
                    pieces += (
                        f.to_ndarray().reshape(f.samples, -1) for f in as_floats.resample(frame)
                    )
                if seconds >= number * SAMPLE_SECONDS:
                    break
    samples = np.concatenate(pieces or [np.zeros((1, 1))], dtype=float)
    products = np.einsum("ti,tj->ij", samples, samples)
    if not (products.any() and np.isfinite(products).all()):
        return Mix()
    powers, strengths = products.diagonal(), np.linalg.eigvalsh(products)
    heard = np.flatnonzero(powers > FAINT_POWER_SHARE * powers.max())
    correlations = products[np.ix_(heard, heard)] / np.sqrt(np.outer(powers[heard], powers[heard]))
    return Mix(
        channels=len(products),
        distinct=int((strengths > FAINT_POWER_SHARE * strengths.max()).sum()),
        separate=int((np.linalg.eigvalsh(correlations) > 1 - MAX_SEPARATE_CORRELATION).sum()),
        bit_rate=8 * size / seconds,
    )
