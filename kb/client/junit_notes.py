"""Adds the answers to the JUnit XML that they are for, where CI systems show them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, tostring

from kb.files.bundle import TestReport
from kb.files.junit import NOTE, body_of, without_notes
from kb.logs.printable import printable
from kb.redaction.redact import redact
from kb.report import wording
from kb.report.schema import MatchReport, Report


def annotated_junit(reports: Sequence[TestReport], answer: Report) -> str:
    """Returns the test reports as one XML document, with each failure's bugs noted in it.

    The notes go in both the message, which Jenkins shows, and the body, which GitLab shows.
    """
    matches: dict[str | None, list[MatchReport]] = defaultdict(list)
    for failure in answer.failures:
        for test in (failure.test, *failure.other_tests):
            matches[test] += failure.leading
    for result in (result for each in reports for result in each.junit.results):
        found = matches[redact(result.log.name)]
        _annotate(result.element, list({each.bug.id: each for each in found}.values()))
    roots = [each.junit.root for each in reports]
    root = roots[0] if len(roots) == 1 else _joined(roots)
    # CI systems publish this file, often to more people than may read the job's log.
    for element in root.iter():
        element.text = element.text and redact(element.text)
        if message := element.get("message"):
            element.set("message", redact(message))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _joined(documents: list[Element]) -> Element:
    root = Element("testsuites")
    for document in documents:
        root.extend(document if document.tag == "testsuites" else [document])
    return root


def _annotate(result: Element, matches: list[MatchReport]) -> None:
    body = body_of(result)
    headings = [_note(_heading(match)) for match in matches if match.confidence == "known"]
    if message := "".join(headings) + without_notes(result.get("message")):
        result.set("message", message)
    notes = (_note(line) for match in matches for line in _lines(match))
    body.text = "".join(notes) + without_notes(body.text)


def _heading(match: MatchReport) -> str:
    label = "Known bug" if match.confidence == "known" else "Similar to"
    label = "Possible regression of" if match.possible_regression else label
    return f"{label} {match.bug.external_id}: {match.bug.title}"


def _lines(match: MatchReport) -> Iterator[str]:
    yield _heading(match)
    if address := wording.address(match.bug):
        yield address
    facts = [*wording.facts(match), *(wording.remedies(match.bug) if match.confidence == "known" else ())]
    yield from (f"{name}: {value}" for name, value in facts)


def _note(text: str) -> str:
    return f"{NOTE} {printable(text)}\n"
