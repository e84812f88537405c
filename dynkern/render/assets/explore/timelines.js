// Two files as timelines, one over the other, with a band between each stretch that they share.

// Heights in a picture that is 100 wide and 100 high, and is stretched to its box.
const BEST_TRACK = { y: 6, height: 20 };
const COPY_TRACK = { y: 74, height: 20 };

/** How far along its file a time is, from 0 to 100. */
const along = ({ start, end }, time) => clamp((100 * (time - start)) / (end - start) || 0, 0, 100);

function makeStretch(kind, file, track, start, end) {
  const x = along(file, start);
  const width = Math.max(along(file, end) - x, 0.3);
  return makeShape("rect", { class: kind, x, width, ...track });
}

function makeBand(best, copy, { start, end, bestStart, bestEnd }) {
  const [top, bottom] = [BEST_TRACK.y + BEST_TRACK.height, COPY_TRACK.y];
  const corners = [
    [along(best, bestStart), top],
    [along(best, bestEnd), top],
    [along(copy, end), bottom],
    [along(copy, start), bottom],
  ];
  return makeShape("polygon", { class: "band", points: corners.join(" ") });
}

function drawTimelines(picture, best, copy) {
  const rest = copy.relation === "overlap" ? "own" : "rest";
  const passages = { y: COPY_TRACK.y + COPY_TRACK.height + 2, height: 4 };
  picture.replaceChildren(
    makeStretch("rest", best, BEST_TRACK, best.start, best.end),
    makeStretch(rest, copy, COPY_TRACK, copy.start, copy.end),
    ...copy.shared.flatMap((stretch) => [
      makeBand(best, copy, stretch),
      makeStretch("shared", best, BEST_TRACK, stretch.bestStart, stretch.bestEnd),
      makeStretch("shared", copy, COPY_TRACK, stretch.start, stretch.end),
    ]),
    ...copy.passages.map(({ start, end }) => makeStretch("passage", copy, passages, start, end)),
    makeShape("polyline", { class: "playhead" }),
  );
}

/** Draw a line through a moment of the copy, and through the best's if it has that footage. */
function movePlayhead(picture, best, copy, { time, bestTime }) {
  const through = (x, { y, height }) => [x, y, x, y + height];
  const above = bestTime === null ? [] : through(along(best, bestTime), BEST_TRACK);
  const points = [...above, ...through(along(copy, time), COPY_TRACK)];
  picture.querySelector(".playhead").setAttribute("points", points.join(" "));
}
