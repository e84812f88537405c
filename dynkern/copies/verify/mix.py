"""How rich a sound track is. The same sound may be in stereo in one copy, and mono in another."""

from contextlib import suppress

import av
import numpy as np

from dynkern.compute.workers import Beat
from dynkern.copies.verify.findings import Mix
from dynkern.video.containers import open_container

SAMPLE_SECONDS = 20  # from the middle of the track
FAINT_POWER_SHARE = 0.01  # of the strongest channel's power; a channel with less does not count
MAX_SEPARATE_CORRELATION = 0.2


def read_mix(path: str, track: int, beat: Beat) -> Mix:
    """The mix of one track, or an empty one if its sample is silent or cannot be decoded."""
    products, seconds, size = np.zeros((0, 0)), 0.0, 0
    with open_container(path) as container, suppress(av.FFmpegError):
        if (middle := (container.duration or 0) - SAMPLE_SECONDS * av.time_base) > 0:
            container.seek((container.start_time or 0) + middle // 2)
        as_floats = av.AudioResampler(format="flt")
        with suppress(ValueError):  # the layout changed, as it may in a broadcast
            for packet in container.demux(container.streams.audio[track]):
                beat()
                size += packet.size
                for frame in (f for one in packet.decode() for f in as_floats.resample(one)):
                    samples = frame.to_ndarray().reshape(frame.samples, -1).astype(float)
                    products = samples.T @ samples + (products if seconds else 0)
                    seconds += frame.samples / frame.sample_rate
                if seconds >= SAMPLE_SECONDS:
                    break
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
