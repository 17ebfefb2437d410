import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("kb", "0017_drop_unused_search_function"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="erratum",
            index=models.Index(django.db.models.functions.text.Lower("name"), name="erratum_lowered_name"),
        ),
    ]
