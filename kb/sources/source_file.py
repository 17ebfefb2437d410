"""A file to import, however it is packed."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any, Self

from kb.limits import LOG_LIMIT, MEGABYTE
from kb.sources.addresses import Site
from kb.sources.entries import SourceError

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}
# Exports shrink 5 to 50 times. A small file that unpacks to gigabytes would keep the reader busy for hours.
_MOST_GROWTH = 200
_NOTES = ("readme", "license", "licence", "contributing", "code_of_conduct", "owners", "_index", "template")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
UNPACKING_ERRORS = (EOFError, zlib.error, lzma.LZMAError)


def is_export(path: PurePath) -> bool:
    """Whether to read a file that was found in a folder, rather than named."""
    is_note = path.stem.lower() in _NOTES or path.suffix.lower() in _PICTURES
    return not (is_note or any(part.startswith(".") for part in path.parts))


class _Unpacking(io.RawIOBase):
    def __init__(self, packed: IO[bytes], unpacked: Any) -> None:
        self._packed, self._unpacked = packed, unpacked

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._unpacked.tell() > LOG_LIMIT + _MOST_GROWTH * self._packed.tell():
            raise SourceError(f"It unpacks to over {_MOST_GROWTH} times its size. Unpack it first.")
        return int(self._unpacked.readinto1(memoryview(buffer)[:MEGABYTE]))


@dataclass(frozen=True)
class SourceFile:
    """A file that can be opened many times, so readers may look ahead without holding it in memory."""

    name: str
    open_packed: Callable[[], IO[bytes]]
    site: Site | None = None
    """The tracker to assume where the file names none."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The field that a person chose for a spreadsheet's column, by its label. Empty to pass it over."""

    @classmethod
    def holding(cls, name: str, data: bytes, site: Site | None = None) -> Self:
        return cls(name, lambda: io.BytesIO(data), site)

    def size_up_to(self, limit: int) -> int:
        """Its size after unpacking. A damaged file counts as empty, and is refused when it is read."""
        try:
            with self.binary() as file:
                return len(file.read(limit))
        except (OSError, *UNPACKING_ERRORS):
            return 0

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self.open_packed() as file:
            magic = file.read(8)
            file.seek(0)
            unpack = next((each for start, each in _UNPACKERS.items() if magic.startswith(start)), None)
            yield io.BufferedReader(_Unpacking(file, unpack(file))) if unpack else file

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.binary() as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
            yield text
