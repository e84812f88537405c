"""The default kernel."""

from dataclasses import dataclass

from dynkern.kernels.bhattacharyya import Bhattacharyya


@dataclass(frozen=True, kw_only=True)
class Blend(Bhattacharyya):
    name = "blend"
    advice = "The default, and the most accurate on most footage."

    @property
    def needs(self) -> tuple[str, ...]:
        return "blend/mean", "blend/covariance"
