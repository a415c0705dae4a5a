// The spans being edited, the selection, and the steps to undo. It knows no DOM.
//
// A span is { label, start, end }, and may be `suggested` (not yet confirmed), `fixed`
// (shown, but not editable here) or in a `chain`. Spans and lists of them are never
// changed in place, so a step of history is a list, and "changed" is `!==`.

const STEPS_KEPT = 500;

export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const sameRange = (a, b) => a.start === b.start && a.end === b.end;
export const isConfirmed = (span) => !span.suggested && !span.fixed;
const inReadingOrder = (a, b) => a.start - b.start || b.end - a.end || a.label - b.label;

/** Whether two spans cannot stand together, in a project that allows `overlaps` or not. */
export function clash(a, b, overlaps) {
  return overlaps ? sameRange(a, b) && (a.label === b.label || a.suggested || b.suggested) : overlap(a, b);
}

/** From and to the server's rows: [label id, start, end], and perhaps a chain. */
export const toSpan = ([label, start, end, chain], more) => ({ label, start, end, ...(chain && { chain }), ...more });
export const toRow = ({ label, start, end, chain }) => [label, start, end, ...(chain ? [chain] : [])];

/** Dispatches "spans" and "selection" when they change. */
export class Marking extends EventTarget {
  /** A range, one of the spans, or null. */
  selection = null;
  #past = [];
  #future = [];

  /** `mayStart(offset)` tells whether a span that starts there can be edited. */
  constructor(spans, { overlaps, mayStart }) {
    super();
    // A span of one passage may run on over what is suggested for the next.
    const standing = spans.filter((span) => !span.suggested);
    const hasRoom = (span) => !span.suggested || !standing.some((other) => clash(span, other, overlaps));
    Object.assign(this, { overlaps, mayStart, spans: spans.filter(hasRoom).sort(inReadingOrder) });
  }

  /** The selection, if it is a span. */
  get chosen() {
    return this.selection?.label ? this.selection : null;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  select(selection) {
    this.selection = selection;
    this.dispatchEvent(new Event("selection"));
  }

  /** Make one step of history or, with `amend`, change the last one. */
  change(spans, selection = null, { amend = false } = {}) {
    if (!amend) this.#past = [...this.#past.slice(-STEPS_KEPT), this.spans];
    this.#future = [];
    this.#show(spans.toSorted(inReadingOrder), selection);
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  allows(range) {
    return this.mayStart(range.start) && (this.overlaps || !this.spans.some((span) => span.fixed && overlap(span, range)));
  }

  clash(span, other) {
    return clash(span, other, this.overlaps);
  }

  /** Put a confirmed span in place of `old`, and of those that it clashes with. */
  put(span, old, { among = this.spans, amend = false } = {}) {
    const placed = { ...span, suggested: false };
    const others = among.filter((other) => other !== old && !this.clash(placed, other));
    this.change([...others, placed], placed, { amend });
  }

  /** Add confirmed spans in one step. They displace suggestions only. */
  add(spans) {
    const kept = this.spans.filter((other) => !(other.suggested && spans.some((span) => this.clash(span, other))));
    this.change([...kept, ...spans], this.selection);
  }

  remove(spans) {
    const gone = new Set(spans);
    this.change(this.spans.filter((span) => !gone.has(span)));
  }

  /** Give each of the spans the properties that `more(span)` returns, in one step. */
  update(spans, more) {
    const updated = new Map(spans.map((span) => [span, { ...span, ...more(span) }]));
    this.change(
      this.spans.map((span) => updated.get(span) ?? span),
      updated.get(this.selection) ?? this.selection,
    );
  }

  accept(suggestions) {
    if (suggestions.length) this.update(suggestions, () => ({ suggested: false }));
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.spans);
    this.#show(from.pop(), null);
  }

  #show(spans, selection) {
    Object.assign(this, { spans, selection });
    this.dispatchEvent(new Event("spans"));
    this.select(selection);
  }
}
