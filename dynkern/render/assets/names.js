// Long names, shortened so that what tells them from their fellows stays in sight.

const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;
const WIDE = /[\u2e80-\uffff]/;
const KEPT_COLUMNS = 15; // that are never cut. A Chinese or Japanese letter takes two.
const TAIL_LETTERS = 9;
const MAX_WORD_LETTERS = 8;
const segmenter = new Intl.Segmenter();
const lettersOf = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** The places of the letters at which a name first differs from each of the others, last first. */
function differences(letters, others) {
  const text = letters.join("");
  const placeOf = letters.flatMap((letter, place) => Array(letter.length).fill(place));
  const places = new Set();
  for (const other of others) {
    let offset = 0;
    while (offset < text.length && text[offset] === other[offset]) offset++;
    if (offset < text.length) places.add(placeOf[offset]);
  }
  return [...places].sort((a, b) => b - a);
}

/** The places of the number or word around a letter or, in a long one, of the letters beside it. */
function wordAround(letters, place) {
  const kind = /\d/.test(letters[place]) ? /\d/ : /\p{L}/u;
  let [start, end] = [place, place + 1];
  while (start > 0 && kind.test(letters[start - 1])) start--;
  while (end < letters.length && kind.test(letters[end])) end++;
  if (end - start > MAX_WORD_LETTERS)
    [start, end] = [Math.max(start, place - 1), Math.min(end, place + 3)];
  return Array.from({ length: end - start }, (_, step) => start + step);
}

/** A name in parts, each {letters, kept}. Only the parts that are not `kept` may be cut short. */
function nameParts(text, others) {
  const letters = lettersOf(text);
  // Arabic or Hebrew would be scrambled if it were set in pieces.
  if (letters.length <= 10 || RIGHT_TO_LEFT.test(text)) return [{ letters, kept: false }];
  const words = differences(letters, others).map((place) => wordAround(letters, place));
  const tail = [...letters.keys()].slice(WIDE.test(text) ? 2 - TAIL_LETTERS : -TAIL_LETTERS);
  // A file keeps its ending, and so does a name with nothing to be told apart from.
  if (!words.length || /\.\w{2,4}$/.test(text)) words.push(tail);
  let kept = new Set();
  for (const places of words) {
    const more = new Set([...kept, ...places]);
    const columns = [...more].reduce((sum, place) => sum + 1 + WIDE.test(letters[place]), 0);
    if (columns <= KEPT_COLUMNS || !kept.size) kept = more;
  }
  const parts = [];
  letters.forEach((letter, place) => {
    if (parts.at(-1)?.kept !== kept.has(place)) parts.push({ letters: [], kept: kept.has(place) });
    parts.at(-1).letters.push(letter);
  });
  for (const part of parts) part.kept ||= part.letters.length <= 2; // an ellipsis is no shorter
  return parts;
}

/** A name that, where it does not fit, loses what it has in common with `others`. */
function makeName(text, others = []) {
  const makePart = ({ letters, kept }) => make(kept ? "span" : "span.cut", {}, letters.join(""));
  return make("span.name", { title: text }, ...nameParts(text, others).map(makePart));
}

/** The same for a canvas: the text that fits a width. */
function shortenName(context, text, others, width) {
  const fits = (short) => context.measureText(short).width <= width;
  if (fits(text)) return text;
  const parts = nameParts(text, others);
  for (let most = Math.floor(width / 4); most >= 0; most--) {
    const cut = ({ letters, kept }) =>
      kept || letters.length <= most + 1 ? letters : [...letters.slice(0, most), "…"];
    const short = parts.flatMap(cut).join("");
    if (fits(short) || most === 0) return short;
  }
  return "…";
}
