"""Keeps one caller, or a few large logs, from taking a server away from everyone else."""

import mmap
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv6Address, IPv6Network, ip_address
from math import ceil

from kb.limits import MEGABYTE

# These routes only read, though they take a POST.
MATCHING_ROUTES = {"home", "shared_result", "api:match", "api:match_logs", "api:match_files", "suggestions"}
# The MCP SDK answers a fault of the database itself, so its call could not go from a replica to the primary.
LOOK_UP_ROUTES = MATCHING_ROUTES | {"mcp"}
LARGE_BYTES = MEGABYTE
_MINUTE = 60
_SECONDS_A_LOOK_UP = 0.25
_SLOTS = 1 << 18
LARGE_AT_ONCE = 3  # In one process: one is read while the others wait.
_PATIENCE_SECONDS = 45
_RETRY_SECONDS = 5


class TryLaterError(Exception):
    def __init__(self, reason: str, seconds: float) -> None:
        self.seconds = ceil(seconds)
        super().__init__(f"{reason} Try again in {self.seconds} s.")


class LookUpAllowances:
    """For each address, the time until which it has spent its allowance.

    The table has a fixed size, and the processes that fork later share it. It has no lock, which a killed
    process could leave held: a race lets one more request through.
    """

    def __init__(self) -> None:
        self._spent_until = memoryview(mmap.mmap(-1, _SLOTS * 8)).cast("d")

    @contextmanager
    def spend(self, address: str, per_minute: int) -> Iterator[None]:
        """Charges one look-up at once, and more afterwards if the request kept the processor busy."""
        slot, each = hash(_network_of(address)) % _SLOTS, _MINUTE / per_minute
        if (overdrawn := self._spent_until[slot] - time.monotonic() + each - _MINUTE) > 0:
            raise TryLaterError(
                f"Without signing in, the limit is {per_minute} look-ups a minute.", overdrawn
            )
        self._charge(slot, each)
        started = time.thread_time()
        try:
            yield
        finally:
            self._charge(slot, each * ((time.thread_time() - started) // _SECONDS_A_LOOK_UP))

    def _charge(self, slot: int, seconds: float) -> None:
        self._spent_until[slot] = max(self._spent_until[slot], time.monotonic()) + seconds


def _network_of(address: str) -> str:
    """Returns the address or, for IPv6, its /64 network, since one caller can use any address of that."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return ""
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)


class LargeLogQueue:
    """Large logs go one at a time, which bounds a process's memory and leaves it threads for the rest."""

    def __init__(self) -> None:
        self._places = threading.Semaphore(LARGE_AT_ONCE)
        self._turn = threading.Semaphore()

    @contextmanager
    def take(self) -> Iterator[None]:
        with _holding(self._places, 0), _holding(self._turn, _PATIENCE_SECONDS):
            yield


@contextmanager
def _holding(semaphore: threading.Semaphore, seconds: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=seconds):
        raise TryLaterError("The server is busy with other large logs.", _RETRY_SECONDS)
    try:
        yield
    finally:
        semaphore.release()
