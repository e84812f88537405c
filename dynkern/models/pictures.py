"""A clip's thumbnail and moving preview, as JPEG. Both are empty for feature vectors."""

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.models.base import ClipModel, Field
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings


class Pictures(ClipModel):
    name, version = "pictures", 1
    arrays = Field("thumbnail", np.uint8, ragged=True), Field("preview", np.uint8, ragged=True)

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        return {
            "thumbnail": np.frombuffer(clip.thumbnail, np.uint8),
            "preview": np.frombuffer(clip.preview, np.uint8),
        }
