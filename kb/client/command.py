"""Runs `match`: opens the files, asks a base, prints the answer."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Protocol

from kb.client import arguments
from kb.client.errors import ClientError, UsageError
from kb.client.files import STANDARD_INPUT, bundle_of
from kb.client.formats import formatted
from kb.client.server import Server
from kb.files.bundle import Bundle
from kb.logs.pasted_text import UnreadableLogError
from kb.logs.printable import printable
from kb.report.jobs import Job, Reply, StatedSetup
from kb.report.schema import Report

_SET_IN_CI = ("CI", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION")


class ExitStatus(IntEnum):
    NO_FAILURE = 0
    INCOMPLETE = ClientError.status
    ONLY_KNOWN = 3
    NEEDS_ATTENTION = 4


class BugBase(Protocol):
    """The local base or a server. Each reply holds one report, for all the files."""

    def answer(self, bundle: Bundle, stated: StatedSetup, job: str) -> Reply: ...

    def record(self, job: Job, bundle: Bundle, stated: StatedSetup) -> Reply: ...


def main(argv: Sequence[str]) -> int:
    """Runs `match --server` without loading Django, and returns the exit status."""
    parser = ArgumentParser(prog="knownbugs match", description=arguments.DESCRIPTION)
    arguments.add_arguments(parser)
    return run(parser.parse_args(argv))


def names_a_server(argv: Sequence[str]) -> bool:
    parser = ArgumentParser(prog="knownbugs match", add_help=False)
    arguments.add_server_argument(parser)
    return parser.parse_known_args(argv)[0].server is not None


def run(options: Namespace, local: type[BugBase] | None = None) -> int:
    """Runs the command and returns its exit status. The local base is opened only if no server is named."""
    try:
        _check_usage(options)
        is_in_ci = options.record or any(map(os.environ.get, _SET_IN_CI))
        # Far more people read a job's log than may read restricted bugs.
        public = is_in_ci and not options.restricted
        base = local() if local and options.server is None else Server(options.server, public=public)
        has_no_log = options.record and sys.stdin.isatty()
        bundle = bundle_of(options.files or ([] if has_no_log else [STANDARD_INPUT]))
        bundle.keeps_reports = options.format == "junit"
        reply = _ask(base, bundle, options)
        (report,) = reply.reports
        if options.record and not reply.run:
            _warn("The run was not recorded: with a file unread, nothing shows that it passed.")
        if bundle.keeps_reports and not (bundle.reports or options.record or report.unread):
            raise UsageError("--format junit adds to a test report, and none was given.")
        if bundle.reports or not bundle.keeps_reports:
            in_colour = sys.stdout.isatty() and not (options.output or os.environ.get("NO_COLOR"))
            _write(formatted(reply, bundle.reports, options.format, in_colour=in_colour), options.output)
        for file in report.unread if options.format == "junit" or options.output else ():
            _warn(f"Not read: {file.name}. {file.reason}")
    except (ClientError, UnreadableLogError) as error:
        _warn(str(error))
        return error.status if isinstance(error, ClientError) else ClientError.status
    return exit_status(report)


def exit_status(report: Report) -> ExitStatus:
    standing = [each for each in report.failures if not each.set_aside]
    if report.unread:
        return ExitStatus.INCOMPLETE
    if report.unexplained or any(match.possible_regression for each in standing for match in each.matches):
        return ExitStatus.NEEDS_ATTENTION
    if any(each.verdict == "known" for each in standing):
        return ExitStatus.ONLY_KNOWN
    return ExitStatus.NEEDS_ATTENTION if standing else ExitStatus.NO_FAILURE


def _check_usage(options: Namespace) -> None:
    if options.record and not options.name:
        raise UsageError("--record needs the job's --name.")
    if options.record and options.server is None and os.environ.get("KB_SERVER") == "":
        raise UsageError("KB_SERVER is empty. Set it to the server's address, or unset it to record here.")
    for name in ("url", "id", "outcome", "finished"):
        if getattr(options, name) and not options.record:
            raise UsageError(f"--{name} goes with --record.")
    if not (options.files or options.record) and sys.stdin.isatty():
        _warn("Reading standard input. Paste a log, and end it with Ctrl+D.")


def _ask(base: BugBase, bundle: Bundle, options: Namespace) -> Reply:
    stated = StatedSetup(options.product, options.version, options.platform)
    if not options.record:
        return base.answer(bundle, stated, options.name)
    return base.record(
        Job(options.name, options.url, options.id, options.outcome, options.finished), bundle, stated
    )


def _write(text: str, path: str | None) -> None:
    if path:
        try:
            Path(path).write_text(text, "utf-8")
        except OSError as error:
            raise ClientError(f"{path}: {error.strerror}") from None
        return
    # Whoever closed the pipe, such as `head`, has read enough.
    with suppress(BrokenPipeError):
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def _warn(message: str) -> None:
    print(printable(message), file=sys.stderr)
