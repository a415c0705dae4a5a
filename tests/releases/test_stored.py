"""What each release stored opens whole today, and predicts what it did then."""

import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import call_command
from django.test import override_settings

import modeling
from annotator.models import Project, User
from annotator.services.methods import parts_of
from tests import daemons
from tests.releases.contents import exported, in_float32
from tests.server import Server, environment, handful

HERE = Path(__file__).parent
TOLERANCE = 0.002  # Of a confidence.
RELEASES = sorted(path.stem for path in HERE.glob("*.zip"))
# The first had no backups, methods or experiments.
after_the_first = pytest.mark.parametrize("release", RELEASES[1:], indirect=True)


@pytest.fixture(params=RELEASES)
def release(request, tmp_path):
    with zipfile.ZipFile(HERE / f"{request.param}.zip") as stored:
        stored.extractall(tmp_path)
    return tmp_path


def stored_contents(release):
    return json.loads((release / "contents.json").read_bytes())


def assert_same_predictions(now, then):
    for new, old in zip(now, then, strict=True):
        if "confidence" in old:
            old = old | {"confidence": pytest.approx(old["confidence"], abs=TOLERANCE)}
        assert {key: new[key] for key in old} == old


def assert_same_rows(now, then):
    """More keys may follow in a later release."""
    assert [{key: a[key] for key in b} for a, b in zip(now, then, strict=True)] == then


def assert_opens_whole(release, data, kinds=Project.Kind.values, **env):
    command = [sys.executable, HERE / "contents.py"]
    today = json.loads(subprocess.check_output(command, env=environment(data, **env)))
    for kind in kinds:
        now, then = today[kind], stored_contents(release)[kind]
        assert_same_rows(now["rows"], then.pop("rows"))
        for models in zip(now["predictions"], then.pop("predictions"), strict=True):
            assert_same_predictions(*models)
        assert {key: now[key] for key in then} == then


def rows_of(data, queries=None):
    """By query. Without queries: every column of every table of the app."""
    with closing(sqlite3.connect(data / "handful.sqlite3")) as database:
        if queries is None:
            queries = [
                f'SELECT {columns} FROM "{table}" ORDER BY 1'
                for table, columns in database.execute(
                    """SELECT t.name, group_concat('"' || c.name || '"')
                    FROM sqlite_master t, pragma_table_info(t.name) c
                    WHERE t.type = 'table' AND t.name GLOB 'annotator_*' GROUP BY 1"""
                )
            ]
        return {query: database.execute(query).fetchall() for query in queries}


def test_its_data_folder_is_migrated_with_every_row_and_model(release):
    before = rows_of(release / "data")
    assert sum(map(len, before.values())) > 1000

    assert_opens_whole(release, release / "data")

    for query, rows in rows_of(release / "data", before).items():
        if '"annotator_job"' in query:  # The search has asked for new ones.
            del rows[len(before[query]) :]
        assert rows == before[query]


def test_its_data_folder_moves_to_postgresql_and_a_bucket(release, s3):
    backup, new = release / "backup.zip", release / "new"
    handful(release / "data", "backup", backup, check=True)
    with daemons.postgresql() as database:
        env = s3.env | {
            "DATABASE_URL": database.url,
            "STORAGE_URL": f"s3://handful/{release.name}",
        }
        handful(new, "restore", backup, env=env, check=True)

        assert_opens_whole(release, new, **env)
    assert not (new / "files").exists()
    assert not (new / "handful.sqlite3").exists()


def test_its_database_is_migrated_when_a_backup_of_it_is_restored(release):
    with zipfile.ZipFile(backup := release / "backup.zip", "w") as archive:
        archive.writestr("handful-backup.json", '{"format": 1}')
        archive.write(release / "data/handful.sqlite3", "handful.sqlite3")

    with daemons.postgresql() as database:
        env = {"DATABASE_URL": database.url}
        result = handful(release / "new", "restore", backup, env=env)

    assert result.stdout == "Restored 3 projects and 2 accounts.\n", result.stderr


@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
@pytest.mark.parametrize("by_backup", [False, True])
def test_people_stay_signed_in(release, by_backup):
    data = release / "data"
    (data / "secret-key").write_text(key := "k" * 50)
    [[(user, password), *_]] = rows_of(
        data, ["SELECT id, password FROM annotator_user"]
    ).values()
    with override_settings(SECRET_KEY=key):
        session = {
            SESSION_KEY: str(user),
            BACKEND_SESSION_KEY: "django.contrib.auth.backends.ModelBackend",
            HASH_SESSION_KEY: User(password=password).get_session_auth_hash(),
        }
        row = "s" * 32, SessionStore().encode(session), "2999-01-01 00:00:00"
    with closing(sqlite3.connect(data / "handful.sqlite3")) as database, database:
        database.execute("INSERT INTO django_session VALUES (?, ?, ?)", row)
    if by_backup:
        with zipfile.ZipFile(backup := release / "backup.zip", "w") as archive:
            archive.writestr("handful-backup.json", '{"format": 1}')
            for name in "handful.sqlite3", "secret-key":
                archive.write(data / name, name)
        handful(data := release / "new", "restore", backup, check=True)

    with Server(data, "--no-workers") as server:
        server.http.cookies.set("handful_session", row[0])
        assert server.http.get("/account/").status_code == 200


@after_the_first
def test_its_own_backup_is_restored(release):
    handful(release / "new", "restore", release / "installation.zip", check=True)

    assert_opens_whole(release, release / "new", kinds=["classify"])


@after_the_first
def test_its_cancelled_pretraining_goes_on_from_the_checkpoint(release):
    progress = "SELECT steps_done, encoder != '' FROM annotator_pretraining ORDER BY id"
    first = "SELECT name FROM annotator_project WHERE id = 1"
    before = rows_of(release / "data", [progress, first])
    assert before[progress][-1] == (1, False)

    handful(release / "data", "pretrain", *before[first][0], "--resume", check=True)

    assert rows_of(release / "data", [progress])[progress][-1] == (3, True)


def test_its_exported_models_predict_the_same(release):
    folders = sorted(release.glob("*-model"))
    assert folders
    for folder in folders:
        kind = folder.name.removesuffix("-model")
        then = stored_contents(release)[kind]["predictions"][-1]

        with in_float32():
            now = modeling.load(folder).predict([row["text"] for row in then])

        assert_same_predictions(now, then)


def test_its_project_archives_are_restored(release, db):
    for kind, then in stored_contents(release).items():
        call_command("restore", release / f"{kind}.handful.zip")

        project = Project.objects.get(kind=kind)
        assert_same_rows(without_ids(exported(project)), without_ids(then["rows"]))
        assert str(parts_of(project)) == then.get("method", "default")
        assert project.comments.get().text == "Not sure of this one ✋"


def without_ids(rows):
    """The samples have no ids of their own, and an archive's rows get new ones."""
    return [{key: row[key] for key in row.keys() - {"id"}} for row in rows]
