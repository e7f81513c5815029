"""Makes requests of a step, and waits until their work is really done."""

from __future__ import annotations

import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Callable

from ._clock import CLOCK
from ._outputs import leaves
from ._spans import RECORDER
from ._workload import Workload


@dataclass
class Answer:
    start: int
    duration: int = 0
    # When each token came.
    tokens: list[int] = field(default_factory=list)
    result: Any = None

    def add_token(self) -> None:
        self.tokens.append(CLOCK.now())
        if RECORDER.phase:
            RECORDER.phase = " (decode)"


def _waiter(value: Any) -> Callable[[], object] | None:
    """Returns what waits for a future or a JAX array, and gives its value."""
    kind = type(value)
    names = ("result", "wait") if any("Future" in each.__name__ for each in kind.__mro__) and not isinstance(value, Awaitable) else ("block_until_ready",)
    return next((getattr(value, name) for name in names if hasattr(kind, name)), None)


def used_gpus() -> list[Any]:
    """Returns PyTorch's modules for the accelerators that the program has used."""
    modules = [sys.modules.get(name) for name in ("torch.cuda", "torch.xpu")]
    return [module for module in modules if module is not None and getattr(module, "is_initialized", bool)()]


def _used_devices() -> list[tuple[Any, int]]:
    """Waiting for a device that holds nothing would set it up."""
    return [(gpu, device) for gpu in used_gpus() for device in range(gpu.device_count()) if gpu.memory_reserved(device) > 0 or device == gpu.current_device()]


class Client:
    def __init__(self, workload: Workload) -> None:
        self._step = workload.step
        self._requests: Any = workload.requests
        self.next_request = 0
        self.is_stream = False
        # The first answer shows these.
        self._is_first, self._has_futures = True, False
        self._gpus: list[tuple[Any, int]] = []
        self._loop: Any = None
        self._pool: Any = None
        self._running = threading.local()
        self._watch_generate()

    def _watch_generate(self) -> None:
        """Hugging Face's `generate` may call a model any number of times for a token, but it shows each new one to its stopping criteria."""
        mixin: Any = getattr(sys.modules.get("transformers.generation.utils"), "GenerationMixin", None)
        if not hasattr(mixin, "_get_stopping_criteria"):
            return
        get_criteria = mixin._get_stopping_criteria

        @wraps(get_criteria)
        def with_counter(model: Any, generation_config: Any, *arguments: Any, **keywords: Any) -> Any:
            criteria, answer = get_criteria(model, generation_config, *arguments, **keywords), getattr(self._running, "answer", None)
            # The tokens of a draft model are only proposals.
            if answer is not None and not getattr(generation_config, "is_assistant", False):
                criteria.append(self._token_counter(answer, generation_config))
            return criteria

        mixin._get_stopping_criteria = with_counter

    def _token_counter(self, answer: Answer, config: Any) -> Callable[..., bool]:
        earlier = len(answer.tokens)
        prompt = config.max_length - config.max_new_tokens if config.max_length and config.max_new_tokens else None

        def count(sequences: Any, *_: object, **__: object) -> bool:
            nonlocal prompt
            prompt = sequences.shape[-1] - 1 if prompt is None else prompt
            self._wait_for_gpus()
            # Proposed tokens are shown too, and then taken back.
            del answer.tokens[earlier + sequences.shape[-1] - prompt - 1:]
            while len(answer.tokens) < earlier + sequences.shape[-1] - prompt:
                answer.add_token()
            return False

        return count

    def _begin(self, number: int) -> Answer:
        arguments = () if self._requests is None else (self._requests[number % len(self._requests)],)
        RECORDER.phase = " (prefill)" if self.is_stream else ""
        answer = self._running.answer = Answer(CLOCK.restart())
        answer.result = self._step(*arguments)
        # A generator's own tokens are the ones that count.
        self._running.answer = None
        return answer

    def _wait_for_gpus(self) -> None:
        for gpu, device in _used_devices() if self._is_first else self._gpus:
            gpu.synchronize(device)

    def _settled(self, value: Any) -> Any:
        """Waits for it, or for all that it holds. Looking for that takes time, so it ends if the first answer had none."""
        if not (self._is_first or self._has_futures):
            return value
        if (wait := _waiter(value)) is not None:
            self._has_futures = True
            return wait()
        for wait in filter(None, map(_waiter, leaves(value))):
            self._has_futures = True
            wait()
        return value

    def _add_token(self, answer: Answer, token: Any) -> None:
        answer.result.append(self._settled(token))
        self._wait_for_gpus()
        answer.add_token()

    def _end(self, answer: Answer) -> Answer:
        answer.result = self._settled(answer.result)
        if isinstance(answer.result, Iterator):
            stream, answer.result = answer.result, []
            for token in stream:
                self._add_token(answer, token)
        self._wait_for_gpus()
        answer.duration = max(CLOCK.now() - answer.start, 1)
        return answer

    async def _await(self, answer: Answer) -> None:
        if isinstance(answer.result, Awaitable):
            answer.result = await answer.result
        if isinstance(answer.result, AsyncIterator):
            stream, answer.result = answer.result, []
            async for token in stream:
                self._add_token(answer, token)

    def request(self) -> Answer:
        answer = self._begin(self.next_request)
        self.next_request += 1
        if isinstance(answer.result, (Awaitable, AsyncIterator)):
            if self._loop is None:
                import asyncio
                # The one that `prepare` made its clients and queues for, if it set one.
                self._loop = getattr(answer.result, "get_loop", _event_loop)()
                asyncio.set_event_loop(self._loop)
            self._loop.run_until_complete(self._await(answer))
        self._end(answer)
        if self._is_first:
            self._is_first, self._gpus, self.is_stream = False, _used_devices(), bool(answer.tokens)
        return answer

    def requests_in_flight(self, count: int, concurrency: int) -> list[Answer]:
        """Each of so many clients takes the next request as soon as it is done. They are tasks for a coroutine, and else threads."""
        numbers = range(self.next_request, self.next_request + count)
        self.next_request += count
        if self._loop is not None:
            return list(self._loop.run_until_complete(self._in_tasks(numbers, concurrency)))
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor
            torch = sys.modules.get("torch")
            # Each thread has a setting of its own.
            has_grad = torch is not None and torch.is_grad_enabled()
            self._pool = ThreadPoolExecutor(concurrency, initializer=lambda: torch and torch.set_grad_enabled(has_grad))
        return list(self._pool.map(lambda number: _without_result(self._end(self._begin(number))), numbers))

    async def _in_tasks(self, numbers: range, concurrency: int) -> list[Answer]:
        import asyncio
        waiting, answers = iter(numbers), {}

        async def client() -> None:
            for number in waiting:
                answer = self._begin(number)
                await self._await(answer)
                answers[number] = _without_result(self._end(answer))

        await asyncio.gather(*(client() for _ in range(concurrency)))
        return [answers[number] for number in numbers]

    def pending_tasks(self) -> int:
        return 0 if self._loop is None else len(sys.modules["asyncio"].all_tasks(self._loop))


def _without_result(answer: Answer) -> Answer:
    answer.result = None
    return answer


def _event_loop() -> Any:
    import asyncio
    import warnings
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            return asyncio.get_event_loop()
        except RuntimeError:
            return asyncio.new_event_loop()
