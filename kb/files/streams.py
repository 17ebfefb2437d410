"""Streams that count what passes through them, so that a bomb is refused long before it has unpacked."""

import io
from bz2 import BZ2Decompressor
from collections.abc import Callable
from lzma import LZMADecompressor
from typing import IO, Any

from kb.limits import MEGABYTE, UNPACKED_LIMIT
from kb.logs.pasted_text import LogTooLargeError

TOO_MUCH = f"The files unpack to over {UNPACKED_LIMIT // 1024 // MEGABYTE} GB, which is the limit."
# A stream is judged as a possible bomb only once it has unpacked to this size.
JUDGED_FROM = 24 * MEGABYTE
# These are ratios of unpacked to packed size. No real log packs this well.
_HIGHEST_RATIO = 20_000
_HIGHEST_RATIO_OF_UNKNOWN_SIZE = 1000
_PROJECTED_FROM = 100
_MOST_GROWTH = 4
_FINE_UNTIL, _FINE_STEP = 200_000, 512


class CountedStream(io.RawIOBase):
    """A stream that counts its bytes, and raises once they pass the limits.

    `size` is its whole length, if known, and `packed` is the stream that it is unpacked from.
    """

    def __init__(
        self, stream: IO[bytes] | io.BufferedIOBase, size: int | None, packed: "CountedStream | None" = None
    ) -> None:
        self._stream, self.size, self._packed = stream, size, packed
        self._start = b""
        self.count = 0
        self.unpacked: CountedStream | None = None  # What this stream unpacks to, if it is packed.

    def readable(self) -> bool:
        return True

    def peek(self, length: int) -> bytes:
        """The stream's first bytes. They are not consumed."""
        while len(self._start) < length and (more := self._stream.read(length - len(self._start))):
            self._start += more
        return self._start[:length]

    def readinto(self, buffer: Any) -> int:
        # Small steps at first show exactly how few packed bytes gave how many.
        length = min(len(buffer), _FINE_STEP) if self.count < _FINE_UNTIL and self.unpacked else len(buffer)
        data, self._start = self._start[:length], self._start[length:]
        data = data or getattr(self._stream, "read1", self._stream.read)(length)
        buffer[: len(data)] = data
        self.count += len(data)
        if self.count > UNPACKED_LIMIT or (self.count > JUDGED_FROM and self._is_bomb()):
            raise LogTooLargeError(TOO_MUCH)
        # Nothing grows this much by being packed, but a million empty members take seconds to unpack.
        if self.unpacked and self.count > MEGABYTE + self.unpacked.count * _MOST_GROWTH:
            raise LogTooLargeError("The file is packed as very many parts that hold next to nothing.")
        return len(data)

    def _is_bomb(self) -> bool:
        """Whether, at the rate so far, the whole would be past the limit."""
        if not (packed := self._packed):
            return False
        if packed.size is None:
            return self.ratio * packed.ratio > _HIGHEST_RATIO_OF_UNKNOWN_SIZE
        # A real log's start may pack far better than its rest, so only a high rate is projected.
        return self.ratio > _HIGHEST_RATIO or (
            self.ratio > _PROJECTED_FROM and self.ratio * packed.size > UNPACKED_LIMIT
        )

    @property
    def ratio(self) -> float:
        return self.count / max(self._packed.count, 1) if self._packed else 1


class UnpackedStream(io.RawIOBase):
    """Unpacks an xz or bzip2 file. `lzma.open` and `bz2.open` would silently drop any text after its end."""

    def __init__(
        self, new_decompressor: Callable[[], LZMADecompressor | BZ2Decompressor], packed: CountedStream
    ) -> None:
        self._new_decompressor, self._packed = new_decompressor, packed
        self._decompressor = new_decompressor()

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            if self._decompressor.eof:
                if not (packed := self._next_stream()):
                    return 0
                self._decompressor = self._new_decompressor()
            elif not self._decompressor.needs_input:
                packed = b""
            elif not (packed := self._packed.read(io.DEFAULT_BUFFER_SIZE)):
                raise EOFError
            data = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next_stream(self) -> bytes:
        """The start of the next compressed stream, or b"".

        Joined files are one file, and NULs may pad them.
        """
        rest = self._decompressor.unused_data.lstrip(b"\0")
        while not rest and (more := self._packed.read(io.DEFAULT_BUFFER_SIZE)):
            rest = more.lstrip(b"\0")
        return rest
