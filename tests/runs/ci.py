"""Errors, a job that reports runs, and a loopback server that listens."""

import itertools
import json
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from kb.models.runs import Run
from kb.models.visibility import Operator
from kb.report.jobs import Job, Log, StatedSetup
from kb.runs import inbox
from kb.runs.periods import first_day
from kb.runs.recording import record
from kb.writing import Author, edit
from tests import loopback

BUSY = "Error: attaching volume data to node worker failed: device /dev/xvdf is busy"
STALLED = "Error: certificate rotation stalled because the signer queue is full"
DEADLOCK = "Error: replica election deadlocked while fencing the former primary"
ANYONE = AnonymousUser()
_numbers = itertools.count(1)


def log_with(*errors):
    quiet = "\n".join(f"INFO step {name} is done" for name in ("fetch", "build", "pack", "sign", "push"))
    return f"\n{quiet}\n".join(["INFO starting", *errors, "INFO stopping"])


def report(
    *errors, outcome="", name="e2e", build="", platform="", product="", days_ago=0, url="", kind="log"
):
    job = Job(
        name,
        url or f"https://ci.example.org/{next(_numbers)}",
        outcome=outcome or ("failed" if errors else "passed"),
        finished=timezone.now() - timedelta(days=days_ago),
    )
    reply = record(
        job, [Log(log_with(*errors), "build.log", kind)], StatedSetup(product, build, platform), Operator()
    )
    return Run.objects.get(pk=reply.run.id)


def change(bug, **fields):
    edit(bug, lambda record: record.but(**fields), Author("editor-1", by_hand=True))
    bug.refresh_from_db()


def waiting(viewer=ANYONE):
    since = first_day(30)
    return [
        (group.excerpt.headline, group.runs)
        for group in inbox.groups_of(inbox.unexplained_tallies(viewer, since), since)
    ]


@contextmanager
def listening():
    """Keeps each POST in `heard`, and answers with `status`, `headers` and `body`."""
    state = SimpleNamespace(heard=[], status=204, headers={}, body=b"")

    class Handler(loopback.Handler):
        def post(self):
            body = self.received()
            fields = json.loads(body) if "json" in self.headers["Content-Type"] else None
            state.heard.append(SimpleNamespace(body=body, json=fields, headers=self.headers))
            self.reply(state.status, state.body, state.headers)

        def get(self):
            state.heard.append(SimpleNamespace(headers=self.headers))
            self.reply(405)

    with loopback.running(Handler) as server:
        state.url = server.url
        yield state
