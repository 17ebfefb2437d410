from xml.etree.ElementTree import tostring
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.files.junit import read_junit, split_report
from kb.logs.pasted_text import UnreadableLogError


def logs(cases, suite=""):
    xml = f'<testsuites><testsuite name="outer"><testsuite name="inner">{cases}{suite}</testsuite></testsuite></testsuites>'
    return [result.log for result in read_junit(xml.encode()).results]


def test_each_failure_and_error_of_a_case_is_read():
    found = logs(
        '<testcase name="ok"/><testcase name="off"><skipped message="later"/></testcase>'
        '<testcase classname="a.B" name="c"><skipped/><failure message="wrong">trace</failure>'
        '<error type="KeyError" message="x"/><system-err>noise</system-err></testcase>'
    )
    assert [(log.name, log.text, log.output) for log in found] == [
        ("a.B.c", "FAILED a.B.c\nwrong\ntrace", "noise"),
        ("a.B.c", "FAILED a.B.c\nKeyError: x\nnoise", ""),
    ]


def test_a_message_that_the_body_begins_with_is_said_once():
    (log,) = logs(
        '<testcase name="t"><failure type="a.BadException" message="no">a.BadException: no\n at x</failure></testcase>'
    )
    assert log.text == "FAILED t\na.BadException: no\n at x"


def test_the_suites_output_goes_only_to_a_failure_that_it_may_explain():
    cases = '<testcase name="a"><error message="exit 1"/></testcase><testcase name="b"><failure>own</failure></testcase>'
    found = logs(cases, "<system-out>the cause</system-out>")
    assert ["the cause" in log.text + log.output for log in found] == [True, False]


def test_a_suite_can_fail_by_itself():
    assert [log.name for log in logs('<error message="cannot start"/>')] == ["inner"]


@pytest.mark.parametrize(
    ("cases", "kinds"),
    [
        ('<testcase name="t"><flakyFailure><stackTrace>a</stackTrace></flakyFailure></testcase>', ["flaky"]),
        ('<testcase name="t"><failure>a</failure></testcase><testcase name="t"/>', ["test"]),
        (
            '<testcase name="t"><failure>a</failure></testcase><testcase name="t"><skipped/></testcase>',
            ["test"],
        ),
        ("<testcase><failure>a</failure></testcase><testcase/>", ["test"]),
        (
            '<testcase name="t"><failure>a</failure><rerunFailure><stackTrace>a</stackTrace></rerunFailure></testcase>',
            ["test"],
        ),
    ],
)
def test_a_test_that_passed_in_the_end_is_flaky(cases, kinds):
    assert [log.kind for log in logs(cases)] == kinds


@pytest.mark.parametrize(
    "start", ["\ufeff", "\n  ", '<?xml version="1.0"?>\r\n<!-- made by a tool -->', "<!DOCTYPE testsuite>"]
)
def test_what_may_come_before_the_root(start):
    data = f'{start}<testsuite xmlns="urn:x"><testcase><failure>\x1b[31mred&#27;[0m\x07</failure></testcase></testsuite>'.encode()
    assert split_report(data)
    assert read_junit(data).results[0].log.text.endswith("\nred")


def test_the_declared_encoding_is_obeyed():
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase name="é"><error/></testcase></testsuite>'
    assert read_junit(xml.encode("latin-1")).results[0].log.name == "é"


def test_text_above_a_report_hides_neither():
    assert split_report(b"$ cat junit.xml\n<testsuite/>") == (b"$ cat junit.xml\n", b"<testsuite/>", b"")


def test_openshift_lists_a_flaky_test_as_failed_and_as_passed():
    cases = '<testcase name="t"><failure>a</failure></testcase><testcase name="t"/>'
    report = read_junit(f'<testsuite name="openshift-tests">{cases}</testsuite>'.encode())
    assert [result.log.kind for result in report.results] == ["flaky"]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ('<!DOCTYPE testsuite [<!ENTITY a "b">]><testsuite>&a;</testsuite>', "entities"),
        ("<testsuite>" * 200 + "</testsuite>" * 200, "too deeply"),
        ('<?xml version="1.0" encoding="runes"?><testsuite/>', "malformed"),
    ],
    ids=["entities", "depth", "encoding"],
)
def test_refusals_name_their_cause(xml, cause):
    assert split_report(xml.encode())
    with pytest.raises(UnreadableLogError, match=cause):
        read_junit(xml.encode())


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)


@given(words, words, st.integers(min_value=0))
def test_any_text_is_read_back_and_any_cut_is_refused(message, body, cut):
    data = f"<testsuite><testcase><failure message={quoteattr(message)}>{escape(body)}</failure></testcase></testsuite>".encode()
    text = read_junit(data).results[0].log.text
    assert message in text
    assert text.endswith(body)
    with pytest.raises(UnreadableLogError):
        read_junit(data[: cut % len(data)])


def failed(xml):
    return [
        (each.log.name, each.log.kind, each.log.text.splitlines()[-1])
        for each in read_junit(xml.encode()).results
    ]


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_test_that_shares_its_name_with_a_passing_one_has_failed(order):
    cases = ['<testcase name="adds"/>', '<testcase name="adds"><failure>3 != 4</failure></testcase>'][order]
    assert failed(f"<testsuite>{''.join(cases)}</testsuite>") == [("adds", "test", "3 != 4")]


def test_a_status_alone_is_a_failure():
    xml = '<testsuites><testcase name="a" status="run"/><testcase name="b" status="FAILED"/></testsuites>'
    assert failed(xml) == [("b", "test", "FAILED b")]


@pytest.mark.parametrize(
    "xml",
    [
        '<test-run><test-suite result="Failed" site="Child"><test-case fullname="a" result="Passed"/><test-case fullname="Cart.Adds" result="Failed"><failure><message>3 != 4</message></failure></test-case></test-suite></test-run>',
        '<test-results><test-case name="Cart.Adds" result="Failure"><failure><message>3 != 4</message></failure></test-case></test-results>',
        '<assemblies><assembly><collection><test name="a" result="Pass"/><test name="Cart.Adds" result="Fail"><failure><message>3 != 4</message></failure></test></collection></assembly></assemblies>',
        '<TestRun xmlns="urn:trx"><Results><UnitTestResult testName="Cart.Adds" outcome="Failed"><Output><ErrorInfo><Message>3 != 4</Message></ErrorInfo></Output></UnitTestResult></Results><ResultSummary outcome="Failed"/></TestRun>',
    ],
    ids=["nunit 3", "nunit 2", "xunit", "trx"],
)
def test_dotnet_reports_are_read_as_tests(xml):
    assert split_report(xml.encode())
    assert failed(xml) == [("Cart.Adds", "test", "3 != 4")]


def test_text_around_a_report_is_set_apart():
    parts = (
        b"Uploading...\n",
        b'<?xml version="1.0"?>\n<testsuite></testsuite>',
        b"\nError: upload refused\n",
    )
    assert split_report(b"".join(parts)) == parts


@pytest.mark.parametrize("above", [b"a line\n" * 9, b"<stdin> read\n", b"Running...", b"x" * 900 + b"\n"])
def test_any_text_may_stand_above_the_report_in_an_xml_file(above):
    xml = b'<?xml version="1.0"?><testsuite></testsuite>'
    assert split_report(above + xml, "out.xml") == (above, xml, b"")


def test_a_file_that_configures_suites_is_no_report():
    assert not split_report(b'<?xml version="1.0"?>\n<phpunit>\n  <testsuites/></phpunit>', "phpunit.xml")


def test_a_second_report_is_not_taken_for_a_log():
    _, xml, _ = split_report(b"<testsuites></testsuites>\n<testsuite><error/></testsuite>")
    with pytest.raises(UnreadableLogError, match="malformed"):
        read_junit(xml)


@pytest.mark.parametrize(
    ("xml", "count"),
    [
        ('<testsuite errors="2"><testcase name="a"/></testsuite>', 1),
        ('<testsuites><testsuite failures="3"><testcase><failure/></testcase></testsuite></testsuites>', 2),
        ('<testsuite failures="1" errors="1"><testcase><failure/></testcase></testsuite>', 1),
        ('<testsuite failures="" errors="-1"><testcase/></testsuite>', 0),
        ('<testsuite><testcase status="run" result="failed"/></testsuite>', 1),
        (
            "<testsuite><testcases><testcase><testcase><error/></testcase></testcase></testcases></testsuite>",
            1,
        ),
        ('<test-run><test-suite result="Failed"><test-case result="Passed"/></test-suite></test-run>', 1),
        ('<test-run result="Failed"/>', 1),
        (
            '<TestRun><UnitTestResult outcome="Failed"><InnerResults><UnitTestResult outcome="Passed"/></InnerResults></UnitTestResult></TestRun>',
            1,
        ),
    ],
)
def test_every_failure_that_a_report_tells_of_is_read_once(xml, count):
    report = read_junit(xml.encode())
    assert len(report.results) == len(read_junit(tostring(report.root)).results) == count
