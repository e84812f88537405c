"""The letter R as a Gaussian in feature space: its components and its reconstructions."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from dynkern.theory.features import Rbf
from dynkern.theory.sets import FeatureGaussian, image_bag

SIDE = 40
KAPPA = Rbf(6.0)
FINE = np.arange(-0.25, SIDE - 0.5, 0.5)
POINTS = np.stack(np.meshgrid(FINE, FINE), axis=-1).reshape(-1, 2)


def letter() -> np.ndarray:
    figure = Figure(figsize=(1, 1), dpi=SIDE)
    figure.text(0.5, 0.42, "R", size=72, ha="center", va="center")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return 1 - np.asarray(canvas.buffer_rgba())[..., 0] / 255


def panels(bag: np.ndarray) -> list[dict[str, np.ndarray]]:
    def fit(r: int, eta: float = 0.01) -> FeatureGaussian:
        return FeatureGaussian.fit(bag, kappa=KAPPA, r=r, eta=eta)

    components = fit(3).components(POINTS).T
    return [
        {f"component {number}": values for number, values in enumerate(components, start=1)}
        | {"process mean": fit(3).process_mean(POINTS)},
        {f"r = {r}, η = 0.1": fit(r, 0.1).reconstruction(POINTS) for r in (1, 2, 3, 10)},
        {f"r = 3, η = {eta}": fit(3, eta).reconstruction(POINTS) for eta in (0.01, 0.1, 1)}
        | {"r = 20, η = 0.01": fit(20).reconstruction(POINTS)},
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("letter-components.png"))
    output = parser.parse_args().output
    bag = image_bag(letter(), threshold=0.5)
    figure = Figure(figsize=(6.4, 5.3), layout="constrained")
    for row, pictures in zip(figure.subplots(3, 4), panels(bag), strict=True):
        for axes, (title, values) in zip(row, pictures.items(), strict=True):
            top, signed = np.abs(values).max(), title.startswith("component")
            style = {"cmap": "RdBu", "vmin": -top} if signed else {"cmap": "gray_r"}
            extent = (-0.5, SIDE - 0.5, SIDE - 0.5, -0.5)
            axes.imshow(values.reshape(len(FINE), -1), vmax=top, extent=extent, **style)
            if signed:
                axes.plot(*bag.T, "k.", markersize=1)
            axes.set(xticks=[], yticks=[])
            axes.set_title(title, size=10)
    figure.savefig(output, dpi=90)
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
