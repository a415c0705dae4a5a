// The labelling card: starts its editor, and sends answers, skips and undos.

import { complain, isForEditor } from "./dom.js";
import { choiceEditor } from "./editors/choices.js";
import { spanEditor } from "./editors/spans.js";

// An editor is given the card, and returns { onKey(event) }: true if it used the key.
// It may also have onSaved(), to hear that the server has its answer.
const EDITORS = { choices: choiceEditor, spans: spanEditor };

let current = { root: null, editor: null };

function start() {
  const root = document.getElementById("card");
  if (root === current.root) return;
  current.lifetime?.abort();
  current = { root, editor: null, lifetime: new AbortController() };
  const form = root.querySelector("#answer");
  if (!form) return;
  const shownAt = performance.now();

  function submit(marks, skipped) {
    form.elements.marks.value = JSON.stringify(marks);
    form.elements.skipped.value = skipped ? "true" : "";
    form.elements.seconds.value = ((performance.now() - shownAt) / 1000).toFixed(2);
    htmx.process(root); // A key may come before htmx has settled the new card.
    form.requestSubmit();
  }

  const card = {
    root,
    state: JSON.parse(root.querySelector("#card-state").textContent),
    /** `marks` is a list of [label id, start, end]; the offsets are null for a class. */
    send: (marks) => submit(marks, false),
    complain,
    /** Aborted when the next card comes: for listeners outside this one. */
    signal: current.lifetime.signal,
  };
  // A refusal swaps only the message, and so has another target.
  root.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
    const wasAnswer = detail.requestConfig.elt === form && !form.elements.skipped.value;
    if (target === root && detail.shouldSwap && wasAnswer) current.editor.onSaved?.();
  });
  root.querySelector("#skip").addEventListener("click", () => submit([], true));
  current.editor = EDITORS[root.querySelector("[data-editor]").dataset.editor](card);
  root.querySelector("#text").focus({ preventScroll: true });
}

function press(id) {
  htmx.process(current.root);
  current.root.querySelector(id)?.click();
  return true;
}

function onCardKey(event) {
  if (event.target.matches("#search")) return false;
  if (event.ctrlKey || event.metaKey) return event.key === "z" && !event.repeat && press("#undo");
  return event.key === "-" && !event.repeat && press("#skip");
}

document.addEventListener("keydown", (event) => {
  if (isForEditor(event) && (current.editor?.onKey(event) || onCardKey(event))) event.preventDefault();
});

// The next card comes so fast that a double click's second half would answer it.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest("[data-sends]")) event.stopPropagation();
  },
  { capture: true },
);

document.addEventListener("htmx:afterSwap", start);
start();
