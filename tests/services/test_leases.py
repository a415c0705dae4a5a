from collections import Counter
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.models import Item, Passage, Side
from annotator.services.answers import withdraw_answer
from annotator.services.leases import lease_next
from annotator.services.reserve import reserved_passages
from annotator.services.suggestions import suggestion_for
from modeling.types import Prediction
from tests.factories import (
    answer,
    import_rows,
    make_project,
    make_user,
    marks,
    numbered,
)
from tests.queueing import (
    at_once,
    let_leases_expire,
    next_passage,
    passages_of,
    publish_queue,
    want,
    work,
)


def rank(project, passages, label=None):
    hint = label and Prediction(tuple(marks(project, label)), ())
    publish_queue(project, [(passage.pk, hint) for passage in passages])


def people(project, how_many):
    return [make_user(project) for _ in range(how_many)]


def test_asking_again_gives_the_passage_that_is_held(db):
    project = make_project(numbered(3))
    user = make_user(project)

    assert next_passage(project, user) == next_passage(project, user)


def test_the_ranking_is_followed_and_then_the_rest_is_served(db):
    project = make_project(numbered(5))
    passages = passages_of(project)
    rank(project, [passages[3], passages[1]])

    served = work(project, make_user(project), "a")

    assert served[:2] == [passages[3], passages[1]]
    assert Counter(served) == Counter(passages)


def test_a_held_passage_goes_to_another_only_once_its_lease_expires(db):
    project = make_project(["only"])
    a, b = people(project, 2)
    held = next_passage(project, a)
    assert next_passage(project, b) is None

    let_leases_expire()

    assert next_passage(project, b) == held
    assert next_passage(project, a) is None


def test_a_new_ranking_leaves_people_what_they_hold(db):
    project = make_project(numbered(3))
    a, b = people(project, 2)
    first, second, _ = passages_of(project)
    rank(project, [first], "a")
    lease_next(project, a)

    rank(project, [first, second], "b")

    assert list(suggestion_for(lease_next(project, a)).marks) == marks(project, "a")
    assert next_passage(project, b) == second


def test_a_ranking_made_before_an_answer_does_not_serve_that_passage(db):
    project = make_project(["only"])
    a, b = people(project, 2)
    [passage] = work(project, a, "a")

    rank(project, [passage])

    assert next_passage(project, b) is None


def test_a_skipped_passage_goes_to_others_last_and_never_back(db):
    project = make_project(numbered(2))
    a, b = people(project, 2)
    first, second = passages_of(project)
    rank(project, [first, second])

    answer(next_passage(project, a), a, skipped=True)

    assert work(project, b, "a", times=1) == [second]
    assert next_passage(project, a) is None
    assert next_passage(project, b) == first


def test_every_fifth_passage_is_reserved_and_they_come_in_their_own_order(db):
    project = make_project(numbered(200), reserve=True)

    served = work(project, make_user(project), "a", times=15)

    assert served[4::5] == list(reserved_passages(project)[:3])
    assert set(project.passages.filter(served=True)) == set(served[4::5])


def test_a_passage_ranked_before_it_was_reserved_is_not_served_out_of_turn(db):
    project = make_project(numbered(2))
    first, second = passages_of(project)
    rank(project, [first, second])
    project.passages.filter(pk=first.pk).update(side=Side.RESERVED)

    assert next_passage(project, make_user(project)) == second


def test_a_passage_is_held_by_as_many_people_as_it_wants(db):
    project = make_project(["only"])
    want(project, 2)

    held = [next_passage(project, user) for user in people(project, 3)]

    assert [passage is not None for passage in held] == [True, True, False]


def test_a_late_answer_fills_a_seat_so_that_nobody_works_for_nothing(db):
    project = make_project(["only"])
    want(project, 2)
    a, b, c, d = people(project, 4)
    passage = next_passage(project, a)
    let_leases_expire()
    next_passage(project, b)
    next_passage(project, c)
    answer(passage, c, skipped=True)

    answer(passage, a, "a")

    assert next_passage(project, d) is None


def test_a_second_opinion_comes_first_and_does_not_betray_the_first(db):
    project = make_project(numbered(3))
    want(project, 2)
    a, b = people(project, 2)
    first, *rest = passages_of(project)
    rank(project, [first], "a")
    work(project, a, "b", times=1)

    rank(project, [*rest, first], "b")  # The model has learnt that answer.

    lease = lease_next(project, b)
    assert lease.passage == first
    assert list(suggestion_for(lease).marks) == marks(project, "a")


def test_undo_brings_a_passage_back_even_if_another_has_taken_it(db):
    project = make_project(["only"])
    a, b = people(project, 2)
    passage = next_passage(project, a)
    skip = answer(passage, a, skipped=True)
    next_passage(project, b)

    withdraw_answer(skip)

    assert next_passage(project, a) == next_passage(project, b) == passage


def test_the_last_answers_are_learnt_although_a_skipped_passage_remains(db):
    project = make_project(numbered(3))
    user = make_user(project)
    project.jobs.all().delete()
    answer(next_passage(project, user), user, skipped=True)

    work(project, user, "a")

    assert project.jobs.filter(kind="round").exists()
    project.jobs.all().delete()
    next_passage(project, user)
    assert not project.jobs.exists()


@pytest.mark.parametrize("ranked", [False, True])
def test_people_who_ask_at_the_same_instant_get_different_passages(
    transactional_db, ranked
):
    project = make_project(numbered(6))
    if ranked:
        rank(project, passages_of(project))
    asking = [partial(next_passage, user=user) for user in people(project, 6)]

    assert set(at_once(project, *asking)) == set(passages_of(project))


def test_one_person_in_many_tabs_holds_one_passage(transactional_db):
    project = make_project(numbered(6))
    want(project, 2)
    ask = partial(next_passage, user=make_user(project))

    assert len(set(at_once(project, *[ask] * 4))) == 1


def test_a_team_racing_the_worker_gives_each_passage_just_what_it_wants(
    transactional_db,
):
    project = make_project(numbered(20))
    want(project, 2)
    team = people(project, 4)

    def keep_ranking(project):
        for _ in range(10):
            rank(project, passages_of(project), "a")

    working = [lambda project, user=user: work(project, user, "a") for user in team]
    at_once(project, keep_ranking, *working)

    counts = Counter(project.answers.values_list("passage", flat=True))
    assert counts == {passage.pk: 2 for passage in passages_of(project)}
    project.refresh_from_db()
    assert project.answers_given == 40
    assert not project.leases.exists()


def grow_to_100_000(project):
    """Copy the project's ten items and passages, in SQL for speed."""
    with connection.cursor() as cursor:
        for model in (Item, Passage):
            table = model._meta.db_table
            columns = [f'"{f.column}"' for f in model._meta.concrete_fields[1:]]
            values = ["n * 7919 + id" if c == '"draw"' else c for c in columns]
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(columns)}) "
                "WITH RECURSIVE copies(n) AS "
                "(SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 9999) "
                f"SELECT {', '.join(values)} FROM {table}, copies"
            )
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")  # As its autovacuum would.


def cost_of(action):
    """SQLite's steps in hundreds, or the pages that PostgreSQL's reads touch."""
    if connection.vendor == "sqlite":
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 100)
        action()
        connection.connection.set_progress_handler(None, 0)
        return len(steps)
    with CaptureQueriesContext(connection) as queries:
        action()
    pages = 0
    for sql in [query["sql"] for query in queries if query["sql"].startswith("SELECT")]:
        with connection.cursor() as cursor:
            cursor.execute(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {sql}")
            plan = cursor.fetchone()[0][0]["Plan"]
        pages += plan["Shared Hit Blocks"] + plan["Shared Read Blocks"]
    return pages


def test_no_path_through_the_queue_scans_100_000_items(transactional_db):
    """Not `db`: a rollback would leave PostgreSQL misleading statistics."""
    project = make_project(numbered(10))
    want(project, 2)
    project.passages.filter(pk=passages_of(project)[0].pk).update(side=Side.RESERVED)
    grow_to_100_000(project)
    a, b = people(project, 2)
    pool = list(project.passages.filter(side=Side.POOL).order_by("-pk")[:100])
    project.passages.filter(pk=pool[-1].pk).update(assignee=b)
    costs = []

    for user, ranking in [(a, []), (a, pool), (b, pool)]:
        rank(project, ranking)
        costs += [cost_of(partial(work, project, user, "a", times=1)) for _ in range(6)]

    assert project.passages.count() == 100_000
    assert max(costs) < 1000  # One scan of the passages costs more.


@pytest.mark.parametrize("labelled", [0, 2])
def test_waiting_for_an_import_does_not_walk_its_hidden_rows(
    transactional_db, labelled
):
    project = make_project(numbered(10))
    grow_to_100_000(project)
    project.imports.update(published=False)
    [user] = people(project, 1)
    if labelled:
        import_rows(project, ["one more", "and another"])
        work(project, user, "a", times=labelled)

    assert lease_next(project, user) is None
    assert cost_of(partial(lease_next, project, user)) < 1000


def test_an_undone_answer_comes_back_although_a_draft_import_lies_about(db):
    project = make_project(numbered(1))
    passage, (first, second) = project.passages.get(), people(project, 2)
    answer(passage, first, "a")
    late = answer(passage, second, "a")
    project.imports.create()

    withdraw_answer(late)

    assert lease_next(project, second).passage == passage


def test_second_opinions_are_given_out_while_an_import_runs(db):
    project = make_project(numbered(1))
    want(project, 2)
    first, second = people(project, 2)
    work(project, first, "a", times=1)
    project.imports.create()

    assert lease_next(project, second).passage == project.passages.get()
