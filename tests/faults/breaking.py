"""The faults. Each returns once it has struck, and waits for no job to recover."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from signal import SIGCONT, SIGSTOP

from tests.faults.cast import LABELS
from tests.faults.site import PATIENCE

WORDS = ["late", "lost", "wrong", "twice", "again", "help", "today", "still", "never"]
ROWS_AN_IMPORT = 150


class Saboteur:
    def __init__(self, site, people, rng):
        self.site, self.people, self.rng = site, people, rng
        self.texts = {project: set() for project in site.cast["projects"]}

    def upload(self, project=None, rows=ROWS_AN_IMPORT):
        """Send new texts until the server says that it has them."""
        project = project or self._project()
        first = len(self.texts[project])
        texts = [
            " ".join(
                [self.rng.choice(LABELS), *self.rng.sample(WORDS, 3), f"n{number}"]
            )
            for number in range(first, first + rows)
        ]
        self.texts[project].update(texts)
        file = ("texts.csv", "\n".join(["text", *texts]).encode())
        reply = self.site.as_lead("POST", project, "imports/", files={"file": file})
        assert reply.status_code == 202, reply.text

    def kill_worker_in_round(self):
        self._kill_during("rounds", "round", self._train, within=0.5)

    def kill_worker_in_import(self):
        self._kill_during("interactive", "import", self.upload, within=0.03)

    def kill_web_in_import(self):
        """As the file arrives, is stored or is read by the worker."""
        delay = self.rng.uniform(0, 0.08)
        with ThreadPoolExecutor(1) as uploader:
            sent = uploader.submit(self.upload)
            time.sleep(delay)
            self.site.processes["web"].kill()
            sent.result()

    def restart_broker(self):
        """It loses its messages, and a round is asked for while it is away."""
        self.site.broker.stop()
        self._train()
        self._linger()
        self.site.broker.start()

    def restart_database(self):
        """SQLite has no server, so a writer takes its lock and dies holding it."""
        self._train()
        if database := self.site.database:
            with self.site.steady:
                self.site.revive_database()
                database.stop()
                self._linger()
            return
        with self._locked() as writer:
            writer.execute("DELETE FROM annotator_answermark")
            self._linger()

    def fill_disk(self):
        """With an import and a round under way, and until a request has failed."""
        site = self.site
        self.upload()
        self._train()
        # Too large to store, even while the database still has pages to spare.
        big = {"files": {"file": b"parcel\n" * 1_000_000}, "data": {"draft": True}}
        address = f"/api/projects/{self._project()}/imports/"
        with site.steady, site.disk.full([p.pid for p in site.processes.values()]):
            site.wait_for(lambda: not site.attempt(site.lead, "POST", address, **big))
            self._linger()

    def corrupt_model(self):
        """The model in use, half of the time one that the lead has rolled back to."""
        project, rolled_back = self._project(), self.rng.random() < 0.5
        damage = self.rng.choice([_cut_short, _overwrite, _remove])
        place = self.rng.random()

        def damage_newest():
            for number, folder in self.site.rows(
                f"SELECT number, folder FROM annotator_modelversion WHERE folder != '' "
                f"AND project_id = {project} ORDER BY number DESC LIMIT 1"
            ):
                files = sorted((self.site.data / "files" / folder).glob("*"))
                with suppress(FileNotFoundError, IndexError):  # Pruned just now.
                    damage(files[int(place * len(files))])
                    return number
            self._train(project)
            return None

        number = self.site.wait_for(damage_newest)
        if rolled_back:
            self.site.as_lead("PUT", project, "models/pinned/", json={"model": number})
        self.predicts(project)

    def drop_connection(self):
        person = self.rng.choice(self.people)
        person.cuts.put(self.rng.choice([self.rng.random(), 1, 2]))
        self.site.wait_for(lambda: person.cuts.empty() or not person.is_alive())

    def predicts(self, project):
        """Whether it does. If not, it must say why in plain words."""
        reply = self.site.as_lead("POST", project, "predict/", json={"texts": LABELS})
        if not reply.is_success and "Error" in reply.text:
            self.site.problems.append(f"A prediction failed with {reply.text}")
        return reply.is_success and reply.json()

    def _project(self):
        return self.rng.choice(list(self.texts))

    def _train(self, project=None):
        self.site.as_lead("POST", project or self._project(), "train/")

    def _linger(self):
        time.sleep(self.rng.uniform(0.2, 1.5))

    def _locked(self):
        path = self.site.data / "handful.sqlite3"
        writer = sqlite3.connect(path, 600, isolation_level=None)
        writer.execute("BEGIN IMMEDIATE")
        return closing(writer)

    def _kill_during(self, queue, kind, start_one, *, within):
        """The worker is stopped first, to be sure that the job is still running."""
        site = self.site
        jobs = f"SELECT id FROM annotator_job WHERE kind = '{kind}' AND "

        def running():
            return set(site.rows(jobs + "state = 'running' AND attempt = 1"))

        def caught():
            earlier = running()
            start_one()
            while not running() - earlier and site.rows(jobs + "state = 'queued'"):
                time.sleep(0.02)
                if time.monotonic() > deadline:
                    return False
            time.sleep(self.rng.uniform(0, within))
            (worker := site.processes[queue]).send_signal(SIGSTOP)
            if running() - earlier:
                worker.kill()
                return True
            worker.send_signal(SIGCONT)
            return False

        deadline = time.monotonic() + PATIENCE
        site.wait_for(caught)


def _cut_short(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2])


def _overwrite(path):
    """The length stays, and so does a header: the file may well still load."""
    content = path.read_bytes()
    half = len(content) // 2
    path.write_bytes(content[:half] + b"\x55" * (len(content) - half))


def _remove(path):
    path.unlink()


# How many of each kind there are in a hundred. A killed worker is slow to start again.
FAULTS = {
    "Worker killed in a round": (Saboteur.kill_worker_in_round, 6),
    "Worker killed in an import": (Saboteur.kill_worker_in_import, 3),
    "Web process killed in an import": (Saboteur.kill_web_in_import, 10),
    "Broker restarted": (Saboteur.restart_broker, 15),
    "Database restarted": (Saboteur.restart_database, 15),
    "Disk filled": (Saboteur.fill_disk, 15),
    "Model file corrupted": (Saboteur.corrupt_model, 12),
    "Connection dropped in an answer": (Saboteur.drop_connection, 24),
}
