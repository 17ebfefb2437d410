"""Rewrites NUnit, xUnit.net and TRX reports as JUnit's, so that there is one kind to read."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement


class _Failed(NamedTuple):
    name: str
    message: str
    trace: str = ""
    output: str = ""


def _failed_in_nunit(element: Element) -> bool:
    result = element.get("result") or ("Failure" if element.get("success") == "False" else "")
    return result in ("Failed", "Failure", "Error", "NotRunnable", "Cancelled")


def _nunit(root: Element) -> Iterator[_Failed]:
    for each in filter(_failed_in_nunit, root.iter()):
        # A suite's failure is its own only if it arose in its set-up or tear-down, or no test failed in it.
        if each.get("site") in ("SetUp", "TearDown") or not any(map(_failed_in_nunit, each.iterfind(".//*"))):
            message = each.findtext("failure/message") or each.findtext("reason/message", "")
            name = each.get("fullname") or each.get("name", "")
            yield _Failed(
                name, message, each.findtext("failure/stack-trace", ""), each.findtext("output", "")
            )


def _xunit(root: Element) -> Iterator[_Failed]:
    for each in root.iter():
        if (each.tag == "test" and each.get("result") == "Fail") or each.tag == "error":
            name = each.get("name") or each.get("type", "")
            message, trace = (each.findtext(f"failure/{tag}", "") for tag in ("message", "stack-trace"))
            yield _Failed(name, message, trace, each.findtext("output", ""))


def _trx(root: Element) -> Iterator[_Failed]:
    outcomes = ("Failed", "Error", "Timeout", "Aborted")
    failed = [each for each in root.iter("UnitTestResult") if each.get("outcome") in outcomes]
    for each in failed:
        if any(inner.get("outcome") in outcomes for inner in each.iterfind("InnerResults/*")):
            continue
        paths = ("ErrorInfo/Message", "ErrorInfo/StackTrace", "StdOut")
        yield _Failed(each.get("testName", ""), *(each.findtext(f"Output/{path}", "") for path in paths))
    # The host may crash, or fail to load the tests, with no test failing.
    errors = [each.findtext("Text", "") for each in root.iter("RunInfo") if each.get("outcome") == "Error"]
    if not failed and any(each.get("outcome") in outcomes for each in root.iter("ResultSummary")):
        yield _Failed("the test run", "\n".join(errors))
    elif crashes := [text for text in errors if "aborted" in text]:
        yield _Failed("the test run", "\n".join(crashes))


READERS: dict[str, Callable[[Element], Iterator[_Failed]]] = {
    "test-run": _nunit,
    "test-results": _nunit,
    "assemblies": _xunit,
    "TestRun": _trx,
}


def as_junit(root: Element) -> Element:
    """A JUnit suite of the report's failed tests. The other tests are left out."""
    suite = Element("testsuite", name=root.get("name", ""))
    for failed in READERS[root.tag](root):
        case = SubElement(suite, "testcase", name=failed.name)
        SubElement(case, "failure").text = f"{failed.message.strip()}\n{failed.trace}".strip()
        SubElement(case, "system-out").text = failed.output
    return suite
