// Drawing the heatmap: the cells, and the marks on them.

// From close to far. Lightness rises steadily, so it reads without colour vision.
const RAMP = [
  [16, 18, 48],
  [42, 62, 124],
  [44, 120, 152],
  [96, 178, 164],
  [196, 224, 186],
  [251, 247, 226],
];
const MARK = "#ff7a45";
const NUMBERED_CELL = 52;
const CODES = 64 * 64;

/** How far along the ramp a code's distance lies, from 0 to 1. */
function farness(code) {
  const [[low, high], level] = [data.heatmap.range, data.heatmap.levels[code] ?? Infinity];
  return high > low
    ? clamp((level - low) / (high - low), 0, 1)
    : Number(level > low) / 2 + Number(level > 0) / 2;
}

function rampColor(share) {
  const stop = Math.min(Math.floor(share * (RAMP.length - 1)), RAMP.length - 2);
  return RAMP[stop].map((part, n) =>
    mix(part, RAMP[stop + 1][n], share * (RAMP.length - 1) - stop),
  );
}

/** A canvas with one pixel for each pair. */
function renderCells() {
  const { order } = data;
  const size = order.length;
  const bytes = Array.from({ length: CODES + 1 }, (_, code) => [
    ...rampColor(code < CODES ? farness(code) : 0),
    255,
  ]);
  const colors = new Uint32Array(Uint8ClampedArray.from(bytes.flat()).buffer);
  const image = new ImageData(size, size);
  const pixels = new Uint32Array(image.data.buffer);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      pixels[row * size + column] =
        colors[row === column ? CODES : pairCode(order[row], order[column])];
    }
  }
  const canvas = make("canvas", { width: size, height: size });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** The runs of rows in a range that share a value, each as {value, row, count}. */
function runsOf([first, end], valueOf) {
  const runs = [];
  for (let row = first; row < end; row++) {
    const value = valueOf(heatmapOrder[row]);
    if (runs.at(-1)?.value === value) runs.at(-1).count += 1;
    else runs.push({ value, row, count: 1 });
  }
  return runs;
}

const runsWhere = (range, test) => runsOf(range, test).filter((run) => run.value);

function clipped(context, x, y, width, height, draw) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, height);
  context.clip();
  draw();
  context.restore();
}

function paintCells(context, cells, grid) {
  const { x, y, cell, rows, columns, area } = grid;
  const [across, down] = [columns[1] - columns[0], rows[1] - rows[0]];
  context.imageSmoothingEnabled = cell * devicePixelRatio < 1;
  const target = [x + columns[0] * cell, y + rows[0] * cell, across * cell, down * cell];
  context.drawImage(cells, columns[0], rows[0], across, down, ...target);
  if (cell >= NUMBERED_CELL) paintNumbers(context, grid);

  context.fillStyle = `${paint.panel}a0`;
  const dimmed = (clip) => !isLit(clip);
  for (const { row, count } of runsWhere(rows, dimmed)) {
    context.fillRect(area.x, y + row * cell, area.width, count * cell);
  }
  for (const { row, count } of runsWhere(columns, dimmed)) {
    context.fillRect(x + row * cell, area.y, count * cell, area.height);
  }
}

/** Outline the clusters, the open pair with its row and column, and the pair that is pointed at. */
function paintMarks(context, { x, y, cell, area }) {
  Object.assign(context, { strokeStyle: "#fffc", lineWidth: 1 });
  for (const { row, count } of runsOf([0, clips.length], (clip) => clip.cluster)) {
    const side = count * cell;
    if (side > 6) context.strokeRect(x + row * cell, y + row * cell, side, side);
  }

  const thick = Math.max(cell, 2);
  context.strokeStyle = MARK;
  if (state.current) {
    const [top, left] = [state.current.row, (state.partner ?? state.current).row];
    context.strokeRect(area.x - 1, y + top * cell, area.width + 2, thick);
    context.strokeRect(x + left * cell, area.y - 1, thick, area.height + 2);
    paintChosenCell(context, x + (left + 0.5) * cell, y + (top + 0.5) * cell, Math.max(cell, 9));
  }
  if (!state.hovered.length) return;
  const [top, left] = [state.hovered[0].row, state.hovered.at(-1).row];
  context.fillStyle = cell < 6 ? "#fff6" : "#fff2";
  context.fillRect(area.x, y + top * cell, area.width, thick);
  context.fillRect(x + left * cell, area.y, thick, area.height);
  context.lineWidth = 2;
  context.strokeRect(x + left * cell, y + top * cell, thick, thick);
}

/** A frame with a white edge, which shows on any shade and however small the cells are. */
function paintChosenCell(context, x, y, side) {
  for (const style of [
    { strokeStyle: "#fff", lineWidth: 5 },
    { strokeStyle: MARK, lineWidth: 3 },
  ]) {
    Object.assign(context, style).strokeRect(x - side / 2, y - side / 2, side, side);
  }
}

function paintNumbers(context, { x, y, cell, rows, columns }) {
  setFont(context, "11px", "center");
  for (const a of heatmapOrder.slice(...rows)) {
    for (const b of heatmapOrder.slice(...columns)) {
      context.fillStyle = a === b || farness(pairCode(a.index, b.index)) < 0.5 ? "#fff" : "#101230";
      context.fillText(
        formatDistance(a, b),
        x + (b.row + 0.5) * cell,
        y + (a.row + 0.5) * cell,
        cell - 4,
      );
    }
  }
}
