// What every page does: say so when the server cannot be reached.

const notice = document.getElementById("offline");

function tell(message) {
  notice.textContent = message;
  notice.hidden = false;
}

function causeOf(xhr) {
  const isOurs = xhr.getResponseHeader("Content-Type") === "application/json";
  return isOurs ? JSON.parse(xhr.responseText).detail : "The server is not available.";
}

const isChange = (event) => event.detail.requestConfig.verb !== "get";

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, (event) => {
    if (isChange(event)) tell("The server cannot be reached, so that may not be saved. Try it again.");
  });
}

document.addEventListener("htmx:responseError", (event) => {
  if (!isChange(event)) return;
  const { xhr } = event.detail;
  // An outage passes, and a reload in the middle of it would lose the work on the page.
  if (xhr.status >= 502) tell(`${causeOf(xhr)} That may not be saved. Try it again shortly.`);
  else tell(`That was not saved (error ${xhr.status}). Reload the page and try again.`);
});

document.addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.successful && isChange(event)) notice.hidden = true;
});

// A tab in the background need not poll.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && event.detail.elt.getAttribute("hx-trigger")?.includes("every")) event.preventDefault();
});
