"""The arguments of `match`, whether it asks the local base or a server."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from datetime import datetime

from kb.report.jobs import Outcome, read_outcome

DESCRIPTION = (
    "Find the known bugs in logs and test reports. Exits with 0 for no failure, "
    "1 for an error or an unread file, "
    "2 for wrong usage, 3 for only known failures, and 4 for an unknown failure or a possible regression."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a log, a test report, an archive or a folder (default: standard input)",
    )
    add_server_argument(parser)
    parser.add_argument("--restricted", action="store_true", help="show a server's restricted bugs in CI too")
    parser.add_argument("--format", choices=("text", "json", "markdown", "junit"), default="text")
    parser.add_argument("-o", "--output", metavar="FILE", help="write there (default: standard output)")

    setup = parser.add_argument_group("what you run (default: read from the log)")
    setup.add_argument("--product", type=_name, default="")
    setup.add_argument("--version", "--build", type=_name, default="")
    setup.add_argument("--platform", type=_name, default="")

    run = parser.add_argument_group("reporting a CI run")
    run.add_argument("--record", action="store_true", help="record all the files as one run")
    run.add_argument("--name", type=_name, default="", help="the job's name, the same for each of its runs")
    run.add_argument("--url", default="", help="this run's page in your CI")
    run.add_argument("--id", type=_name, default="", help="tells runs apart where the URL does not")
    run.add_argument("--outcome", type=_outcome, help="passed or failed (default: judged from the files)")
    run.add_argument("--finished", type=_moment, metavar="TIME", help="ISO 8601 (default: now)")


def add_server_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--server",
        metavar="URL",
        default=os.environ.get("KB_SERVER") or None,
        help="ask this server, with the token in KB_TOKEN (default: KB_SERVER, or else the local base)",
    )


def _name(text: str) -> str:
    if len(text) > 200:
        raise ArgumentTypeError("is over 200 characters")
    return text.encode(errors="replace").decode().strip()


def _outcome(word: str) -> Outcome:
    try:
        return read_outcome(word)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError("must look like 2026-03-31T14:05:00Z") from None
