/** Build an element. Children that are strings stay text, whatever they hold. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export function complain(message) {
  document.getElementById("problem").replaceChildren(element("p", { className: "notice error", role: "alert" }, message));
}

/** Whether a key is the editor's, and not meant for a field, a dialog or a button. */
export function isForEditor({ key, target, isComposing }) {
  if (isComposing || target.closest("dialog[open], textarea, select, input:not(#search, [type=checkbox])")) return false;
  if (key === " ") return !target.closest("a, button, summary, [type=checkbox]");
  return key !== "Enter" || !target.closest("a, button, summary");
}

/** Send JSON to our server. Throws an Error whose message is for the user. */
export async function callApi(method, url, body) {
  const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "Content-Type": "application/json" };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.status === 204) return null;
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Error(response.redirected ? "You are signed out. Reload the page." : `That failed (error ${response.status}). Reload the page.`);
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(Object.values(reply).flat().join(" "));
  return reply;
}

export const postJson = (url, body) => callApi("POST", url, body);
