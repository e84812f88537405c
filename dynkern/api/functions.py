"""Each question as a function of a store's path: `Collection.open(store)`, and then its method."""

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from dynkern.api.collection import Collection
from dynkern.store.disk import StorePath

P = ParamSpec("P")
R = TypeVar("R", covariant=True)


class OnStore(Protocol[P, R]):
    """A method's parameters and `store`. Typing has no way to join the two in one signature."""

    @overload
    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R: ...
    @overload
    def __call__(self, *arguments: Any, store: StorePath, **keywords: Any) -> R: ...


def on_store(method: Callable[Concatenate[Collection, P], R], **defaults: Any) -> OnStore[P, R]:
    """`defaults` replace the method's own."""

    def call(*arguments: Any, store: StorePath = None, **keywords: Any) -> R:
        return method(Collection.open(store), *arguments, **defaults | keywords)

    signature, doc = inspect.signature(method), inspect.getdoc(method) or ""
    _, *own = signature.parameters.values()
    own = [p.replace(default=defaults.get(p.name, p.default)) for p in own]
    own.append(inspect.signature(call).parameters["store"])
    call.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
    call.__name__ = call.__qualname__ = method.__name__
    note = "store: A store or an export; by default $DYNKERN_STORE, or dynkern.store."
    call.__doc__ = f"{doc}\n    {note}" if "Args:" in doc else f"{doc}\n\nArgs:\n    {note}"
    return cast(OnStore[P, R], call)


list_clips = on_store(Collection.list_clips)
gram = on_store(Collection.gram)
vectors = on_store(Collection.vectors)
search = on_store(Collection.search)
overlaps = on_store(Collection.overlaps)
conform = on_store(Collection.conform)
outliers = on_store(Collection.outliers)
cluster = on_store(Collection.cluster)
classify = on_store(Collection.classify)
evaluate = on_store(Collection.evaluate)
split = on_store(Collection.split)
heatmap = on_store(Collection.heatmap, output="heatmap.png")
embed = on_store(Collection.embed)
synth = on_store(Collection.synth)
export = on_store(Collection.export)
