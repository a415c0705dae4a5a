"""A lead's own file of word vectors, for the FastText model."""

from pathlib import Path
from posixpath import dirname
from tempfile import TemporaryDirectory
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.formats.limits import MAX_FILE_BYTES, in_words
from annotator.models import Project, User
from annotator.services.errors import Refused
from annotator.services.files import delete_folder
from annotator.services.methods import change_options
from modeling.errors import BadVectorFile
from modeling.toolbox.vector_files import read_vector_file

OPENING_BYTES = 1024**2
NAME_LENGTH = 100
STORED_NAME = "words.vec"


class _EveryWord:
    def __contains__(self, word: object) -> bool:
        return True


def store_vector_file(project: Project, file: "File[bytes]", *, by: User) -> None:
    name = (file.name or STORED_NAME)[-NAME_LENGTH:]
    if file.size > MAX_FILE_BYTES:
        raise Refused(
            f"{name} is over {in_words(MAX_FILE_BYTES)}. Keep its first lines, which "
            "hold the commonest words."
        )
    _check_opening(file, name)
    # A folder each, since a worker may keep a copy under the folder's name.
    folder = f"{project.folder}/word-vectors/{uuid4().hex}"
    stored = default_storage.save(f"{folder}/{STORED_NAME}", file)
    _replace(project, stored, name, f"uploaded the word vectors “{name}”", by=by)


def remove_vector_file(project: Project, *, by: User) -> None:
    _replace(project, "", "", "removed the word vectors", by=by)


def _replace(project: Project, stored: str, name: str, event: str, *, by: User) -> None:
    old = project.method_options.get("vector_file")
    change_options(project, {"vector_file": stored, "vector_name": name}, event, by=by)
    if old:
        delete_folder(dirname(old))


def _check_opening(file: "File[bytes]", name: str) -> None:
    """The rest is read, and checked, when a model is trained."""
    opening = file.read(OPENING_BYTES)
    if file.size > OPENING_BYTES:
        opening = opening.rpartition(b"\n")[0]
    with TemporaryDirectory(prefix="handful-") as local:
        (path := Path(local, STORED_NAME)).write_bytes(opening)
        try:
            read_vector_file(path, wanted=_EveryWord())
        except BadVectorFile as error:
            raise Refused(str(error).replace(STORED_NAME, name)) from None
    file.seek(0)
