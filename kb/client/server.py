"""Asks a server. Logs leave this machine without their secrets, and the token goes nowhere else."""

import json
import os
import re
import secrets
import shutil
import time
from dataclasses import asdict, replace
from http.client import HTTPException
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from pydantic import TypeAdapter

from kb.client.errors import ClientError, UsageError
from kb.client.packing import pack
from kb.files.bundle import Bundle
from kb.limits import MEGABYTE, UPLOAD_LIMIT
from kb.redaction.redact import redact
from kb.report.jobs import Job, Reply, StatedSetup

_JSON = "application/json"
# A server may take minutes over two gigabytes.
_TIMEOUT = 900
_HELD_IN_MEMORY = 32 * MEGABYTE
_RETRY_FOR_SECONDS = 120
# A server takes a thousand fields in a form.
_MOST_UNREAD = 900
_ADDRESS = re.compile(r"(?i)https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[\w./~-]*)?", re.ASCII)


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


class Server:
    """With `public`, the answers to files hold nothing restricted, whatever the token may read."""

    def __init__(self, address: str, *, public: bool = False) -> None:
        if not _ADDRESS.fullmatch(address):
            raise UsageError("--server must look like https://bugs.example.com. A token goes in KB_TOKEN.")
        self._address, self._public = address.rstrip("/"), public
        self._token = os.environ.get("KB_TOKEN", "").strip()
        if not re.fullmatch("[!-~]*", self._token):
            raise UsageError("KB_TOKEN holds characters that no token has.")
        self._opener = build_opener(_NoRedirects)
        self._replies = TypeAdapter(Reply)

    def answer(self, bundle: Bundle, stated: StatedSetup, job: str) -> Reply:
        return self._upload("match/files", bundle, asdict(stated) | {"name": redact(job)})

    def record(self, job: Job, bundle: Bundle, stated: StatedSetup) -> Reply:
        facts = asdict(replace(job, name=redact(job.name), url=redact(job.url)))
        setup = {"product": stated.product, "build": stated.version, "platform": stated.platform}
        return self._upload("runs/files", bundle, facts | setup)

    def send(self, path: str, body: dict[str, Any]) -> bytes:
        """Posts JSON, and returns the body of the reply."""
        data = json.dumps(body, ensure_ascii=False, default=str).encode(errors="replace")
        return self._post(path, BytesIO(data), _JSON)

    def _upload(self, route: str, bundle: Bundle, fields: dict[str, Any]) -> Reply:
        """Posts the files as one redacted zip, and returns the reply. A large zip is held on disk."""
        boundary = secrets.token_hex(16)
        heading = f'--{boundary}\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n'
        with SpooledTemporaryFile(_HELD_IN_MEMORY) as packed, SpooledTemporaryFile(_HELD_IN_MEMORY) as body:
            pack(bundle, packed)
            if packed.tell() > UPLOAD_LIMIT:
                raise ClientError(
                    f"The files pack to over {UPLOAD_LIMIT // MEGABYTE} MB, which is a server's limit."
                )
            unread = [("unread", json.dumps(asdict(each))) for each in bundle.unread[:_MOST_UNREAD]]
            for name, value in [*fields.items(), ("public", self._public), *unread]:
                if value:
                    body.write(f"{heading % (name, '')}{value}\r\n".encode(errors="replace"))
            body.write((heading % ("file", '; filename="files.zip"')).encode())
            packed.seek(0)
            shutil.copyfileobj(packed, body)
            body.write(f"\r\n--{boundary}--\r\n".encode())
            answer = self._post(f"/api/v1/{route}", body, f"multipart/form-data; boundary={boundary}")
        try:
            reply = self._replies.validate_json(answer)
            (report,) = reply.reports
        except ValueError:
            raise ClientError(
                f"{self._address} does not answer as this version of Known Bugs does."
            ) from None
        return replace(reply, reports=[replace(report, notices=[*report.notices, *bundle.notices])])

    def _post(self, path: str, body: IO[bytes], content_type: str) -> bytes:
        headers = {"Content-Type": content_type, "Accept": _JSON, "User-Agent": "knownbugs"}
        headers["Content-Length"] = str(body.seek(0, os.SEEK_END))
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            return self._fetch(Request(self._address + path, body, headers), body)
        except HTTPError as error:
            raise ClientError(f"{self._address} answered {error.code}. {self._explained(error)}") from None
        except (OSError, HTTPException, UnicodeError, OverflowError) as error:
            raise ClientError(f"Cannot reach {self._address}: {getattr(error, 'reason', error)}") from None

    def _fetch(self, request: Request, body: IO[bytes]) -> bytes:
        """Sends the request, and again when a busy server says to. A run that is sent twice counts once."""
        deadline = time.monotonic() + _RETRY_FOR_SECONDS
        while True:
            body.seek(0)
            try:
                with self._opener.open(request, timeout=_TIMEOUT) as response:
                    return bytes(response.read())
            except HTTPError as error:
                pause = error.headers.get("Retry-After", "") if error.code in (429, 503) else ""
                if not pause.isdecimal() or time.monotonic() + float(pause) > deadline:
                    raise
                error.close()
                time.sleep(max(float(pause), 0.1))

    def _explained(self, error: HTTPError) -> str:
        if location := error.headers.get("Location"):
            return f"It redirects to {location.partition('?')[0]}, and redirects are not followed."
        if error.code == 401 and not self._token:
            return "Put an API token in KB_TOKEN."
        try:
            detail = json.load(error)["detail"]
            if isinstance(detail, list):
                detail = " ".join(f"{each['loc'][-1]}: {each['msg']}" for each in detail)
        except (ValueError, LookupError, TypeError, OSError, HTTPException):
            detail = error.reason
        return str(detail).replace(self._token, "[token]") if self._token else str(detail)
