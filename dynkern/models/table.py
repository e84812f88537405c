"""The models by name. Fitting, the store and its upkeep know them only through this table."""

from collections.abc import Iterable

from dynkern.basics.arrays import Arrays
from dynkern.basics.limits import check_choice
from dynkern.basics.wording import Message, Option
from dynkern.models.bag import Bag
from dynkern.models.base import ClipModel, Model
from dynkern.models.blend import Blend
from dynkern.models.footage import Footage
from dynkern.models.patches import Patches
from dynkern.models.pictures import Pictures
from dynkern.models.pixels import Pixels
from dynkern.models.quality import Quality
from dynkern.models.series import Series
from dynkern.video.settings import FitSettings

MODELS: dict[str, type[Model]] = {
    model.name: model for model in (Blend, Series, Bag, Pixels, Patches, Pictures, Footage, Quality)
}


def named(names: Iterable[str]) -> list[type[Model]]:
    """These models, each once, in the order of the table."""
    names = list(names)
    for name in names:
        check_choice(Message("An entry of ", Option("models")), name, MODELS)
    return [model for model in MODELS.values() if model.name in names]


def fittable() -> list[str]:
    """The names of the models that are fitted to a file, and not given by the user."""
    return [name for name, model in MODELS.items() if model.reads]


def owner(array: str) -> type[Model] | None:
    """The model that an array belongs to. Another release may have stored some that have none."""
    return next((model for model in MODELS.values() if array in model.names()), None)


def mirror(stacks: Arrays, settings: FitSettings) -> Arrays:
    """Arrays of many clips of frames, as if the clips were flipped left to right."""
    mirrored = dict(stacks)
    for name, stack in stacks.items():
        if (model := owner(name)) and issubclass(model, ClipModel):
            mirrored[name] = model.mirror(name, stack, settings)
    return mirrored
