// The filter: which clips and files match what is typed.

/** Text without its case and accents. Capitals come last, since they also unite ß and ss, ς and σ. */
function fold(text) {
  const capitals = text.normalize("NFKD").toLowerCase().toUpperCase();
  return capitals.replace(/[\u0300-\u036f]/g, "").replaceAll("–", "-");
}

const searchable = clipsAndFiles.map((item) => {
  const labels = new Set((item.clips ?? [item]).map((clip) => clip.label ?? ""));
  const words = fold([item.shortPath, ...labels].join(" "));
  return { item, words, path: fold(item.path), time: fold(item.time ?? "") };
});

/**
 * The folders that hold everything would match everything, and a lone digit most times. So only a
 * word with a slash is sought in the whole path, and only one like 1:08 or 8.5 in the time.
 */
function holds({ words, path, time }, word) {
  if (words.includes(word)) return true;
  return word.includes("/") ? path.includes(word) : /\d[:.]/.test(word) && time.includes(word);
}

/** The clips and files that hold every word of the query; null for no query. */
function findMatches(query) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  if (!words.length) return null;
  const found = searchable.filter((entry) => words.every((word) => holds(entry, word)));
  return new Set(found.map(({ item }) => item));
}

byId("filter").oninput = (event) => update({ matches: findMatches(event.target.value) });
byId("filter").onkeydown = (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  byId("list").focus();
};
