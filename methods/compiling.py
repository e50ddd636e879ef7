"""Compiled kernels, and the threads that run them."""

import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Kernel = TypeVar("Kernel", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


class _OptionalCache(FunctionCache):
    """A kernel that cannot be saved, or read back, still runs."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise almost anything.
            with suppress(OSError):
                self.flush()  # Saving reads the index again, so that must be whole.
            return None

    def save_overload(self, signature: Any, kernel: Any) -> None:
        try:
            super().save_overload(signature, kernel)
        except (OSError, EOFError, UnpicklingError) as error:
            warnings.warn(
                f"Compiled code cannot be kept in {self.cache_path} ({error}), so each "
                "run compiles it again. Free some space, or set NUMBA_CACHE_DIR to another folder.",
                stacklevel=1,
            )


def compiled(function: Kernel, **options: Any) -> Kernel:
    """Compile with numba. A kernel may call only kernels of its own file: numba's cache does not
    notice edits elsewhere."""
    kernel: Any = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # Neither the package's folder nor the home folder is writable.
        kernel._cache = _OptionalCache(function)  # what cache=True does, with numba's own class
    return cast(Kernel, kernel)


def vectorised(function: Kernel) -> Kernel:
    """Compile, letting sums be reordered so that they use the processor's vectors."""
    return compiled(function, fastmath={"reassoc", "contract", "nsz"})


def inlined(function: Kernel) -> Kernel:
    return compiled(function, inline="always")


def thread_count(n_jobs: int | None) -> int:
    """`None` and -1 mean every core that this process may use."""
    cores = int(numba.config.NUMBA_NUM_THREADS)
    if n_jobs is None:
        return cores
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def thread_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    on_exit: Callable[[], None] = lambda: None,
) -> list[Result]:
    """Map over threads. `on_exit` runs before they are joined, to cut them short after Ctrl-C."""
    # Plain threads over nogil kernels: numba's own parallel mode aborts under fork or threads.
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        try:
            return list(pool.map(work, items))
        finally:
            on_exit()
