// The review queue: a key presses the control that has it as its `data-key`.

function keyOf({ key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey) return key === "z" ? "undo" : null;
  if (altKey) return null;
  return key.length === 1 ? key.toLowerCase() : key;
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.isComposing || event.target.matches("textarea, select, input")) return;
  const control = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === keyOf(event));
  if (!control) return;
  event.preventDefault();
  htmx.process(document.getElementById("main")); // A key may come before htmx has settled the new case.
  control.click();
});

// The next case comes so fast that a double click's second half would settle it.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-key]")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });
