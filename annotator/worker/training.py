"""What a round and a slow fit share: their inputs, and the version that they make."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager

from annotator.models import ModelVersion, Project
from annotator.services.curves import hours_worked
from annotator.services.files import delete_folder
from annotator.services.labels import label_texts
from annotator.services.testsets import ids_of_test_sets
from annotator.worker.versions import store_model
from annotator.worker.workspace import contents_of, workspace_of
from modeling.methods import Method
from modeling.types import Model


class Training:
    """What a model learns from, as it stood when the training began."""

    def __init__(self, project: Project) -> None:
        self._project, self._started = project, time.monotonic()
        self._test_sets = ids_of_test_sets(project)
        project.refresh_from_db()  # One that has just come may have barred its encoder.
        self.workspace = workspace_of(project)
        self.labels = label_texts(project)
        self.answers = self.workspace.training_answers()
        self._contents, self._hours = contents_of(project), hours_worked(project)

    def digest(self, method: Method) -> str:
        """The same inputs give the same digest, and with it the same seed."""
        inputs = (self._contents, self.labels, sorted(self.answers.items()))
        described = repr((*inputs, *method.to_json().items()))
        return hashlib.sha256(described.encode()).hexdigest()

    def is_overtaken(self) -> bool:
        """Whether it may have learnt texts that are now in a test set."""
        return ids_of_test_sets(self._project) != self._test_sets

    @contextmanager
    def stored(
        self, model: Model, method: Method, digest: str
    ) -> Iterator[ModelVersion]:
        """An unsaved version, whose files go unless `add_version` publishes it."""
        version = ModelVersion(
            project=self._project,
            folder=store_model(self._project, model),
            encoder=self.workspace.encoder,
            method=method.to_json(),
            seed=seed_of(digest),
            trained_on=len(self.answers),
            inputs_digest=digest,
            hours_worked=self._hours,
            seconds=time.monotonic() - self._started,
        )
        try:
            yield version
        finally:
            if not self._project.versions.filter(folder=version.folder).exists():
                delete_folder(version.folder)


def seed_of(digest: str) -> int:
    return int(digest[:7], 16)
