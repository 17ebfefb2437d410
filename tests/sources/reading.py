"""Reads text as an imported file, without a database."""

import json

from kb.sources import recognition
from kb.sources.entries import Refusal, TrackerReport
from kb.sources.report_records import updated
from kb.sources.source_file import SourceFile

ERROR = "java.net.SocketTimeoutException: lease renewal timed out for ledger\n\tat com.example.Ledger.renew(Ledger.java:41)"
ERRATUM_NOTICE = """Since the problem described in this bug report should be
resolved in a recent advisory, it has been closed with a
resolution of ERRATA.

For information on the advisory (Low: Widget Server 2.4.3 bug fix update), and where to find the updated
files, follow the link below.

https://errata.example.com/RHBA-2024:0101"""


def entries(content, name="file", site=None):
    content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    data = content.encode() if isinstance(content, str) else content
    found = recognition.read(SourceFile.holding(name, data, site))
    return [updated(None, each) if isinstance(each, TrackerReport) and each.title else each for each in found]


def one(content, **options):
    (entry,) = entries(content, **options)
    assert not isinstance(entry, Refusal), entry
    return entry


def refusal(content, **options):
    (found,) = [each for each in entries(content, **options) if isinstance(each, Refusal)]
    return str(found)


def links(record):
    return {(link.kind, link.id) for link in record.links if not link.suggested}
