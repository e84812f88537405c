// The heatmap's two margins: group colours, the selection, thumbnails and names.

const STRIP = 7; // the band of group colours
const NAMED_CELL = 13; // cells this large have room for a name
const PICTURED_MARGIN = 130; // a shallower margin keeps all its room for the names

/**
 * The left margin and the top one. Each has the `range` of rows in view, its `depth` in pixels, and
 * `boxOf(row, count, out, thickness)`: the box beside those rows, `out` pixels from the cells.
 */
function marginsOf({ x, y, cell, rows, columns, area }) {
  const left = {
    bounds: { x: 0, y: area.y, width: area.x, height: area.height },
    range: rows,
    depth: area.x,
    boxOf: (row, count, out, width) => {
      return { x: area.x - out - width, y: y + row * cell, width, height: count * cell };
    },
  };
  const top = {
    bounds: { x: area.x, y: 0, width: area.width, height: area.y },
    range: columns,
    depth: area.y,
    boxOf: (row, count, out, height) => {
      return { x: x + row * cell, y: area.y - out - height, width: count * cell, height };
    },
  };
  return [
    { ...left, cell, upright: false },
    { ...top, cell, upright: true },
  ];
}

function paintMargin(context, margin, viewport) {
  const { bounds, cell, depth } = margin;
  const pictured = hasPictures && cell >= NAMED_CELL && depth >= PICTURED_MARGIN;
  const picture = pictured ? Math.min(cell * 1.3, 30) : 0;
  clipped(context, bounds.x, bounds.y, bounds.width, bounds.height, () => {
    paintStrips(context, margin);
    if (pictured) paintThumbnails(context, margin, picture, viewport);
    paintNames(context, margin, STRIP + picture + 10);
  });
}

function paintStrips(context, { range, boxOf }) {
  const fill = (color, box) => {
    context.fillStyle = color;
    context.fillRect(box.x, box.y, Math.max(box.width, 1), Math.max(box.height, 1));
  };
  for (const { value, row, count } of runsOf(range, groupOf)) {
    fill(colorOf(value), boxOf(row, count, 4, STRIP));
  }
  for (const { row, count } of runsWhere(range, (clip) => state.selection.has(clip))) {
    fill(paint.ink, boxOf(row, count, 0.5, 3));
  }
}

function paintThumbnails(context, { range, boxOf, cell }, size, viewport) {
  const inset = (1 - Math.min(cell - 1, size * 1.5) / cell) / 2;
  for (const clip of heatmapOrder.slice(...range)) {
    const image = thumbnails.get(clip, viewport);
    const box = boxOf(clip.row + inset, 1 - 2 * inset, STRIP + 6, size);
    if (image) drawCovering(context, image, box);
  }
}

function marginName({ file, start }) {
  const stem = file.replace(/(.)\.\w{2,4}$/, "$1");
  return colorings.File ? `${stem} ${formatTime(start)}` : stem;
}

/** Name each clip if there is room, and else each cluster. The top margin's names read upwards. */
function paintNames(context, { bounds, range, boxOf, cell, depth, upright }, out) {
  setFont(context, "11px", upright ? "left" : "right");
  const byClip = cell >= NAMED_CELL;
  const [along, length] = upright ? ["x", "width"] : ["y", "height"];
  const marked = [state.current, state.partner, ...state.hovered];
  const named = (clip) => (byClip ? clip : groupOf(clip, "Cluster"));
  for (const { value, row, count } of runsOf(range, named)) {
    const box = boxOf(row, count, out, 0);
    const from = Math.max(box[along], bounds[along]);
    const to = Math.min(box[along] + box[length], bounds[along] + bounds[length]);
    if (to - from < NAMED_CELL - 1) continue;
    const { x, y } = { ...box, [along]: (from + to) / 2 };
    context.save();
    context.translate(x, y);
    if (upright) context.rotate(-Math.PI / 2);
    context.fillStyle = marked.includes(value) ? paint.ink : paint.muted;
    const name = byClip ? marginName(value) : value.name;
    context.fillText(shortened(context, name, depth - out - 4), 0, 0);
    context.restore();
  }
}

const marginNames = clips.map(marginName);
const shortNames = new Map(); // by width and name, since the margins are painted for every frame

function shortened(context, name, width) {
  const key = `${Math.floor(width)} ${name}`;
  if (!shortNames.has(key)) shortNames.set(key, shortenName(context, name, marginNames, width));
  return shortNames.get(key);
}
