"""What a program hands to bench."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Callable, Iterable, Union


@dataclass(frozen=True)
class Workload:
    """One iteration to time. With `model`, a torch.nn.Module, the rows are its modules.

    With `requests`, the step is given one of them each time, and both sides get the same one in the same turn.
    A step that returns an awaitable, a future or a JAX array is waited for, and one that is a generator is a stream of tokens.
    """

    step: Callable[..., object]
    model: Any = None
    requests: Iterable[Any] | None = None


Prepare = Callable[[], Union[Workload, Callable[[], object]]]


def prepared(prepare: Prepare) -> Workload:
    """Its requests, if it has any, are a list."""
    result = prepare()
    workload = result if isinstance(result, Workload) else Workload(result)
    if not callable(workload.step):
        raise TypeError(f"prepare() must return a function to time, or a Workload of one, not {type(workload.step).__name__}")
    if workload.model is not None and not hasattr(workload.model, "named_modules"):
        raise TypeError("model= takes a torch.nn.Module. For any other framework, mark rows with bench_worker.span")
    if workload.requests is None:
        return workload
    requests = list(workload.requests)
    if not requests:
        raise ValueError("requests= is empty. Give at least one, or leave it out")
    return replace(workload, requests=requests)
