"""Import and export as the page, the API and the commands all do."""

import io
import json
import zipfile

from django.core.files.base import ContentFile

from annotator.formats.options import ReadOptions
from annotator.services.export_options import ExportOptions
from annotator.services.imports import receive_files
from annotator.worker.exports import download_of
from annotator.worker.runs import run_here
from modeling.types import ignore_progress


def import_file(project, content, name="a.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    file = ContentFile(data, name=name)
    origin = receive_files(project, [file], author=None, options=ReadOptions(**options))
    run_here(project, "import", subject=origin.pk)
    origin.refresh_from_db()
    return origin


def exported(project, format="jsonl", **options):
    download = download_of(project, ExportOptions(format, **options), ignore_progress)
    return b"".join(download.chunks())


def rows_in(data):
    return [json.loads(line) for line in data.splitlines()]


def exported_rows(project, **options):
    return rows_in(exported(project, **options))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def passage_of(project, text):
    return project.passages.filter(item__text=text).earliest("pk")
