// What outlasts a reload: the selection, the filter, the open clip or pair, and every choice made.

const STORAGE_KEY = `dynkern page ${location.pathname}`;

// Items are kept by name and time, since the page may have been written again before the reload.
const keyOf = (item) =>
  JSON.stringify(item.group ? [item.path] : [item.path, item.start, item.end]);

/** The values that each choice can take in this page. */
const choices = () => ({
  view: VIEWS,
  layout: data.layouts.map(({ name }) => name),
  list: Object.keys(LISTS),
  coloring: Object.keys(colorings),
  theme: ["light", "dark"],
  paused: [false, true],
  showTiles: [false, hasPictures],
  playTiles: [false, hasPreviews],
});

function readStorage() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? {};
  } catch {
    return {}; // the browser forbids storage
  }
}

/** The state before the reload, as far as it suits this page. It also fills in the filter. */
function stateBeforeReload() {
  const before = readStorage();
  const keys = new Set(before.selection);
  const find = (items, key) => items.find((item) => keyOf(item) === key) ?? null;
  const chosen = Object.entries(choices()).filter(([key, values]) => values.includes(before[key]));
  byId("filter").value = before.filter ?? "";
  return {
    ...Object.fromEntries(chosen.map(([key]) => [key, before[key]])),
    matches: findMatches(byId("filter").value),
    selection: new Set([...clips, ...removableFiles].filter((item) => keys.has(keyOf(item)))),
    current: clips.length > 1 ? find(clips, before.current) : clips[0],
    pair: find(copyFiles, before.pair),
  };
}

watch([...Object.keys(choices()), "matches", "selection", "current", "pair"], () => {
  const now = {
    ...Object.fromEntries(Object.keys(choices()).map((key) => [key, state[key]])),
    theme: state.theme === systemTheme() ? null : state.theme,
    filter: byId("filter").value,
    selection: [...state.selection].map(keyOf),
    current: state.current && keyOf(state.current),
    pair: state.pair && keyOf(state.pair),
  };
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(now));
  } catch {
    // Without storage, a reload starts afresh.
  }
});
