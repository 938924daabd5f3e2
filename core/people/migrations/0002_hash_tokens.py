from django.db import migrations

# Earlier releases kept keys as they are, in Django REST framework's table.
MOVE = """
DO $$ BEGIN
    IF to_regclass('authtoken_token') IS NOT NULL THEN
        INSERT INTO people_token (user_id, name, read_only, digest, created)
        SELECT user_id, '', false, encode(sha256(convert_to(key, 'UTF8')), 'hex'), created
        FROM authtoken_token;
        DROP TABLE authtoken_token;
    END IF;
END $$
"""


class Migration(migrations.Migration):
    dependencies = [("people", "0001_initial")]
    operations = [migrations.RunSQL([MOVE], migrations.RunSQL.noop)]
