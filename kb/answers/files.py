"""Reads a job's files for the matcher, and gives one answer for them all."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from multiprocessing import get_context

from kb.files import layouts
from kb.files.bundle import Bundle, LogFile, TestReport
from kb.limits import MEGABYTE
from kb.logs.jobs.survival import TEST_PASSED_ON_RETRY
from kb.logs.parsed_log import ParsedLog
from kb.logs.pieces import Piece, pieces_of
from kb.logs.reading_ahead import pieces_read_ahead
from kb.redaction.redact import redact
from kb.report.jobs import MOST_LOGS, Log
from kb.report.schema import UnreadFile
from kb.search.matcher import Matcher
from kb.search.matches import Answer

# Starting the workers costs more than they save on less than this.
_IN_PARALLEL_FROM = 4 * MEGABYTE
_MOST_WORKERS = 8
# Of several logs, this many keep this much of their start.
_STARTS_KEPT, _START_SIZE = 200, 32_000
_worker_matcher: Matcher | None = None


@dataclass
class ParsedFiles:
    """The logs and failed tests of a job, parsed and ready to be matched as one."""

    logs: list[ParsedLog]
    files: int = 1
    whole_files: int = 1
    omitted: int = 0  # How many failed tests were past the limit, and so not read.
    unread: list[UnreadFile] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    setup_text: str = ""

    def answer(self, matcher: Matcher, limit: int = 10) -> Answer:
        answer = matcher.answer(self.logs, limit)
        return replace(
            answer,
            omitted_failures=answer.omitted_failures + self.omitted,
            setup_text=self.setup_text or answer.setup_text,
            unread=self.unread,
            notices=self.notices,
            files=self.whole_files,
        )


def read_sent_log(log: Log, matcher: Matcher, file: str = "") -> ParsedLog:
    """Parses a log or a failed test that was sent as text."""
    if log.kind == "log":
        return matcher.read([f"{log.text}\n{log.output}".rstrip()])
    read = matcher.read_test(log.text, log.output)
    read.name, read.test, read.is_flaky = file, redact(log.name), log.kind == "flaky"
    for failure in read.failures if read.is_flaky else ():
        failure.set_aside = TEST_PASSED_ON_RETRY
    return read


def read_files(bundle: Bundle, matcher: Matcher, *, on_every_core: bool = False) -> ParsedFiles:
    """Parses every log and failed test of a bundle.

    `on_every_core` forks, so a process with threads, such as the server, must not ask for it.
    """
    read, tests = ParsedFiles([]), 0
    with ExitStack() as stack:
        for each in _read_logs(bundle, matcher, stack if on_every_core else None):
            if isinstance(each, TestReport):
                results = [result.log for result in each.junit.results]
                results.sort(key=lambda log: log.kind == "flaky")
                room = max(MOST_LOGS - tests, 0)
                read.logs += [read_sent_log(log, matcher, each.name) for log in results[:room]]
                read.omitted += sum(log.kind != "flaky" for log in results[room:])
                tests += len(results)
                continue
            # A log stays whole while it is the only one, since it is then shown.
            if read.logs:
                size = _START_SIZE if len(read.logs) < _STARTS_KEPT else 0
                for log in (read.logs[-1], each):
                    matcher.setup_lines.keep_only_start(log, size)
            if each.failures or each.others or each.lines.statements or len(read.logs) < _STARTS_KEPT:
                read.logs.append(each)
    read.files, read.unread, read.notices = bundle.files, bundle.unread, bundle.notices
    read.whole_files = bundle.whole_files
    read.setup_text = "\n".join(filter(None, bundle.cluster_statements))
    return read


def _read_logs(bundle: Bundle, matcher: Matcher, stack: ExitStack | None) -> Iterator[ParsedLog | TestReport]:
    """Yields each file's log or test report in order. Given a `stack` to own them, worker processes help.

    A worker parses a small log by itself. Of a large log, the workers prepare pieces that are parsed here.
    """
    workers = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1, _MOST_WORKERS)
    pool: ProcessPoolExecutor | None = None
    running: deque[Future[ParsedLog]] = deque()
    seen = 0
    for document in bundle:
        is_small_log = isinstance(document, LogFile) and document.size <= _IN_PARALLEL_FROM
        while running and (len(running) > workers * 2 or not is_small_log):
            yield running.popleft().result()
        if isinstance(document, TestReport):
            yield document
            continue
        seen += document.size
        if stack and not pool and workers > 1 and seen > _IN_PARALLEL_FROM:
            matcher.setup_lines.load()
            pool = stack.enter_context(
                ProcessPoolExecutor(workers, get_context("fork"), _set_worker_matcher, (matcher,))
            )
        if pool and is_small_log:
            running.append(pool.submit(_read_in_worker, document.name, list(document.texts)))
        elif pool:
            yield _read(matcher, document.name, pieces_read_ahead(document.texts, pool, workers + 1))
        else:
            yield _read(matcher, document.name, pieces_of(document.texts))
    yield from (each.result() for each in running)


def _read(matcher: Matcher, name: str, pieces: Iterable[Piece]) -> ParsedLog:
    log = matcher.read_pieces(pieces)
    log.name = name
    if layouts.is_description(name):
        log.count_only_known()
    return log


def _set_worker_matcher(matcher: Matcher) -> None:
    global _worker_matcher
    _worker_matcher = matcher


def _read_in_worker(name: str, texts: list[str]) -> ParsedLog:
    assert _worker_matcher
    log = _read(_worker_matcher, name, pieces_of(texts))
    _worker_matcher.setup_lines.keep_only_start(log, _START_SIZE)
    return log
