// Selecting and adjusting by keyboard.

/** Returns onKey(event), which tells whether it used the key. */
export function spanKeys(bench) {
  const { marking, text, view } = bench;
  let lastPlace = null; // Where the arrows go on from, once nothing is selected.
  let loose = { range: null, edge: "end" }; // The edge that Shift moves.
  marking.addEventListener("selection", () => (lastPlace = marking.selection ?? lastPlace));

  function show(selection) {
    marking.select(selection);
    view.reveal(selection);
  }

  function moveByWord(direction, exact) {
    const from = bench.startingPoint(lastPlace);
    const word = text.next(direction > 0 ? from.end : from.start, direction, { exact });
    if (word && bench.reaches(word.start)) show(word);
  }

  /** The range with one edge a word further on, or null if nothing would be left. */
  function stepped(range, edge, direction, exact) {
    const word = text.next(range[edge], direction, { exact });
    if (!word) return range;
    const moved = text.snap({ ...range, [edge]: direction > 0 ? word.end : word.start }, { exact: true });
    return moved && { ...range, ...moved };
  }

  function moveEdge(direction, exact, start) {
    const range = marking.selection;
    if (!range) return moveByWord(direction, exact);
    let edge = start ? "start" : loose.range === range ? loose.edge : "end";
    // As in any text box, shrinking past the last word grows the other way.
    if (!stepped(range, edge, direction, exact)) edge = edge === "end" ? "start" : "end";
    const resized = stepped(range, edge, direction, exact);
    if (resized === range || !marking.allows(resized)) return;
    if (marking.chosen) marking.put(resized, range);
    else marking.select(resized);
    loose = { range: marking.selection, edge };
  }

  function moveBySpan(direction) {
    const spans = marking.spans.filter((span) => !span.fixed);
    const from = bench.startingPoint(lastPlace);
    const at = spans.indexOf(from);
    const nearest = direction > 0 ? spans.find((span) => span.end > from.start) : spans.findLast((span) => span.start < from.end);
    const span = at >= 0 ? spans[at + direction] : nearest;
    if (span) show(span);
  }

  function onArrow({ key, shiftKey, altKey, ctrlKey, metaKey }) {
    if (key === "ArrowDown" || key === "ArrowUp") return moveBySpan(key === "ArrowDown" ? 1 : -1);
    const direction = (key === "ArrowRight") === view.root.matches(":dir(ltr)") ? 1 : -1;
    if (shiftKey) moveEdge(direction, altKey || bench.exact, ctrlKey || metaKey);
    else moveByWord(direction, altKey || bench.exact);
  }

  function onHistoryKey(event) {
    const key = event.key.toLowerCase();
    // With no edit made, Ctrl Z is left to take back the last answer.
    if (!["z", "y"].includes(key) || !(marking.canUndo || marking.canRedo)) return key === "z" && event.shiftKey;
    if (key === "y" || event.shiftKey) marking.redo();
    else marking.undo();
    return true;
  }

  return (event) => {
    const { key } = event;
    const { chosen } = marking;
    if (key.startsWith("Arrow")) onArrow(event);
    else if (event.ctrlKey || event.metaKey) return onHistoryKey(event);
    else if (key === "Escape") marking.select(null);
    else if ((key === "Delete" || key === "Backspace") && chosen) marking.remove([chosen]);
    else if (key === " " && chosen?.suggested) marking.accept([chosen]);
    else return false;
    return true;
  };
}
