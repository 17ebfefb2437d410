"""Lets the slow analysis of a bug's text happen before the writer's lock is taken, and in another process."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple, cast

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Analyses(dict[Hashable, Any]):
    """The results of pure functions, by their arguments.

    A bug that is stored with other text than was analysed has other arguments, so no result can be stale.
    """

    def result_of(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        if (result := self.get(key := (function, arguments))) is None:
            result = self[key] = function(*arguments)
        return cast(Result, result)
