import subprocess
import sys
from pathlib import Path

from django.core.management import call_command

from tests.server import Server

ROOT = Path(__file__).resolve().parents[1]


def test_a_wheel_serves_its_pages_outside_the_checkout(tmp_path, monkeypatch):
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target"]
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", *install, site, ROOT], check=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(site))
    find = "from annotator.settings import ASSETS_DIR; print(ASSETS_DIR, end='')"
    assets = subprocess.check_output([sys.executable, "-c", find], text=True)
    assert Path(assets) == site / "annotator"

    with Server(tmp_path / "data", "--no-workers") as server:
        server.create_admin()
        assert "Bike shop inbox" in server.http.get("/").text
        assert server.post_form("/", action="/projects/sample/classify/").is_redirect
        assert server.http.get("/static/js/card.js").is_success


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)
