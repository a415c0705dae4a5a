// A dialog that shows what is about to change, and lets rows be left out.

import { element } from "../../dom.js";

/**
 * `rows` are { value, content }. `verb(n)` names the button, for n ticked rows.
 * Resolves to the ticked values, or to null if the person backs out.
 */
export function preview({ title, note, rows = [], verb }) {
  const boxes = rows.map(() => element("input", { type: "checkbox", checked: true }));
  const ticked = () => rows.filter((_, at) => boxes[at].checked).map(({ value }) => value);
  const confirm = element("button", { className: "primary", value: "confirmed", autofocus: true }, verb(rows.length));
  const list = element("div", { className: "rows" });
  rows.forEach(({ content }, at) => list.append(element("label", { className: "check" }, boxes[at], element("span", { dir: "auto" }, ...content))));
  list.addEventListener("change", () => {
    confirm.textContent = verb(ticked().length);
    confirm.disabled = !ticked().length;
  });
  const form = element(
    "form",
    { method: "dialog", className: "stack" },
    element("h2", {}, title),
    note && element("p", { className: "muted" }, note),
    list,
    element("div", { className: "row" }, confirm, element("button", {}, "Cancel")),
  );
  const dialog = document.body.appendChild(element("dialog", { className: "panel preview", ariaLabel: title }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed" ? ticked() : null);
    });
  });
}
