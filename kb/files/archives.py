"""Walks through zip, tar, gzip, xz, bzip2 and zstd, nested too. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

import pyzstd

from kb.files import layouts
from kb.files.streams import JUDGED_FROM, TOO_MUCH, CountedStream, UnpackedStream
from kb.limits import MEGABYTE, UNPACKED_LIMIT
from kb.logs.pasted_text import LogTooLargeError, UnreadableLogError
from kb.report.schema import UnreadFile

MOST_FILES = 20_000
DEEPEST = 8
DAMAGED = "It is damaged or cut short."
DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    pyzstd.ZstdError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
_TOO_MANY = f"There are over {MOST_FILES:,} files, which is the limit."
_ZIP_IN_MEMORY = 200 * MEGABYTE
# A zip whose list of files is longer than this has too many files.
_ZIP_LISTING = 8 * MEGABYTE
# Deflate packs 1,000 times at best. Zips in a zip do better only where they repeat one another, as in a bomb.
_HIGHEST_NESTED_RATIO = 1500
_XZ_MEMORY = 200 * MEGABYTE
_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    re.compile(rb"\xfd7zXZ\0|\x5d\0\0"): partial(
        UnpackedStream, partial(lzma.LZMADecompressor, memlimit=_XZ_MEMORY)
    ),
    re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"): partial(UnpackedStream, bz2.BZ2Decompressor),
    re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"): pyzstd.open,
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")


class Member(NamedTuple):
    """One file of an archive. Its stream can be read only until the next member is asked for."""

    name: str
    stream: CountedStream


def is_packed(file: IO[bytes]) -> bool:
    """Whether the file is a zip or is compressed. The file is left at its start."""
    start = file.read(16)
    file.seek(0)
    return start.startswith(_ZIP) or any(magic.match(start) for magic in _DECOMPRESSORS)


class ArchiveWalk:
    """Unpacks uploads. The limits on files and bytes apply to all the uploads of one walk together."""

    def __init__(self) -> None:
        self._files = self._declared = 0
        # The size of the uploads. One from a pipe counts as the most of it that would be held.
        self._packed = 0

    def members(self, name: str, file: IO[bytes], *, is_named: bool = True) -> Iterator[Member | UnreadFile]:
        """The files in an upload, or the upload itself if it is no archive.

        A member's name is its path in the archive, after the archive's own name if `is_named` is set.
        """
        size = None
        if seekable := bool(getattr(file, "seekable", bool)()):
            size = file.seek(0, io.SEEK_END)
            file.seek(0)
        self._count(0)
        self._packed += _ZIP_IN_MEMORY if size is None else size
        return self._open(
            name, CountedStream(file, size), f"{name}/" * is_named, 0, file if seekable else None
        )

    def _count(self, size: int) -> None:
        self._files, self._declared = self._files + 1, self._declared + size
        if self._files > MOST_FILES or self._declared > UNPACKED_LIMIT:
            raise LogTooLargeError(_TOO_MANY if self._files > MOST_FILES else TOO_MUCH)

    def _open(
        self, name: str, stream: CountedStream, prefix: str, depth: int, seekable: IO[bytes] | None = None
    ) -> Iterator[Member | UnreadFile]:
        """Unpacks one stream as its first bytes say. Members' names start with `prefix`."""
        if depth > DEEPEST:
            raise LogTooLargeError(f"Archives are nested over {DEEPEST} deep, which is the limit.")
        try:
            start = stream.peek(512)
            if layouts.is_program(name, start):
                return
            if decompress := next(
                (each for magic, each in _DECOMPRESSORS.items() if magic.match(start)), None
            ):
                stream.unpacked = CountedStream(decompress(stream), None, stream)
                yield from self._open(name, stream.unpacked, prefix, depth + 1)
            elif start.startswith(_ZIP):
                yield from self._zip(name, seekable or _in_memory(stream), prefix, depth)
            elif start[257:262] == b"ustar":
                yield from self._tar(stream, prefix, depth)
            else:
                yield Member(name, stream)
        except LogTooLargeError:
            raise
        except UnreadableLogError as error:
            yield UnreadFile(name, str(error))
        except (*DAMAGE, ValueError, NotImplementedError, RecursionError):
            yield UnreadFile(name, DAMAGED)

    def _tar(self, stream: CountedStream, prefix: str, depth: int) -> Iterator[Member | UnreadFile]:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=32 * 1024, tarinfo=_StrictHeader) as archive:
            while info := archive.next():
                # tarfile would otherwise remember every header.
                archive.members.clear()  # type: ignore[attr-defined]
                self._count(info.size)
                name = prefix + info.name.removeprefix("./")
                # A link only repeats a file that is there under another name.
                if not info.isfile() or layouts.is_clutter(info.name):
                    continue
                if hidden := layouts.hidden_part(info.name):
                    yield UnreadFile(prefix + hidden, layouts.HIDDEN)
                elif file := archive.extractfile(info):
                    yield from self._open(name, CountedStream(file, info.size), f"{name}/", depth + 1)
            # Reading on to the end also verifies the checksum of whatever the tar is packed in.
            while rest := archive.fileobj.read(MEGABYTE):
                if rest.strip(b"\0"):
                    raise UnreadableLogError("More follows the tar's end. Send joined archives one by one.")

    def _zip(self, own_name: str, file: IO[bytes], prefix: str, depth: int) -> Iterator[Member | UnreadFile]:
        with zipfile.ZipFile(_SmallReads(file)) as archive:
            for info in archive.infolist():
                self._count(info.file_size)
            if depth and self._declared > max(JUDGED_FROM, self._packed * _HIGHEST_NESTED_RATIO):
                raise LogTooLargeError(TOO_MUCH)
            if min((info.header_offset for info in archive.infolist()), default=0):
                yield UnreadFile(
                    own_name, "More stands before the zip's start. Send joined archives one by one."
                )
            names = [] if archive.comment == layouts.ALREADY_CHOSEN else archive.namelist()
            left_out = layouts.repeated_steps(names, partial(_open_member, archive)).union(
                filter(layouts.is_clutter, names)
            )
            for info in archive.infolist():
                name = prefix + info.filename
                if info.is_dir() or info.filename in left_out:
                    continue
                if names and (hidden := layouts.hidden_part(info.filename)):
                    yield UnreadFile(prefix + hidden, layouts.HIDDEN)
                    continue
                try:
                    member = _open_member(archive, info)
                except (*DAMAGE, NotImplementedError, RuntimeError):
                    is_locked = info.flag_bits & 1
                    yield UnreadFile(
                        name,
                        "It is encrypted." if is_locked else "It is damaged, or is not packed with Deflate.",
                    )
                    continue
                yield from self._open(name, CountedStream(member, info.file_size), f"{name}/", depth + 1)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo | str) -> IO[bytes]:
    """Opens a stored or deflated member. zipfile unpacks bzip2 and LZMA with no bound on memory."""
    info = archive.getinfo(member) if isinstance(member, str) else member
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError
    return archive.open(info)


class _StrictHeader(tarfile.TarInfo):
    """A tar header that raises if damaged. tarfile would take it for the end, and hide the files after it."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Any:
        if len(buf) < tarfile.BLOCKSIZE:
            raise EOFError
        try:
            header = super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError:
            if any(buf):
                raise EOFError from None
            raise
        if not header.isfile() and header.size > MEGABYTE:  # Such a header is read into memory.
            raise EOFError
        return header


class _SmallReads:
    """A file that refuses one very large read. zipfile reads its whole list of files at once, so this notices
    millions of members before any is parsed.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > _ZIP_LISTING:
            raise LogTooLargeError(_TOO_MANY)
        return self._file.read(size)


def _in_memory(stream: CountedStream) -> io.BytesIO:
    """The whole stream in memory. A zip lists its files at its end, so it cannot be read as it comes."""
    held = io.BytesIO()
    while data := stream.read(MEGABYTE):
        if held.write(data) and held.tell() > _ZIP_IN_MEMORY:
            limit = _ZIP_IN_MEMORY // MEGABYTE
            raise UnreadableLogError(
                f"A zip inside an archive or a pipe can be {limit} MB. Send it as a file."
            )
    return held
