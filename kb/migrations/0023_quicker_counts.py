import json
from itertools import chain
from operator import itemgetter
from typing import Any

from django.db import migrations, models

_FLAGS = ["for_insiders", "for_public", "is_repeat"]
_STATE = ["status", "resolution", "severity", "has_fix", "has_erratum", "qa"]
_CODED = {
    "state_code": ["product", *_STATE],
    "component_code": ["component"],
    "platforms_code": ["platforms"],
}


def fill_codes(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection
    listings = apps.get_model("kb", "Listing").objects.using(database.alias)
    coded_values = apps.get_model("kb", "CodedValue").objects.using(database.alias)
    codes: dict[tuple[str, Any], int] = {}

    def code_of(column: str, listing: dict[str, Any]) -> int:
        key = column, itemgetter(*_CODED[column])(listing)
        if key not in codes:
            codes[key] = coded_values.create(column=column, text=json.dumps(key[1], ensure_ascii=False)).pk
        return codes[key]

    rows = listings.values("pk", *chain(*_CODED.values())).iterator()
    changes = [(*(code_of(column, row) for column in _CODED), row["pk"]) for row in rows]
    with database.cursor() as cursor:
        cursor.executemany(
            "UPDATE kb_listing SET state_code = %s, component_code = %s, platforms_code = %s WHERE id = %s",
            changes,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("kb", "0022_redaction_passes"),
    ]

    operations = [
        migrations.CreateModel(
            name="CodedValue",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                (
                    "column",
                    models.CharField(help_text="The column of Listing that holds the code.", max_length=20),
                ),
                ("text", models.TextField(help_text="The value as JSON.")),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("column", "text"), name="coded_value_unique")]
            },
        ),
        migrations.RemoveIndex(model_name="listing", name="listing_record"),
        migrations.RemoveIndex(model_name="listing", name="listing_severity"),
        migrations.RemoveIndex(model_name="listing", name="listing_state"),
        migrations.RenameField(model_name="listing", old_name="for_others", new_name="for_public"),
        migrations.AlterField(
            model_name="listing",
            name="bug",
            field=models.ForeignKey(
                db_index=False, on_delete=models.CASCADE, related_name="listings", to="kb.bug"
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="state_code",
            field=models.IntegerField(default=0, help_text="For the product and the STATE_COLUMNS together."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="listing",
            name="component_code",
            field=models.IntegerField(default=0),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="listing",
            name="platforms_code",
            field=models.IntegerField(default=0),
            preserve_default=False,
        ),
        migrations.RunPython(fill_codes, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["bug", *_FLAGS, *_CODED], name="listing_bug"),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(
                fields=[
                    *("record", "product", *_FLAGS, "bug", *_CODED, "severity_rank", "created"),
                    *("platforms", "component", *_STATE),
                ],
                name="listing_record",
            ),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(
                fields=["product", "severity_rank", "bug", "record", "platforms", "platforms_code", *_FLAGS],
                name="listing_severity",
            ),
        ),
        migrations.RemoveIndex(model_name="versionspan", name="span_lookup"),
        migrations.RemoveIndex(model_name="versionspan", name="span_record"),
        # A span with no branch is found by every search, so the old ones stay right until they are rejudged.
        migrations.AddField(
            model_name="versionspan",
            name="branch",
            field=models.BinaryField(default=b"", help_text="Key of the one branch that it lies in, if any."),
        ),
        migrations.AddIndex(
            model_name="versionspan",
            index=models.Index(
                fields=["lane", "exposure", "branch", "start", "end", "record", "rests_on"],
                name="span_lookup",
            ),
        ),
        migrations.AddIndex(
            model_name="versionspan",
            index=models.Index(
                fields=["record", "lane", "exposure", "branch", "start", "end", "rests_on"],
                name="span_record",
            ),
        ),
    ]
