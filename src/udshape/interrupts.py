"""Ctrl-C in compiled code."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def interruptible(compiled: Callable[P, T]) -> Callable[P, T]:
    """For a Numba function that returns arrays in a tuple.

    Python sees Ctrl-C while Numba builds that tuple, and Numba reports it as a SystemError.
    """

    @wraps(compiled, updated=())
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            return compiled(*arguments, **keywords)
        except SystemError as error:
            cause: BaseException = error
            while cause.__cause__:  # a SystemError for each array
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise

    return call
