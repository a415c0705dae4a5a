from argparse import ArgumentParser
from typing import Any

from annotator.management.base import HandfulCommand
from modeling.encoders.catalog import DEFAULTS


class Command(HandfulCommand):
    help = "Download language models now, to work with no network later."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "names", metavar="MODEL", nargs="*", help="by default, Handful's own"
        )

    def handle(self, names: list[str], **options: Any) -> None:
        from modeling.encoders.files import encoder_folder

        defaults = (name for each in DEFAULTS.values() for name in each.values())
        for name in dict.fromkeys(names or defaults):
            self.stderr.write(f"Fetching {name}")
            self.stdout.write(str(encoder_folder(name)))
