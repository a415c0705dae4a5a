// The list of labels: the likeliest on number keys, and any other by typing.

import { element, postJson } from "./dom.js";

const NUMBER_KEYS = 9;
// More than the list shows at once. Drawing hundreds of rows would hold up each card.
const FIRST_ROWS = 12;

const fold = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_]+/g, " ").trim();

/** Labels that hold every word of the query: exact names first, then those that start so. */
function search(labels, query) {
  const wanted = fold(query);
  const words = wanted.split(" ");
  const closeness = (label) => {
    const name = fold(label.name);
    if (label.name === query) return 4;
    if (name === wanted) return 3;
    if (name.startsWith(wanted)) return 2;
    return words.every((word) => name.includes(word) || fold(label.group ?? "").includes(word)) ? 1 : 0;
  };
  return labels
    .map((label) => [closeness(label), label])
    .filter(([score]) => score)
    .sort(([a], [b]) => b - a)
    .map(([, label]) => label);
}

export class Picker {
  /**
   * `labels` come in the order to show. `onPick(label)` hears each choice; if that
   * sends the answer, say so with `sends`. `first` is what Enter picks at the outset.
   */
  constructor(card, { labels, onPick, sends = false, first = null, isPicked = () => false, confidence = new Map() }) {
    Object.assign(this, { card, labels, onPick, sends, first, isPicked, confidence });
    this.input = card.root.querySelector("#search");
    this.list = card.root.querySelector("#choices");
    this.list.toggleAttribute("data-sends", sends);
    this.input.addEventListener("input", () => this.#filter());
    this.list.addEventListener("scroll", () => {
      if (this.list.scrollTop && this.list.children.length < this.shown.length) {
        this.rowLimit = Infinity;
        this.draw();
      }
    });
    // Keeps the focus, and a selection in the text, where they are.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    this.list.addEventListener("click", (event) => {
      const row = event.target.closest(".choice");
      if (row) this.#pick(this.shown[row.dataset.place]);
    });
    this.#filter();
  }

  get typing() {
    return document.activeElement === this.input;
  }

  /** Returns true if it used the key. A held key never picks twice. */
  onKey(event) {
    const { key } = event;
    if (key === "Enter" && this.shown[this.active]) {
      if (!event.repeat) this.#pick(this.shown[this.active]);
      return true;
    }
    if (this.typing) {
      if (key === "ArrowDown" || key === "ArrowUp") this.#move(key === "ArrowDown" ? 1 : -1);
      else if (key === "Escape") this.#clear();
      else return false;
      return true;
    }
    if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) return false;
    const own = event.shiftKey && this.#offered().find((label) => label.key === key.toUpperCase());
    if (own || /^[1-9]$/.test(key)) {
      const label = own || this.shown[key - 1];
      if (label && !event.repeat) this.#pick(label);
      return true;
    }
    // Left alone, the letter then lands in the box.
    if (/^[\p{L}/]$/u.test(key)) this.input.focus();
    return key === "/";
  }

  draw() {
    const hint = this.input.value.trim() ? "No label has that in its name." : "This project has no labels yet.";
    const rows = this.shown
      .slice(0, Math.max(this.rowLimit, this.active + 1))
      .map((label, place) => this.#row(label, place));
    this.list.replaceChildren(...(rows.length ? rows : [element("p", { className: "hint" }, hint)]));
    this.input.setAttribute("aria-activedescendant", rows[this.active]?.id ?? "");
  }

  /** A retired label stays on offer only where the answer has it already. */
  #offered() {
    return this.labels.filter((label) => !label.retired || this.isPicked(label));
  }

  #filter() {
    const query = this.input.value.trim();
    this.shown = query ? search(this.#offered(), query) : this.#offered();
    const exists = this.shown.some((label) => label.name.toLowerCase() === query.toLowerCase());
    if (query && !exists && this.card.state.canCreateLabels) this.shown.push({ name: query });
    this.active = query ? 0 : this.shown.indexOf(this.first);
    if (this.rowLimit > FIRST_ROWS) this.list.scrollTop = 0;
    this.rowLimit = FIRST_ROWS;
    this.draw();
  }

  #move(step) {
    this.active = Math.max(0, Math.min(this.shown.length - 1, this.active + step));
    this.draw();
    this.list.children[this.active].scrollIntoView({ block: "nearest" });
  }

  #clear() {
    this.input.value = "";
    this.card.root.querySelector("#text").focus({ preventScroll: true });
    this.#filter();
  }

  async #pick(label) {
    if (!label.id) {
      try {
        label = await this.#create(label.name);
      } catch (error) {
        this.card.complain(error.message);
        return;
      }
    }
    this.onPick(label);
    if (this.sends) return; // The next card is on its way.
    if (this.typing || this.input.value) this.#clear();
    else this.draw();
  }

  async #create(name) {
    const made = await postJson(this.card.root.dataset.labelsUrl, { name });
    const known = this.labels.find((label) => label.id === made.id);
    if (!known) this.labels.push(made);
    return known ?? made;
  }

  #row(label, place) {
    const sure = this.confidence.get(label.id);
    const name = label.id ? label.name : `Create “${label.name}”`;
    const row = element(
      "div",
      {
        id: `choice-${place}`,
        className: `choice ${label.id ? `hue-${label.hue}` : ""} ${place === this.active ? "active" : ""}`,
        role: "option",
        ariaSelected: this.isPicked(label),
        title: label.description ?? "",
      },
      element("kbd", { className: "key" }, !this.input.value && place < NUMBER_KEYS && place + 1),
      element("span", { className: "name" }, element("bdi", {}, name), label.group && element("bdi", { className: "hint" }, ` · ${label.group}`), label.description && element("small", {}, label.description)),
      label.key && element("kbd", { className: "own" }, `Shift ${label.key}`),
      sure >= 0.005 && element("span", { className: "sure" }, `${Math.min(99, Math.round(sure * 100))}%`),
      element("kbd", { className: "enter" }, "Enter"),
    );
    row.dataset.place = place;
    return row;
  }
}
