"""The job that previews augmentations on the training answers, never reserved ones."""

from typing import Any

from annotator.services.augmentation import KIND, offered, subject_of
from annotator.services.encoders import is_tuned
from annotator.services.labels import label_texts
from annotator.services.methods import with_options
from annotator.worker.encoders import local_encoder
from annotator.worker.runs import Run
from annotator.worker.workspace import workspace_of
from modeling.augmentation.examples import Example
from modeling.augmentation.preview import Preview, Previewer, Sample
from modeling.methods import Method
from modeling.types import Pool


def preview_augmentations(run: Run) -> dict[str, Any]:
    project, job = run.project, run.job
    chosen = {k: v for k, v in offered(project).items() if subject_of(k) == job.subject}
    run.step("Preparing")
    workspace = workspace_of(project)
    pool, encoder = workspace.pool, workspace.encoder
    if is_tuned(encoder):  # It has trained on the texts that it would judge.
        pool, encoder = Pool(pool.passages), project.wanted_encoder
    previewer = Previewer(
        project.task,
        pool,
        label_texts(project),
        workspace.training_answers(),
        encoder=local_encoder(encoder) or None,
        method=with_options(project, Method(augmentation=tuple(chosen))),
        seed=job.pk,
    )
    previewer.train_judge(run.step("Training a model to judge them"))
    results = {
        key: _as_json(previewer.preview(key, run.step(about.title)))
        for key, about in chosen.items()
    }
    project.jobs.filter(kind=KIND, subject=job.subject, pk__lt=job.pk).delete()
    return results


def _as_json(preview: Preview) -> dict[str, Any]:
    samples = [_sample(sample) for sample in preview.samples]
    return preview._asdict() | {"affinity": preview.affinity, "samples": samples}


def _sample(sample: Sample) -> dict[str, Any]:
    return {
        "original": sample.original and _example(sample.original),
        "altered": sample.altered and _example(sample.altered),
        "recipe": [_example(each) | {"share": share} for share, each in sample.recipe],
        "rejected": sample.rejected,
    }


def _example(example: Example) -> dict[str, Any]:
    text = example.text
    marks = [
        mark._asdict() | {"text": mark.end and text[mark.start : mark.end]}
        for mark in example.marks
    ]
    return {"text": text, "marks": marks}
