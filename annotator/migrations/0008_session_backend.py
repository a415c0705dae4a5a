"""A session names the backend that finds its user. Without this, all would end."""

from typing import Any

from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations


def name_our_backend(apps: Any, schema_editor: Any) -> None:
    store, model = SessionStore(), apps.get_model("sessions", "Session")
    for session in model.objects.using(schema_editor.connection.alias):
        if BACKEND_SESSION_KEY in (data := store.decode(session.session_data)):
            data[BACKEND_SESSION_KEY] = "annotator.sessions.ModelBackend"
            session.session_data = store.encode(data)
            session.save(update_fields=["session_data"])


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0007_pretraining_saw_test_texts"),
        ("sessions", "0001_initial"),
    ]

    operations = [migrations.RunPython(name_our_backend, migrations.RunPython.noop)]
