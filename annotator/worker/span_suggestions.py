from annotator.services.versions import find_version
from annotator.worker.passages import load_passages
from annotator.worker.runs import Run
from annotator.worker.versions import open_model
from modeling.types import Mark, Pool


def predict_spans(run: Run) -> list[Mark]:
    """The model's spans in some passages of a document that someone has open."""
    passages = load_passages(run.project.passages.filter(pk__in=run.job.options["ids"]))
    model = open_model(find_version(run.project))
    predictions = model.predict(Pool(list(passages.values())))
    return [mark for prediction in predictions for mark in prediction.marks]
