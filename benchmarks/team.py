"""Time the team's pages and the queue on 100,000 items with 90,000 answers.

python -m benchmarks.team [--items N]

Two people have answered 40% of the items, and differ on a fifth of those, of which half
are reviewed. The first has answered another 10%, which wait for a second opinion.
Requests go through the whole of Django in this process, with no worker beside it.
"""

import argparse
import time
from statistics import median

from benchmarks.in_process import measure, scratch_installation

LABELS = 77
ANSWERS_TIMED = 21
PAGES = [
    *["", "team/", "team/agreement/", "team/sharing/"],
    *["history/", "history/?page=last", "history/?skipped", "history/?overruled"],
    *["review/", "review/?at=last", "review/?queue=flags", "review/?queue=mistakes"],
    "review/settled/",
]


def give_answers(project, passages, author, label_of, source="person"):
    from annotator.models import Answer, AnswerMark

    labels = list(project.labels.all())
    answers = Answer.objects.bulk_create(
        Answer(project=project, passage_id=pk, author=author, source=source, seconds=3)
        for pk in passages
    )
    AnswerMark.objects.bulk_create(
        AnswerMark(answer=row, label=labels[label_of(row.passage_id) % LABELS])
        for row in answers
    )
    project.answers_given += len(answers)
    return answers


def prepare(items):
    from annotator.models import Comment, Role, Side, Suspect
    from annotator.services.finals import settle_all
    from annotator.services.ranking import Ranking
    from annotator.services.sharing import change_sharing
    from tests.factories import make_project, make_user, numbered

    lead = make_user()
    labels = numbered(LABELS, "label")
    project = make_project(numbered(items), labels=labels, lead=lead, reserve=True)
    other = make_user(project, Role.REVIEWER)
    change_sharing(project, by=lead, answers_wanted=2)
    ids = list(project.passages.order_by("draw").values_list("pk", flat=True))
    first, both = ids[: items // 2], ids[: items * 4 // 10]
    answers = give_answers(project, first, lead, lambda pk: pk)
    give_answers(project, both, other, lambda pk: pk + (pk % 5 == 0))
    reviewed = [pk for pk in both if pk % 10 == 0]
    give_answers(project, reviewed, other, lambda pk: pk + 1, source="review")
    project.save(update_fields=["answers_given"])
    settle_all(first)
    Comment.objects.bulk_create(
        Comment(project=project, passage_id=pk, author=lead, flag=True)
        for pk in first[::100]
    )
    Suspect.objects.bulk_create(
        Suspect(project=project, passage_id=a.passage_id, answer=a, score=1, marks=[])
        for a in answers[::50]
    )
    unanswered = project.passages.filter(side=Side.POOL, missing=2)[:100]
    Ranking(project, [(passage.pk, None) for passage in unanswered]).publish()
    return project, lead, other


def time_answers(client, project, user):
    """The median ms, and of CPU, from an answer to the next card."""
    root, wall, cpu = f"/projects/{project.pk}", [], []
    client.get(f"{root}/label/")
    for _ in range(ANSWERS_TIMED):
        passage = project.leases.get(holder=user).passage_id
        started = time.perf_counter(), time.process_time()
        client.post(f"{root}/passages/{passage}/answer/", {"marks": "[]"})
        wall.append(1000 * (time.perf_counter() - started[0]))
        cpu.append(1000 * (time.process_time() - started[1]))
    return median(wall), median(cpu)


def client_of(user):
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def report(project, lead, other):
    from annotator.worker.runs import run_here

    started = time.process_time()
    run_here(project, "team")
    print(f"The worker measures agreement in {time.process_time() - started:.1f} s.")
    print("| Page | First ms | Median ms | CPU ms | Queries |")
    for page in PAGES:
        address = f"/projects/{project.pk}/{page}".replace("=last", "=999999")
        figures = measure(client_of(lead), address)
        print(f"| /{page} | {' | '.join(f'{x:.0f}' for x in figures)} |", flush=True)
    for who, user in [("the one ahead", lead), ("the one behind", other)]:
        wall, cpu = time_answers(client_of(user), project, user)
        print(f"| An answer by {who} | | {wall:.0f} | {cpu:.0f} | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    items = parser.parse_args().items
    with scratch_installation():
        report(*prepare(items))


if __name__ == "__main__":
    main()
