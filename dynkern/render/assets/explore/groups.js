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

/** Groups in natural order of name. The largest get a style each; any others are grey, and last. */
function groupClips(nameOf, missing = "") {
  const byName = new Map();
  const groupOf = clips.map((clip) => {
    const name = nameOf(clip);
    if (!byName.has(name)) byName.set(name, { name: name ?? missing, clips: [], style: null });
    byName.get(name).clips.push(clip);
    return byName.get(name);
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  const inOrder = (groups) => groups.sort((a, b) => compare(a.name, b.name));
  const largest = [...byName.values()]
    .filter((group) => group !== byName.get(null))
    .sort((a, b) => b.clips.length - a.clips.length);
  const styled = inOrder(largest.slice(0, MAX_STYLED));
  styled.forEach((group, style) => (group.style = style));
  const grey = inOrder([...byName.values()].filter((group) => group.style === null));
  const legend = [...styled, ...grey];
  return { groupOf, legend, names: legend.map(({ name }) => name) };
}

const folderStart = sharedLength(clips.map((clip) => clip.folder));
const colorings = {
  Folder: groupClips((clip) => clip.folder.slice(folderStart) || "."),
  File: groupClips((clip) => clip.shortPath),
  Label: groupClips((clip) => clip.label, "No label"),
  Cluster: groupClips((clip) => `Cluster ${clip.cluster}`),
};
if (clips.every((clip) => clip.label === null)) delete colorings.Label;
if (new Set(clips.map((clip) => clip.source)).size === clips.length) delete colorings.File;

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
