"""Annotators who label over HTTP, and remember what the server told them."""

import json
import re
import socket
import struct
import threading
from contextlib import suppress
from queue import SimpleQueue

from tests.faults.cast import LABELS

THINKING_SECONDS = 1
CSRF = "a" * 32


class Annotator(threading.Thread):
    def __init__(self, site, id, project, labels, by_page, secret):
        super().__init__(daemon=True)
        self.site, self.id, self.project, self.labels = site, id, project, labels
        self.by_page = by_page
        self.given = set()  # Passages.
        self.acknowledged = {}  # A label's id, by passage.
        self.cuts = SimpleQueue()  # How much of a coming answer gets through.
        self.stopping = threading.Event()
        headers = {"Authorization": f"Token {secret}"}
        if by_page:
            cookie = f"handful_session={secret}; handful_csrf={CSRF}"
            headers = {"Cookie": cookie, "X-CSRFToken": CSRF, "HX-Request": "true"}
        self.http = site.client(**headers)

    def run(self):
        try:
            card = None
            while not self.stopping.wait(THINKING_SECONDS):
                card = card or self._next_card()
                card = card and self._answer(*card)
        except Exception as error:
            self.site.problems.append(f"Person {self.id} had to stop: {error!r}")
        finally:
            self.http.close()

    def _next_card(self):
        if self.by_page:
            return self._card_on(self._send("GET", f"/projects/{self.project}/label/"))
        reply = self._send("POST", f"/api/projects/{self.project}/next/")
        if reply.status_code == 204:
            return None
        return self._take(reply.json()["passage"], reply.json()["text"])

    def _card_on(self, page):
        assert "HX-Retarget" not in page.headers, page.text
        if not (passage := re.search(r'data-passage="(\d+)"', page.text)):
            return None
        return self._take(
            int(passage[1]), re.search(r'id="text".*?>(.*)', page.text)[1]
        )

    def _take(self, passage, text):
        assert passage not in self.acknowledged, f"{passage} came again"
        self.given.add(passage)
        return passage, next(name for name in LABELS if name in text)

    def _answer(self, passage, name):
        """Return the next card, if it came with the reply."""
        if self.by_page:
            address = f"/projects/{self.project}/passages/{passage}/answer/"
            body = {"data": {"marks": json.dumps([[self.labels[name], None, None]])}}
        else:
            address = f"/api/projects/{self.project}/answers/"
            body = {"json": {"passage": passage, "labels": [name]}}
        if not self.cuts.empty():
            self._hang_up(self.http.build_request("POST", address, **body))
        reply = self._send("POST", address, **body)
        self.acknowledged[passage] = self.labels[name]
        return self._card_on(reply) if self.by_page else None

    def _send(self, method, address, **body):
        reply = self.site.insist(self.http, method, address, **body)
        assert reply.is_success, f"{address}: {reply.status_code} {reply.text[:200]}"
        return reply

    def _hang_up(self, request):
        """Reset the connection within the body, before the reply, or as that starts."""
        share = self.cuts.get()
        lines = [b"POST %b HTTP/1.1" % request.url.raw_path]
        lines += [b"%b: %b" % header for header in request.headers.raw]
        body = request.read()
        sent = b"\r\n".join([*lines, b"", body[: int(share * len(body))]])
        with socket.socket() as line, suppress(ConnectionError):
            line.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
            line.connect(("127.0.0.1", self.site.port))
            line.sendall(sent)
            if share > 1:
                line.recv(1)
