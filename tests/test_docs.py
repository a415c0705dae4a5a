"""The README and the manual: their links resolve, and their commands parse."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens_of(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in block.children or [block]]


def links_of(page):
    """The file and the anchor of each link or image that stays in the repository."""
    for token in tokens_of(page):
        target = token.attrGet("href") or token.attrGet("src")
        if target and "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def code_of(page):
    kinds = "fence", "code_inline"
    return "\n".join(t.content for t in tokens_of(page) if t.type in kinds)


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path), path


def test_the_readme_links_to_every_page():
    readme, *manual = PAGES

    assert set(manual) <= {path for path, _ in links_of(readme)}


@each_page
def test_every_handful_command_parses(page):
    start = r"^(?:\w+=\S+ )*(?:\.venv/bin/)?handful "
    for line in re.findall(start + r"([a-z][^>|\n]*)", code_of(page), re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        name = name.replace("-", "_")
        command = load_command_class(get_commands()[name], name)
        if arguments:  # Without any, the page only names the command.
            command.create_parser("handful", name).parse_args(arguments)


@each_page
def test_every_benchmark_exists(page):
    for module in re.findall(r"python -m (benchmarks[\w.]+)", code_of(page)):
        assert find_spec(module), module
