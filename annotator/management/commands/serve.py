import signal
import sys
from argparse import SUPPRESS, ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.urls import reverse

from annotator.management.base import HandfulCommand
from annotator.management.processes import Child, end_with_parent, supervised
from annotator.management.web import WebServer, has_loaded, shared_counters
from annotator.services.accounts import needs_admin, setup_token
from annotator.services.errors import Refused
from annotator.services.jobs import QUEUES

MAX_PROCESSES = 64


class Command(HandfulCommand):
    help = "Start the web app and its workers. Ctrl-C stops them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on"
        )
        parser.add_argument(
            "--processes",
            type=int,
            default=1,
            metavar="N",
            help="how many serve pages; each can keep one core busy",
        )
        parser.add_argument(
            "--no-workers", action="store_true", help="they run somewhere else"
        )
        parser.add_argument("--inherit", type=int, nargs="+", help=SUPPRESS)

    def handle(
        self,
        host: str,
        port: int,
        processes: int,
        no_workers: bool,
        inherit: list[int] | None,
        **options: Any,
    ) -> None:
        if inherit:
            end_with_parent()
            WebServer.inheriting(inherit).run()
            return
        if not 1 <= processes <= MAX_PROCESSES:
            raise Refused(f"--processes must be from 1 to {MAX_PROCESSES}.")
        # SIGINT too: a shell starts its background jobs with it ignored.
        for stop in signal.SIGINT, signal.SIGTERM:
            signal.signal(stop, signal.default_int_handler)
        with shared_counters() if settings.METRICS_TOKEN else nullcontext():
            server = _listen(host, port)
            children = [_sibling_of(server)] * (processes - 1)
            if not no_workers:
                children += [Child(["worker", q, "--until-input-ends"]) for q in QUEUES]
            with supervised(children, after=has_loaded):
                port = server.sockets[0].getsockname()[1]
                self._announce(settings.PUBLIC_URL or f"http://{host}:{port}")
                server.run()

    def _announce(self, address: str) -> None:
        lines = [f"Handful is at {address}/"]
        if needs_admin():
            link = address + reverse("setup", args=[setup_token()])
            lines.append(f"Create the admin account, once, at {link}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        if sys.stderr.isatty():  # Else it is a log, perhaps of JSON.
            self.stderr.write("Ctrl-C stops it.")


def _listen(host: str, port: int) -> WebServer:
    if host not in settings.ALLOWED_HOSTS and not settings.PUBLIC_URL:
        raise Refused(
            "Set HANDFUL_URL to the address that people will type, "
            f"such as http://labels.example.org:{port}"
        )
    try:
        return WebServer(host=host, port=port)
    except (OSError, OverflowError, ValueError) as error:
        raise Refused(
            f"Cannot listen on {host}, port {port}: {error}. "
            "Choose another with --port."
        ) from error


def _sibling_of(server: WebServer) -> Child:
    descriptors = [each.fileno() for each in server.sockets]
    return Child(["serve", "--inherit", *map(str, descriptors)], descriptors)
