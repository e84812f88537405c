// Which clips get a thumbnail on the map, and where, so that no two overlap.

const TILE_GAP = 7;
const CROWDED_GAP = 18; // lets the dots show between thumbnails
const MAX_COVER = 0.36; // the share of the map that may be filled by moving thumbnails aside

/** Offsets, in tiles, that a thumbnail tries in turn when its own spot is taken. */
const NUDGES = Array.from({ length: 29 * 29 }, (_, n) => [((n % 29) - 14) / 3, (Math.floor(n / 29) - 14) / 3])
  .filter((nudge) => Math.hypot(...nudge) < 4.7)
  .sort((a, b) => Math.hypot(a[0] * data.aspect, a[1]) - Math.hypot(b[0] * data.aspect, b[1]));

/** Large for a few clips and small for many, growing as the map is zoomed. */
function tileSize({ width, height, camera }) {
  const roomy = Math.sqrt((width * height * MAX_COVER * 0.62) / clips.length);
  const largest = Math.min(84, width / 6.5);
  const side = Math.min(largest, Math.max(roomy, Math.min(46, width / 10)) * camera.zoom ** 0.22);
  const shape = Math.sqrt(data.aspect);
  return { width: Math.round(side * shape), height: Math.round(side / shape) };
}

/**
 * Give tiles to `spots` ({clip, x, y}), which come most deserving first. The first `pinned` always
 * get one, moved aside if need be, and so do all when there is room. A moved tile tries its place
 * in `before` first if it is the very first, so that a clip does not jump from under a click.
 */
function placeTiles(spots, pinned, viewport, before) {
  const { width, height } = tileSize(viewport);
  const room = Math.floor((viewport.width * viewport.height * MAX_COVER) / (width * height));
  const spread = spots.length <= room || viewport.camera.zoom >= viewport.owner.maxZoom();
  const tiles = new Map();
  const placed = [];

  const blocker = (x, y, gap) =>
    placed.find((tile) => Math.abs(tile.cx - x) < width + gap && Math.abs(tile.cy - y) < height + gap);
  const inView = (x, y) =>
    x > width / 2 && x < viewport.width - width / 2 - TOOLS_WIDTH && y > height / 2 && y < viewport.height - height / 2;

  function place(spot, dx, dy, gap) {
    const [cx, cy] = [spot.x + dx, spot.y + dy];
    if (((dx || dy) && !inView(cx, cy)) || blocker(cx, cy, gap)) return false;
    placed.push({ spot, dx, dy, cx, cy, width, height, beneath: 0 });
    tiles.set(spot.clip, placed.at(-1));
    return true;
  }

  const [stepX, stepY] = [width + TILE_GAP + 0.1, height + TILE_GAP + 0.1];
  const nudge = (spot) => NUDGES.some(([x, y]) => place(spot, x * stepX, y * stepY, TILE_GAP));

  spots.slice(0, pinned).forEach((spot, rank) => {
    const last = rank === 0 && before.get(spot.clip);
    if (!last || !place(spot, last.dx, last.dy, TILE_GAP)) nudge(spot);
  });
  const left = spots.slice(pinned).filter((spot) => !place(spot, 0, 0, spread ? TILE_GAP : CROWDED_GAP));
  if (spread) left.slice(0, Math.max(0, room - placed.length)).forEach(nudge);

  for (const { clip, x, y } of left) {
    const cover = !tiles.has(clip) && placed.find((tile) => covers(tile, x, y));
    if (cover) cover.beneath += 1;
  }
  return tiles;
}

const TOOLS_WIDTH = 48;

function covers(tile, x, y) {
  return Math.abs(tile.cx - x) <= tile.width / 2 && Math.abs(tile.cy - y) <= tile.height / 2;
}

/** Let each tile slide from where it was and fade in. True while any is on its way. */
function settleTiles(tiles, before, elapsed) {
  const share = reducedMotion.matches ? 1 : 1 - Math.exp(-elapsed / 60);
  let moving = false;
  for (const [clip, tile] of tiles) {
    const last = before.get(clip)?.shown ?? { dx: tile.dx, dy: tile.dy, alpha: 0 };
    const shown = { dx: mix(last.dx, tile.dx, share), dy: mix(last.dy, tile.dy, share) };
    shown.alpha = mix(last.alpha, 1, share);
    const arrived = Math.hypot(shown.dx - tile.dx, shown.dy - tile.dy) < 0.5 && shown.alpha > 0.98;
    tile.shown = arrived ? { dx: tile.dx, dy: tile.dy, alpha: 1 } : shown;
    tile.x = tile.spot.x + tile.shown.dx - tile.width / 2;
    tile.y = tile.spot.y + tile.shown.dy - tile.height / 2;
    moving ||= !arrived;
  }
  return moving;
}
