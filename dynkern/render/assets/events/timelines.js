// A timeline for each recording: its scores, a mark for each event, and an axis of time.

const longest = data.recordings.reduce((most, { seconds }) => Math.max(most, seconds), 0);
const highest =
  1.1 * data.events.reduce((most, { score }) => Math.max(most, score), 2 * data.level);
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
const TICK_PIXELS = 72; // at least, from one label to the next

function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) {
    node.style.setProperty(`--${name}`, value);
  }
  return node;
}

// A clock is given as if it were UTC, so that it reads the same wherever the page is opened.
const isoOf = (clock) => new Date(1000 * clock).toISOString();
const dayOf = (clock) => isoOf(clock).slice(0, 10);
const timeOfDay = (clock) => isoOf(clock).slice(11, 19);
const wholeTime = (seconds) => formatTime(Math.floor(seconds)).slice(0, -2);

function makeCurve({ seconds, scores, ends }) {
  const stairs = scores.map((score, index) => `V${highest - score}H${ends[index]}`);
  const curve = makeSvg("path", { d: `M0 ${highest}${stairs.join("")}V${highest}Z` });
  const y = highest - data.level;
  curve.append(makeShape("line", { x1: 0, x2: seconds, y1: y, y2: y }));
  curve.setAttribute("viewBox", `0 0 ${seconds} ${highest}`);
  curve.setAttribute("preserveAspectRatio", "none");
  curve.setAttribute("aria-hidden", "true");
  return curve;
}

function makeMark(event) {
  const { seconds } = data.recordings[event.recording];
  const [label, [start, end]] = [describe(event), event.span];
  const attributes = { title: label, "aria-label": label, tabindex: -1, onclick: () => go(event) };
  event.mark = make("button.mark", attributes, String(event.number));
  return styled(event.mark, { start: start / seconds, width: (end - start) / seconds });
}

function makeTimeline(recording, index) {
  const marks = data.events.filter((event) => event.recording === index).map(makeMark);
  recording.axis = make("div.axis", { "aria-hidden": true });
  const track = make("div.track", {}, makeCurve(recording), ...marks, recording.axis);
  const day = recording.clock === null ? "" : `${dayOf(recording.clock)}, `;
  const length = make("small", {}, `${day}${wholeTime(recording.seconds + 0.5)} long`);
  const heading = make("p.line", {}, makeName(recording.name), length);
  return make("div.timeline", {}, heading, styled(track, { length: recording.seconds / longest }));
}

/** Label round times: by the clock if there is one, and otherwise from the recording's start. */
function drawAxis({ axis, seconds, clock }, width) {
  const tick = TICK_SECONDS.find((tick) => (width * tick) / seconds >= TICK_PIXELS) ?? seconds;
  const origin = clock ?? 0;
  const labelOf = (time) => {
    if (clock === null) return wholeTime(time);
    return tick >= 86400 ? dayOf(time) : timeOfDay(time).slice(0, tick < 60 ? 8 : 5);
  };
  axis.replaceChildren();
  for (let time = Math.ceil(origin / tick) * tick; time < origin + seconds; time += tick) {
    axis.append(styled(make("small", {}, labelOf(time)), { start: (time - origin) / seconds }));
  }
}

function drawAxes() {
  const widths = data.recordings.map(({ axis }) => axis.clientWidth);
  data.recordings.forEach((recording, index) => drawAxis(recording, widths[index]));
}

/** Scroll the panel, and nothing else, until it shows this event's timeline. */
function revealTimeline(event) {
  const [panel, timeline] = [byId("timelines"), event.mark.closest(".timeline")];
  const offset = timeline.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  if (offset < 0 || offset + timeline.offsetHeight > panel.clientHeight) panel.scrollTop += offset;
}
