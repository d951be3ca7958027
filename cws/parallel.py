"""Run work on threads; the kernel releases the GIL."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Python's share of the work limits the gain, and each thread holds buffers.
_MAX_DEFAULT_THREADS = 16


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_DEFAULT_THREADS)


def run_in_order(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    consume: Callable[[Result], object],
    threads: int | None = None,
) -> None:
    """Call `consume(function(item))` for each item in order, reading only a little ahead.

    The workers do the consuming, so a result never waits for the next item to arrive.
    """
    if threads is None:
        threads = default_threads()
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    items = iter(items)
    # The first item needs no thread, and is often the only one.
    for item in islice(items, 1 if threads > 1 else None):
        consume(function(item))

    def work(item: Item, previous: Future[None] | None) -> None:
        result = function(item)
        if previous:
            previous.result()
        consume(result)

    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(work, item, pending[-1] if pending else None))
            if len(pending) > 2 * threads:
                pending.popleft().result()
        if pending:
            pending[-1].result()
