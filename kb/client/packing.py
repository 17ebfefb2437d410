"""Packs a job's files for a server, without their secrets."""

import warnings
import zipfile
from collections.abc import Iterable
from copy import deepcopy
from typing import IO
from xml.etree.ElementTree import Element, tostring

from kb.files import layouts
from kb.files.bundle import LogFile, TestReport
from kb.logs.escapes import without_colours
from kb.logs.pieces import pieces_of
from kb.redaction.redact import redact


def pack(documents: Iterable[LogFile | TestReport], into: IO[bytes]) -> None:
    with (
        zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Duplicate name")  # A report, and the text around it.
        archive.comment = layouts.ALREADY_CHOSEN
        for document in documents:
            with archive.open(document.name, "w", force_zip64=True) as member:
                if isinstance(document, TestReport):
                    member.write(tostring(_redacted(document.junit.root), "utf-8"))
                else:
                    for piece in pieces_of(document.texts):
                        member.write(piece.data if piece.is_ended else piece.data[:-1])


def _redacted(root: Element) -> Element:
    copy = deepcopy(root)
    for element in copy.iter():
        if element.tag == "properties":  # They hold the job's environment, and are never read.
            element.clear()
        element.text, element.tail = redact(without_colours(element.text or "")), None
        element.attrib = {name: redact(without_colours(value)) for name, value in element.attrib.items()}
    return copy
