// The timelines and the cards. Choosing an event in one marks it in the other.

const longest = data.files.reduce((most, file) => Math.max(most, file.seconds), 0);
const highest = 1.1 * data.events.reduce((most, { score }) => Math.max(most, score), 2 * data.level);
let shown = data.events; // in the order of the cards

function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(`--${name}`, value);
  return node;
}

const spanOf = (event) => `${formatTime(event.start)} to ${formatTime(event.end)}`;
const verdictOf = (event) =>
  event.kind === "view" ? "the view changes" : `score ${event.score.toFixed(2)}`;
const describe = (event) =>
  `Event ${event.number}: ${data.files[event.file].name}, ${spanOf(event)}, ${verdictOf(event)}`;

function makeCurve({ seconds, scores, scoreSeconds }) {
  const stairs = scores.map((score, index) => `V${highest - score}H${(index + 1) * scoreSeconds}`);
  const curve = makeSvg("path", { d: `M0 ${highest}${stairs.join("")}V${highest}Z` });
  const y = highest - data.level;
  curve.append(makeShape("line", { x1: 0, x2: seconds, y1: y, y2: y }));
  curve.setAttribute("viewBox", `0 0 ${seconds} ${highest}`);
  curve.setAttribute("preserveAspectRatio", "none");
  curve.setAttribute("aria-hidden", "true");
  return curve;
}

function makeMark(event) {
  const { seconds } = data.files[event.file];
  const label = describe(event);
  const attributes = { title: label, "aria-label": label, tabindex: -1, onclick: () => go(event) };
  event.mark = make("button.mark", attributes, String(event.number));
  const width = (event.end - event.start) / seconds;
  return styled(event.mark, { start: event.start / seconds, width });
}

function makeTimeline(file, index) {
  const marks = data.events.filter((event) => event.file === index).map(makeMark);
  const track = make("div.track", {}, makeCurve(file), ...marks);
  const length = make("small", {}, formatTime(file.seconds));
  const heading = make("p.line", {}, makeName(file.name), length);
  return make("div.timeline", {}, heading, styled(track, { length: file.seconds / longest }));
}

function makePlayer({ still, preview, aspect }) {
  const picture = (selector, src) => make(selector, { src, alt: "", loading: "lazy" });
  const frame = make("span.frame", {}, picture("img", still), picture("img.strip", preview));
  const timing = { frames: data.previewFrames, seconds: `${data.previewSeconds}s` };
  return styled(make("span.player", {}, frame), { aspect, ...timing });
}

function makeCard(event) {
  const [x, y, width, height] = event.box;
  const number = make("strong", {}, String(event.number));
  const place = make("small", { title: "The box in pixels" }, `${width} × ${height} at ${x}, ${y}`);
  return make(
    "li.card",
    { tabindex: -1, "aria-label": describe(event), onfocus: () => choose(event) },
    event.still ? makePlayer(event) : null,
    make("p.line", {}, number, makeName(data.files[event.file].name), make("small", {}, verdictOf(event))),
    make("p.line", {}, spanOf(event), place),
  );
}

/** The chosen card is the list's one stop for the Tab key. */
function choose(chosen) {
  for (const event of data.events) {
    for (const node of [event.card, event.mark]) node.classList.toggle("current", event === chosen);
    event.card.tabIndex = event === chosen ? 0 : -1;
  }
  const [panel, track] = [byId("timelines"), chosen.mark.parentNode];
  const offset = track.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  if (offset < 0 || offset + track.offsetHeight > panel.clientHeight) panel.scrollTop += offset - 40;
}

function go(event) {
  event.card.focus({ preventScroll: true });
  event.card.scrollIntoView({ block: "nearest" });
}

function moveByKey(press) {
  if (press.altKey || press.ctrlKey || press.metaKey) return;
  const at = shown.findIndex((event) => event.card === document.activeElement);
  const columns = getComputedStyle(byId("events")).gridTemplateColumns.split(" ").length;
  const [across, down] = ARROWS[press.key] ?? { Home: [-Infinity, 0], End: [Infinity, 0] }[press.key] ?? [];
  if (across === undefined) return;
  press.preventDefault();
  go(shown[clamp(at + across + down * columns, 0, shown.length - 1)]);
}

function arrange(byScore) {
  shown = byScore ? [...data.events].sort((one, other) => other.score - one.score) : data.events;
  byId("events").replaceChildren(...shown.map((event) => event.card));
  for (const [index, event] of shown.entries()) event.card.tabIndex = index ? -1 : 0;
}

function makeSwitch(id, pressed, apply) {
  const set = (on) => {
    byId(id).setAttribute("aria-pressed", (pressed = on));
    apply(on);
  };
  byId(id).onclick = () => set(!pressed);
  set(pressed);
}

function summary() {
  const seconds = data.files.reduce((sum, file) => sum + file.seconds, 0);
  const pictured = data.events.filter((event) => event.still).length;
  return [
    `${formatTime(seconds)} of footage.`,
    data.events.length ? "" : "Nothing moves unlike the rest.",
    `An event is far or long above the dashed line, a score of ${data.level}.`,
    pictured < data.events.length ? `The ${pictured} highest scores have previews.` : "",
  ].join(" ");
}

for (const event of data.events) event.card = makeCard(event);
byId("summary").textContent = summary();
byId("timelines").append(...data.files.map(makeTimeline));
byId("actions").hidden = !data.events.length;
byId("events").onkeydown = moveByKey;
makeSwitch("by-score", false, arrange);
makeSwitch("pause", reducedMotion.matches, (on) => document.body.classList.toggle("paused", on));
