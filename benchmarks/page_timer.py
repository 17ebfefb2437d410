"""Requests each address that it reads from standard input, and prints the milliseconds that it took.

It runs on whichever checkout is first on the path, an older one too, so it imports no other benchmark.
"""

import gc
import sys
import time

import django

# Other lines that it takes, beside addresses.
SIGN_IN, WRITE = "sign in", "write"


def main(clock_name: str) -> None:
    django.setup()
    from django.apps import apps
    from django.db import transaction
    from django.test import Client

    from kb import cli

    getattr(cli, "collect_garbage_rarely", gc.enable)()  # As the checkout's own server does, if it does.
    client, clock = Client(headers={"host": "localhost"}), getattr(time, clock_name)
    with transaction.atomic():
        for line in map(str.strip, sys.stdin):
            started = clock()
            if line == SIGN_IN:
                user = apps.get_model("kb.User").objects.create_user("benchmark")
                client.force_login(user, "django.contrib.auth.backends.ModelBackend")
            elif line == WRITE:
                apps.get_model("kb.ListingStamp").renew()
            else:
                address, _, form = line.partition(" ")
                kind = "application/x-www-form-urlencoded"
                reply = client.post(address, form, kind) if form else client.get(address)
                if reply.status_code != (302 if form else 200):
                    raise SystemExit(f"{address} answered with status {reply.status_code}.")
                reply.getvalue()
            print(1000 * (clock() - started), flush=True)
            gc.freeze()  # A server does this once it has started, and the first requests here load the code.
        transaction.set_rollback(True)


if __name__ == "__main__":
    main(sys.argv[1])
