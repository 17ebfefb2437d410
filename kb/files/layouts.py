"""Judges files by name and first bytes: which are no logs, repeat others, or describe a cluster."""

import codecs
import mimetypes
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO

import yaml

_PROGRAM = re.compile(
    r"(?i)\.(?:a|apk|class|dll|dylib|[ejw]ar|exe|lib|nupkg|o|obj|pdb|pyc|rlib|so|wasm|whl)$"
)
_LOG = re.compile(
    r"(?i)(?:\.(?:log|out|err)|\bstd(?:out|err)|(?:output|log|std(?:out|err)|errors?)\.txt)"
    r"(?:\.\d++)?(?:\.(?:gz|xz|bz2|zst))?$"
)
_LIKE_A_LOG = re.compile(r"(?i)(?:^|[/._-])(?:logs?/|(?:logs?|errors|console)[\d._-]*+(?:txt|jsonl|gz)?$)")
_INSTALLED = re.compile(r"/(?:site-packages|node_modules|registry)/")
_REPORT = re.compile(r"(?i)(?:^|/)(?:test-|[^/]*?(?:[jnx]unit|results?))[^/]*\.xml$|\.trx$")
# These are the first bytes of pictures, programs, fonts, videos and databases.
_NO_LOG = re.compile(
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF|%PDF|\x7fELF|MZ.[\0\1]"
    rb"|\xca\xfe\xba\xbe|[\xce\xcf]\xfa\xed\xfe|\0asm"
    rb"|wOF[F2]|....ftyp|\x1aE\xdf\xa3|SQLite format|TZif"
)
_WHOLE_JOB = re.compile(r"(?P<folder>(?:.*/)?)-?\d++_(?P<job>[^/]+)\.txt")
_GITHUB_STAMP = re.compile(rb"(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z ")
_STEP_OF_JOB = re.compile(r"(?P<job>.+)/(?:\d++_[^/]+|system)\.txt")
# A must-gather's resources, and what a sosreport copies or says of itself, quote errors that never happened.
_DESCRIPTION = re.compile(
    r"(?:^|/)(?:(?:cluster-scoped-resources|namespaces)/.*\.ya?ml$|event-filter\.html$"
    r"|audit_logs/(?:[\w-]*(?:server|etcd|monitoring))[/.]"
    r"|sosreport-[^/]*+/(?:etc|proc|sys|usr|lib|boot|sos_logs|sos_reports)/)"
)
_CLUSTER = re.compile(
    r"(?:^|/)config\.openshift\.io/(?:clusterversions(?:/version)?|infrastructures(?:/cluster)?)\.yaml$"
)
# An `UnreadFile` with this reason is only told of, and does not make the answer incomplete.
HIDDEN = "It is hidden."
# This is the comment of a zip that `match --server` made, whose files have been chosen already.
ALREADY_CHOSEN = b"knownbugs"


def is_clutter(path: str) -> bool:
    """Whether the path is in a Git repository's own folder, or is what macOS adds to an archive."""
    return any(
        part.startswith("._") or part in ("__MACOSX", ".git", ".DS_Store")
        for part in PurePosixPath(path).parts
    )


def hidden_part(path: str) -> str:
    """The path up to its first hidden name if the file is to be left out, and otherwise "".

    Hidden files hold settings and keys, which must not be sent anywhere. One that is named as a log or a
    report is read, since tools keep real ones in .npm and .tox.
    """
    parts = PurePosixPath(path).parts
    depth = next((n for n, part in enumerate(parts, 1) if part.startswith(".") and part != ".."), 0)
    if not depth or _LOG.search(path) or is_named_as_report(path):
        return ""
    return "" if _LIKE_A_LOG.search(path) and not _INSTALLED.search(path) else "/".join(parts[:depth])


def is_named_as_report(path: str) -> bool:
    return bool(_REPORT.search(path[-300:]))


def is_program(name: str, start: bytes) -> bool:
    """Whether a file is compiled code.

    The name is not enough: a batch system writes its output to `job.o`.
    """
    is_text = b"\0" not in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not is_text and bool(_PROGRAM.search(name))


def is_picture_or_program(name: str, start: bytes) -> bool:
    """Whether a file that is not text is surely no log. Any other may be one, and is reported as unread."""
    kind = (mimetypes.guess_type(name)[0] or "").partition("/")[0]
    return bool(_NO_LOG.match(start)) or kind in ("image", "audio", "video", "font")


def repeated_steps(names: Collection[str], open_file: Callable[[str], IO[bytes]]) -> set[str]:
    """The files in a zip from GitHub that only repeat others.

    It has each job's log whole as `N_job.txt`, and again step by step under `job/`.
    """

    def is_from_github(name: str) -> bool:
        try:
            with open_file(name) as file:
                return bool(_GITHUB_STAMP.match(file.read(40)))
        except Exception:  # The file is named as unread when its own turn comes.
            return False

    whole_logs = filter(None, map(_WHOLE_JOB.fullmatch, names))
    jobs = {job["folder"] + job["job"] for job in whole_logs if is_from_github(job[0])}
    return {step[0] for step in map(_STEP_OF_JOB.fullmatch, names) if step and step["job"] in jobs}


def is_description(name: str) -> bool:
    """Whether the file describes a system and is no log, so that only known symptoms count in it."""
    return bool(_DESCRIPTION.search(name))


def describes_cluster(name: str) -> bool:
    return bool(_CLUSTER.search(name))


def cluster_statement(resources: str) -> str:
    """A cluster's version or platform, in the words that `oc` would print."""
    with suppress(yaml.YAMLError, AttributeError, LookupError, TypeError, RecursionError):
        document = yaml.safe_load(resources)
        status = document.get("items", [document])[0]["status"]
        if "desired" in status:
            return f"Cluster version is {status['desired']['version']}"
        return f"platform: {status.get('platformStatus', {}).get('type') or status['platform']}"
    return ""
