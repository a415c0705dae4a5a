import signal
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.urls import reverse
from waitress.server import create_server

from annotator.management.base import HandfulCommand
from annotator.services.accounts import needs_admin, setup_token
from annotator.services.errors import Refused


class Command(HandfulCommand):
    help = "Start the web app and its workers. Ctrl-C stops them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on"
        )
        parser.add_argument(
            "--no-workers", action="store_true", help="they run somewhere else"
        )

    def handle(self, host: str, port: int, no_workers: bool, **options: Any) -> None:
        from annotator.management.workers import supervised_workers
        from annotator.wsgi import application

        try:
            server = create_server(
                application, host=host, port=port, threads=16, ident=None
            )
        except (OSError, OverflowError, ValueError) as error:
            raise Refused(
                f"Cannot listen on {host}, port {port}: {error}. "
                "Choose another with --port."
            ) from error
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with nullcontext() if no_workers else supervised_workers():
            self._announce(f"http://{host}:{getattr(server, 'effective_port', port)}")
            server.run()

    def _announce(self, address: str) -> None:
        lines = [f"Handful is at {address}/"]
        if needs_admin():
            link = address + reverse("setup", args=[setup_token()])
            lines.append(f"Create the admin account, once, at {link}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        self.stderr.write("Ctrl-C stops it.")
