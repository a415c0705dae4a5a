"""Use Handful from import to prediction, and print each host that it tried to reach.

Every attempt is refused inside this process, before anything is sent.
"""

import json
import os
import sys
from pathlib import Path

import django

tried = set()


def refuse_the_network(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        tried.add(str(arguments[0]))
    elif event in ("socket.connect", "socket.sendto") and type(arguments[1]) is tuple:
        tried.add(arguments[1][0])
    else:
        return
    raise OSError("There is no network.")


def use_handful(folder):
    from django.core.management import call_command
    from django.test import Client

    from annotator.models import User
    from annotator.samples import messages

    labels, rows = list(messages.LABELS), folder / "rows.jsonl"
    rows.write_text(
        "\n".join(
            json.dumps({"text": text, "labels": [labels[place % 4]]})
            for place, text in enumerate(messages.texts()[:32])
        )
    )
    call_command("import", "Inbox", rows, task="classify")
    call_command("train", "Inbox")
    call_command("export", "Inbox", "--anonymise", output=folder / "anonymised.jsonl")
    call_command("backup", folder / "backup.zip")
    call_command("predict", "Inbox", rows)
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create_superuser("admin"))
    for page in "/", "/projects/1/", "/api/docs/":
        assert client.get(page).status_code == 200


if __name__ == "__main__":
    sys.addaudithook(refuse_the_network)
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    use_handful(Path(sys.argv[1]))

    from huggingface_hub import constants

    from annotator.models import Project

    report = {
        "tried": sorted(tried),
        "encoder": Project.objects.get().encoder,
        "telemetry": not constants.HF_HUB_DISABLE_TELEMETRY,
    }
    print(json.dumps(report))
