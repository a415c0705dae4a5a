from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotator.management.base import HandfulCommand
from annotator.models import User
from annotator.services.accounts import password_reset_path
from annotator.services.errors import Refused


class Command(HandfulCommand):
    help = "Print a link at which someone can choose a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--address",
            default=settings.PUBLIC_URL or "http://127.0.0.1:8000",
            help="where people reach the app (default: %(default)s)",
        )

    def handle(self, username: str, address: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise Refused(f"No account is named “{username}”.")
        self.stderr.write("This link works once, and for a day:")
        self.stdout.write(address.rstrip("/") + password_reset_path(user))
