import socket
from pathlib import Path

import httpx
import psutil

from tests import daemons
from tests.demo import answer_one, label_a_demo
from tests.server import Server, handful, wait_until


def workers_of(server):
    return psutil.Process(server.process.pid).children()


def test_serve_starts_safely_stays_light_and_stops_with_its_workers(tmp_path):
    with Server(tmp_path / "a folder? with 100% odd #signs") as server:
        assert server.url.startswith("http://127.0.0.1:")
        wait_until(lambda: server.http.get("/healthz").is_success)
        assert server.http.get("/").headers["Location"] == "/sign-in/?next=/"
        assert (server.data / "secret-key").stat().st_mode & 0o777 == 0o600
        server.create_admin()
        assert "DEBUG" not in server.http.get("/no-such-page/").text

        label_a_demo(server, answers=12)
        assert server.wait_until_idle(1)["model"]
        texts = {"texts": ["yes number 99"]}
        [row] = server.api("POST", "projects/1/predict/", json=texts)
        assert row["labels"] == ["yes"]
        assert "libtorch" not in Path(f"/proc/{server.process.pid}/maps").read_text()
        workers = workers_of(server)

    assert server.process.returncode == 0
    assert len(workers) == 3
    assert not any(worker.is_running() for worker in workers)


def test_a_round_whose_worker_is_killed_runs_again(tmp_path):
    with Server(tmp_path) as server:
        server.create_admin()
        label_a_demo(server, answers=12)
        server.wait_until_idle(1)
        [trainer] = (w for w in workers_of(server) if "rounds" in w.cmdline())

        def caught_in_a_round():
            answer_one(server)
            job = server.api("POST", "projects/1/train/")["id"]

            def state():
                return server.api("GET", f"projects/1/jobs/{job}/")["state"]

            while state() == "queued":
                pass
            trainer.suspend()
            return job if state() == "running" else trainer.resume()

        job = wait_until(caught_in_a_round)
        trainer.kill()

        status = server.wait_until_idle(1)
        assert status["jobs"] == []
        assert server.api("GET", f"projects/1/jobs/{job}/")["state"] == "done"


def test_workers_end_when_the_server_is_killed(tmp_path):
    with Server(tmp_path) as server:
        wait_until(lambda: len(workers_of(server)) == 3)
        workers = workers_of(server)
        server.process.kill()
        wait_until(lambda: not any(map(is_working, workers)))
        assert len(workers) == 3


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_port_in_use_is_refused_in_plain_words(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = handful(tmp_path, "serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert "Choose another with --port" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_loop_runs_on_postgresql_and_redis_and_outlives_their_restart(tmp_path):
    with (
        daemons.postgresql() as database,
        daemons.redis() as broker,
        Server(tmp_path, DATABASE_URL=database.url, BROKER_URL=broker.url) as server,
    ):
        server.create_admin()
        label_a_demo(server, answers=12)
        before = server.wait_until_idle(1)["model"]

        database.stop(), database.start()
        broker.stop()
        for _ in range(10):
            answer_one(server)
        meanwhile = server.wait_until_idle(1)["model"]
        broker.start()
        for _ in range(10):
            answer_one(server)

        status = server.wait_until_idle(1)
        assert (status["labelled"], status["jobs"]) == (32, [])
        assert status["model"] > meanwhile > before
    assert not list(tmp_path.glob("*.sqlite3"))


def test_behind_a_proxy_it_answers_to_its_public_address_alone(tmp_path):
    port = daemons.free_port()
    public = {"HANDFUL_URL": "https://labels.example.org"}
    with Server(tmp_path, "--no-workers", "--port", str(port), **public) as server:
        assert server.setup_link().startswith("https://labels.example.org/setup/")
        page = f"http://127.0.0.1:{port}/sign-in/"
        ours = server.http.get(page, headers={"Host": "labels.example.org"})
        assert "Secure" in ours.headers["Set-Cookie"]
        assert (
            server.http.get(page, headers={"Host": "other.example"}).status_code == 400
        )


def test_several_web_processes_share_the_port_and_a_dead_one_is_replaced(tmp_path):
    with Server(tmp_path, "--no-workers", "--processes", "2") as server:
        server.create_admin()
        first = psutil.Process(server.process.pid)
        [second] = wait_until(first.children)
        second.kill()
        [third] = wait_until(lambda: set(first.children()) - {second})

        first.suspend()
        try:
            reply = httpx.get(  # On a new connection, which only the other can accept.
                f"{server.url}/api/projects/",
                headers=server.http.headers,
                timeout=120,
                trust_env=False,
            )
        finally:
            first.resume()

        assert reply.json()["results"] == []
        assert third.memory_info().rss < 200 * 1024**2
        first.kill()
        wait_until(lambda: not is_working(third))
