"""Async calls through a client that only has blocking ones."""

from collections.abc import AsyncGenerator, Callable, Generator
from contextvars import copy_context
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

# These threads only wait. With asyncio's own handful, a few slow replies would hold up all the others.
_MOST_THREADS = 512


@cache
def _threads() -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_MOST_THREADS, "crossturn")


def _start(function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
    return _threads().submit(copy_context().run, function, *arguments)


async def in_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    from asyncio import wrap_future

    return await wrap_future(_start(function, *arguments))


async def each_in_thread(chunks: Generator[Any, None, None]) -> AsyncGenerator[Any, None]:
    from asyncio import wrap_future

    step = _start(next, chunks, None)
    try:
        while (chunk := await wrap_future(step)) is not None:
            yield chunk
            step = _start(next, chunks, None)
    finally:
        step.add_done_callback(lambda _: chunks.close())  # a thread cannot be stopped while it waits for a chunk
