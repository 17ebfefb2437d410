"""Reads the failures in JUnit XML. The format has no specification, so nothing in it is required."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser, iterparse

from kb.files import dotnet
from kb.limits import MEGABYTE, VALUE_LIMIT
from kb.logs.pasted_text import UnreadableLogError
from kb.logs.xml_characters import without_forbidden
from kb.report.jobs import Log

# This starts each line that `kb.client.junit_notes` adds, which must not be taken for the test's own words.
NOTE = "[Known Bugs]"
_NOTES = re.compile(rf"\A(?:{re.escape(NOTE)} .*\n?)+")
REPORT_LIMIT = 100 * MEGABYTE
REPORT_TOO_LARGE = f"The test report is over the limit of {REPORT_LIMIT // MEGABYTE} MB."
# This matches a report's root element, after any byte order mark, declaration, comments and doctype.
_ROOT = (
    rb"(?:\xef\xbb\xbf|\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+"
    rb"<(?P<root>(?:\w++:)?(?:testsuites?|test-run|test-results|assemblies|TestRun))[\s/>]"
)
# Text may stand above a report, as when a job's output was sent to the file. But a log may quote XML, so the
# report must start within three lines, unless the file is named as XML.
_START = re.compile(rb"(?s)(?P<above>(?:[^<\n][^\n]{0,500}\n|\n){0,3}?)" + _ROOT)
_LATE_START = re.compile(rb"(?s)(?P<above>[^<]*+|(?>.*?(?=<\?xml)))" + _ROOT)
_UNLISTED = "failures that the report counts but does not list"
_FAILED = ("fail", "failed", "failure", "error", "errored", "timeout", "timedout", "crashed", "broken")
_SUITES = ("testsuite", "testsuites")
_FAILURES = ("failure", "error")
_RETRIED = ("flakyFailure", "flakyError")
_RERUNS = ("rerunFailure", "rerunError")
_DEEPEST = 100
_SUITE_OUTPUT = 64_000


class FailedTest(NamedTuple):
    """One way in which a test failed."""

    log: Log
    element: Element


class JUnit(NamedTuple):
    root: Element
    results: list[FailedTest]


def is_xml(name: str) -> bool:
    return name.lower().endswith((".xml", ".trx"))


def split_report(data: bytes, name: str = "") -> tuple[bytes, bytes, bytes] | None:
    """The text above a test report, the report, and the text below it. None if the data holds no report."""
    start = _START.match(data[:20_000])
    if not start and is_xml(name):
        start = _LATE_START.match(data)
    if not start:
        return None
    closing = b"</" + start["root"] + b">"
    end = data.rfind(closing) + len(closing) if closing in data else len(data)
    if _LATE_START.match(data[end : end + 20_000]):  # A second report must not pass for a log.
        end = len(data)
    return start["above"], data[start.end("above") : end], data[end:]


def read_junit(data: bytes, encoding: str | None = None) -> JUnit:
    """The failed tests of a JUnit, NUnit, xUnit.net or TRX report. `encoding` overrides the XML's own."""
    if len(data) > REPORT_LIMIT:
        raise UnreadableLogError(REPORT_TOO_LARGE)
    root = _parse(data, encoding)
    root = dotnet.as_junit(root) if root.tag in dotnet.READERS else root
    if root.tag not in _SUITES:
        raise UnreadableLogError(f"This is not JUnit XML: it starts with <{root.tag[:60]}>.")
    _spell_out_failures(root)
    return JUnit(
        root, [result for suite in list(root.iter()) if suite.tag in _SUITES for result in _results(suite)]
    )


def limit_tests(tests: list[Log], most: int) -> list[Log]:
    """At most `most` of the tests.

    If there are more, flaky ones go first, and a last entry counts the rest.
    """
    if len(tests) <= most:
        return tests
    tests = sorted(tests, key=lambda test: test.kind == "flaky")
    rest = sum(test.kind != "flaky" for test in tests[most - 1 :])
    counted = [Log(f"FAILED {rest:,} further tests, which were not looked up", "further tests", "test")]
    return [*tests[: max(most - 1, 0)], *counted * bool(rest)]


def without_notes(text: str | None) -> str:
    return _NOTES.sub("", text or "")


def body_of(result: Element) -> Element:
    """The element that holds a failure's text. Surefire puts that of a second attempt one level down."""
    return next(result.iterfind("stackTrace"), result)


def _parse(data: bytes, encoding: str | None) -> Element:
    """The root element, with namespaces taken off all tags."""
    if data.count(b"<") - data.count(b"</") > VALUE_LIMIT:
        raise UnreadableLogError(f"The JUnit XML holds over {VALUE_LIMIT:,} elements.")
    events = iterparse(
        BytesIO(without_forbidden(data).removeprefix(b"\xef\xbb\xbf").lstrip()),
        ("start", "end"),
        XMLParser(encoding=encoding),
    )
    depth = 0
    element: Element
    try:
        for event, element in events:
            element.tag = element.tag.rpartition("}")[2]
            depth += 1 if event == "start" else -1
            if depth > _DEEPEST:
                break
    except DefusedXmlException:
        raise UnreadableLogError("The JUnit XML declares entities, which are never resolved.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise UnreadableLogError(f"The JUnit XML is malformed or cut short: {error}.") from None
    if depth:
        raise UnreadableLogError("The JUnit XML is nested too deeply.")
    return element


def _spell_out_failures(root: Element) -> None:
    """Adds an element for a failure that only a case's status or a suite's count tells of."""
    for case in root.iter("testcase"):
        statuses = (case.get(name, "").lower() for name in ("status", "result"))
        if any(status in _FAILED for status in statuses) and not _children(case, *_FAILURES):
            _added(case, "failure")
    listed = sum(each.tag in (*_FAILURES, *_RETRIED, *_RERUNS) for each in root.iter())
    if _counted(root) > listed and all(case.get("name") != _UNLISTED for case in root.iter("testcase")):
        suite = root if root.tag == "testsuite" else _added(root, "testsuite", name=_UNLISTED)
        _added(_added(suite, "testcase", name=_UNLISTED), "failure")


def _added(parent: Element, tag: str, **attributes: str) -> Element:
    """Appends a new child and returns it. `SubElement` refuses the safe parser's class of elements."""
    parent.append(child := parent.makeelement(tag, attributes))
    return child


def _counted(suite: Element) -> int:
    """How many failures the suite's counts claim, at least.

    Some writers count each as a failure and also as an error, so the two are not added.
    """
    counts = (suite.get(name, "")[:9] for name in ("failures", "errors"))
    inner = sum(map(_counted, _children(suite, *_SUITES)))
    return max([inner, *(int(count) for count in counts if count.isdecimal())])


def _cases(parent: Element) -> Iterator[Element]:
    """The test cases at any depth below `parent`, except those of an inner suite."""
    for child in parent:
        if child.tag == "testcase":
            yield child
        if child.tag not in _SUITES:
            yield from _cases(child)


def _results(suite: Element) -> Iterator[FailedTest]:
    # A suite that could not start holds its error itself.
    cases = [suite, *_cases(suite)]
    failing = [case for case in cases if _children(case, *_FAILURES, *_RETRIED)]
    if not failing:
        return
    # OpenShift's suite lists a flaky test as both failed and passed. Elsewhere that is two tests, or reruns.
    is_listed_twice = suite.get("name", "").startswith("openshift-tests")
    passed = {
        _name(case) for case in cases[1:] if is_listed_twice and not _children(case, *_FAILURES, "skipped")
    }
    suite_output = _output(suite)[-_SUITE_OUTPUT:]
    for case in failing:
        name, case_output = _name(case), _output(case)
        is_flaky = (case is not suite and name in passed) or not _children(case, *_FAILURES)
        seen = set()
        for element in _children(case, *_FAILURES, *_RETRIED, *_RERUNS):
            message, body = _message_and_body(element)
            if (message, body) in seen:
                continue
            seen.add((message, body))
            output = _output(element) or case_output
            if not output and (len(failing) == 1 or not body):
                output = suite_output
            if not body:
                body, output = output, ""
            text = "\n".join(filter(None, [f"FAILED {name}", message, body]))
            yield FailedTest(Log(text, name, "flaky" if is_flaky else "test", output), element)


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if child.tag in tags]


def _name(case: Element) -> str:
    owner, name = case.get("classname", ""), case.get("name", "")
    whole = name if name.startswith(owner) else f"{owner}.{name}"
    return " ".join(whole.split())[:300] or "unnamed test"


def _message_and_body(result: Element) -> tuple[str, str]:
    """A failure's message and body. The message is "" when the body begins with it."""
    message, kind = without_notes(result.get("message")).strip(), result.get("type", "")
    body = without_notes(body_of(result).text).strip()
    if kind.endswith(("Error", "Exception")) and kind not in message:
        message = f"{kind}: {message}".removesuffix(": ")
    is_repeated = "".join(message.split()) in "".join(body[: 2 * len(message) + 100].split())
    return "" if is_repeated else message, body


def _output(element: Element) -> str:
    return "\n".join(each.text or "" for each in _children(element, "system-out", "system-err")).strip()
