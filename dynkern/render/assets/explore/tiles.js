// Which clips get a thumbnail on the map, and where, so that no two overlap.

const TILE_GAP = 7;
const CROWDED_GAP = 14; // lets the dots show between thumbnails
const MAX_COVER = 0.36; // the share of the map that thumbnails may fill by moving aside

/** Offsets, in tiles, that a thumbnail tries in turn when its own place is taken. */
const STEPS = Array.from({ length: 29 }, (_, step) => (step - 14) / 3);
const NUDGES = STEPS.flatMap((x) => STEPS.map((y) => [x, y])).sort(
  (a, b) => Math.hypot(a[0] * data.aspect, a[1]) - Math.hypot(b[0] * data.aspect, b[1]),
);

/** Large for a few clips and small for many, growing as the map is zoomed. */
function tileSize({ width, height, camera }) {
  const roomy = Math.sqrt((width * height * MAX_COVER * 0.7) / clips.length);
  const smallest = Math.min(48, width / 11);
  const side = Math.min(84, width / 6, Math.max(roomy, smallest) * camera.zoom ** 0.22);
  const shape = Math.sqrt(data.aspect);
  return { width: Math.round(side * shape), height: Math.round(side / shape) };
}

/** Tiles that are added one at a time, each only where it touches no other. */
class Tiling {
  constructor(size, bounds) {
    Object.assign(this, { size, bounds, tiles: [] });
  }

  add(spot, dx, dy, gap = TILE_GAP) {
    const { width, height } = this.size;
    const center = { x: spot.x + dx, y: spot.y + dy };
    const touches = ({ center: { x, y } }) =>
      Math.abs(x - center.x) < width + gap - 0.01 && Math.abs(y - center.y) < height + gap - 0.01;
    if (((dx || dy) && !contains(this.bounds, center)) || this.tiles.some(touches)) return false;
    this.tiles.push({ spot, dx, dy, center, width, height, beneath: 0 });
    return true;
  }

  addNear(spot, dx = 0, dy = 0) {
    const [across, down] = [this.size.width + TILE_GAP, this.size.height + TILE_GAP];
    return NUDGES.some(([x, y]) => this.add(spot, dx + x * across, dy + y * down));
  }

  /** Tiles for all, pushed apart as little as will do, so that they keep their arrangement. */
  spread(spots) {
    const sorted = [...spots].sort((a, b) => a.clip.index - b.clip.index); // a click moves nothing
    const centers = pushApart(sorted, this.size, this.bounds);
    const offset = (place) => [
      centers[place].x - sorted[place].x,
      centers[place].y - sorted[place].y,
    ];
    const blocked = [...sorted.keys()].filter(
      (place) => !this.add(sorted[place], ...offset(place)),
    );
    for (const place of blocked) this.addNear(sorted[place], ...offset(place));
  }

  /** On each tile, count the clips that it hides, and mark them as covered. */
  countHidden(spots) {
    const { width, height } = this.size;
    const tiled = new Set(this.tiles.map((tile) => tile.spot));
    for (const spot of spots) {
      const covers = ({ center: { x, y } }) =>
        Math.abs(x - spot.x) <= width / 2 && Math.abs(y - spot.y) <= height / 2;
      const tile = !tiled.has(spot) && this.tiles.find(covers);
      spot.covered = Boolean(tile);
      if (tile) tile.beneath += 1;
    }
  }
}

function pushApart(spots, { width, height }, bounds) {
  const [across, down] = [width + TILE_GAP + 3, height + TILE_GAP + 3];
  // Copies share a point, so each starts a hair away in a direction of its own.
  const centers = spots.map(({ x, y, clip }) => ({
    x: x + 0.01 * Math.cos(2.4 * clip.index),
    y: y + 0.01 * Math.sin(2.4 * clip.index),
  }));
  for (let round = 1; round <= 120; round++) {
    const growth = Math.min(1, round / 50); // tiles that swell slowly do not swap sides
    for (let i = 0; i < centers.length; i++) {
      const a = centers[i];
      for (let j = 0; j < i; j++) {
        const b = centers[j];
        const dx = a.x - b.x;
        const dy = a.y - b.y;
        const apart = Math.max(Math.abs(dx) / across, Math.abs(dy) / down) / growth;
        if (apart >= 1 || apart === 0) continue;
        const push = (1 / apart - 1) / 2;
        [a.x, a.y, b.x, b.y] = [a.x + dx * push, a.y + dy * push, b.x - dx * push, b.y - dy * push];
      }
      // Each has a wall of its own, or those pressed against one would stay in single file.
      const inset = 1e-3 + ((i * 0.618) % 1) * 2;
      a.x = clamp(a.x, bounds.x + inset, bounds.x + bounds.width - inset);
      a.y = clamp(a.y, bounds.y + inset, bounds.y + bounds.height - inset);
    }
  }
  return centers;
}

/**
 * A Map from clip to tile, for `spots` ({clip, x, y}) that come most deserving first. With room,
 * all get a tile. In a crowd, the first `pinned` move aside to get one, and the rest get one only
 * where they lie. `before` is the last answer.
 */
function placeTiles(spots, pinned, viewport, before) {
  const size = tileSize(viewport);
  const room = Math.floor(
    (viewport.width * viewport.height * MAX_COVER) / (size.width * size.height),
  );
  const { x, y, width, height } = viewport.square();
  const tiling = new Tiling(size, { x: x - 6, y: y - 6, width: width + 12, height: height + 12 });
  if (spots.length <= room || viewport.camera.zoom >= viewport.owner.maxZoom()) {
    tiling.spread(spots.slice(0, room));
  } else {
    const last = before.get(spots[0].clip); // a clip must not jump from under a click
    spots.forEach((spot, rank) => {
      if (rank >= pinned) tiling.add(spot, 0, 0, CROWDED_GAP);
      else if (rank === 0 && last) tiling.addNear(spot, last.dx, last.dy);
      else tiling.addNear(spot);
    });
  }
  tiling.countHidden(spots);
  return new Map(tiling.tiles.map((tile) => [tile.spot.clip, tile]));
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
