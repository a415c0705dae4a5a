// The two knobs by which an edge is dragged: of the selection, or the span pointed at.

import { element } from "../../dom.js";
import { sameRange } from "./marking.js";

const REACH = 28; // Pixels from a knob within which the pointer keeps it on show.

export function addHandles(bench) {
  const { marking, text, view, signal } = bench;
  const frame = view.root.parentElement;
  const knobs = { start: element("span", { className: "knob start" }), end: element("span", { className: "knob end" }) };
  let pointedAt = null;
  frame.append(knobs.start, knobs.end);

  const boxOf = (range) => view.rangeOf(range).getBoundingClientRect();

  /** Where an edge is on the screen. In right-to-left text, the start is on the right. */
  function edgeOf(range, edge) {
    const character = text.characterAt(edge === "start" ? range.start : range.end - 1);
    const box = boxOf(character);
    const onLeft = (edge === "start") !== bench.readsLeftwards(character);
    return { x: onLeft ? box.left : box.right, box };
  }

  function place() {
    const range = pointedAt ?? marking.selection;
    const origin = frame.getBoundingClientRect();
    for (const [edge, knob] of Object.entries(knobs)) {
      knob.hidden = !range;
      if (!range) continue;
      const { x, box } = edgeOf(range, edge);
      knob.style.left = `${x - origin.left + frame.scrollLeft}px`;
      knob.style.top = `${(edge === "start" ? box.top : box.bottom) - origin.top + frame.scrollTop}px`;
    }
  }

  function drag(edge, down) {
    const range = pointedAt ?? marking.selection;
    const among = marking.spans;
    const { x, box } = edgeOf(range, edge);
    const grip = { x: x - down.clientX, y: (box.top + box.bottom) / 2 - down.clientY };
    let last = range;
    down.preventDefault();
    down.target.setPointerCapture(down.pointerId);
    frame.classList.add("dragging");
    down.target.onpointermove = (event) => {
      const gap = view.gapAt(event.clientX + grip.x, event.clientY + grip.y);
      const moved = gap !== null && text.snap({ ...range, [edge]: gap }, { exact: bench.exact });
      const resized = moved && { ...range, [edge]: moved[edge] };
      if (!resized || resized.start >= resized.end || sameRange(resized, last) || !marking.allows(resized)) return;
      // Each move starts from the spans as they were, so passing over one does not lose it.
      if (range.label) marking.put(resized, range, { among, amend: last !== range });
      else marking.select(resized);
      last = resized;
    };
    down.target.onlostpointercapture = () => {
      down.target.onpointermove = null;
      frame.classList.remove("dragging");
    };
  }

  function onPointerMove(event) {
    if (event.buttons || event.pointerType === "touch") return;
    const isNear = (knob) => {
      const box = knob.getBoundingClientRect();
      return Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY) < REACH;
    };
    const span = view.spanAt(event.target);
    const now = span && !span.fixed ? span : Object.values(knobs).some(isNear) ? pointedAt : null;
    if (now === pointedAt) return;
    pointedAt = now;
    place();
  }

  for (const [edge, knob] of Object.entries(knobs)) knob.addEventListener("pointerdown", (event) => drag(edge, event));
  frame.addEventListener("pointermove", onPointerMove);
  marking.addEventListener("selection", () => {
    pointedAt = null;
    place();
  });
  const resizing = new ResizeObserver(place);
  resizing.observe(view.root);
  signal.addEventListener("abort", () => resizing.disconnect());
}
