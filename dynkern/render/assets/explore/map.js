// The map: where each clip is, and what pointing, clicking and the keys do there.

const MORPH_MS = 650;
const MAX_PINNED = 16;
const REACH = 14; // pixels from a dot that still count as on it

class ClipMap {
  constructor() {
    this.spots = clips.map((clip) => ({ clip, u: 0.5, v: 0.5, x: 0, y: 0 }));
    // A fixed shuffle, so that the thumbnails of a crowd are a fair sample of it.
    const lot = ({ clip }) => (clip.index * 0.6180339887) % 1;
    this.shuffled = [...this.spots].sort((a, b) => lot(a) - lot(b));
    Object.assign(this, { visible: [], tiles: new Map(), cursor: null, morph: null, drawn: 0 });
    this.viewport = new Viewport(byId("map"), this);
    this.setLayout();

    const looks = ["current", "hovered", "spotlight", "matches", "selection", "coloring", "theme"];
    watch([...looks, "featured", "showTiles", "playTiles"], this.viewport.redraw);
    watch(["layout"], () => this.setLayout());
    watch(["current"], () => state.current && this.viewport.width && this.reveal(state.current));
    setInterval(() => state.playTiles && this.viewport.redraw(), 100);
  }

  setLayout() {
    this.points = data.layouts.find(({ name }) => name === state.layout).points;
    const from = this.spots.map(({ u, v }) => [u, v]);
    const smoothly = this.drawn && !reducedMotion.matches;
    this.morph = { from, start: smoothly ? performance.now() : -Infinity };
    this.viewport.moveTo(AT_REST, smoothly);
  }

  frame() {
    const { width, height } = this.viewport;
    const tile = tileSize({ width, height, camera: AT_REST });
    const [x, y] = [tile.width / 2 + 20, tile.height / 2 + 16];
    return { x, y, width: width - 2 * x - TOOLS_WIDTH + 10, height: height - 2 * y };
  }

  maxZoom() {
    return 4096; // LLE can fold a whole cluster into a speck
  }

  /** Where a clip is in the unit square, with the layout's second axis upwards. */
  placeOf(clip) {
    const [x, y] = this.points[clip.index];
    return { u: x, v: 1 - y };
  }

  draw(context, now) {
    if (this.morph) this.advance(ease((now - this.morph.start) / MORPH_MS));
    const { viewport, tiles: before } = this;
    const { x, y, width, height } = viewport.square();
    for (const spot of this.spots) {
      spot.x = x + spot.u * width;
      spot.y = y + spot.v * height;
      spot.covered = false;
    }
    const view = { x: -50, y: -40, width: viewport.width + 100, height: viewport.height + 80 };
    this.visible = this.shuffled.filter((spot) => contains(view, spot));
    this.tiles = state.showTiles ? this.chooseTiles(view) : new Map();
    const moving = settleTiles(this.tiles, before, Math.min(now - this.drawn, 50));
    this.drawn = now;
    paintMap(context, this, now);
    return moving || this.morph !== null;
  }

  advance(share) {
    this.spots.forEach((spot, index) => {
      const [[u, v], to] = [this.morph.from[index], this.placeOf(spot.clip)];
      [spot.u, spot.v] = [mix(u, to.u, share), mix(v, to.v, share)];
    });
    if (share === 1) this.morph = null;
  }

  /** The clips in front come first, then those that have a tile and can keep it. */
  chooseTiles(view) {
    const eligible = (spot) => spot.clip.thumbnail && isMatch(spot.clip) && contains(view, spot);
    const spotOf = (clip) => this.spots[clip.index];
    const pinned = inFront().map(spotOf).filter(eligible).slice(0, MAX_PINNED);
    const rest = [...this.tiles.keys()].map(spotOf).concat(this.visible);
    const queue = new Set([...pinned, ...rest.filter(eligible)]);
    return placeTiles([...queue], pinned.length, this.viewport, this.tiles);
  }

  clipAt(x, y) {
    for (const [clip, tile] of this.tiles) if (contains(tile, { x, y })) return clip;
    const near = least(this.visible, (spot) =>
      isMatch(spot.clip) ? pixelsApart(spot, { x, y }) : Infinity,
    );
    return near && pixelsApart(near, { x, y }) <= REACH ? near.clip : null;
  }

  /** The middle of a clip's thumbnail if it has one, else its dot. */
  centerOf(clip) {
    return this.tiles.get(clip)?.center ?? this.spots[clip.index];
  }

  clearance(clip) {
    return (this.tiles.get(clip)?.width ?? 12) / 2 + 12;
  }

  point(x, y) {
    const clip = this.clipAt(x, y);
    if (!clip) return stopHovering();
    const center = this.centerOf(clip);
    hover([clip]);
    tooltip.show([clip], ...this.viewport.inWindow(center.x, center.y), this.clearance(clip));
  }

  click(x, y, selecting) {
    const clip = this.clipAt(x, y);
    this.cursor = clip ?? this.cursor;
    if (!selecting) openClip(clip);
    else if (clip) toggleSelection([clip]);
  }

  selectBox(box) {
    select(clips.filter((clip) => isMatch(clip) && contains(box, this.centerOf(clip))));
  }

  reveal(clip) {
    const { u, v } = this.placeOf(clip);
    this.cursor = clip;
    return this.viewport.reveal(u, v);
  }

  /** Move the keyboard's cursor to the nearest clip in a direction, favouring straight ahead. */
  step(dx, dy) {
    const from = this.cursor && isMatch(this.cursor) && this.centerOf(this.cursor);
    const middle = { x: this.viewport.width / 2, y: this.viewport.height / 2 };
    const cost = (clip) => {
      const to = this.centerOf(clip);
      if (!from) return pixelsApart(to, middle);
      const [x, y] = [to.x - from.x, to.y - from.y];
      const ahead = x * dx + y * dy;
      return ahead > 0 ? ahead + 2.5 * Math.abs(x * dy - y * dx) : Infinity;
    };
    const clip = least(clips.filter(isMatch), cost) ?? (from && this.cursor);
    if (!clip) return;
    const [x, y] = this.reveal(clip);
    const tile = this.tiles.get(clip) ?? { dx: 0, dy: 0 };
    hover([clip]);
    tooltip.show([clip], x + tile.dx, y + tile.dy, this.clearance(clip));
    speak(`${clip.file}, ${clip.time}, ${groupOf(clip).name}`);
  }

  cursorPlace() {
    return this.cursor && this.placeOf(this.cursor);
  }

  confirm(selecting) {
    if (!this.cursor || !isMatch(this.cursor)) return;
    if (selecting) toggleSelection([this.cursor]);
    else openClip(this.cursor);
  }
}

/** The item of least finite cost, or null. */
function least(items, cost) {
  let [best, lowest] = [null, Infinity];
  for (const item of items) {
    const value = cost(item);
    if (value < lowest) [best, lowest] = [item, value];
  }
  return best;
}
