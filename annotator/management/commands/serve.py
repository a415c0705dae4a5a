import gc
import signal
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.urls import reverse
from waitress.server import create_server

from annotator.management.base import HandfulCommand
from annotator.services.accounts import needs_admin, setup_token
from annotator.services.errors import Refused

BEHIND_A_PROXY: dict[str, Any] = {
    "url_scheme": "https",
    "trusted_proxy": "127.0.0.1",
    "trusted_proxy_headers": "x-forwarded-for",  # Sign-in is throttled by address.
}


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
        if host not in settings.ALLOWED_HOSTS and not settings.PUBLIC_URL:
            raise Refused(
                "Set HANDFUL_URL to the address that people will type, "
                f"such as http://labels.example.org:{port}"
            )
        from annotator.management.workers import supervised_workers
        from annotator.wsgi import application

        proxy = BEHIND_A_PROXY if settings.USES_HTTPS else {}
        try:
            server = create_server(
                application, host=host, port=port, threads=16, ident=None, **proxy
            )
        except (OSError, OverflowError, ValueError) as error:
            raise Refused(
                f"Cannot listen on {host}, port {port}: {error}. "
                "Choose another with --port."
            ) from error
        # SIGINT too: a shell starts its background jobs with it ignored.
        for stop in signal.SIGINT, signal.SIGTERM:
            signal.signal(stop, signal.default_int_handler)
        with nullcontext() if no_workers else supervised_workers():
            port = getattr(server, "effective_port", port)
            self._announce(settings.PUBLIC_URL or f"http://{host}:{port}")
            gc.freeze()  # Or a request now and then waits for a sweep of all of Django.
            server.run()

    def _announce(self, address: str) -> None:
        lines = [f"Handful is at {address}/"]
        if needs_admin():
            link = address + reverse("setup", args=[setup_token()])
            lines.append(f"Create the admin account, once, at {link}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        self.stderr.write("Ctrl-C stops it.")
