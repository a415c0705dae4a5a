// The document's entities by label. A click goes to the next mention of one.

import { counted, element } from "../../dom.js";
import { isConfirmed } from "./marking.js";

const OPEN_UP_TO = 100; // Spans. With more, the labels start folded.
const SETTLE_MS = 120;

export function listEntities(bench) {
  const { marking, text, view } = bench;
  const list = bench.find("#entities");
  const startsOpen = marking.spans.filter(isConfirmed).length <= OPEN_UP_TO;
  const isOpen = new Map();
  let timer;

  function goTo(spans) {
    const next = spans[(spans.indexOf(marking.selection) + 1) % spans.length];
    marking.select(next);
    view.reveal(next, "center");
  }

  function row(spans) {
    const fullest = spans.reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a));
    const chain = fullest.chain ? ` #${view.chainNumber(fullest.chain)}` : "";
    const button = element("button", {}, element("bdi", {}, text.slice(fullest) + chain), element("span", { className: "muted" }, spans.length));
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => goTo(spans));
    return button;
  }

  function section([id, spans]) {
    const label = view.labelOf(spans[0]);
    const chip = element("bdi", { className: `chip hue-${label.hue}` }, label.name);
    const rows = element("div");
    const details = element("details", { open: isOpen.get(id) ?? startsOpen }, element("summary", {}, chip, ` ${counted(spans.length, "mention")}`), rows);
    const fill = () => {
      isOpen.set(id, details.open);
      if (!details.open || rows.firstChild) return;
      for (const entity of Map.groupBy(spans, (span) => span.chain ?? text.slice(span)).values()) rows.append(row(entity));
    };
    details.addEventListener("toggle", fill);
    fill();
    return details;
  }

  function draw() {
    const byLabel = [...Map.groupBy(marking.spans.filter(isConfirmed), (span) => span.label)].sort(([a], [b]) => a - b);
    list.replaceChildren(...(byLabel.length ? byLabel.map(section) : [element("p", { className: "hint" }, "What you mark is listed here.")]));
  }

  // The text answers a key first, and the list follows.
  marking.addEventListener("spans", () => {
    clearTimeout(timer);
    timer = setTimeout(draw, SETTLE_MS);
  });
  draw();
}
