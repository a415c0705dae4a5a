"""Teach an encoder a pool's own language, with no labels.

Masked-word and next-sentence prediction (Devlin et al. 2019, arXiv:1810.04805), on the
texts of the task (Gururangan et al. 2020, arXiv:2004.10964).
"""
