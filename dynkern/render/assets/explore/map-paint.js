// Drawing the map: dots, lines to the neighbours, thumbnails, and marks on top.

const DOT_RADIUS = clamp(16 / clips.length ** 0.22, 2.6, hasPictures ? 4.5 : 5.5);

function paintMap(context, map, now) {
  const { spots, tiles, viewport } = map;
  const radius = Math.min(DOT_RADIUS * viewport.camera.zoom ** 0.15, Math.max(DOT_RADIUS, 5));
  const front = new Set([...state.hovered, ...inFront()].filter(isMatch).reverse()); // topmost last
  const backdrop = inFront().length && !state.spotlight ? 0.65 : 1;
  const dots = map.visible.filter((spot) => !tiles.has(spot.clip) && !spot.covered);
  paintDots(context, dots, radius, backdrop);
  for (const [clip, tile] of tiles) {
    if (!front.has(clip)) paintTile(context, tile, isLit(clip) ? backdrop : 0.12, viewport, now);
  }

  const centerOf = (clip) => {
    const tile = tiles.get(clip);
    return tile ? { x: tile.x + tile.width / 2, y: tile.y + tile.height / 2 } : spots[clip.index];
  };
  for (const clip of state.current?.neighbors.filter(isMatch) ?? []) {
    paintLine(context, centerOf(state.current), centerOf(clip), paint.muted, 1.25);
  }
  for (const clip of front) {
    const tile = tiles.get(clip);
    const ringed = clip === state.current || state.hovered.includes(clip);
    if (tile) {
      if (state.hovered.includes(clip)) paintAnchor(context, tile, centerOf(clip));
      paintTile(context, tile, state.spotlight && !isLit(clip) ? 0.12 : 1, viewport, now);
      if (ringed) paintOutline(context, tile, 4.5, paint.ink, 2);
    } else {
      paintDot(context, groupOf(clip), spots[clip.index], radius + 1.5);
      if (ringed) paintRing(context, spots[clip.index], radius + 5, 2);
    }
  }
}

function paintDots(context, dots, radius, strength) {
  for (const lit of [false, true]) {
    context.globalAlpha = lit ? 0.85 * strength : 0.1;
    for (const spot of dots) {
      if (isLit(spot.clip) === lit) paintDot(context, groupOf(spot.clip), spot, radius);
    }
  }
  context.globalAlpha = 1;
  for (const spot of dots.filter(({ clip }) => state.selection.has(clip))) {
    paintDot(context, groupOf(spot.clip), spot, radius + 1.5, paint.ink);
    paintDot(context, groupOf(spot.clip), spot, radius);
  }
}

/** Show where a thumbnail that was moved aside belongs. */
function paintAnchor(context, { spot }, center) {
  context.setLineDash([3, 3]);
  paintLine(context, spot, center, paint.ink, 1.25);
  context.setLineDash([]);
  paintDot(context, groupOf(spot.clip), spot, 4);
  paintRing(context, spot, 4.5, 1.25);
}

const stamps = new Map();

/** A dot as a small image: stamping thousands is cheaper than filling their paths. */
function makeStamp(shape, fillStyle, scale) {
  const side = 2 * Math.ceil(1.25 * scale);
  const stamp = make("canvas", { width: side, height: side });
  const context = Object.assign(stamp.getContext("2d"), { fillStyle });
  context.setTransform(scale, 0, 0, scale, side / 2, side / 2);
  context.fill(new Path2D(SHAPES[shape]));
  return { stamp, side };
}

function paintDot(context, group, { x, y }, radius, color = colorOf(group)) {
  const { ratio } = paint;
  const [shape, scale] = [shapeOf(group), Math.round(radius * ratio * 4) / 4];
  if (!stamps.has(color)) stamps.set(color, new Map());
  const [ofColor, key] = [stamps.get(color), scale * 4 * SHAPES.length + shape];
  if (!ofColor.has(key)) ofColor.set(key, makeStamp(shape, color, scale));
  const { stamp, side } = ofColor.get(key);
  const [left, top] = [Math.round(x * ratio) - side / 2, Math.round(y * ratio) - side / 2];
  context.drawImage(stamp, left / ratio, top / ratio, side / ratio, side / ratio);
}

function paintLine(context, from, to, strokeStyle, lineWidth) {
  Object.assign(context, { strokeStyle, lineWidth });
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.stroke();
}

function paintRing(context, { x, y }, radius, lineWidth) {
  Object.assign(context, { strokeStyle: paint.ink, lineWidth });
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.stroke();
}

function paintOutline(context, { x, y, width, height }, out, strokeStyle, lineWidth) {
  Object.assign(context, { strokeStyle, lineWidth });
  context.beginPath();
  context.roundRect(x - out, y - out, width + 2 * out, height + 2 * out, 3 + out);
  context.stroke();
}

function paintPill(context, x, y, width, height, fillStyle) {
  context.fillStyle = fillStyle;
  context.beginPath();
  context.roundRect(x, y, width, height, height / 2);
  context.fill();
}

function paintTile(context, tile, strength, viewport, now) {
  const { x, y, width, height, beneath } = tile;
  const { clip } = tile.spot;
  const group = groupOf(clip);
  context.globalAlpha = tile.shown.alpha;
  context.fillStyle = paint.panel;
  context.fillRect(x - 2.5, y - 2.5, width + 5, height + 5);

  context.globalAlpha *= strength;
  const strip = state.playTiles && previews.get(clip, viewport);
  const still = thumbnails.get(clip, viewport);
  const frames = data.previewFrames;
  if (strip) drawCovering(context, strip, tile, Math.floor(now / 100) % frames, frames);
  else if (still) drawCovering(context, still, tile);
  paintOutline(context, tile, 0.25, colorOf(group), 2.5);

  if (colorings[state.coloring].legend.length > COLOR_COUNT) {
    paintPill(context, x + 3, y + 3, 12, 12, paint.panel);
    paintDot(context, group, { x: x + 9, y: y + 9 }, 3.5);
  }
  if (beneath) paintCount(context, `+${beneath}`, x + width - 3, y + height - 16);
  context.globalAlpha = 1;
  if (state.selection.has(clip)) paintTick(context, x + width - 10, y - 5);
}

function paintCount(context, text, right, top) {
  setFont(context, "600 9.5px", "right");
  const width = context.measureText(text).width + 8;
  paintPill(context, right - width, top, width, 13, "#000a");
  context.fillStyle = "#fff";
  context.fillText(text, right - 4, top + 7);
}

function paintTick(context, x, y) {
  paintPill(context, x - 1.5, y - 1.5, 18, 18, paint.panel);
  paintPill(context, x, y, 15, 15, paint.ink);
  Object.assign(context, { strokeStyle: paint.panel, lineWidth: 1.75 });
  context.stroke(new Path2D(`M${x + 4} ${y + 7.7}l2.5 2.5 4.5-5`));
}
