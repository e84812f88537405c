// The filter: which clips and files match what is typed.

/** Text without case, accents or typographic marks. Capitals also unite ß and ss, ς and σ. */
function fold(text) {
  const plain = text
    .replace(/[‘’‚‛ʼ´`′]/g, "'")
    .replace(/[“”„″]/g, '"')
    .replace(/[‐‑–—−]/g, "-");
  const capitals = plain.normalize("NFKD").toLowerCase().toUpperCase();
  return capitals.replace(/[\u0300-\u036f]/g, "");
}

// The page's own names for groups are sought whole, or "Cluster 1" would find every name with a 1.
const GROUP_NAME = /(?:CLUSTER|GROUP) \d+(?!\S)|NO LABEL(?!\S)/;
const TERM = new RegExp(`${GROUP_NAME.source}|\\S+`, "g");
// A lone number is no time, since so many names hold one.
const TIME = /^(?:\d+(?::\d\d?){1,2}(?:\.\d*)?|\d+\.\d+S?|\d+S)$/;
const ROUNDING_SECONDS = 0.05; // the page shows times to a tenth of a second

const searchable = clipsAndFiles.map((item) => {
  const own = item.clips ?? [item];
  const labels = new Set(own.map((clip) => clip.label ?? ""));
  const groups = own.map((clip) => `CLUSTER ${clip.cluster}`);
  if (labels.has("")) groups.push("NO LABEL");
  const file = item.group ? item : item.duplicate;
  if (file) groups.push(`GROUP ${file.groupNumber}`);
  const words = fold([item.shortPath, ...labels].join(" "));
  return { item, words, groups, path: fold(item.path), time: fold(item.time ?? "") };
});

/** The seconds that a typed time stands for: 1:08 lasts until 1:09, and 1:08.4 for a tenth. */
function secondsOf(time) {
  const start = time.split(":").reduce((sum, part) => 60 * sum + parseFloat(part), 0);
  if (/\.\d/.test(time)) return { start: start - ROUNDING_SECONDS, end: start + ROUNDING_SECONDS };
  return { start, end: start + 1 - ROUNDING_SECONDS };
}

/** A time finds what is playing then. A range finds what lies within it, or plays all through it. */
function isAtTime({ item, time }, term) {
  const ends = term.split("-");
  if (ends.length > 2 || !ends.every((end) => TIME.test(end))) {
    return /\d[:.]/.test(term) && time.includes(term); // a time that is still being typed
  }
  const [from, to] = [secondsOf(ends[0]), secondsOf(ends.at(-1))];
  const throughout = item.start <= from.end && item.end > to.start;
  return throughout || (item.start >= from.start && item.end <= to.end);
}

/** The folders that hold everything would match everything, so they count only beside a slash. */
function holds(entry, term) {
  if (GROUP_NAME.test(term)) {
    const asWords = entry.words.replace(/[\s_\-/.]+/g, " ");
    if (entry.groups.includes(term) || ` ${asWords} `.includes(` ${term} `)) return true;
  } else if (entry.words.includes(term)) return true;
  const path = term.replaceAll("\\", "/");
  return path.includes("/") ? entry.path.includes(path) : isAtTime(entry, term);
}

/** The clips and files that hold every term of the query; null for no query. */
function findMatches(query) {
  const terms = fold(query).replace(/\s+/g, " ").match(TERM);
  if (!terms) return null;
  const found = searchable.filter((entry) => terms.every((term) => holds(entry, term)));
  return new Set(found.map(({ item }) => item));
}

byId("filter").oninput = (event) => update({ matches: findMatches(event.target.value) });
byId("filter").onkeydown = (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  byId("list").focus();
};
watch(["matches"], () => document.body.classList.toggle("filtering", Boolean(state.matches)));
