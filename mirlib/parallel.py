"""Long loops: progress, and threads that do not oversubscribe BLAS."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def progress(items: Iterable[Item], description: str | None, total: int | None = None) -> Iterable[Item]:
    """Show a bar once a loop has run for two seconds. Without a description, show none."""
    return tqdm(items, description, total, leave=False, delay=2, mininterval=1, disable=description is None)


@cache
def _thread_pools() -> ThreadpoolController:
    # Finding the loaded libraries takes longer than many of the loops.
    return ThreadpoolController()


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], description: str | None = None
) -> list[Result]:
    """Apply `function` to each item on all cores (at most `LOKY_MAX_CPU_COUNT`), keeping the order.

    Threads share the data, and NumPy and the compiled kernels release the interpreter's lock. Each gets one
    BLAS thread, so that the cores are not oversubscribed. A lone item keeps all of BLAS's threads.
    """
    items = list(items)
    with _thread_pools().limit(limits=1 if len(items) > 1 else None), ThreadPoolExecutor(cpu_count()) as pool:
        return list(progress(pool.map(function, items), description, len(items)))
