// Give the chosen span's label to every repeat of its phrase, after a preview.

import { counted, element } from "../../dom.js";
import { preview } from "./preview.js";

const CONTEXT = 32;

export async function labelRepeats(bench, note = "") {
  const { marking, text, view } = bench;
  const { chosen } = marking;
  const label = view.labelOf(chosen);
  const { repeats } = await bench.ask("repeats/", { start: chosen.start, end: chosen.end });
  const confirmed = marking.spans.filter((span) => !span.suggested);
  const spans = repeats
    .map(([start, end]) => ({ label: label.id, start, end }))
    .filter((span) => marking.allows(span) && !confirmed.some((other) => marking.clash(span, other)));
  if (!spans.length) return bench.host.complain("This phrase has no repeat that is still to be labelled.");
  const aside = (start, end) => element("span", { className: "muted" }, text.slice({ start, end }));
  const wordEdge = (offset, edge) => text.wordAt(offset)?.[edge] ?? offset;
  const accepted = await preview({
    title: `Label every repeat of “${text.slice(chosen)}”`,
    note,
    verb: (number) => `Label ${counted(number, "repeat")} as ${label.name}`,
    rows: spans.map((span) => ({
      value: span,
      content: [
        aside(wordEdge(span.start - CONTEXT, "start"), span.start),
        element("span", { className: `chip hue-${label.hue}` }, text.slice(span)),
        aside(span.end, wordEdge(span.end + CONTEXT, "end")),
      ],
    })),
  });
  if (accepted) marking.add(accepted);
}
