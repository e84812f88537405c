// What the views share. Each changes it with `update` and follows it with `watch`: that links them.

const VIEWS = ["Map", "Heatmap", "Both"];

const state = {
  current: null, // the clip whose neighbours are shown
  partner: null, // a clip to show beside it, chosen in the heatmap
  pair: null, // the duplicate file that is shown beside its keep, or its group's best
  hovered: [], // the clips under the pointer or the keyboard's cursor
  spotlight: null, // a Set of clips to stand out while their group is pointed at
  featured: [], // the clips that the open list is about
  matches: null, // a Set of the clips and files that pass the filter
  selection: new Set(), // clips, and duplicate files that can go
  view: "Map",
  layout: data.layouts[0].name,
  list: "Clips",
  coloring: null,
  theme: null,
  paused: reducedMotion.matches,
  showTiles: hasPictures,
  playTiles: false,
};

const watchers = [];

function watch(keys, react) {
  watchers.push({ keys, react });
}

function update(changes) {
  Object.assign(state, changes);
  for (const { keys, react } of watchers) if (keys.some((key) => key in changes)) react();
}

const isMatch = (item) => !state.matches || state.matches.has(item);
const isLit = (clip) => isMatch(clip) && (!state.spotlight || state.spotlight.has(clip));
const inFront = () =>
  state.current ? [state.current, ...state.current.neighbors] : state.featured;
const allSelected = (some) => some.length > 0 && some.every((clip) => state.selection.has(clip));
const wantsSelection = (event) => event.shiftKey || event.ctrlKey || event.metaKey;

function openClip(current, partner = null) {
  update({ current, partner: partner === current ? null : partner, pair: null });
}

/** Show a copy beside the file that it was compared with. For a best, show its first copy. */
function openPair(file) {
  const copies = file.group.slice(1);
  update({ pair: file.other ? file : (copies.find(({ other }) => other.isBest) ?? copies[0]) });
}

// In a narrow window, opening something scrolls the page away from where it was chosen.
let wayBack = null;

function leaveFrom(node) {
  wayBack = node && { node, top: node.getBoundingClientRect().top };
}

/** Close the pair, or else the clip, and return to where it was opened from. */
function closeOpen() {
  if (state.pair) update({ pair: null });
  else openClip(null);
  if (wayBack) scrollBy(0, wayBack.node.getBoundingClientRect().top - wayBack.top);
  wayBack = null;
}

function hover(hovered) {
  const same = (clip, place) => clip === state.hovered[place];
  if (hovered.length !== state.hovered.length || !hovered.every(same)) update({ hovered });
}

function select(some) {
  update({ selection: new Set([...state.selection, ...some]) });
}

function deselect(some) {
  const selection = new Set(state.selection);
  for (const item of some) selection.delete(item);
  update({ selection });
}

const toggleSelection = (some) => (allSelected(some) ? deselect(some) : select(some));

/** The theme's colours and font, for the canvases. */
const paint = {};

function setFont(context, size, textAlign) {
  Object.assign(context, { font: `${size} ${paint.font}`, textAlign, textBaseline: "middle" });
}

watch(["theme"], () => {
  document.documentElement.dataset.theme = state.theme;
  const style = getComputedStyle(document.body);
  for (const name of ["panel", "wash", "line", "ink", "muted", "faint"]) {
    paint[name] = style.getPropertyValue(`--${name}`).trim();
  }
  paint.groups = style.getPropertyValue("--groups").trim().split(" ");
  paint.font = style.fontFamily;
});
