from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("kb", "0014_branches_of_named_builds")]

    operations = [
        migrations.RenameField("qacell", "full_state", "insider_state"),
        migrations.RenameField("qacell", "open_state", "public_state"),
        migrations.RenameField("qasummary", "full_state", "insider_state"),
        migrations.RenameField("qasummary", "open_state", "public_state"),
        migrations.RemoveIndex("lastchange", "last_full_change"),
        migrations.RenameField("lastchange", "full", "insider"),
        migrations.AddIndex(
            "lastchange", models.Index(fields=["insider", "bug"], name="last_insider_change")
        ),
    ]
