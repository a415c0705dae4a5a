"""What the tests of the queue and of teams share."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection
from django.utils import timezone

from annotator.models import Lease, Project
from annotator.services.finals import final_marks
from annotator.services.labels import label_names
from annotator.services.leases import lease_next
from annotator.services.ranking import Ranking
from tests.factories import answer


def passages_of(project):
    return list(project.passages.order_by("pk"))


def publish_queue(project, ranked):
    Ranking(project, ranked).publish()


def want(project, people):
    """Have this many people answer every passage. None is answered yet."""
    project.answers_wanted = people
    project.save(update_fields=["answers_wanted"])
    project.passages.update(wanted=people, missing=people)


def next_passage(project, user):
    lease = lease_next(project, user)
    return lease.passage if lease else None


def work(project, user, *labels, times=None):
    """Answer what the queue serves, and return those passages."""
    served = []
    while len(served) != times and (passage := next_passage(project, user)):
        answer(passage, user, *labels)
        served.append(passage)
    return served


def let_leases_expire():
    Lease.objects.exclude(holder=None).update(expires_at=timezone.now())


def final_names(passage):
    """The final label's names, or None if it has none."""
    names = label_names(passage.project)
    finals = final_marks(passage.project.passages.filter(pk=passage.pk))
    return [names[mark.label] for mark in finals[passage.pk]] if finals else None


def at_once(project, *tasks):
    """Run each `task(project)` in a thread with its own connection and objects."""
    start = Barrier(len(tasks))

    def run(task):
        try:
            mine = Project.objects.get(pk=project.pk)
            start.wait()
            return task(mine)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))
