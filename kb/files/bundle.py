"""Turns all the files of one request into logs and test reports, and names any that it could not read."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, NamedTuple

import webencodings

from kb.files import layouts
from kb.files.archives import DAMAGE, DAMAGED, ArchiveWalk, Member
from kb.files.decoding import REPLACEMENT, Decoding
from kb.files.junit import REPORT_LIMIT, REPORT_TOO_LARGE, JUnit, is_xml, read_junit, split_report
from kb.files.streams import JUDGED_FROM, TOO_MUCH
from kb.limits import LOG_LIMIT, MEGABYTE, UNPACKED_LIMIT
from kb.logs.pasted_text import TOO_LARGE, LogTooLargeError, UnreadableLogError, is_binary
from kb.redaction.redact import redact
from kb.report.schema import UnreadFile

# Files are unpacked this far ahead of being read, which is far enough to notice a bomb first.
_AHEAD = JUDGED_FROM + 2 * MEGABYTE
_FILES_NAMED = 3


class Upload(NamedTuple):
    name: str
    file: IO[bytes]


class LogFile(NamedTuple):
    """A log's text, in parts.

    Unless it `is_whole`, it is still being unpacked, and must be read before the next file is asked for.
    """

    name: str
    texts: Iterable[str]
    size: int
    is_whole: bool


class TestReport(NamedTuple):
    name: str
    junit: JUnit


@dataclass
class Bundle:
    """Yields the logs and test reports in some uploads. Its lists and counts are complete only afterwards."""

    uploads: Iterable[Upload | UnreadFile]
    is_one_upload: bool = False
    unread: list[UnreadFile] = field(default_factory=list)
    not_utf8: list[str] = field(default_factory=list)
    hidden: dict[str, None] = field(default_factory=dict)  # The hidden files and folders that were left out.
    # What a must-gather says of its cluster's version and platform.
    cluster_statements: list[str] = field(default_factory=list)
    files: int = 0  # How many files hold text, even if only a part of it could be read.
    keeps_reports: bool = False
    reports: list[TestReport] = field(default_factory=list)
    _size: int = 0
    _counted: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, uploads: list[Upload]) -> "Bundle":
        return cls(uploads, is_one_upload=len(uploads) == 1)

    def __iter__(self) -> Iterator[LogFile | TestReport]:
        waiting: deque[LogFile | TestReport] = deque()
        given = 0
        for member in self._members():
            for document in self._documents(member):
                waiting.append(document)
                if self._size - given > _AHEAD or not getattr(document, "is_whole", True):
                    while waiting:
                        yield waiting.popleft()
                    given = self._size
        yield from waiting

    @property
    def whole_files(self) -> int:
        """How many files were read to their end."""
        return self.files - len(self._counted.intersection(each.name for each in self.unread))

    @property
    def notices(self) -> list[str]:
        not_utf8 = (
            f"Some bytes of {_some_of(self.not_utf8) or 'the log'} are not UTF-8, and were read as "
            f"{REPLACEMENT}. Save it as UTF-8 in an editor, or with: iconv -f ENCODING -t UTF-8"
        )
        hidden = f"Hidden, and left out: {_some_of(list(self.hidden))}. Give a log there by itself."
        return [not_utf8] * bool(self.not_utf8) + [hidden] * bool(self.hidden)

    def _members(self) -> Iterator[Member]:
        walk = ArchiveWalk()
        for upload in self.uploads:
            found = (
                [upload]
                if isinstance(upload, UnreadFile)
                else walk.members(*upload, is_named=not self.is_one_upload)
            )
            for member in found:
                name = redact(member.name.encode(errors="replace").decode())[-300:]
                if isinstance(member, UnreadFile):
                    self._note_unread(name, member.reason)
                else:
                    yield member._replace(name=name)

    def _note_unread(self, name: str, reason: str) -> None:
        if reason == layouts.HIDDEN:
            self.hidden[name] = None
        elif UnreadFile(name, reason) not in self.unread[-1:]:
            self.unread.append(UnreadFile(name, reason))

    def _documents(self, member: Member) -> Iterator[LogFile | TestReport]:
        """The log or the test report that one file holds.

        A file that is empty or is not text gives neither.
        """
        name, chunks = member.name, self._chunks(member)
        held = _taken(chunks, _AHEAD)
        if not held or (len(held) == 1 and not held[0].strip(b"\0 \t\r\n")):
            if layouts.is_named_as_report(name):
                self._note_unread(name, "The test report is empty.")
            return
        sample, encoding = webencodings.decode(held[0][:20_000], webencodings.UTF8)
        if is_binary(sample):
            if not layouts.is_picture_or_program(name, held[0]):
                self._note_unread(name, "It is neither text nor a zip, tar, gzip, xz, bzip2 or zstd file.")
            return
        self.files += 1
        self._counted.add(name)
        if split_report(sample.encode(), name) or (is_xml(name) and split_report(b"".join(held), name)):
            yield from self._report(name, b"".join([*held, *_taken(chunks, REPORT_LIMIT)]), encoding)
            if next(chunks, b""):
                self._note_unread(name, REPORT_TOO_LARGE)
            return
        size = sum(map(len, held))
        texts = self._decoded(name, chain(iter(lambda: held.popleft() if held else b"", b""), chunks))
        if size < _AHEAD:
            texts = iter(whole := list(texts))
            if layouts.describes_cluster(name) and size < MEGABYTE:
                self.cluster_statements.append(layouts.cluster_statement("".join(whole)))
        yield LogFile(name, texts, size, size < _AHEAD)

    def _report(
        self, name: str, data: bytes, encoding: webencodings.Encoding
    ) -> Iterator[LogFile | TestReport]:
        """The test report in a file, and then any text above and below its XML as a log."""
        is_recoded = encoding.name != "utf-8"
        data = webencodings.decode(data, encoding)[0].encode() if is_recoded else data
        above, xml, below = split_report(data, name) or (b"", data, b"")
        # .NET declares UTF-16 for XML that it has built in memory, whatever it is then saved as.
        is_utf8 = is_recoded or b"utf-16" in xml[:60].lower()
        try:
            report = TestReport(name, read_junit(xml, "utf-8" if is_utf8 else None))
        except UnreadableLogError as error:
            self._note_unread(name, str(error))
        else:
            self.reports += [report] * self.keeps_reports
            yield report
        if (above + below).removeprefix(b"\xef\xbb\xbf").strip():
            around = above + b"\n" * xml.count(b"\n") + below
            yield LogFile(name, list(self._decoded(name, [around])), len(around), is_whole=True)

    def _chunks(self, member: Member) -> Iterator[bytes]:
        """The file's bytes, about a megabyte at a time.

        One that breaks off is read that far, and noted as unread.
        """
        chunk = bytearray()
        try:
            while data := member.stream.read(MEGABYTE // 4):
                chunk += data
                self._size += len(data)
                if self._size > UNPACKED_LIMIT:
                    raise LogTooLargeError(TOO_MUCH)
                if len(chunk) >= MEGABYTE:
                    yield bytes(chunk)
                    chunk.clear()
        except DAMAGE:
            self._note_unread(member.name, DAMAGED)
        if chunk:
            yield bytes(chunk)

    def _decoded(self, name: str, chunks: Iterable[bytes]) -> Iterator[str]:
        """The chunks as text. Notes what did not decode."""
        decoding = Decoding(chunks)
        yield from decoding
        if decoding.has_bad_bytes:
            self.not_utf8.append(name)
        if decoding.loss:
            self._note_unread(name, decoding.loss)


def text_of(file: IO[bytes]) -> str:
    """The text of the logs in one uploaded file, for a form's field."""
    bundle, text = Bundle.of([Upload("", file)]), ""
    for part in (part for each in bundle if isinstance(each, LogFile) for part in each.texts):
        if len(text := text + part) > LOG_LIMIT:
            raise LogTooLargeError(TOO_LARGE.partition(". ")[0] + ".")
    if bundle.unread or not text.strip():
        raise UnreadableLogError(bundle.unread[0].reason if bundle.unread else "The file holds no log.")
    return text.replace("\0", "")


def _some_of(names: list[str]) -> str:
    others = len(names) - _FILES_NAMED
    return ", ".join(filter(None, names[:_FILES_NAMED])) + f" and {others:,} more" * (others > 0)


def _taken(chunks: Iterator[bytes], most: int) -> deque[bytes]:
    """The next chunks, until they add up to `most` bytes or there are no more."""
    held: deque[bytes] = deque()
    while most > 0 and (chunk := next(chunks, b"")):
        held.append(chunk)
        most -= len(chunk)
    return held
