"""Pictures of the patch in which two files differ most, for a person to judge."""

from contextlib import closing

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.compute.workers import Beat
from dynkern.copies.verify.findings import Patch
from dynkern.copies.verify.pictures import register
from dynkern.copies.verify.registration import resampled
from dynkern.copies.verify.verifier import Request
from dynkern.video.decoding import NO_FRAME, Video
from dynkern.video.frames import Frame

SIDE_SHARE = 0.3  # of the picture's width and height, that a close-up shows
EARLY_SECONDS = 0.002  # so that a rounded time still names its frame


def closeups(job: tuple[Request, Patch], beat: Beat) -> tuple[np.ndarray, np.ndarray]:
    """The surroundings of the patch in both files, in grey, and laid the same way."""
    (ours, theirs, stretches, _), patch = job
    stretch = min(stretches, key=lambda s: abs(s.other_time(patch.time) - patch.other_time))
    videos = ours.video(beat), theirs.video(beat)
    frame, other = map(_frame_at, videos, (patch.time, patch.other_time))
    registration, size = register(stretch, (ours, theirs), videos, (frame.size, other.size))
    picture = resampled(frame.grey(), size)
    laid = registration.refined(frame.grey(), other.grey()).laid(other.grey(), size)
    corner = np.clip(np.array([patch.x, patch.y]) - SIDE_SHARE / 2, 0, 1 - SIDE_SHARE)
    (left, top), (right, bottom) = np.rint([corner * size, (corner + SIDE_SHARE) * size]).astype(
        int
    )
    return picture[top:bottom, left:right], laid[top:bottom, left:right]


def _frame_at(video: Video, time: float) -> Frame:
    with closing(video.frames((time - EARLY_SECONDS, np.inf))) as frames:
        for frame in frames:
            return frame.kept()
    raise InputError(NO_FRAME)
