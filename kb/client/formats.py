"""The forms in which `match` prints its answer."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from kb.client.junit_notes import annotated_junit
from kb.files.bundle import TestReport
from kb.logs.escapes import without_colours
from kb.report import markdown, terminal
from kb.report.jobs import RecordedRun, Reply
from kb.report.schema import Report

# GitHub refuses a job summary of over 1 MiB.
_MARKDOWN_BYTES = 900_000


def formatted(reply: Reply, reports: Sequence[TestReport], form: str, *, in_colour: bool) -> str:
    (report,) = reply.reports
    if form == "junit":
        return annotated_junit(reports, report)
    if form == "json":
        return json.dumps(asdict(report) | {"run": reply.run and asdict(reply.run)}) + "\n"
    text = (_as_markdown if form == "markdown" else _as_text)(report, reply.run)
    return text if in_colour else without_colours(text)


def _as_text(report: Report, run: RecordedRun | None) -> str:
    lines = [terminal.styled(report.summary, terminal.BOLD), *terminal.findings(report)]
    if run:
        lines += ["", terminal.styled(f"{_recorded_sentence(run)}: {run.page}")]
    return "\n".join(lines) + "\n"


def _as_markdown(report: Report, run: RecordedRun | None) -> str:
    blocks = [f"**{report.summary}**"]
    if run:
        blocks.append(markdown.link(_recorded_sentence(run), run.page * ("://" in run.page)))
    room = _MARKDOWN_BYTES
    for block in markdown.findings(report):
        if (room := room - len(block.encode())) < 0:
            blocks.append("The rest did not fit.")
            break
        blocks.append(block)
    return markdown.joined(blocks)


def _recorded_sentence(run: RecordedRun) -> str:
    return f"{'Recorded' if run.is_new else 'Already recorded'} as a {run.outcome} run"
