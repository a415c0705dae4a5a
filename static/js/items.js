// The table of items: what is selected, and an address that keeps the filters.

const bulk = document.getElementById("bulk");
const filters = document.getElementById("filters");
const bar = document.getElementById("selection");
const boxes = () => [...bulk.querySelectorAll("tbody [name=passages]")];

let lastClicked = null;

function showSelection() {
  const ticked = boxes().filter((box) => box.checked);
  const every = bulk.querySelector("#every:checked");
  const count = every ? every.value.split(" ").length : ticked.length;
  const screenful = bulk.querySelector("#screenful");
  if (screenful) {
    screenful.checked = ticked.length > 0 && ticked.length === boxes().length;
    screenful.indeterminate = ticked.length > 0 && !screenful.checked;
  }
  bar.hidden = !count;
  bar.querySelector("#selected").textContent = `${count} selected`;
  // Only a prediction that is on the screen can be confirmed.
  bar.querySelector("#confirm").hidden = Boolean(every) || !ticked.some((box) => bulk.elements[`shown-${box.value}`]);
}

function tickRange(box) {
  const all = boxes();
  const [from, to] = [all.indexOf(lastClicked), all.indexOf(box)].sort((a, b) => a - b);
  if (from >= 0) for (const between of all.slice(from, to + 1)) between.checked = box.checked;
}

bulk.addEventListener("click", ({ target: box, shiftKey }) => {
  if (!box.matches("[type=checkbox]")) return;
  const every = bulk.querySelector("#every");
  if (box.matches("#every, #screenful")) for (const row of boxes()) row.checked = box.checked;
  else if (shiftKey) tickRange(box);
  if (every && !box.checked) every.checked = false;
  lastClicked = box;
  showSelection();
});

// New suggestions wait while rows are ticked: those must stay as they were seen.
bulk.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.id === "tagging" && !bar.hidden) event.preventDefault();
});

filters.addEventListener("htmx:afterRequest", () => {
  const asked = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  history.replaceState(null, "", `?${asked}`);
});

// The server reads the texts at its first search, which it may as well do during the typing.
filters.elements.text.addEventListener("focus", () => fetch("?text=_", { method: "HEAD" }).catch(() => {}), { once: true });

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input:not([type=checkbox]), select")) return;
  event.preventDefault();
  filters.elements.text.focus();
});

document.addEventListener("htmx:afterSwap", showSelection);
window.addEventListener("pageshow", showSelection);
showSelection();
