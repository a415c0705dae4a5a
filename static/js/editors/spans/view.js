// Draws spans on the text, and translates between places on the page and offsets.
//
// The only text nodes under the root are the item's text, in order: names of labels
// are drawn by the style sheet. So a place in the DOM tells its offset.

import { element } from "../../dom.js";
import { lastAtMost } from "./text.js";

// Line ends that a browser would not break at. Each is swapped for one unit.
const LINE_ENDS = /\r(?!\n)|[\v\f\x85\u2028\u2029]/g;
const DEEPEST_DRAWN = 3;

export class TextView {
  #spanOf = new WeakMap();
  #marksOf = new WeakMap();
  #outlined = [];
  #chainNumbers = new Map();
  #blocks;
  #starts;
  #shown;

  /** `blocks` are { start, end, element }: they cover the text, and are redrawn singly. */
  constructor(root, text, blocks, labels) {
    Object.assign(this, { root, text, labels });
    this.#blocks = blocks.map(({ start, end, element }) => ({ start, end, element, spans: null }));
    this.#starts = blocks.map(({ start }) => start);
    this.#shown = text.string.replace(LINE_ENDS, "\n");
    root.dataset.start = text.start;
    root.replaceChildren();
    for (const block of blocks) root.append(block.element);
  }

  draw(spans) {
    const byBlock = this.#blocks.map(() => []);
    for (const span of spans) {
      for (let at = lastAtMost(this.#starts, span.start); this.#starts[at] < span.end; at++) byBlock[at].push(span);
    }
    this.#blocks.forEach((block, at) => {
      const same = block.spans?.length === byBlock[at].length && block.spans.every((span, i) => span === byBlock[at][i]);
      if (!same) this.#drawBlock(Object.assign(block, { spans: byBlock[at] }));
    });
  }

  /** A span gets an outline, and any other range a highlight. */
  showSelection(selection) {
    const marks = this.#drawnMarks(selection);
    for (const mark of this.#outlined) mark.classList.remove("chosen");
    for (const mark of (this.#outlined = marks)) mark.classList.add("chosen");
    CSS.highlights.set("selected", new Highlight(...(selection && !marks.length ? [this.rangeOf(selection)] : [])));
  }

  reveal({ start }, block = "nearest") {
    const { startContainer } = this.rangeOf({ start, end: start + 1 });
    startContainer.parentElement.scrollIntoView({ block });
  }

  labelOf(span) {
    return this.labels.find(({ id }) => id === span.label);
  }

  /** Chains are numbered as they are first seen, and keep their number. */
  chainNumber(chain) {
    if (!this.#chainNumbers.has(chain)) this.#chainNumbers.set(chain, this.#chainNumbers.size + 1);
    return this.#chainNumbers.get(chain);
  }

  /** The innermost span drawn by this element. */
  spanAt(target) {
    return this.#spanOf.get(target.closest("mark"));
  }

  /** A place before the text counts as its start, and one after it as its end. */
  offsetAt(node, position) {
    const before = new Range();
    before.selectNodeContents(this.root);
    if (before.comparePoint(node, position) <= 0) before.setEnd(node, position);
    return this.text.offsetOf(before.toString().length);
  }

  /** The gap between characters that is nearest to a point, or null off the text. */
  gapAt(x, y) {
    // Older iPads have only the second.
    const caret = document.caretPositionFromPoint ? document.caretPositionFromPoint(x, y) : document.caretRangeFromPoint(x, y);
    const node = caret?.offsetNode ?? caret?.startContainer;
    return node && this.root.contains(node) ? this.offsetAt(node, caret.offset ?? caret.startOffset) : null;
  }

  /** The character that a point is on, if any. */
  characterAt(x, y) {
    const gap = this.gapAt(x, y);
    if (gap === null) return null;
    const isHit = (box) => box.left <= x && x <= box.right && Math.abs(y - (box.top + box.bottom) / 2) <= box.height;
    const beside = [this.text.characterAt(gap), this.text.characterAt(gap - 1)];
    return beside.find((character) => character && [...this.rangeOf(character).getClientRects()].some(isHit));
  }

  rangeOf({ start, end }) {
    const range = new Range();
    range.setStart(...this.#placeOf(start, 0));
    range.setEnd(...this.#placeOf(end, 1));
    return range;
  }

  /** The text node, and the position in it. `back` is 1 to prefer the node that ends there. */
  #placeOf(offset, back) {
    const block = this.#blocks[lastAtMost(this.#starts, offset - back)];
    let position = this.text.unitOf(offset) - this.text.unitOf(block.start);
    const nodes = document.createTreeWalker(block.element, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode() && position - back >= nodes.currentNode.length) position -= nodes.currentNode.length;
    return [nodes.currentNode, position];
  }

  /** Nested spans become nested marks. One that crosses another's end is drawn in parts. */
  #drawBlock({ start, end, element: root, spans }) {
    const inside = spans.flatMap((span) => [span.start, span.end]).filter((edge) => start < edge && edge < end);
    const edges = [...new Set([start, end, ...inside])].sort((a, b) => a - b);
    const open = [];
    root.replaceChildren();
    for (const [at, to] of edges.slice(1).entries()) {
      const from = edges[at];
      const covering = spans.filter((span) => span.start <= from && to <= span.end);
      const firstNew = open.findIndex((mark, depth) => this.#spanOf.get(mark) !== covering[depth]);
      if (firstNew >= 0) open.length = firstNew;
      for (const span of covering.slice(open.length)) open.push((open.at(-1) ?? root).appendChild(this.#mark(span)));
      (open.at(-1) ?? root).append(this.#shown.slice(this.text.unitOf(from), this.text.unitOf(to)));
      open.forEach((mark, depth) => {
        const holds = Math.min(DEEPEST_DRAWN, open.length - 1 - depth);
        if (holds > (mark.dataset.holds ?? 0)) mark.dataset.holds = holds;
        if (covering[depth].end === to) mark.append(this.#tag(covering[depth]));
      });
    }
  }

  #drawnMarks(span) {
    return (this.#marksOf.get(span) ?? []).filter((mark) => mark.isConnected);
  }

  #mark(span) {
    const kind = span.suggested ? "suggested" : span.fixed ? "fixed" : "confirmed";
    const mark = element("mark", { className: `${kind} hue-${this.labelOf(span).hue}` });
    this.#spanOf.set(mark, span);
    this.#marksOf.set(span, [...this.#drawnMarks(span), mark]);
    return mark;
  }

  #tag(span) {
    const tag = element("span", { className: "tag" });
    tag.dataset.name = this.labelOf(span).name;
    if (span.chain) tag.dataset.chain = this.chainNumber(span.chain);
    return tag;
  }
}
