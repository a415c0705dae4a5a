"""What a person does in the span editor. Offsets are code points into the item."""

from playwright.sync_api import expect

# Written apart from the editor's own conversion, so that the two check each other.
RANGE_OF = """([start, end]) => {
    const root = document.getElementById("text");
    const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const range = new Range();
    let offset = Number(root.dataset.start);
    while (nodes.nextNode()) {
        let unit = 0;
        for (const character of nodes.currentNode.data) {
            if (offset === start) range.setStart(nodes.currentNode, unit);
            unit += character.length;
            if (++offset === end) range.setEnd(nodes.currentNode, unit);
        }
    }
    return range;
}"""


def select(page, start, end):
    """Have the browser select a range, as a drag over it does."""
    page.locator("#text[data-start]").wait_for()
    page.evaluate(
        f"""async (offsets) => {{
            getSelection().removeAllRanges();
            getSelection().addRange(({RANGE_OF})(offsets));
            await new Promise((heard) =>
                document.addEventListener("selectionchange", heard, {{ once: true }}));
        }}""",
        [start, end],
    )


def point_in(page, start, end=None, across=0.5):
    """A point on the screen, some way across the first line of a range."""
    page.locator("#text[data-start]").wait_for()
    box = page.evaluate(
        f"(offsets) => ({RANGE_OF})(offsets).getClientRects()[0].toJSON()",
        [start, end or start + 1],
    )
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def choose(page, label_name):
    page.locator("#choices").get_by_text(label_name, exact=True).click()


def mark(page, start, end, label_name):
    """Label exactly this range, even where it cuts a word."""
    page.keyboard.down("Alt")
    select(page, start, end)
    page.keyboard.up("Alt")
    choose(page, label_name)


def save(page):
    """Send what is marked, and no suggestion, and wait for the next card."""
    passage = page.locator("#card").get_attribute("data-passage")
    is_marked = page.locator("#text mark.confirmed").count()
    page.keyboard.press("Shift+Enter" if is_marked else "0")
    expect(page.locator(f'#card[data-passage="{passage}"]')).to_have_count(0)


def drawn(page, kind="confirmed"):
    """The text and the label's name of each span of a kind, in reading order."""
    rows = page.locator(f"#text mark.{kind}:has(> .tag)").evaluate_all(
        "marks => marks.map((m) => [m.textContent, m.lastChild.dataset.name])"
    )
    return [tuple(row) for row in rows]
