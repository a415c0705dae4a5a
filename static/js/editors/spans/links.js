// Link the mentions of one entity into a chain: one by one, or from suggestions.

import { counted, element } from "../../dom.js";
import { isConfirmed } from "./marking.js";
import { preview } from "./preview.js";

const newChain = () => 1 + Math.floor(Math.random() * (2 ** 31 - 1));

/** Returns what the link key does. */
export function addLinking(bench) {
  const { marking, text, view } = bench;
  let first = null; // The mention that waits for a second.
  const chosen = () => (marking.chosen && isConfirmed(marking.chosen) ? marking.chosen : null);

  /** Make one chain of each group, and of the chains that its spans are in. */
  function join(groups) {
    const chainOf = new Map(marking.spans.filter((span) => span.chain).map((span) => [span, span.chain]));
    for (const group of groups) {
      const met = new Set(group.map((span) => chainOf.get(span)).filter(Boolean));
      const [chain = newChain()] = met;
      for (const [span, old] of chainOf) if (met.has(old)) chainOf.set(span, chain);
      for (const span of group) chainOf.set(span, chain);
    }
    const moved = [...chainOf.keys()].filter((span) => span.chain !== chainOf.get(span));
    marking.update(moved, (span) => ({ chain: chainOf.get(span) }));
  }

  function wait(span) {
    first = span;
    bench.clickChooses = Boolean(span);
    showButtons();
  }

  function link() {
    if (first && chosen() && chosen() !== first) join([[first, chosen()]]);
    else wait(first ? null : chosen());
  }

  function unlink() {
    const mates = marking.spans.filter((span) => span.chain === chosen().chain);
    marking.update(mates.length > 2 ? [chosen()] : mates, () => ({ chain: null }));
  }

  async function suggest() {
    const spans = marking.spans.filter(isConfirmed);
    const body = { spans: spans.map(({ start, end, label }) => ({ start, end, label: `${label}` })) };
    const { chains } = await bench.ask("chains/suggested/", body);
    const at = new Map(marking.spans.filter(isConfirmed).map((span) => [`${span.start},${span.end}`, span]));
    const groups = chains
      .map((ranges) => ranges.map((range) => at.get(`${range}`)).filter(Boolean))
      .filter((group) => group.length > 1 && group.some((span) => !span.chain || span.chain !== group[0].chain));
    if (!groups.length) return bench.host.complain("No unlinked repeats or shortened names were found among the marked spans.");
    const accepted = await preview({
      title: "Link these mentions",
      note: "Each line becomes one chain. Untick those that name different things.",
      verb: (number) => `Make ${counted(number, "chain")}`,
      rows: groups.map((group) => ({ value: group, content: spellings(group) })),
    });
    if (accepted) join(accepted);
  }

  function spellings(group) {
    const className = `chip hue-${view.labelOf(group[0]).hue}`;
    return [...Map.groupBy(group, (span) => text.slice(span))].flatMap(([words, spans]) => [
      element("bdi", { className }, words),
      spans.length > 1 ? ` × ${spans.length}\u2003` : "\u2003",
    ]);
  }

  function showButtons() {
    bench.find("#link").disabled = !first && !chosen();
    bench.find("#link").classList.toggle("primary", Boolean(first));
    bench.find("#link span").textContent = first ? "Now choose the other mention" : "Link";
    bench.find("#unlink").disabled = !chosen()?.chain;
  }

  bench.onPress("#link", link);
  bench.onPress("#unlink", unlink);
  bench.onPress("#suggest-links", () => bench.attempt(suggest));
  view.root.addEventListener("click", () => first && link());
  marking.addEventListener("spans", () => wait(null));
  marking.addEventListener("selection", () => wait(marking.selection && first));
  showButtons();
  return link;
}
