// Two files as timelines, one over the other, with a band between each stretch that they share.

// Heights in a picture that is 100 wide and 100 high, and is stretched to its box.
const BEST_TRACK = { y: 6, height: 20 };
const COPY_TRACK = { y: 74, height: 20 };
const ABOVE_BEST = { y: 0, height: 4 };
const BELOW_COPY = { y: 96, height: 4 };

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
  const markPassage = ({ start, end, bestStart, bestEnd }) =>
    start === null
      ? makeStretch("passage", best, ABOVE_BEST, bestStart, bestEnd)
      : makeStretch("passage", copy, BELOW_COPY, start, end);
  picture.replaceChildren(
    makeStretch("rest", best, BEST_TRACK, best.start, best.end),
    makeStretch(rest, copy, COPY_TRACK, copy.start, copy.end),
    ...copy.shared.flatMap((stretch) => [
      makeBand(best, copy, stretch),
      makeStretch("shared", best, BEST_TRACK, stretch.bestStart, stretch.bestEnd),
      makeStretch("shared", copy, COPY_TRACK, stretch.start, stretch.end),
    ]),
    ...copy.passages.map(markPassage),
    makeShape("polyline", { class: "playhead" }),
  );
}

/** Draw a line through a moment, in each of the two files that has that footage. */
function movePlayhead(picture, best, copy, { time, bestTime }) {
  const through = (x, { y, height }) => [x, y, x, y + height];
  const above = bestTime === null ? [] : through(along(best, bestTime), BEST_TRACK);
  const below = time === null ? [] : through(along(copy, time), COPY_TRACK);
  picture.querySelector(".playhead").setAttribute("points", [...above, ...below].join(" "));
}
