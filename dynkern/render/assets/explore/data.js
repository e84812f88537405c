// The collection, as dynkern/render/page.py wrote it.

const clips = data.clips;
const hasPictures = clips.some((clip) => clip.thumbnail);
const hasPreviews = clips.some((clip) => clip.preview);

const formatSpan = (start, end) => `${formatTime(start)}–${formatTime(end)}`;

// Each group of duplicates is a list of files, the best first.
const duplicates = data.duplicates;
const duplicateFiles = duplicates.flat();
const copyFiles = duplicates.flatMap((group) => group.slice(1));
duplicates.forEach((group, place) => {
  for (const file of group) Object.assign(file, { group, groupNumber: place + 1, clips: [] });
});

/** For each path, its file's name, with as many of its folders as it takes to tell it apart. */
function distinctEndings(paths) {
  const endings = new Map();
  for (let depth = 1, open = [...new Set(paths)]; open.length; depth++) {
    const counts = new Map();
    for (const path of open) {
      const ending = path
        .replace(/(.)\/+$/, "$1")
        .split("/")
        .slice(-depth)
        .join("/");
      endings.set(path, ending);
      counts.set(ending, (counts.get(ending) ?? 0) + 1);
    }
    open = open.filter((path) => counts.get(endings.get(path)) > 1 && depth < path.length);
  }
  return endings;
}

const fileNameOf = distinctEndings(clips.map((clip) => clip.path));
const fileNames = [...fileNameOf.values()];
const labelNames = [...new Set(clips.map((clip) => clip.label ?? ""))];

const duplicateOf = new Map(duplicateFiles.map((file) => [file.source, file]));
clips.forEach((clip, index) => {
  clip.index = index;
  clip.file = fileNameOf.get(clip.path);
  clip.time = clip.end > clip.start ? formatSpan(clip.start, clip.end) : ""; // a bare vector has none
  clip.neighbors = data.neighbors[index].map((other) => clips[other]);
  clip.duplicate = duplicateOf.get(clip.source);
  clip.duplicate?.clips.push(clip);
});

/** How many characters of whole parent folders all these paths start with. */
function sharedLength(paths) {
  let shared = paths[0].replace(/[^/]*\/?$/, "");
  for (const path of paths) {
    while (!path.startsWith(shared)) shared = shared.slice(0, -1).replace(/[^/]*$/, "");
  }
  return shared.length;
}

const clipsAndFiles = [...clips, ...duplicateFiles];
// Each copy has an `other`: the file that it was compared with, which is its keep or the best.
const withPaths = [...clipsAndFiles, ...copyFiles.map((copy) => copy.other)];
const pathStart = sharedLength(withPaths.map(({ path }) => path));
for (const item of withPaths) item.shortPath = item.path.slice(pathStart);
const duplicatePaths = duplicateFiles.map((file) => file.shortPath);

const isDisputed = (clip) => clip.predicted !== null && clip.predicted !== clip.label;
const suspects = clips.filter((clip) => clip.suspicion !== null);
suspects.sort((a, b) => b.suspicion - a.suspicion);

const oddest = [...clips].sort((a, b) => (b.score ?? Infinity) - (a.score ?? Infinity) || 0);
oddest.forEach((clip, rank) => (clip.oddRank = rank + 1));

const heatmapOrder = data.order.map((index) => clips[index]);
heatmapOrder.forEach((clip, row) => (clip.row = row));

const DISTANCE_DIGITS = 4; // rounding to three could add 0.5% to the heatmap's own error
const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGITS = Int8Array.from({ length: 128 }, (_, code) =>
  BASE64.indexOf(String.fromCharCode(code)),
);
const { codes: pairCodes } = data.heatmap;

/** Which of the heatmap's levels is the distance between two different clips, given by index. */
function pairCode(i, j) {
  const place = i > j ? i * (i - 1) + 2 * j : j * (j - 1) + 2 * i;
  return 64 * DIGITS[pairCodes.charCodeAt(place)] + DIGITS[pairCodes.charCodeAt(place + 1)];
}

/** The true distance where one clip is among the other's nearest, else the heatmap's, with "≈". */
function formatDistance(a, b) {
  if (a === b) return "0";
  for (const [clip, other] of [
    [a, b],
    [b, a],
  ]) {
    const rank = clip.neighbors.indexOf(other);
    if (rank >= 0) return formatNumber(data.neighborDistances[clip.index][rank], DISTANCE_DIGITS);
  }
  const level = data.heatmap.levels[pairCode(a.index, b.index)] ?? null;
  return `${level === null ? "" : "≈"}${formatNumber(level, DISTANCE_DIGITS)}`;
}
