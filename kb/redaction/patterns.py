"""Regular expressions that are compiled when first used, since most texts need few of them."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, AnyStr, cast

import re2

from kb.limits import MEGABYTE


class _Lazy:
    def __init__(self, compile_: Callable[[], Any]) -> None:
        self._compiled = cache(compile_)

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, method := getattr(self._compiled(), name))
        return method


def regex(pattern: AnyStr) -> re.Pattern[AnyStr]:
    """A pattern of Python's `re`, for reading the text around a cue."""
    return cast(re.Pattern[AnyStr], _Lazy(partial(re.compile, pattern)))


def linear_regex(pattern: str) -> Any:
    """A pattern of RE2, which takes linear time to search for, whatever the text."""
    return _Lazy(partial(re2.compile, pattern.encode(), re2_options()))


def re2_options() -> Any:
    """Options that have RE2 read bytes, which spares it from counting characters."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 64 * MEGABYTE
    return options
