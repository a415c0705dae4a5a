"""Handful and its peers, each started on loopback and driven over HTTP.

Each step sends the requests that the tool's own pages send for it.
"""

from benchmarks.tools.base import Tool
from benchmarks.tools.doccano import Doccano
from benchmarks.tools.handful import Handful, HandfulAtRest
from benchmarks.tools.label_studio import LabelStudio

__all__ = ["Doccano", "Handful", "HandfulAtRest", "LabelStudio", "Tool"]
