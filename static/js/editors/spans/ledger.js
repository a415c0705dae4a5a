// Which of a document's passages are read, and keeping the server in step with them.
//
// Only the person declares a passage read. Until then its spans are a draft, since an
// answer says that the rest of the passage holds no entity. After that, edits save
// themselves.

import { callApi } from "../../dom.js";
import { differsFromSaved, keepDraft } from "./drafts.js";
import { isConfirmed, overlap, toRow } from "./marking.js";
import { lastAtMost } from "./text.js";

const SETTLE_MS = 600;

/** Dispatches "change" when any passage's standing does. */
export class Ledger extends EventTarget {
  #starts;
  #spans;
  #waiting = new Set();
  #saving = false;
  #timer;
  #readingSince = performance.now();

  /** Each passage has its `element`, which shows its standing. */
  constructor(host, passages, marking) {
    super();
    Object.assign(this, { host, passages, marking });
    this.#starts = passages.map(({ start }) => start);
    this.#spans = this.#byPassage();
    for (const passage of passages) this.#show(passage);
    marking.addEventListener("spans", () => this.#onEdit());
  }

  get waiting() {
    return this.#waiting.size;
  }

  passageAt(offset) {
    return this.passages[lastAtMost(this.#starts, offset)];
  }

  spansIn(passage) {
    return this.#spans.get(passage) ?? [];
  }

  isUnread(passage) {
    return !passage.closed && !passage.marks && !this.#waiting.has(passage);
  }

  isUnsaved(passage) {
    return this.#waiting.has(passage) || differsFromSaved(passage, this.spansIn(passage));
  }

  /** Show the suggestions that are new, and in nobody's way. Returns how many. */
  offer(suggestions) {
    const fresh = suggestions.filter((span) => {
      const passage = this.passageAt(span.start);
      const wasShown = passage.suggested.some((row) => `${row}` === `${toRow(span)}`);
      return this.isUnread(passage) && !wasShown && !this.marking.spans.some((other) => overlap(span, other));
    });
    for (const span of fresh) this.passageAt(span.start).suggested.push(toRow(span));
    if (fresh.length) this.marking.change([...this.marking.spans, ...fresh], this.marking.selection);
    return fresh.length;
  }

  /** Their open suggestions are dropped, and never stored. */
  markRead(passages) {
    const open = new Set(passages.flatMap((passage) => this.spansIn(passage).filter((span) => span.suggested)));
    const { spans, selection } = this.marking;
    if (open.size) this.marking.change(spans.filter((span) => !open.has(span)), open.has(selection) ? null : selection, { amend: true });
    const seconds = (performance.now() - this.#readingSince) / 1000 / passages.length;
    this.#readingSince = performance.now();
    for (const passage of passages) this.#waiting.add(Object.assign(passage, { seconds }));
    for (const passage of passages) this.#show(passage);
    this.#save();
  }

  /** Takes the answer back. Its spans stay, as a draft. */
  async markUnread(passage) {
    if (passage.review) throw new Error("This passage has its final label. You can change its spans, but not take it back here.");
    await callApi("DELETE", `${this.host.root.dataset.answersUrl}${passage.answer}/`);
    this.#settle(passage, { answer: null, marks: null });
  }

  #byPassage() {
    return Map.groupBy(this.marking.spans, (span) => this.passageAt(span.start));
  }

  #onEdit() {
    const before = this.#spans;
    this.#spans = this.#byPassage();
    for (const passage of new Set([...before.keys(), ...this.#spans.keys()])) {
      const [old, now] = [before.get(passage) ?? [], this.spansIn(passage)];
      if (old.length === now.length && old.every((span, at) => span === now[at])) continue;
      keepDraft(passage, now);
      if (passage.marks) this.#waiting.add(passage);
      this.#show(passage);
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), SETTLE_MS);
    this.dispatchEvent(new Event("change"));
  }

  /** One passage at a time, so that other people's answers can come in between. */
  async #save() {
    this.dispatchEvent(new Event("change"));
    if (this.#saving) return;
    this.#saving = true;
    try {
      while (this.waiting) await this.#send(this.#nextToSend());
    } catch (error) {
      this.host.complain(`${error.message} Your spans are kept in this browser: press Enter on a passage marked • to save it.`);
      const abandoned = [...this.#waiting];
      this.#waiting.clear();
      for (const passage of abandoned) this.#settle(passage, {});
    } finally {
      this.#saving = false;
    }
  }

  /** A span that now runs into a later passage waits until that one has made room. */
  #nextToSend() {
    const waiting = [...this.#waiting].sort((a, b) => a.start - b.start);
    const runsFurther = (passage) => {
      const reach = Math.max(passage.end, ...(passage.marks ?? []).map(([, , end]) => end));
      return this.spansIn(passage).some((span) => span.end > reach);
    };
    return waiting.find((passage) => !runsFurther(passage)) ?? waiting.at(-1);
  }

  async #send(passage) {
    // It may be edited again while the request is under way.
    while (!passage.marks || differsFromSaved(passage, this.spansIn(passage))) {
      const marks = this.spansIn(passage).filter(isConfirmed).map(toRow);
      const body = { marks, shown: passage.suggested, answer: passage.answer, seconds: passage.seconds };
      const { answer } = await callApi("POST", `passages/${passage.id}/`, body);
      Object.assign(passage, { answer, marks, suggested: [], seconds: null });
    }
    this.#waiting.delete(passage);
    this.#settle(passage, {});
  }

  #settle(passage, saved) {
    keepDraft(Object.assign(passage, saved), this.spansIn(passage));
    this.#show(passage);
    this.dispatchEvent(new Event("change"));
  }

  #show(passage) {
    const { classList } = passage.element;
    classList.toggle("closed", passage.closed);
    classList.toggle("read", Boolean(passage.marks));
    classList.toggle("unsaved", this.isUnsaved(passage));
  }
}
