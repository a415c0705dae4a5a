"""Find answers that are probably wrong, each judged by a model that lacks it."""
