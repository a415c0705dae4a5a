// The editor for the spans of one passage, shown in its context.

import { counted, element } from "../dom.js";
import { Bench } from "./spans/bench.js";
import { draftSpans, dropDraft, keepDraft, savedSpans } from "./spans/drafts.js";
import { isConfirmed, toRow, toSpan } from "./spans/marking.js";
import { labelRepeats } from "./spans/repeats.js";

export function spanEditor(card) {
  const { passage, textStart, textEnd, around, undone, isWhole } = card.state;
  const blocks = [
    { start: textStart, end: passage.start, element: element("div", { className: "context" }) },
    { start: passage.start, end: passage.end, element: element("div", { className: "asked" }) },
    { start: passage.end, end: textEnd, element: element("div", { className: "context" }) },
  ].filter(({ start, end }) => start < end);
  const fixed = around.map((row) => toSpan(row, { fixed: true }));
  const bench = new Bench(card, {
    blocks,
    spans: [...fixed, ...(undone?.map((row) => toSpan(row)) ?? savedSpans(passage))],
    reach: passage,
    mayStart: (offset) => bench.reaches(offset),
    refusal: "That belongs to another passage. Open the whole document to label it.",
    startingPoint: (last) => last ?? { start: passage.start, end: passage.start },
    onRepeats: () => (isWhole ? labelRepeats(bench) : openDocumentAt(marking.chosen)),
  });
  const { marking } = bench;
  const suggestions = () => marking.spans.filter((span) => span.suggested);

  /** The draft goes along, and other passages' repeats come back as their drafts. */
  function openDocumentAt({ start, end }) {
    location.assign(`${bench.find("#open-document").href}&repeat=${start}-${end}`);
  }

  function save() {
    const confirmed = marking.spans.filter(isConfirmed);
    // An Enter too many must not declare the next passage free of entities.
    if (confirmed.length || marking.canUndo || passage.marks) card.send(confirmed.map(toRow));
    else card.complain("Mark an entity, or press 0 if there are none.");
  }

  function saveNothing() {
    if (marking.canUndo && marking.spans.some(isConfirmed)) card.complain("You have marked entities here. Save them, or remove them first.");
    else card.send([]);
  }

  function showButtons() {
    const open = suggestions().length;
    bench.find("#accept").hidden = !open;
    bench.find("#accept span").textContent = `Accept ${counted(open, "suggestion")}`;
    bench.find("#save").classList.toggle("primary", !open);
    bench.find("#save span").textContent = open ? "Save without them" : "Save";
    bench.find("#save kbd").textContent = open ? "Shift Enter" : "Enter";
  }

  bench.onPress("#accept", () => marking.accept(suggestions()));
  bench.onPress("#save", save);
  bench.onPress("#nothing", saveNothing);
  if (undone) keepDraft(passage, marking.spans);
  const draft = !undone && draftSpans(passage, card.state);
  if (draft) marking.change([...fixed, ...draft]);
  marking.addEventListener("spans", showButtons);
  marking.addEventListener("spans", () => keepDraft(passage, marking.spans));
  showButtons();
  const frame = bench.view.root.parentElement;
  frame.scrollTop = bench.find(".asked").offsetTop - frame.clientHeight / 3;

  return {
    onSaved: () => dropDraft(passage),
    onKey(event) {
      if (bench.onKey(event)) return true;
      if (bench.picker.typing || event.repeat || event.ctrlKey || event.metaKey) return false;
      if (event.key === "0") saveNothing();
      else if (event.key !== "Enter") return false;
      else if (suggestions().length && !event.shiftKey) marking.accept(suggestions());
      else save();
      return true;
    },
  };
}
