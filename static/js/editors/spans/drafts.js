// Unsent work, kept in this browser a passage at a time. It holds offsets, never text.

import { clash, isConfirmed, toRow, toSpan } from "./marking.js";

const PREFIX = "handful-draft:";
const KEPT_MS = 60 * 24 * 60 * 60 * 1000;

const rowsOf = (spans) => spans.filter(isConfirmed).map(toRow);
const keyOf = (row) => row.slice(0, 3).join();
const signature = (rows) => rows.map(String).sort().join(" ");

/**
 * A passage, as the server sends it, has `marks` (the saved answer, or null), the id of
 * that `answer`, `suggested` marks, and the `draft` name under which to keep work on it.
 */
export function savedSpans({ marks, suggested }) {
  return marks?.map((row) => toSpan(row)) ?? (suggested ?? []).map((row) => toSpan(row, { suggested: true }));
}

export const differsFromSaved = (passage, spans) => signature(rowsOf(spans)) !== signature(passage.marks ?? []);

/** The passage's spans as they were left, or null. */
export function draftSpans(passage, { labels, overlaps }) {
  const draft = JSON.parse(localStorage.getItem(PREFIX + passage.draft));
  if (draft?.answer !== passage.answer) return null; // None, or answered anew since.
  // If a span's label has been merged or deleted since, the saved answer says what it is now.
  const asSaved = ([, start, end]) => (passage.marks ?? []).filter((row) => row[1] === start && row[2] === end);
  const confirmed = draft.marks.flatMap((row) => (labels.some(({ id }) => id === row[0]) ? [row] : asSaved(row))).map((row) => toSpan(row));
  const stillOpen = (span) =>
    span.suggested && !draft.closed.includes(keyOf(toRow(span))) && !confirmed.some((other) => clash(span, other, overlaps));
  return [...confirmed, ...savedSpans(passage).filter(stillOpen)];
}

export function keepDraft(passage, spans) {
  const open = new Set(spans.filter((span) => span.suggested).map((span) => keyOf(toRow(span))));
  const closed = (passage.marks ? [] : (passage.suggested ?? [])).map(keyOf).filter((key) => !open.has(key));
  if (!closed.length && !differsFromSaved(passage, spans)) return dropDraft(passage);
  const draft = { answer: passage.answer, marks: rowsOf(spans), closed, at: Date.now() };
  localStorage.setItem(PREFIX + passage.draft, JSON.stringify(draft));
}

export function dropDraft(passage) {
  localStorage.removeItem(PREFIX + passage.draft);
}

for (const [key, draft] of Object.entries(localStorage)) {
  if (key.startsWith(PREFIX) && JSON.parse(draft).at < Date.now() - KEPT_MS) localStorage.removeItem(key);
}
