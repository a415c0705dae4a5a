"""What is measured. Sizes are labels a class."""

from benchmarks.toolbox.trials import Trials

# The known result, on the test files.
REPRODUCED = [Trials("newsgroups", "test"), Trials("r52", "test")]
SIZES = (5, 15, 50)
ROWS = {
    "combined": "Combined",
    "hierarchical": "Transformer",
    "hierarchical-relation": "+ relation",
    "hierarchical-relation+pi": "+ relation, Pi",
    "hierarchical-relation+entropy": "+ relation, entropy",
    "fasttext": "FastText",
    "bert": "BERT",
}
# Whether the transformer overtakes the regression takes more labels to see.
MANY = 300
WITH_MANY = ("hierarchical", "fasttext")

# Each method's gain and cost, on rows held out of the training files.
COMPARED = [Trials("banking77", "held-out"), Trials("r52", "held-out")]
FEW = 5
TRANSLATED = "head+uda-translation+translation_model=google/flan-t5-small"
BASELINES = {
    "default": None,
    "head": "default",
    "head+pi": "head",
    "head+same-item": "head",
    "head+entropy": "head",
    "head+mean-teacher": "head",
    "head+vat": "head",
    "head+pseudo-labels": "head",
    "head+uda": "head",
    "hierarchical": "default",
    "hierarchical-relation": "default",
    "combined": "default",
    "fasttext": "default",
    "frozen-bert": "default",
    "pretrained-hierarchical": "default",
    "pretrained-hierarchical-relation": "default",
    "bert": "default",
    TRANSLATED: "head",
}
