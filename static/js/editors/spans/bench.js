// The parts that edit spans on a text, put together. The card and the document share it.

import { postJson } from "../../dom.js";
import { Picker } from "../../picker.js";
import { addHandles } from "./handles.js";
import { spanKeys } from "./keys.js";
import { addLinking } from "./links.js";
import { Marking, sameRange } from "./marking.js";
import { followPointer } from "./pointer.js";
import { ItemText } from "./text.js";
import { TextView } from "./view.js";

const SNAPPING = "handful-snapping";
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

export class Bench {
  /** While true, a click on a span chooses it, and does not remove it. */
  clickChooses = false;
  #altHeld = false;
  #takeSelection;
  #onSpanKey;
  #link;

  /**
   * `host` has the page's `root`, `state`, `signal` and `complain`. Selections stay
   * within `reach`, spans start where `mayStart` says, and `refusal` explains the rest.
   * `startingPoint(last)` is the range from which the arrow keys set out, and
   * `onRepeats()` labels the repeats of the chosen span.
   */
  constructor(host, { blocks, spans, reach, mayStart, refusal, startingPoint, onRepeats }) {
    const { text, textStart, labels, overlaps } = host.state;
    Object.assign(this, { host, signal: host.signal, reach, refusal, startingPoint });
    this.text = new ItemText(text, textStart);
    this.marking = new Marking(spans, { overlaps, mayStart });
    this.view = new TextView(this.find("#text"), this.text, blocks, labels);
    this.picker = new Picker(host, { labels, onPick: (label) => this.#label(label) });
    this.marking.addEventListener("spans", () => this.#draw());
    this.marking.addEventListener("selection", () => this.#showSelection());
    this.#draw();
    this.#takeSelection = followPointer(this);
    this.#onSpanKey = spanKeys(this);
    addHandles(this);
    this.#watchSnapping();
    this.onPress("#undo-edit", () => this.marking.undo());
    this.onPress("#redo-edit", () => this.marking.redo());
    this.onPress("#repeats", () => this.attempt(onRepeats));
    if (this.find("#link")) this.#link = addLinking(this);
    this.#showSelection();
  }

  /** Whether selections go by single characters, and not by words. */
  get exact() {
    return this.#altHeld || !this.find("#snapping").checked;
  }

  find(selector) {
    return this.host.root.querySelector(selector);
  }

  /** A button that leaves the focus in the text, so that the keys go on working. */
  onPress(selector, action) {
    this.find(selector)?.addEventListener("mousedown", (event) => event.preventDefault());
    this.find(selector)?.addEventListener("click", action);
  }

  /** Put a question about this document to the API. */
  ask(address, body) {
    return postJson(this.find("#tools").dataset.apiUrl + address, body);
  }

  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.host.complain(error.message);
    }
  }

  reaches(offset) {
    return this.reach.start <= offset && offset < this.reach.end;
  }

  readsLeftwards(range) {
    return RIGHT_TO_LEFT.test(this.text.slice(range));
  }

  /** Select a range, less what lies before the reach. */
  select(range) {
    const overshoots = range && range.start < this.reach.start && this.reach.start < range.end;
    this.marking.select(overshoots ? this.text.snap({ ...range, start: this.reach.start }, { exact: true }) : range);
  }

  onKey(event) {
    this.#takeSelection(); // The browser tells of a new selection only a moment later.
    if (this.picker.onKey(event)) return true;
    if (this.picker.typing) return false;
    if (event.key === "*") this.find("#repeats").click();
    else if (event.key === "=" && this.#link && !event.ctrlKey && !event.metaKey) this.#link();
    else if (!this.#onSpanKey(event)) return false;
    this.#dropNativeSelection();
    return true;
  }

  #label({ id }) {
    this.#takeSelection();
    const { selection, chosen, spans, overlaps } = this.marking;
    if (!selection) return this.host.complain("Select some text first: click a word, drag over several, or use the arrow keys.");
    if (!this.marking.allows(selection)) return this.host.complain(this.refusal);
    const old = chosen ?? spans.find((span) => sameRange(span, selection) && (!overlaps || span.label === id));
    this.#dropNativeSelection();
    this.marking.put({ ...old, ...selection, label: id }, old);
  }

  #dropNativeSelection() {
    if (this.view.root.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
  }

  #draw() {
    this.view.draw(this.marking.spans);
    this.find("#undo-edit").disabled = !this.marking.canUndo;
    this.find("#redo-edit").disabled = !this.marking.canRedo;
    this.find("#problem").replaceChildren();
  }

  #showSelection() {
    const { selection, chosen } = this.marking;
    this.view.showSelection(selection);
    this.find("#repeats").disabled = !chosen;
    const kind = chosen && `${chosen.suggested ? "suggested as " : ""}${this.view.labelOf(chosen).name}`;
    this.find("#spoken").textContent = selection ? [this.text.slice(selection).slice(0, 200), kind].filter(Boolean).join(": ") : "";
  }

  #watchSnapping() {
    const box = this.find("#snapping");
    box.checked = localStorage.getItem(SNAPPING) !== "off";
    box.addEventListener("change", () => localStorage.setItem(SNAPPING, box.checked ? "on" : "off"));
    for (const name of ["keydown", "keyup", "pointerdown", "pointermove"]) {
      document.addEventListener(name, (event) => (this.#altHeld = event.altKey), { capture: true, signal: this.signal });
    }
  }
}
