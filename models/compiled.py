"""Loops written once, in plain Python, and compiled when there is enough work to repay it."""

from collections.abc import Callable
from functools import cache
from inspect import isfunction
from typing import Any


@cache
def compiled(loop: Callable[..., Any], allocates: bool = False) -> Callable[..., Any]:
    """Return a loop compiled, with the functions of its module that it calls.

    Loading numba takes most of a second, and its first compilation several. A small input is done
    sooner by ``loop`` itself.

    Args:
        allocates: Whether it makes lists or arrays. If not, it need not count references to them,
            which can be most of the work.
    """
    import numba
    from numba.extending import register_jitable

    for helper in loop.__globals__.values():
        if isfunction(helper) and helper.__module__ == loop.__module__:
            register_jitable(_nrt=allocates)(helper)
    return numba.njit(cache=True, nogil=True, _nrt=allocates)(loop)
