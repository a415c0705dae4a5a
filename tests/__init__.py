"""A regular package, lest a stray `tests` from some installed library hide it."""
