"""The slow job that readies a project's encoder, and encodes each passage once."""

from annotator.formats.export import batched
from annotator.models import Item, Passage, Project
from annotator.services.jobs import request_job
from annotator.worker import vectors
from annotator.worker.encoders import local_encoder
from annotator.worker.passages import load_passages
from annotator.worker.runs import Run
from modeling.encoders.catalog import SAMPLED_TEXTS, default_encoder
from modeling.encoders.sentences import load_encoder
from modeling.learners import needs_vectors

SHARD = 4096


def encode_pool(run: Run) -> None:
    """The encoder that is in use goes on serving until the wanted one has caught up."""
    project = run.project
    if not Item.objects.published().filter(project=project).exists():
        return
    wanted = project.wanted_encoder or _choose_encoder(project)
    name = project.tuned_encoder or wanted
    run.step("Loading the language model")
    encoder = load_encoder(local_encoder(name))
    if needs_vectors(project.task):
        encoded = set(vectors.load_vectors(project, name)[0].tolist())
        passages = Passage.objects.published().filter(project=project).order_by("pk")
        todo = [pk for pk in passages.values_list("pk", flat=True) if pk not in encoded]
        progress = run.step("Encoding")
        for number, ids in enumerate(batched(todo, SHARD)):
            shard = load_passages(Passage.objects.filter(pk__in=ids))
            found = encoder.encode(
                [passage.text for passage in shard.values()],
                lambda done, _, at=number * SHARD: progress(at + done, len(todo)),  # type: ignore[misc]
            )
            vectors.save_shard(project, name, list(shard), found)
    still_wanted = Project.objects.filter(
        pk=project.pk, wanted_encoder=wanted, tuned_encoder=project.tuned_encoder
    )
    if still_wanted.update(encoder=name):
        if needs_vectors(project.task):  # Else they serve the search alone.
            vectors.drop_vectors(project, keeping=name)
        request_job(project, "round")


def _choose_encoder(project: Project) -> str:
    items = Item.objects.published().filter(project=project)
    sample = items.order_by("draw").values_list("text", flat=True)[:SAMPLED_TEXTS]
    name = default_encoder(project.task, list(sample), project.language)
    Project.objects.filter(
        pk=project.pk, language=project.language, wanted_encoder=""
    ).update(wanted_encoder=name)
    return name
