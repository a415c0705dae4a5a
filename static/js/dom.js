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

/** POST JSON to our API. Throws an Error with the server's explanation. */
export async function postJson(url, body) {
  const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  const reply = await response.json();
  if (!response.ok) throw new Error(Object.values(reply).flat().join(" "));
  return reply;
}
