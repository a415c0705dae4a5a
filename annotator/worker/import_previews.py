from annotator.formats.options import ReadOptions
from annotator.services.import_previews import preview_here
from annotator.worker.runs import Run


def preview_large_file(run: Run) -> str:
    options = dict(run.job.options)
    origin = run.project.imports.get(pk=options.pop("origin"))
    return preview_here(origin, ReadOptions(**options)).to_json()
