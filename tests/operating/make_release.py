"""Run once for each release: python -m tests.operating.make_release

It adds a small base and its export to releases/. Later code must open them, so they are never made again.
"""

import gzip
import os
import tempfile
import time
from pathlib import Path

import django

from kb import __version__

RELEASES = Path(__file__).with_name("releases")
PASSWORD = "correct horse battery"
ERROR = "java.net.SocketTimeoutException: lease renewal timed out for ledger\n\tat com.example.Ledger.renew(Ledger.java:41)"
LOOK_ALIKE = "java.net.SocketTimeoutException: lease renewal timed out for the spare ledger"


def fill():
    """Something of every kind that people make."""
    from kb import starter
    from kb.accounts.credentials import create_token, invite
    from kb.editing.bugs import change_bug, create_bug
    from kb.models import User
    from kb.models.deliveries import Webhook
    from kb.models.trackers import Tracker
    from kb.models.watches import System
    from kb.notifications import review, watches
    from kb.records import CommentRecord, Record
    from kb.report.jobs import Job, Log, StatedSetup
    from kb.runs import background, sharing
    from kb.runs.recording import record
    from kb.writing import remove

    starter.load()
    qa = User.objects.create_user("qa-1", password=PASSWORD, role="qa", reads_restricted=True)
    create_token(qa, "nightly CI")
    invite(User.objects.create_user("reader-1"))
    fields = {
        "title": "Lease renewal times out ☃",
        "body": "Tabs\t, backslashes \\N \\. and\r\nline ends survive.",
        "product": "Widget",
        "affects": ["2.4.1"],
        "fixed_in": ["2.4.3"],
        "status": "CLOSED",
        "resolution": "ERRATA",
        "symptoms": [{"text": ERROR}, {"required": ["ledger is sealed"], "restricted": True}],
        "dismissed_errors": [{"text": LOOK_ALIKE}],
        "suggested_remedies": [{"text": "Set the clock."}],
        "suggested_fixed_in": ["2.3.9"],
        "verifications": [{"result": "verified", "method": "manual", "build": "2.4.3", "tester": "qa-1"}],
    }
    bug = create_bug(Record(id="new", **fields), qa)
    watches.watch_bug(qa, bug, "2.4.1")
    watches.watch_system(System.objects.create(owner=qa, name="prod-eu", product="Widget", version="2.4.1"))
    comment = CommentRecord(key="1", author="qa-1", body="Only for staff.", restricted=True)
    change_bug(bug, qa, lambda old: old.but(workaround="Restart the ledger.", comments=(comment,)))
    remove([create_bug(Record(id="new", title="Added by mistake"), qa)])
    for number, log in enumerate([ERROR, "panic: the disk went away"]):
        record(
            Job("nightly", "", str(number), "failed", None),
            [Log(log)],
            StatedSetup("Widget", "2.4.3", ""),
            qa,
        )
    background.catch_up()
    while review.is_waiting():  # News waits until the changes have ended.
        time.sleep(1)
        background.catch_up()
    sharing.share(sharing.Draft(ERROR), qa)
    Tracker.objects.create(name="widget", kind="bugzilla", address="https://bugs.example.com")
    Webhook.objects.create(url="https://chat.example.com/hook")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(KB_DATA_DIR=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="kb.settings")
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        fill()
        call_command("backup", backup := Path(folder, "backup"))
        with gzip.open(RELEASES / f"{__version__}.sqlite3.gz", "xb") as file:
            file.write(backup.read_bytes())
        with gzip.open(RELEASES / f"{__version__}.jsonl.gz", "xt", encoding="utf-8") as file:
            call_command("export_bugs", stdout=file)


if __name__ == "__main__":
    main()
