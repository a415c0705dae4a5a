"""A real `handful serve`, with its workers, on a data folder of its own."""

import os
import re
import signal
import subprocess
import sys
import time

import httpx

PASSWORD = "a long test password"


def environment(data, **more):
    """Only what a test names may point it at another database or broker."""
    ours = ("DATABASE_URL", "BROKER_URL", "STORAGE_URL", "DJANGO_SETTINGS_MODULE")
    kept = {key: value for key, value in os.environ.items() if key not in ours}
    return kept | {"HANDFUL_DATA": str(data)} | more


def handful(data, *arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "annotator", *map(str, arguments)],
        env=environment(data, **options.pop("env", {})),
        capture_output=True,
        text=True,
        **options,
    )


def wait_until(condition, seconds=240):
    """Return the condition's first true value. The limit only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


class Server:
    def __init__(self, data, *arguments, stderr=None, **env):
        self.data = data
        self.process = subprocess.Popen(
            [sys.executable, "-m", "annotator", "serve", "--port", "0", *arguments],
            env=environment(data, **env),
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
        self.url = re.search(r"https?://[^/]+", self.process.stdout.readline())[0]
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)
        self.process.stdout.close()

    def setup_link(self):
        return re.search(r"https?://\S+", self.process.stdout.readline())[0]

    def create_admin(self):
        """Follow the printed link. `http` is then signed in, with an API token too."""
        self.post_form(
            self.setup_link(), username="admin", password1=PASSWORD, password2=PASSWORD
        )
        page = self.post_form("/account/", name="tests").text
        token = re.search(r'id="new-token">([^<]+)', page)[1]
        self.http.headers["Authorization"] = f"Token {token}"
        self.token = token

    def post_form(self, address, *, action=None, **fields):
        self.http.get(address)
        csrf = {"X-CSRFToken": self.http.cookies["handful_csrf"]}
        return self.http.post(action or address, data=fields, headers=csrf)

    def api(self, method, address, **options):
        response = self.http.request(method, f"/api/{address}", **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def wait_until_idle(self, project, seconds=240):
        """Return the project's status once no job is waiting or running."""

        def idle():
            status = self.api("GET", f"projects/{project}/status/")
            return all(job["state"] == "failed" for job in status["jobs"]) and status

        return wait_until(idle, seconds)
