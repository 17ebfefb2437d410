from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("kb", "0019_lists_start_from_records"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="excerpt",
            name="doubted_excerpts",
        ),
        migrations.RenameField(
            model_name="excerpt",
            old_name="doubts",
            new_name="rematches",
        ),
        migrations.AddIndex(
            model_name="excerpt",
            index=models.Index(
                condition=models.Q(("rematches__gt", 0)), fields=["rematches", "day"], name="queued_excerpts"
            ),
        ),
    ]
