import errno

from django.core.files.storage import FileSystemStorage

from annotator.storage.base import HeldForBackups


class FolderStorage(HeldForBackups, FileSystemStorage):
    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)  # As a bucket does.

    def delete(self, name: str) -> None:
        try:
            super().delete(name)
        except OSError as error:
            # A job has just written into the folder, and will tidy up when it ends.
            if error.errno != errno.ENOTEMPTY:
                raise
