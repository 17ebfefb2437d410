"""Drops a PostgreSQL function that the matcher no longer calls."""

from importlib import import_module

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION kb_holding_all")


def create_again(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(import_module("kb.migrations.0002_full_text_index").CREATE_GIN[-1], params=None)


class Migration(migrations.Migration):
    dependencies = [("kb", "0016_repeats_and_quicker_lists")]
    operations = [migrations.RunPython(drop, create_again)]
