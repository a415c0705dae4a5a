"""An installation to break: a web process, three workers, and their supervisor."""

import json
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import sqlalchemy

from tests import daemons
from tests.faults.disk import small_disk
from tests.server import environment, wait_until

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 600  # Seconds. It only ends a hang.
QUEUES = ["interactive", "rounds", "slow"]
SETUPS = ["sqlite", "sqlite+redis", "postgresql+redis"]


class Site:
    def __init__(self, disk, log, database, broker):
        self.disk, self.log, self.database, self.broker = disk, log, database, broker
        self.data, self.port = disk.folder / "data", daemons.free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.problems = []  # Every promise that was broken.
        self.turned_away = 0  # Requests that an outage failed.
        self.steady = threading.Lock()  # While it is held, nothing is restarted.
        (temporary := disk.folder / "tmp").mkdir()
        servers = {"DATABASE_URL": database, "BROKER_URL": broker}
        self._env = environment(
            self.data,
            TMPDIR=str(temporary),
            # With no encoder to be had, models learn from words, which is quicker.
            HF_HOME=str(temporary),
            HF_HUB_CACHE=str(temporary),
            HF_HUB_OFFLINE="1",
            OMP_NUM_THREADS="1",
            **{name: server.url for name, server in servers.items() if server},
        )
        self._commands = {
            "web": ["serve", "--no-workers", "--port", str(self.port)],
            **{queue: ["worker", queue, "--until-input-ends"] for queue in QUEUES},
        }
        address = database.url if database else f"sqlite:///{self.data}/handful.sqlite3"
        self._engine = sqlalchemy.create_engine(
            address.replace("postgres:", "postgresql+psycopg:"), pool_pre_ping=True
        )
        self.cast = self._create_cast()
        self.lead = self.client(Authorization=f"Token {self.cast['lead']}")
        self.processes = {name: self._start(name) for name in self._commands}
        self._closing = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise)
        self._supervisor.start()

    def close(self):
        self._closing.set()
        self._supervisor.join()
        for process in self.processes.values():
            process.kill()
            process.communicate()
        self.lead.close()
        self._engine.dispose()

    def client(self, **headers):
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False
        )

    def attempt(self, client, method, address, **options):
        """The reply, or None if an outage was in the way."""
        try:
            reply = client.request(method, address, **options)
        except httpx.TransportError:
            reply = None
        if reply is not None and reply.status_code < 500:
            return reply
        if reply is not None and reply.status_code != 503:
            self.problems.append(f"{method} {address} gave {reply.status_code}")
        self.turned_away += 1
        return None

    def insist(self, client, method, address, **options):
        """Send a request again until it gets through, as a person would."""
        return self.wait_for(lambda: self.attempt(client, method, address, **options))

    def as_lead(self, method, project, address, **options):
        address = f"/api/projects/{project}/{address}"
        return self.insist(self.lead, method, address, **options)

    def rows(self, query):
        """Look into the database itself, as soon as it answers."""

        def read():
            with (
                suppress(sqlalchemy.exc.OperationalError),
                self._engine.connect() as db,
            ):
                return [db.execute(sqlalchemy.text(query)).all()]

        return self.wait_for(read)[0]

    def wait_for(self, condition):
        return wait_until(condition, PATIENCE)

    def _create_cast(self):
        made = subprocess.run(
            [sys.executable, "-m", "tests.faults.cast"],
            env=self._env | {"DJANGO_SETTINGS_MODULE": "annotator.settings"},
            cwd=ROOT,
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(made.stdout)

    def _start(self, name):
        return subprocess.Popen(
            [sys.executable, "-m", "annotator", *self._commands[name]],
            env=self._env,
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=self.log,
            start_new_session=True,
        )

    def _supervise(self):
        """Start what has ended, as systemd or Docker would. Nothing else is mended."""
        while not self._closing.wait(0.2):
            with self.steady:
                for name, process in self.processes.items():
                    if process.poll() is not None:
                        process.stdin.close()
                        self.processes[name] = self._start(name)
                self.revive_database()

    def revive_database(self):
        if self.database and not daemons.listens(urlsplit(self.database.url).port):
            with suppress(subprocess.CalledProcessError):  # Say, on a full disk.
                self.database.start()


@contextmanager
def running_site(setup, log):
    """`setup` is one of `SETUPS`. All processes write to the file `log`."""
    with ExitStack() as stack:
        disk, server, broker = stack.enter_context(small_disk()), None, None
        if "postgresql" in setup:
            server = stack.enter_context(daemons.postgresql(within=disk.folder))
        if "redis" in setup:
            broker = stack.enter_context(daemons.redis())
        site = Site(disk, stack.enter_context(log.open("ab")), server, broker)
        stack.callback(site.close)
        yield site
