from functools import partial
from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.dispatch import Signal
from django.utils.module_loading import import_string

# By the name of their signal in kb.models.signals. Each is imported when it is first called, so that a
# command that only reads need not load the code that writes.
RECEIVERS = {
    "bugs_merging": ["kb.notifications.watches.follow_merge", "kb.runs.merging.move_sightings"],
    "secret_purged": ["kb.runs.excerpts.forget_purged_terms"],
    "sync_failed": ["kb.notifications.announcements.announce_failed_sync"],
}


class KnownBugsConfig(AppConfig):
    name = "kb"
    verbose_name = "Known Bugs"

    def ready(self) -> None:
        import_module("kb.operating.checks")
        connection_created.connect(import_string("kb.models.sqlite_queue.install"))
        for name, paths in RECEIVERS.items():
            for path in paths:
                import_string(f"kb.models.signals.{name}").connect(partial(_call, path), weak=False)


def _call(path: str, signal: Signal, sender: type, **arguments: Any) -> None:
    import_string(path)(**arguments)
