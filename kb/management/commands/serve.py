import gc
import os
import socket
import sys
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from kb import starter
from kb.accounts.credentials import invite_first_administrator
from kb.environment import is_loopback
from kb.management import background_process, start_progress
from kb.management.database import prepare_database
from kb.operating.request_threads import WAITING_THREADS, with_thread_pools
from kb.request_bodies import with_whole_bodies

# Its errors go through our formatter. Its access log stays off, since addresses hold search words.
_GUNICORN_LOGGERS = {
    "gunicorn.error": {"level": "WARNING", "propagate": True},
    "gunicorn.access": {"level": "ERROR"},
    "gunicorn.http": {"level": "ERROR"},  # It warns of every HEAD request.
}


class GunicornServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, **options: object) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:  # Gunicorn has a control socket to turn off only since 25.1.
                self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        """Import everything once, before the workers fork, so that they share it and start warm."""
        application = with_thread_pools(with_whole_bodies(WSGIHandler()))
        reverse("home")
        connections.close_all()
        gc.freeze()
        # A request waits this long for the interpreter after each query, while another reads a large log.
        sys.setswitchinterval(0.0005)
        return application


class Command(BaseCommand):
    help = "Bring the database up to date and serve the site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--workers",
            type=int,
            default=min(max(os.cpu_count() or 1, 2), 8),
            help="processes that answer requests (default: one for each core, from 2 to 8)",
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        listener = _listen(host, port)
        if not is_loopback(host):
            settings.EXPOSED = True
        if host not in ("127.0.0.1", "localhost", "::1") and not settings.SITE_URL:
            settings.ALLOWED_HOSTS = ["*"] if settings.EXPOSED else [*settings.ALLOWED_HOSTS, host]
        with start_progress.shown_on(listener, self._say) as progress:
            prepare_database(progress.reindexed)
        if starter.load_into_new_base():
            self.stdout.write("Added the starter bugs; `load_starter --remove` takes them out again.")

        name = f"[{host}]" if ":" in host else host
        url = settings.SITE_URL or f"http://{name}:{listener.getsockname()[1]}"
        self.stdout.write(f"Known Bugs is at {url}/ and keeps its files in {settings.DATA_DIR}")
        if invitation := invite_first_administrator():
            self.stdout.write(f"Create the administrator with this one-time link: {url}{invitation}")
        self.stdout.flush()
        with background_process.running(without=listener):
            GunicornServer(
                bind=f"fd://{listener.detach()}",
                workers=max(workers, 1),
                worker_class="gthread",
                threads=WAITING_THREADS,
                preload_app=True,
                timeout=120,
                graceful_timeout=10,
                logconfig_dict=settings.LOGGING | {"loggers": _GUNICORN_LOGGERS},
                loglevel="warning",
                control_socket_disable=True,
            ).run()

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    """Take the port first, so that a busy one is reported at once and by name."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host} port {port}: {error}") from error
    # Gunicorn sets this too, but a connection that is made before it starts would wait 40 ms for every reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
