from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]
    operations = [
        migrations.RunSQL("ALTER TABLE studies_participant ADD COLUMN nickname text"),
        migrations.RunSQL("UPDATE studies_participant SET nickname = lower(code)"),
    ]
