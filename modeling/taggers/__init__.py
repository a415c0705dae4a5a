"""Taggers: they learn which spans of a passage carry which label."""
