// The collection, as dynkern/render/page.py wrote it.

const clips = data.clips;
const hasPictures = clips.some((clip) => clip.thumbnail);
const hasPreviews = clips.some((clip) => clip.preview);

clips.forEach((clip, index) => {
  clip.index = index;
  clip.time = `${formatTime(clip.start)}–${formatTime(clip.end)}`;
  clip.searchable = clip.name.normalize().toLowerCase();
  clip.neighbors = data.neighbors[index].map((other) => clips[other]);
  clip.copies = [];
});

const duplicates = data.duplicates.map((group) => group.map((index) => clips[index]));
for (const group of duplicates) for (const clip of group) clip.copies = group;

const oddest = [...clips].sort((a, b) => (b.score ?? Infinity) - (a.score ?? Infinity) || 0);
oddest.forEach((clip, rank) => (clip.oddRank = rank + 1));

const heatmapOrder = data.order.map((index) => clips[index]);
heatmapOrder.forEach((clip, row) => (clip.row = row));

const pairCodes = atob(data.heatmap.codes);

/** The byte that stands for the distance between two different clips, given by index. */
function pairCode(i, j) {
  return pairCodes.charCodeAt(i > j ? (i * (i - 1)) / 2 + j : (j * (j - 1)) / 2 + i);
}

/** The true distance where one clip is among the other's nearest, else the heatmap's, with "≈". */
function formatDistance(a, b) {
  if (a === b) return "0";
  for (const [clip, other] of [
    [a, b],
    [b, a],
  ]) {
    const rank = clip.neighbors.indexOf(other);
    if (rank >= 0) return formatNumber(data.neighborDistances[clip.index][rank]);
  }
  const level = data.heatmap.levels[pairCode(a.index, b.index)] ?? null;
  return level === null ? formatNumber(null) : `≈${formatNumber(level, 2)}`;
}

/** The clips whose names hold every word of the query, in any case; null for no query. */
function findClips(query) {
  const words = query.normalize().toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return null;
  return new Set(clips.filter((clip) => words.every((word) => clip.searchable.includes(word))));
}
