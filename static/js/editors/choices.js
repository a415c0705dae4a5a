// The editor for one label, or several, on a whole item.

import { Picker } from "../picker.js";

export function choiceEditor(card) {
  const { task, labels, marks, suggested, guesses } = card.state;
  const several = task === "multilabel";
  const confidence = new Map(guesses.map(([[id], sure]) => [id, sure]));
  const picked = new Set((marks ?? (several ? suggested : null) ?? []).map(([id]) => id));
  const weight = ({ id }) => 2 * picked.has(id) + (confidence.get(id) ?? -1);
  const ranked = labels.toSorted((a, b) => weight(b) - weight(a));
  const send = (ids) => card.send([...ids].map((id) => [id, null, null]));
  // What Enter stands for: the user's earlier answer, else the model's, else nothing.
  const proposed = marks ?? suggested;

  function toggle({ id }) {
    if (!picked.delete(id)) picked.add(id);
  }

  const picker = new Picker(card, {
    labels: ranked,
    confidence,
    sends: !several,
    first: !several && proposed?.length ? ranked[0] : null,
    isPicked: ({ id }) => picked.has(id),
    onPick: several ? toggle : ({ id }) => send([id]),
  });

  function accept() {
    if (picked.size || proposed) send(picked);
    else card.complain("Choose a label, or press 0 if none applies.");
  }

  card.root.querySelector("#accept")?.addEventListener("click", accept);
  const nothing = card.root.querySelector("#nothing");
  nothing.addEventListener("click", () => send([]));
  nothing.classList.toggle("primary", !several && proposed?.length === 0);

  return {
    onKey(event) {
      if (picker.onKey(event)) return true;
      if (picker.typing || event.repeat || event.ctrlKey || event.metaKey) return false;
      if (event.key === "0") send([]);
      else if (event.key === "Enter") accept();
      else return false;
      return true;
    },
  };
}
