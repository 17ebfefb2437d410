"""Runs the work that no request waits for.

All of its state is in the database, and every step can be repeated. So it survives a restart, and any number
of processes may do it side by side.
"""

import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from django.db import close_old_connections

from kb.notifications import mail, outbox, review, webhooks
from kb.runs import excerpts, frequent_failures, grouping, rematching

# A step does a small batch of work, and returns whether there was any.
Step = Callable[[], bool]


class Lane(NamedTuple):
    """A list of steps that share one thread. It sleeps for `pause` seconds when none has anything to do."""

    steps: list[Step]
    pause: int = 1


def _call_next_webhook() -> bool:
    return webhooks.deliver_next(more_regressions_may_follow=rematching.is_behind())


# A slow webhook or mail server holds up only its own lane.
_LANES = [
    Lane(
        [
            excerpts.expire,
            grouping.group_new_excerpts,
            rematching.follow_changed_bugs,
            rematching.rematch_queued_excerpts,
        ]
    ),
    Lane([review.review_watches, mail.send_next_mail]),
    Lane(
        [frequent_failures.announce_frequent_failures, review.forget_old_news, outbox.forget_old_messages],
        pause=20,
    ),
    Lane([_call_next_webhook]),
]
_PAUSE_AFTER_ERROR = 10

logger = logging.getLogger(__name__)


def catch_up() -> None:
    """Runs every step in this thread until none has anything left to do."""
    while sum(step() for lane in _LANES for step in lane.steps):
        pass


def start() -> None:
    """Starts a thread for each lane. They work until the process ends."""
    for lane in _LANES:
        threading.Thread(target=_keep_doing, args=[lane], daemon=True).start()


def _keep_doing(lane: Lane) -> None:
    while True:
        if not sum(map(_attempt, lane.steps)):
            time.sleep(lane.pause)


def _attempt(step: Step) -> bool:
    try:
        close_old_connections()
        return step()
    except Exception:
        logger.exception("Background work failed, and will be tried again.")
        time.sleep(_PAUSE_AFTER_ERROR)
        return False
