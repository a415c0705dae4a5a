// The page on which a whole document is read and labelled.

import { complain, counted, element, isForEditor } from "./dom.js";
import { Bench } from "./editors/spans/bench.js";
import { draftSpans, savedSpans } from "./editors/spans/drafts.js";
import { listEntities } from "./editors/spans/entities.js";
import { Ledger } from "./editors/spans/ledger.js";
import { isConfirmed } from "./editors/spans/marking.js";
import { preview } from "./editors/spans/preview.js";
import { labelRepeats } from "./editors/spans/repeats.js";

const root = document.getElementById("document");
const state = JSON.parse(document.getElementById("document-state").textContent);
const host = { root, state, complain, signal: new AbortController().signal };
const passages = state.passages.map((passage) => ({ ...passage, element: element("div", { className: "passage" }) }));
const asked = new URLSearchParams(location.search);
let current = null;

const bench = new Bench(host, {
  blocks: passages,
  spans: passages.flatMap((passage) => (passage.closed ? [] : (draftSpans(passage, state) ?? savedSpans(passage)))),
  reach: { start: 0, end: state.textEnd },
  mayStart: (offset) => !ledger.passageAt(offset).closed,
  refusal: "That passage is with others, or in dispute.",
  startingPoint: (last) => (last && ledger.passageAt(last.start) === current ? last : { start: current.start, end: current.start }),
  onRepeats: () => labelRepeats(bench, "In a passage that you have not yet marked as read, they wait until you do."),
});
const { marking, view } = bench;
const ledger = new Ledger(host, passages, marking);
const suggestionsIn = (spans) => spans.filter((span) => span.suggested);

function moveTo(passage, block) {
  current?.element.classList.remove("current");
  current = passage;
  current.element.classList.add("current");
  if (block) current.element.scrollIntoView({ block });
  showStanding();
}

function goOn({ dropSuggestions = false } = {}) {
  const open = suggestionsIn(ledger.spansIn(current));
  if (open.length && !dropSuggestions) return marking.accept(open);
  if (ledger.isUnread(current) || ledger.isUnsaved(current)) ledger.markRead([current]);
  marking.select(null);
  const next = passages.find((passage) => passage.start > current.start && !passage.closed);
  if (next) moveTo(next, "nearest");
}

async function readUpToHere() {
  const unread = passages.filter((passage) => passage.start <= current.start && ledger.isUnread(passage));
  if (!unread.length) return complain("Everything up to the highlighted passage is read already.");
  const spans = unread.flatMap((passage) => ledger.spansIn(passage));
  const open = suggestionsIn(spans).length;
  const confirmed = await preview({
    title: "Have you read up to here?",
    note:
      `This says that ${counted(unread.length, "passage")} hold no entities but the ${spans.filter(isConfirmed).length} that you marked.` +
      (open ? ` ${counted(open, "suggestion")} that you did not accept will be left out.` : ""),
    verb: () => `Mark ${counted(unread.length, "passage")} as read`,
  });
  if (confirmed) ledger.markRead(unread);
}

async function askModel() {
  const button = Object.assign(bench.find("#ask-model"), { disabled: true, textContent: "The model is reading…" });
  const reply = await bench.ask("suggestions/", { start: current.start }).finally(() => {
    Object.assign(button, { disabled: false, textContent: "Ask the model" });
  });
  const ids = new Map(state.labels.map(({ id, name }) => [name, id]));
  const known = reply.spans.filter(({ label }) => ids.has(label));
  const offered = ledger.offer(known.map((span) => ({ ...span, label: ids.get(span.label), suggested: true })));
  if (!offered) complain("The model has nothing to add in the unread passages from here on.");
}

function onClick(event) {
  const passage = passages.find(({ element }) => element === event.target.closest(".passage"));
  if (!passage) return;
  moveTo(passage);
  const inMargin = event.target === passage.element && event.offsetX < parseFloat(getComputedStyle(passage.element).paddingLeft);
  if (!inMargin || passage.closed) return;
  if (passage.marks && !ledger.isUnsaved(passage)) bench.attempt(() => ledger.markUnread(passage));
  else if (suggestionsIn(ledger.spansIn(passage)).length) complain("Accept or reject this passage's suggestions first.");
  else ledger.markRead([passage]);
}

function showStanding() {
  const mine = passages.filter((passage) => !passage.closed);
  const read = mine.filter((passage) => passage.marks).length;
  Object.assign(bench.find("#read"), { max: mine.length || 1, value: read });
  bench.find("#standing").textContent = `${read.toLocaleString("en")} of ${counted(mine.length, "passage")} read${ledger.waiting ? " · saving…" : ""}`;
  const here = suggestionsIn(ledger.spansIn(current)).length;
  const isDue = ledger.isUnread(current) || ledger.isUnsaved(current);
  bench.find("#next span").textContent = here ? `Accept ${counted(here, "suggestion")}` : isDue ? "Read, next" : "Next";
  const all = suggestionsIn(marking.spans).length;
  Object.assign(bench.find("#accept-all"), { hidden: all <= here, textContent: `Accept all ${all.toLocaleString("en")}` });
}

function onKey(event) {
  if (bench.onKey(event)) return true;
  if (event.key !== "Enter" || event.repeat || bench.picker.typing) return false;
  if (event.ctrlKey || event.metaKey) readUpToHere();
  else goOn({ dropSuggestions: event.shiftKey });
  return true;
}

bench.onPress("#next", () => goOn());
bench.onPress("#read-to-here", readUpToHere);
bench.onPress("#ask-model", () => bench.attempt(askModel));
bench.onPress("#accept-all", () => marking.accept(suggestionsIn(marking.spans)));
view.root.addEventListener("click", onClick, { capture: true }); // Before a redraw detaches the target.
marking.addEventListener("selection", () => marking.selection && moveTo(ledger.passageAt(marking.selection.start)));
ledger.addEventListener("change", showStanding);
document.addEventListener("keydown", (event) => isForEditor(event) && onKey(event) && event.preventDefault());
addEventListener("beforeunload", (event) => ledger.waiting && event.preventDefault());
listEntities(bench);

const linkedTo = passages.find(({ id }) => `${id}` === asked.get("passage"));
moveTo(linkedTo ?? passages.find((passage) => ledger.isUnread(passage)) ?? passages[0], "center");
scrollTo(0, 0);
view.root.focus({ preventScroll: true });

// The card sends people here to label a phrase's repeats.
const repeated = marking.spans.find(({ start, end }) => `${start}-${end}` === asked.get("repeat"));
if (repeated) {
  history.replaceState(null, "", `?passage=${current.id}`);
  marking.select(repeated);
  bench.find("#repeats").click();
}
