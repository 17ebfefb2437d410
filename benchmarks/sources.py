"""Times the readers of documents, and suggestions, as ratios in one run: python -m benchmarks.sources"""

import time
from collections.abc import Callable
from functools import partial

from kb.records import CommentRecord
from kb.sources import recognition
from kb.sources.addresses import Site
from kb.sources.entries import TrackerReport
from kb.sources.mining.fixed_versions import find_fixed_versions
from kb.sources.mining.posts import Post
from kb.sources.mining.remedies import find_remedies
from kb.sources.report_records import updated
from kb.sources.source_file import SourceFile

_PROBLEM = (
    "## Lease {0} is lost\n\n```\nError: lease {0} timed out\n```\n\n### Workaround\n\nRestart node {0}.\n\n"
)
_RELEASE = "## 1.{0}.0 - 2024-03-05\n\n### Fixed\n\n- Renew the lease (#{0})\n- Keep the journal (#1{0})\n\n"
_COMMENT = "Thanks @ada. We saw it on 2.4.{0} too. You can set `lease.timeout={0}` and restart the ledger."
_SMALL, _LARGE = 100, 1000


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _read(name: str, section: str, count: int) -> None:
    text = "".join(map(section.format, range(count)))
    list(recognition.read(SourceFile.holding(name, text.encode(), Site("ledger"))))


def _mine(count: int) -> None:
    comments = tuple(CommentRecord(key=str(number), body=_COMMENT.format(number)) for number in range(count))
    updated(None, TrackerReport(id="1", title="The lease is lost", comments=comments))


def _suggest(count: int) -> None:
    comments = [Post(_COMMENT.format(number), str(number)) for number in range(count)]
    find_remedies(comments)
    find_fixed_versions(Post(""), comments)


def main() -> None:
    jobs: dict[str, Callable[[int], None]] = {
        "A page of problems": partial(_read, "known-issues.md", _PROBLEM),
        "A changelog": partial(_read, "CHANGELOG.md", _RELEASE),
        "A thread": _mine,
    }
    for name, job in jobs.items():
        job(3)
        growth = _seconds(partial(job, _LARGE)) / _seconds(partial(job, _SMALL))
        print(f"{name}, {_LARGE // _SMALL} times as long, takes {growth:.1f} times as long")
    share = _seconds(partial(_suggest, _LARGE)) / _seconds(partial(_mine, _LARGE))
    print(f"Suggestions take {share:.0%} of the time that mining a thread takes")


if __name__ == "__main__":
    main()
