"""Reads what a request uploads: its files as a bundle, and the length of its body."""

from collections.abc import Sequence
from typing import IO, cast

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest

from kb.files.bundle import Bundle, Upload
from kb.report.schema import UnreadFile


def bundle_of(files: Sequence[UploadedFile], unread: Sequence[UnreadFile] = ()) -> Bundle:
    uploads = [Upload(each.name or "", cast(IO[bytes], each.open().file)) for each in files]
    return Bundle([*uploads, *unread], is_one_upload=len(uploads) == 1)


def body_length(request: HttpRequest) -> int:
    length = str(request.META.get("CONTENT_LENGTH"))
    return int(length) if length.isdecimal() else 0
