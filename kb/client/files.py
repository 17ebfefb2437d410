"""Opens the files, folders and standard input that `match` is given."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from kb.files import layouts
from kb.files.bundle import Bundle, Upload
from kb.report.schema import UnreadFile

STANDARD_INPUT = "-"


def bundle_of(names: Sequence[str]) -> Bundle:
    names = list(dict.fromkeys(names))
    return Bundle(_uploads(names), is_one_upload=len(names) == 1 and not Path(names[0]).is_dir())


def _uploads(names: Sequence[str]) -> Iterator[Upload | UnreadFile]:
    """Yields each file, or why it cannot be read. A file stays open only until the next is asked for."""
    for name in names:
        if name == STANDARD_INPUT:
            yield Upload("standard input", sys.stdin.buffer)
            continue
        errors: list[OSError] = []
        hidden: dict[str, None] = {}
        for path in _files_under(name, errors, hidden) if Path(name).is_dir() else [name]:
            try:
                file = _open(path)
            except OSError as error:
                errors.append(error)
                continue
            with file:
                yield Upload(path, file)
        yield from (UnreadFile(error.filename, f"{error.strerror}.") for error in errors)
        yield from (UnreadFile(path, layouts.HIDDEN) for path in hidden)


def _files_under(folder: str, errors: list[OSError], hidden: dict[str, None]) -> list[str]:
    """The files to read. What cannot be listed is added to `errors`, and what is left out to `hidden`."""
    paths, walked = [], set[Path]()
    for parent, folders, files in os.walk(folder, onerror=errors.append, followlinks=True):
        # A link may lead back to a folder that has been walked already.
        if (real := Path(parent).resolve()) in walked:
            folders.clear()
            continue
        walked.add(real)
        folders[:] = sorted(name for name in folders if name != ".git")
        for path in (Path(parent, name) for name in sorted(files)):
            if layouts.is_clutter(relative := path.relative_to(folder).as_posix()):
                continue
            if part := layouts.hidden_part(relative):
                hidden[str(Path(folder, part))] = None
            else:
                paths.append(path)
    # A pipe or a device in a folder would never end. A link that leads nowhere is named as unread.
    names = [str(path) for path in paths if path.is_file() or not path.exists()]
    repeated = layouts.repeated_steps(names, _open)
    return [name for name in names if name not in repeated]


def _open(name: str) -> IO[bytes]:
    return Path(name).open("rb")
