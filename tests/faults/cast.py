"""Creates the accounts and projects of a fault run, and prints them as JSON."""

import json

import django

PROJECTS = 3
LABELS = ["parcel", "invoice", "password"]


def main():
    django.setup()
    from django.conf import settings
    from django.core.management import call_command
    from django.test import Client

    from annotator.models import Role, User
    from annotator.services.accounts import create_token
    from annotator.services.projects import create_project

    call_command("migrate", verbosity=0, skip_checks=True)
    lead = User.objects.create_superuser("lead")
    cast = {"lead": create_token(lead, "faults"), "projects": [], "people": []}
    for number in range(PROJECTS):
        project = create_project(
            f"Project {number}", "classify", lead=lead, labels=LABELS, language="en"
        )
        project.batch_size = 40
        project.save()
        cast["projects"].append(project.pk)
        # One works through the API, and one through the pages.
        for by_page in (False, True):
            user = User.objects.create_user(f"person-{len(cast['people'])}")
            project.memberships.create(user=user, role=Role.ANNOTATOR)
            (client := Client()).force_login(user)
            session = client.cookies[settings.SESSION_COOKIE_NAME].value
            cast["people"].append(
                {
                    "id": user.pk,
                    "project": project.pk,
                    "labels": dict(project.labels.values_list("name", "pk")),
                    "by_page": by_page,
                    "secret": session if by_page else create_token(user, "faults"),
                }
            )
    print(json.dumps(cast))


if __name__ == "__main__":
    main()
