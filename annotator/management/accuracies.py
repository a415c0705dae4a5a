from collections.abc import Mapping

PUZZLES = {"masked_words": "Masked words", "next_sentence": "Next sentences"}


def describe_gains(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    """A line for each puzzle that a pretraining was set."""
    return "\n".join(
        f"{title} right, on held-out text: {before[key]:.1%} before, "
        f"{after[key]:.1%} after."
        for key, title in PUZZLES.items()
        if after[key] is not None
    )
