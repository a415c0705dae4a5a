"""Texts that have joined a test set take with them all that was learnt from them.

Their labels do not matter: models and encoders learn from unlabelled text too.
"""

from django.db.models import Q

from annotator.models import Project, Scorecard
from annotator.services import experiments
from annotator.services.encoders import give_up_encoder
from annotator.services.pretraining import pretrain_again


def unlearn(project: Project, *, first_item: int) -> None:
    """`first_item` is the oldest that holds such a text. Call in a transaction."""
    project.versions.update(
        on_curve=False, pinned=False, scores=None, saw_test_texts=True
    )
    Scorecard.objects.filter(project=project).delete()
    _drop_tuned_encoder(project)
    _bar_pretrainings(project, first_item)
    comparison = project.comparisons.order_by("pk").last()
    if comparison and not comparison.finished_at:
        experiments.start_again(comparison, "sample", "standings")
        comparison.fits.all().delete()


def _drop_tuned_encoder(project: Project) -> None:
    # One that is being replaced is still in use, and no longer the `tuned_encoder`.
    in_use = Q(encoder__startswith=f"{project.folder}/encoders/")
    tuned = Project.objects.filter(in_use | ~Q(tuned_encoder=""), pk=project.pk)
    tuned.update(encoder="", tuned_encoder="", tuned_on=0)


def _bar_pretrainings(project: Project, first_item: int) -> None:
    """A result may have taken hours, so it is kept in case the test set is undone."""
    for pretraining in project.pretrainings.filter(last_item__gte=first_item):
        if pretraining.finished_at:
            pretraining.saw_test_texts = True
            pretraining.save(update_fields=["saw_test_texts"])
            give_up_encoder(project, pretraining.encoder, "has read test texts")
        else:
            pretrain_again(pretraining)
