// A stretch of an item's text. Offsets are code points into the whole item; the
// browser counts UTF-16 units, and `unitOf` and `offsetOf` are the one conversion.

const GRAPHEMES = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const BLANK = /^[\s\x85\u200b]+$/;
const LETTER = /^[\p{L}\p{N}]/u;
// Spaces do not show where a name ends in these scripts, so they go by character.
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}ー]/u;
const LONGEST_WORD = 200;

/** The index of the last of the ascending values that is at most `wanted`, or 0. */
export function lastAtMost(values, wanted) {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= wanted) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class ItemText {
  #units = [0];
  #graphemes;
  #words;

  constructor(string, start) {
    let unit = 0;
    for (const character of string) this.#units.push((unit += character.length));
    Object.assign(this, { string, start, end: start + this.#units.length - 1 });
    this.#graphemes = GRAPHEMES.segment(string);
    this.#words = WORDS.segment(string);
  }

  unitOf(offset) {
    return this.#units[Math.max(this.start, Math.min(this.end, offset)) - this.start];
  }

  offsetOf(unit) {
    return this.start + lastAtMost(this.#units, unit);
  }

  slice({ start, end }) {
    return this.string.slice(this.unitOf(start), this.unitOf(end));
  }

  /** What a reader takes for one character: a letter with its accents, a whole emoji. */
  characterAt(offset) {
    return this.#segmentAt(this.#graphemes, offset);
  }

  /** What a click selects: "O'Brien" and "1,000.50" whole, but "Ana" of "Ana's". */
  wordAt(offset) {
    const word = this.#segmentAt(this.#words, offset);
    if (!word) return null;
    const stem = /.['’]s$/.test(this.slice(word)) ? word.end - 2 : word.end;
    return this.snap({ start: word.start, end: offset < stem ? stem : word.end }, { exact: true });
  }

  /** Trim white space, and widen to whole words or, if `exact`, characters. May be null. */
  snap({ start, end }, { exact = false } = {}) {
    const first = this.next(start, 1, { exact });
    const last = this.next(end, -1, { exact });
    return start < end && first && last && first.start < last.end ? { start: first.start, end: last.end } : null;
  }

  /** The nearest word, sign or (if `exact`) character after or, for -1, before the offset. */
  next(offset, direction, { exact = false } = {}) {
    let found = this.characterAt(direction > 0 ? offset : offset - 1);
    while (found && BLANK.test(this.slice(found))) found = this.#beside(found, direction);
    if (exact || !this.#joins(found)) return found;
    return { start: this.#lastJoined(found, -1).start, end: this.#lastJoined(found, 1).end };
  }

  #lastJoined(character, direction) {
    for (let steps = 0; steps < LONGEST_WORD; steps++) {
      const neighbour = this.#beside(character, direction);
      if (!this.#joins(neighbour)) break;
      character = neighbour;
    }
    return character;
  }

  #joins(character) {
    return character && LETTER.test(this.slice(character)) && !UNSPACED.test(this.slice(character));
  }

  #beside({ start, end }, direction) {
    return this.characterAt(direction > 0 ? end : start - 1);
  }

  #segmentAt(segments, offset) {
    if (offset < this.start || offset >= this.end) return null;
    const { index, segment } = segments.containing(this.unitOf(offset));
    return { start: this.offsetOf(index), end: this.offsetOf(index + segment.length) };
  }
}
