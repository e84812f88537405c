// The heatmap: which pair is where, and what pointing, clicking and the keys do there.

class Heatmap {
  constructor() {
    Object.assign(this, { cells: null, cursor: null });
    this.viewport = new Viewport(byId("heatmap"), this);
    const looks = ["current", "hovered", "spotlight", "matches", "selection", "coloring", "theme"];
    watch(looks, this.viewport.redraw);
    watch(["current"], () => state.current && this.follow(state.current, state.partner));

    const [far, ramp, close] = byId("scale").children;
    [close.textContent, far.textContent] = data.heatmap.range.map((value) =>
      formatNumber(value, 2),
    );
    far.append("+");
    ramp.style.background = `linear-gradient(to top, ${RAMP.map((color) => `rgb(${color})`)})`;
  }

  /** The part of the canvas that cells may fill: the rest is for the margins and the tools. */
  room() {
    const { width, height } = this.viewport;
    const [x, y] = [clamp(width * 0.27, 100, 240), clamp(height * 0.22, 88, 170)];
    return { x, y, width: width - x - TOOLS_WIDTH - 6, height: height - y - 12 };
  }

  frame() {
    const { x, y, width, height } = this.room();
    const side = Math.min(width, height);
    return { x: x + (width - side) / 2.6, y: y + (height - side) / 2, width: side, height: side };
  }

  maxZoom() {
    return Math.max(2, (clips.length * 72) / Math.max(this.frame().width, 1));
  }

  /** The corner and size of the cells, the area that they fill, and the ranges of them in view. */
  grid() {
    const { x, y, width: side } = this.viewport.square();
    const [room, cell] = [this.room(), side / clips.length];
    const area = boxBetween(
      { x: Math.max(x, room.x), y: Math.max(y, room.y) },
      { x: Math.min(x + side, room.x + room.width), y: Math.min(y + side, room.y + room.height) },
    );
    const grid = { x, y, cell, area };
    return { ...grid, ...this.rangesIn(area, grid) };
  }

  rangesIn(box, { x, y, cell }) {
    const range = (start, length) =>
      [Math.floor(start / cell), Math.ceil((start + length) / cell)].map((n) =>
        clamp(n, 0, clips.length),
      );
    return { rows: range(box.y - y, box.height), columns: range(box.x - x, box.width) };
  }

  draw(context) {
    this.cells ??= renderCells();
    const grid = this.grid();
    const { x, y, width, height } = grid.area;
    clipped(context, x, y, width, height, () => {
      paintCells(context, this.cells, grid);
      paintMarks(context, grid);
    });
    for (const margin of marginsOf(grid)) paintMargin(context, margin, this.viewport);
    return false;
  }

  /** The row's clip and the column's; one on the diagonal or in a margin; none if filtered out. */
  clipsAt(x, y) {
    const { area, cell, ...corner } = this.grid();
    if (x > area.x + area.width || y > area.y + area.height) return [];
    const row = y >= area.y && heatmapOrder[Math.floor((y - corner.y) / cell)];
    const column = x >= area.x && heatmapOrder[Math.floor((x - corner.x) / cell)];
    const some = [...new Set([row, column])].filter(Boolean);
    return some.every(isMatch) ? some : [];
  }

  point(x, y) {
    const some = this.clipsAt(x, y);
    if (!some.length) return stopHovering();
    hover(some);
    tooltip.show(some, ...this.viewport.inWindow(x, y), 24);
  }

  click(x, y, selecting) {
    this.choose(this.clipsAt(x, y), selecting);
  }

  choose(some, selecting) {
    if (selecting) toggleSelection(some);
    else openClip(some[0] ?? null, some[1]);
  }

  selectBox(box) {
    const grid = this.grid();
    const { area } = grid;
    const inside = (x, y) => ({
      x: clamp(x, area.x, area.x + area.width),
      y: clamp(y, area.y, area.y + area.height),
    });
    const part = boxBetween(inside(box.x, box.y), inside(box.x + box.width, box.y + box.height));
    if (!part.width || !part.height) return;
    const { rows, columns } = this.rangesIn(part, grid);
    select([...heatmapOrder.slice(...rows), ...heatmapOrder.slice(...columns)].filter(isMatch));
  }

  /** Put the cursor on a clip that was opened, and bring it into view if it was opened elsewhere. */
  follow(clip, partner) {
    this.cursor = [clip, partner ?? clip];
    if (!this.viewport.width || document.activeElement === this.viewport.canvas) return;
    const { u, v } = this.cursorPlace();
    this.viewport.reveal(u, v);
  }

  cursorPlace() {
    const [v, u] = (this.cursor ?? []).map(({ row }) => (row + 0.5) / clips.length);
    return this.cursor && { u, v };
  }

  step(dx, dy) {
    const shown = heatmapOrder.filter(isMatch);
    if (!shown.length) return;
    const beside = (clip, by) => shown[clamp(shown.indexOf(clip) + by, 0, shown.length - 1)];
    this.cursor = this.cursor?.every(isMatch)
      ? [beside(this.cursor[0], dy), beside(this.cursor[1], dx)]
      : [shown[0], shown[0]];
    const [some, { u, v }] = [[...new Set(this.cursor)], this.cursorPlace()];
    hover(some);
    tooltip.show(some, ...this.viewport.reveal(u, v), 44);
    speak(
      `${some.map((clip) => clip.file).join(" and ")}, distance ${formatDistance(...this.cursor)}`,
    );
  }

  confirm(selecting) {
    if (this.cursor?.every(isMatch)) this.choose([...new Set(this.cursor)], selecting);
  }
}
