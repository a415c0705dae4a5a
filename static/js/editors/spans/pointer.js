// Selecting and removing by mouse, pen or finger.

import { overlap, sameRange } from "./marking.js";

/** Returns a function that takes up the browser's selection at once. */
export function followPointer(bench) {
  const { marking, text, view, signal } = bench;
  const native = getSelection();
  let taken = null; // The browser's selection, as last taken up.
  let lastClick = {};

  function nativeRange() {
    const range = native.rangeCount && native.getRangeAt(0);
    if (!range || range.collapsed || !view.root.contains(native.anchorNode)) return null;
    return { start: view.offsetAt(range.startContainer, range.startOffset), end: view.offsetAt(range.endContainer, range.endOffset) };
  }

  function takeSelection() {
    const range = nativeRange();
    const isNew = range && !(taken && sameRange(range, taken));
    taken = range;
    if (isNew) bench.select(text.snap(range, { exact: bench.exact }));
  }

  function onClick(event) {
    takeSelection();
    if (event.detail === 2) return onSecondClick();
    const character = view.characterAt(event.clientX, event.clientY);
    const word = character && (bench.exact ? text.snap(character, { exact: true }) : text.wordAt(character.start));
    const span = view.spanAt(event.target);
    lastClick = { word };
    if (taken) return; // The end of a drag.
    const { selection } = marking;
    const extending = event.shiftKey || (event.pointerType === "touch" && !marking.chosen && !span);
    if (extending && word && selection) extend(selection, word);
    else if (!span || span.fixed) bench.select(word);
    else if (event.target.matches(".tag") || bench.clickChooses) marking.select(span);
    else {
      marking.remove([span]);
      lastClick.removed = true;
    }
  }

  // A double click selects a word, also inside a span, which its first half removed.
  function onSecondClick() {
    if (lastClick.removed) marking.undo();
    if (lastClick.word) bench.select(lastClick.word);
  }

  function extend(selection, word) {
    const joined = { start: Math.min(selection.start, word.start), end: Math.max(selection.end, word.end) };
    bench.select(overlap(selection, word) ? null : joined);
  }

  function onMouseDown(event) {
    // The browser has its own idea of a word, and of where a selection began.
    if (event.detail === 2 || event.shiftKey) event.preventDefault();
    // Pressing inside its selection would drag that, and not start a new one.
    if (event.button === 0) native.removeAllRanges();
  }

  document.addEventListener("selectionchange", takeSelection, { signal });
  view.root.addEventListener("mousedown", onMouseDown);
  view.root.addEventListener("click", onClick);
  return takeSelection;
}
