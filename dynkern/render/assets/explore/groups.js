// Colouring by folder, label or cluster. When the colours run out, they return with a new shape.

const SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M0-1.2 1.2.95H-1.2z",
  "M-.9-.9H.9V.9H-.9z",
  "M0-1.25 1.25 0 0 1.25-1.25 0z",
  "M-.42-1.2h.84v.78h.78v.84H.42v.78h-.84V.42h-.78v-.84h.78z",
  "M0 1.2 1.2-.95H-1.2z",
];
const COLOR_COUNT = 7;
const MAX_STYLED = COLOR_COUNT * SHAPES.length;

/** Groups in natural order of name. The largest get a style each, and any others are grey. */
function groupClips(nameOf, missing = "") {
  const byName = new Map();
  const groupOf = clips.map((clip) => {
    const name = nameOf(clip);
    if (!byName.has(name)) byName.set(name, { name: name ?? missing, clips: [], style: null });
    byName.get(name).clips.push(clip);
    return byName.get(name);
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  const styled = [...byName.values()]
    .filter((group) => group !== byName.get(null))
    .sort((a, b) => b.clips.length - a.clips.length)
    .slice(0, MAX_STYLED)
    .sort((a, b) => compare(a.name, b.name));
  styled.forEach((group, style) => (group.style = style));
  const grey = clips.filter((clip) => groupOf[clip.index].style === null);
  const name = byName.size - styled.length > 1 ? "All others" : groupOf[grey[0]?.index]?.name;
  return {
    groupOf,
    legend: grey.length ? [...styled, { name, clips: grey, style: null }] : styled,
  };
}

/** How many characters of whole parent folders one field of every clip starts with. */
function sharedLength(field) {
  let shared = clips[0][field].replace(/[^/]*$/, "");
  for (const clip of clips) {
    while (!clip[field].startsWith(shared)) shared = shared.slice(0, -1).replace(/[^/]*$/, "");
  }
  return shared.length;
}

const [folderStart, fileStart] = [sharedLength("folder"), sharedLength("path")];
const colorings = {
  Folder: groupClips((clip) => clip.folder.slice(folderStart) || "."),
  File: groupClips((clip) => clip.path.slice(fileStart)),
  Label: groupClips((clip) => clip.label, "No label"),
  Cluster: groupClips((clip) => `Cluster ${clip.cluster}`),
};
if (clips.every((clip) => clip.label === null)) delete colorings.Label;
if (new Set(clips.map((clip) => clip.path)).size === clips.length) delete colorings.File;

const telling = (by) =>
  colorings[by]?.legend.length > 1 && colorings[by].legend.length <= MAX_STYLED;
const firstColoring = ["Label", "Folder", "File"].find(telling) ?? "Cluster";
const groupOf = (clip, by = state.coloring) => colorings[by].groupOf[clip.index];
const colorOf = ({ style }) => (style === null ? paint.faint : paint.groups[style % COLOR_COUNT]);
const shapeOf = ({ style }) => Math.floor(style / COLOR_COUNT);

function makeMarker(group) {
  const marker = makeSvg("path", { d: SHAPES[shapeOf(group)], fill: colorOf(group) });
  marker.setAttribute("viewBox", "-1.25 -1.25 2.5 2.5");
  marker.classList.add("marker");
  return marker;
}

function makeChip(group) {
  const shine = () => update({ spotlight: new Set(group.clips) });
  const rest = () => update({ spotlight: null });
  const handlers = {
    onclick: () => toggleSelection(group.clips.filter(isMatch)),
    onpointerenter: shine,
    onpointerleave: rest,
    onfocus: (event) => event.target.matches(":focus-visible") && shine(),
    onblur: rest,
  };
  const count = make("small", {}, formatCount(group.clips.length));
  const title = `Select ${group.name}`;
  return make(
    "button.chip",
    { title, ...handlers },
    makeMarker(group),
    makeName(group.name),
    count,
  );
}

watch(["coloring", "theme"], () => {
  byId("legend").replaceChildren(...colorings[state.coloring].legend.map(makeChip));
});

watch(["coloring", "theme", "selection", "matches"], () => {
  colorings[state.coloring].legend.forEach((group, place) => {
    const pressed = allSelected(group.clips.filter(isMatch));
    byId("legend").children[place].setAttribute("aria-pressed", pressed);
  });
});
