"""The `knownbugs` command."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module

from kb import __version__
from kb.environment import SettingError

# With --server these need no Django, and so no data folder.
_CLIENTS = {"match": "kb.client.command", "mcp": "kb.agents.command"}


def main() -> None:
    collect_garbage_rarely()
    if len(sys.argv) > 1 and sys.argv[1] in _CLIENTS:
        from kb.client.command import names_a_server

        if names_a_server(sys.argv[2:]):
            sys.exit(import_module(_CLIENTS[sys.argv[1]]).main(sys.argv[2:]))

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.settings")
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    try:
        if sys.argv[1:] in ([], ["--help"], ["-h"]):
            print(_overview())
        elif sys.argv[1:] == ["--version"]:
            print(f"Known Bugs {__version__}")
        else:
            execute_from_command_line()
    except SettingError as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"Cannot use the database: {str(error).strip()}\nWhat was saved before this is kept.")
    except KeyboardInterrupt:
        print("Stopped. What was saved before this is kept.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)


def collect_garbage_rarely() -> None:
    """Makes the cycle collector run seldom: imports and logs make millions of objects, but few cycles."""
    gc.set_threshold(500_000, 10, 10)
    # The last collection, as the process ends, would look at every object only to free memory.
    atexit.register(gc.freeze)


def _overview() -> str:
    """Returns the help that lists our own commands, which Django would list among thirty others."""
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    names = sorted(name for name, app in get_commands().items() if app == "kb")
    lines = [
        f"  {name:14}{load_command_class('kb', name).help.partition('. ')[0].rstrip('.')}" for name in names
    ]
    return "\n".join(
        ["Usage: knownbugs COMMAND [--help]", "", *lines, "", "`knownbugs help` lists Django's too."]
    )
