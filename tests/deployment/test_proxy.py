"""deploy/nginx.conf, in a real nginx, in front of two web processes."""

import json
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.daemons import free_port, listens
from tests.server import Server, handful, wait_until
from tests.shared_files import skip_without

EXAMPLE = Path(__file__).parents[2] / "deploy" / "nginx.conf"
AROUND_IT = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c;
    uwsgi_temp_path d; scgi_temp_path e; access_log off;
    %s
}"""
SELF_SIGN = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
    "-subj /CN=handful -addext subjectAltName=IP:127.0.0.1 "
    "-keyout key.pem -out certificate.pem"
)


@contextmanager
def nginx(folder, *, port, upstream):
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        skip_without("nginx")
    subprocess.run(SELF_SIGN.split(), cwd=folder, check=True, capture_output=True)
    example = EXAMPLE.read_text()
    for old, new in {
        "${HANDFUL_WEB}": upstream,
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/handful/tls": str(folder),
    }.items():
        example = example.replace(old, new)
    (folder / "nginx.conf").write_text(AROUND_IT % example)
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: listens(port) or process.poll() is not None)
            yield ssl.create_default_context(cafile=folder / "certificate.pem")
        finally:
            process.kill()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A `Server` whose client goes through the proxy, and is signed in."""
    folder = tmp_path_factory.mktemp("site")
    public, private = free_port(), free_port()
    url = f"https://127.0.0.1:{public}"
    arguments = ["--no-workers", "--processes", "2", "--port", str(private)]
    env = {"HANDFUL_URL": url, "HANDFUL_METRICS_TOKEN": "a-token"}
    with (
        (folder / "log").open("w") as log,
        Server(folder / "data", *arguments, stderr=log, **env) as server,
        nginx(folder, port=public, upstream=f"127.0.0.1:{private}") as trust,
    ):
        server.http.close()
        server.http = httpx.Client(
            base_url=url,
            verify=trust,
            headers={"Origin": url},
            timeout=120,
            trust_env=False,
        )
        server.trust, server.log = trust, folder / "log"
        server.direct = f"http://127.0.0.1:{private}"
        server.create_admin()
        yield server


def test_pages_are_secure_and_take_no_form_from_another_site(site):
    page = site.http.get("/")
    assert "Bike shop inbox" in page.text
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in site.http.cookies.jar)

    headers = {
        "X-CSRFToken": site.http.cookies["handful_csrf"],
        "Origin": "https://other.example",
    }
    forged = site.http.post("/account/", data={"name": "x"}, headers=headers)
    assert forged.status_code == 403


def test_a_large_file_passes(site):
    site.post_form("/projects/new/", name="Inbox", kind="classify", labels="yes\nno")
    content = b"A line of text\n" * 2_000_000

    site.api("POST", "projects/1/imports/", files={"file": ("texts.txt", content)})

    [stored] = site.data.glob("files/projects/1/imports/*/0")
    assert stored.read_bytes() == content


@pytest.mark.parametrize("through_the_proxy", [True, False])
def test_an_upload_past_the_limit_is_refused_before_it_is_sent(site, through_the_proxy):
    port = httpx.URL(site.url if through_the_proxy else site.direct).port
    connection = socket.create_connection(("127.0.0.1", port), timeout=120)
    if through_the_proxy:
        connection = site.trust.wrap_socket(connection, server_hostname="127.0.0.1")
    with connection:
        connection.sendall(
            b"POST /api/projects/1/imports/ HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            b"Content-Length: 3000000000\r\n\r\n"
        )
        assert connection.makefile("rb").readline().split()[1] == b"413"


def test_the_log_is_json_with_the_true_address_and_no_secret(site):
    site.http.get("/account/password/", headers={"X-Forwarded-For": "192.0.2.1"})
    as_a_proxy = {"X-Forwarded-For": "192.0.2.1, 192.0.2.2"}
    httpx.get(
        f"{site.direct}/account/password/",
        headers=as_a_proxy,
        trust_env=False,
        timeout=120,
    )
    assert site.http.get("/healthz").status_code == 503

    lines = [json.loads(line) for line in site.log.read_text().splitlines()]

    ours = [line for line in lines if line.get("route") == "/account/password/"]
    assert [line["address"] for line in ours] == ["127.0.0.1", "192.0.2.2"]
    assert "ERROR" not in {line["level"] for line in lines}
    assert site.token not in site.log.read_text()


def test_metrics_add_up_all_processes_and_stay_behind_the_proxy(site):
    options = {"trust_env": False, "timeout": 120}
    bearer = {"Authorization": "Bearer a-token"}
    for _ in range(20):  # Each on a new connection, for whichever process takes it.
        httpx.get(f"{site.direct}/api/tokens/", **options)

    text = httpx.get(f"{site.direct}/metrics", headers=bearer, **options).text

    counts = [
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.labels == {"method": "GET", "route": "/api/tokens/", "status": "401"}
    ]
    assert counts == [20]
    assert site.http.get("/metrics", headers=bearer).status_code == 404


def test_django_finds_nothing_amiss_in_a_deployment(tmp_path):
    env = {"HANDFUL_URL": "https://labels.example.org"}

    result = handful(tmp_path, "check", "--deploy", env=env)

    assert "no issues (0 silenced)" in result.stdout, result.stderr
