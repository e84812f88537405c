// Two files as timelines, one over the other, with a band between each stretch that they share.

// Heights in a picture that is 100 wide and 100 high, and is stretched to its box.
const OTHER_TRACK = { y: 6, height: 20 };
const COPY_TRACK = { y: 74, height: 20 };
const COPY_SOUND = { y: 86, height: 8 };
const ABOVE_OTHER = { y: 0, height: 4 };
const BELOW_COPY = { y: 96, height: 4 };

/** How far along its file a time is, from 0 to 100. */
const along = ({ start, end }, time) => clamp((100 * (time - start)) / (end - start) || 0, 0, 100);

function makeStretch(kind, file, track, start, end) {
  const x = along(file, start);
  const width = Math.max(along(file, end) - x, 0.3);
  return makeShape("rect", { class: kind, x, width, ...track });
}

function makeBand(other, copy, { start, end, otherStart, otherEnd }) {
  const [top, bottom] = [OTHER_TRACK.y + OTHER_TRACK.height, COPY_TRACK.y];
  const corners = [
    [along(other, otherStart), top],
    [along(other, otherEnd), top],
    [along(copy, end), bottom],
    [along(copy, start), bottom],
  ];
  return makeShape("polygon", { class: "band", points: corners.join(" ") });
}

function drawTimelines(picture, other, copy) {
  const { picture: own, sound } = copy.differences;
  const markPassage = ({ start, end, otherStart, otherEnd }) =>
    start === null
      ? makeStretch("passage", other, ABOVE_OTHER, otherStart, otherEnd)
      : makeStretch("passage", copy, BELOW_COPY, start, end);
  picture.replaceChildren(
    makeStretch("rest", other, OTHER_TRACK, other.start, other.end),
    makeStretch("rest", copy, COPY_TRACK, copy.start, copy.end),
    ...copy.shared.flatMap((stretch) => [
      makeBand(other, copy, stretch),
      makeStretch("shared", other, OTHER_TRACK, stretch.otherStart, stretch.otherEnd),
      makeStretch("shared", copy, COPY_TRACK, stretch.start, stretch.end),
    ]),
    ...own.map((span) => makeStretch("own", copy, COPY_TRACK, ...span)),
    ...sound.map((span) => makeStretch("sound", copy, COPY_SOUND, ...span)),
    ...copy.passages.map(markPassage),
    makeShape("polyline", { class: "playhead" }),
  );
}

/** Draw a line through a moment, in each of the two files that has that footage. */
function movePlayhead(picture, other, copy, { time, otherTime }) {
  const through = (x, { y, height }) => [x, y, x, y + height];
  const above = otherTime === null ? [] : through(along(other, otherTime), OTHER_TRACK);
  const below = time === null ? [] : through(along(copy, time), COPY_TRACK);
  picture.querySelector(".playhead").setAttribute("points", [...above, ...below].join(" "));
}
