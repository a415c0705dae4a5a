// The guidelines start open, and stay as each person leaves them.

const CLOSED = `handful-guide-closed:${location.pathname.split("/", 3).join("/")}`;

function restore() {
  const guide = document.querySelector("#guide:not([data-restored])");
  if (!guide) return;
  guide.dataset.restored = "";
  guide.open = !localStorage.getItem(CLOSED);
  guide.addEventListener("toggle", () => localStorage.setItem(CLOSED, guide.open ? "" : "yes"));
  // After a click, Enter should accept the answer rather than fold the panel again.
  guide.querySelector("summary").addEventListener("mousedown", (event) => event.preventDefault());
}

document.addEventListener("htmx:afterSwap", restore);
restore();
