"""A caller's linear system."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import STABILIZERS, check_range
from dynkern.linalg.arma import fit_arma
from dynkern.linalg.delays import needs_delays
from dynkern.linalg.sylvester import dense
from dynkern.theory import _checks as check

USUAL_ORDER, MAX_DELAYED_ORDER = 10, 1000


class System:
    """y[t] = b + C x[t] + w[t] and x[t+1] = A x[t] + v[t], with w ~ N(0, R) and v ~ N(0, Q).

    A is (n, n), C is (m, n), and x0 is the first state. Without C the state is observed in full,
    and without Q, R or b that term is absent. P is the second moment of the states, for
    start="stationary". Q, R and P may be given whole, as a diagonal or as a multiple of I.

    A continuous system follows dx/dt = A x, without noise.
    """

    def __init__(
        self,
        A: ArrayLike,
        *,
        x0: ArrayLike | None = None,
        C: ArrayLike | None = None,
        Q: ArrayLike = 0.0,
        R: ArrayLike = 0.0,
        b: ArrayLike | None = None,
        P: ArrayLike | None = None,
        continuous: bool = False,
    ) -> None:
        self.A = dense(check.square("A", A))
        n = len(self.A)
        self.C = np.eye(n) if C is None else check.array("C", C, None, n)
        self.x0 = None if x0 is None else check.array("x0", x0, n)
        self.Q = check.whole(check.weight("Q", Q, n))
        self.R = check.weight("R", R, self.outputs)
        self.b = np.zeros(self.outputs) if b is None else check.array("b", b, self.outputs)
        self.P = None if P is None else check.whole(check.weight("P", P, n))
        self.continuous = continuous
        if continuous and (self.Q.any() or self.R.any()):
            raise UsageError("A continuous system has no noise. Leave out Q and R.")

    @classmethod
    def fit(
        cls,
        Y: ArrayLike,
        *,
        order: int | None = None,
        center: bool = True,
        stabilize: str = "all",
        delays: bool = True,
    ) -> Self:
        """Fit observations Y (T, m), or a scalar series (T,), as `dynkern fit` does.

        order: the number of states. A series too short or too simple for it gets fewer. The
            default is 10, or just m where earlier rows predict nothing that the latest does not.
        center: whether the mean is taken out, as b.
        stabilize: what happens when a pole lies beyond 0.999. "all" poles shrink by one factor,
            only the "unstable" ones move to that radius, or "none" does.
        delays: reach an order above m by delay embedding. Without, the order is at most m.
        """
        check.choice("stabilize", stabilize, STABILIZERS)
        Y = check.rows("Y", Y)
        check.side("The shorter side of Y", min(Y.shape))
        if len(Y) < 2:
            raise UsageError("Y has one row, which shows no motion. Give at least two.")
        follows = np.arange(len(Y)) > 0
        if order is None:
            order = USUAL_ORDER
            if Y.shape[1] < order:
                delays = delays and needs_delays(fit_arma(Y, follows, order, center)[1], follows)
        if check.integer("order", order, 1) > Y.shape[1] and delays:
            check_range("An order reached by delays", min(order, len(Y) // 2), 1, MAX_DELAYED_ORDER)
        model, _ = fit_arma(Y, follows, int(order), center, stabilize=stabilize, delays=delays)
        return cls(model.A, x0=model.x0, C=model.C, Q=model.Q, R=model.r, b=model.mean, P=model.P)

    @property
    def order(self) -> int:
        return len(self.A)

    @property
    def poles(self) -> np.ndarray:
        """The eigenvalues of A. In discrete time, an angle is in radians a step."""
        return np.linalg.eigvals(self.A)

    @property
    def outputs(self) -> int:
        return len(self.C)

    def __repr__(self) -> str:
        time = "continuous" if self.continuous else "discrete"
        return f"<System: {self.order} states, {self.outputs} outputs, {time} time>"


def check_comparable(a: System, b: System) -> None:
    check.instances(System, a, b)
    if a.outputs != b.outputs:
        raise UsageError(
            f"The systems have {a.outputs} and {b.outputs} outputs. "
            "Give each a C that maps into one space."
        )
    if a.continuous != b.continuous:
        raise UsageError("One system is continuous and one discrete. Sample the first by expm(A).")


def least_stable_first(a: System, b: System) -> list[System]:
    """The two systems, with the one that grows faster first.

    A distance also compares each system with itself. If the least stable pair is tried first, an
    error about divergence names a λ that is large enough for all three pairs.
    """
    check_comparable(a, b)

    def growth(system: System) -> float:
        poles = system.poles
        return (poles.real if system.continuous else np.abs(poles)).max(initial=-np.inf)

    return sorted((a, b), key=growth, reverse=True)
