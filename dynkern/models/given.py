"""The given vector: one that the user made for a clip, such as a neural network's embedding."""

import hashlib

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.models.base import Field, Model

VECTOR, DIGEST = "given/vector", "given/digest"


class GivenVector(Model):
    """It is never fitted, so it is not in the table of models, and nothing can make it again."""

    name, version, scope = "given", 1, "clip"
    arrays = (Field(VECTOR, np.float32), Field(DIGEST, np.int64))

    @classmethod
    def of(cls, vector: np.ndarray) -> Arrays:
        digest = int.from_bytes(hashlib.sha256(vector.tobytes()).digest()[:7])
        return cls.checked({VECTOR: vector, DIGEST: np.array(digest, np.int64)})
