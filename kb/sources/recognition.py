"""Tells what a file is from its content, and hands it to that source's reader."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from kb.limits import LOG_LIMIT, MEGABYTE
from kb.sources.csv_files import Column, find_table, read_table
from kb.sources.entries import Entry, Refusal, SourceError, attempt
from kb.sources.formats import markdown, xml_stream
from kb.sources.json_files import is_json_lines, read_json, read_json_lines
from kb.sources.kinds import TextFile, TextReader, XmlReader, all_kinds, readers_of
from kb.sources.source_file import UNPACKING_ERRORS, SourceFile

_HOPELESS = 10_000
_HEAD_SIZE = 256 * 1024
_WEB_PAGE = re.compile(r"(?is)(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype )?html")
# Markdown may begin with a comment too.
_XML = re.compile(r"(?s)(?:\s|<!--.*?-->)*+<")
_FOREIGN_FILES = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "This is a zip archive or an office file. Unpack it, or save it as CSV.",
    rb"\x28\xb5\x2f\xfd": "This file is packed with zstd. Unpack it first.",
    rb"\xff\xfe|\xfe\xff": "The text is UTF-16. Save it as UTF-8.",
    rb"\s*\Z": "There is nothing in it.",
}


def read(source: SourceFile) -> Iterator[Entry]:
    """The file's entries. A fault in the file raises nothing, but ends them with a refusal."""
    try:
        refused_in_a_row = 0
        for entry in attempt(source.name, _read, source):
            yield entry
            refused_in_a_row = refused_in_a_row + 1 if isinstance(entry, Refusal) else 0
            if refused_in_a_row == _HOPELESS:
                yield Refusal(source.name, f"{_HOPELESS:,} entries in a row are bad. The rest is unread.")
                break
    except UNPACKING_ERRORS:
        yield Refusal(source.name, "The packed file is damaged or cut short.")
    except OSError as error:
        yield Refusal(source.name, f"{error.strerror or error}.")


def columns_of(source: SourceFile) -> list[Column]:
    """What is made of each column, if this is a spreadsheet. A fault is left for `read` to report."""
    with suppress(SourceError, OSError, *UNPACKING_ERRORS):
        head = _head_of(source)
        if not (head.lstrip().startswith(("{", "[", "<")) or _is_markdown(source, head)) and (
            table := find_table(source, head)
        ):
            return table.columns
    return []


def _head_of(source: SourceFile) -> str:
    with source.binary() as file:
        start = file.read(_HEAD_SIZE).removeprefix(codecs.BOM_UTF8)
    for pattern, cause in _FOREIGN_FILES.items():
        if re.match(pattern, start):
            raise SourceError(cause)
    return start.decode(errors="replace")


def _read(source: SourceFile) -> Iterator[Entry]:
    head = _head_of(source)
    if _WEB_PAGE.match(head):
        return _read_text(source, "This is a web page, but no Bugzilla bug's. Perhaps it is a sign-in page.")
    if _is_markdown(source, head):
        return _read_text(source)
    if is_json_lines(source.name, head):
        return read_json_lines(source)
    if re.match(r'\s*(?:\{\s*["}]|\[\s*[{\[\]]|[{\[]\s*\Z)', head):
        return read_json(source)
    if _XML.match(head):
        return _read_xml(source)
    if head.count("\0") > 1 + len(head) // 1000:
        raise SourceError("This is binary data, not text.")
    if table := find_table(source, head):
        return read_table(source, table)
    return _read_text(source)


def _is_markdown(source: SourceFile, head: str) -> bool:
    """Whether it is a Markdown page. This is asked early, or a table or a tag would make it CSV or XML."""
    return bool(markdown.SUFFIX.search(source.name)) and len(re.findall(r"(?m)^#{1,6} |^---$", head)) > 1


def _read_xml(source: SourceFile) -> Iterator[Entry]:
    readers = {(each.root, each.element): each.read for each in readers_of(XmlReader)}
    with source.binary() as file:
        for number, (root, element) in enumerate(xml_stream.elements(file, readers), start=1):
            reader = readers[root.tag, element.tag]
            yield from attempt(f"{source.name}, {element.tag} {number}", reader, root, element, source.site)


def text_file_of(source: SourceFile) -> TextFile:
    with source.text() as file:
        text = file.read(LOG_LIMIT + 1)
    if len(text) > LOG_LIMIT:
        raise SourceError(f"A page may have up to {LOG_LIMIT // MEGABYTE} MB. {_unknown_kind()}")
    lines = text.replace("\xa0", " ").split("\n")
    return TextFile(source.name, "\n".join(line.rstrip(" ") for line in lines), source.site)


def _read_text(source: SourceFile, if_unknown: str = "") -> Iterator[Entry]:
    text_file = text_file_of(source)
    # A YAML or HTML file may quote a bug's page, and must not be read as one.
    markup = (
        "html" if _WEB_PAGE.match(text_file.text) else "yaml" if re.search(r"\.ya?ml\b", source.name) else ""
    )
    for reader in readers_of(TextReader):
        if markup in ("", reader.markup) and reader.recognises(text_file):
            return iter(reader.read(text_file))
    raise SourceError(if_unknown or _unknown_kind())


def _unknown_kind() -> str:
    labels = ", ".join(kind.label for kind in all_kinds().values())
    return f"This is none of the kinds that can be imported: {labels}."
