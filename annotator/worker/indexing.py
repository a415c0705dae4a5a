from annotator.services.search_indexes import store_indexes
from annotator.worker.runs import Run


def index_import(run: Run) -> None:
    if origin := run.project.imports.filter(pk=run.job.subject, published=True).first():
        run.step("Indexing its words")
        store_indexes(origin)
