from django.core.files.storage import Storage

from annotator.models import BackupHold, Deletion


class HeldForBackups(Storage):
    """A backup's rows are of one moment, and the files they name must outlast it."""

    def delete(self, name: str) -> None:
        if not BackupHold.in_force().exists():
            super().delete(name)
        elif self.exists(name):
            Deletion.objects.create(path=name)
