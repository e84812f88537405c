// Choosing an event, by a click, a key or scrolling, marks it in both the timelines and the cards.

let shown = data.events; // in the order of the cards
let chosen = null;
let paused = false;
const inSight = new Set();

/** The chosen card is the list's one stop for the Tab key. */
function choose(next) {
  chosen = next;
  for (const event of data.events) {
    for (const node of [event.card, event.mark]) node.classList.toggle("current", event === chosen);
    event.card.tabIndex = event === chosen ? 0 : -1;
  }
  revealTimeline(chosen);
}

function go(event) {
  choose(event);
  event.card.focus({ preventScroll: true });
  event.card.scrollIntoView({ block: "nearest" });
}

/** With nothing chosen yet, any move goes to the first card in sight. */
function move(cards) {
  const first = shown.find((event) => inSight.has(event)) ?? shown[0];
  const next = chosen ? shown[clamp(shown.indexOf(chosen) + cards, 0, shown.length - 1)] : first;
  (byId("enlarged").open ? enlarge : go)(next);
}

function onKey(press) {
  if (press.altKey || press.ctrlKey || press.metaKey || !shown.length) return;
  if (press.target.matches("video[controls]")) return; // its own keys seek
  const ends = { Home: [-Infinity, 0], End: [Infinity, 0] };
  const [across, down] = ARROWS[press.key] ?? ends[press.key] ?? [];
  const columns = getComputedStyle(byId("events")).gridTemplateColumns.split(" ").length;
  if (press.key in ends) chosen ??= shown[0];
  if (across !== undefined) move(across + down * (byId("enlarged").open ? 1 : columns));
  else if (press.key === "Enter" && press.target.matches(".card")) enlarge(chosen);
  else return;
  press.preventDefault();
}

function playOrStop(event) {
  if (!event.video) return;
  if (!inSight.has(event)) unload(event.video);
  else if (paused) event.video.pause();
  else play(event.video, event);
}

/** The timelines follow the cards as the page scrolls. */
function onSight(entries) {
  for (const { target, isIntersecting } of entries) {
    const event = data.events.find(({ card }) => card === target);
    if (isIntersecting) inSight.add(event);
    else inSight.delete(event);
    event.mark.classList.toggle("in-sight", isIntersecting);
    playOrStop(event);
  }
  const lead = inSight.has(chosen) ? chosen : shown.find((event) => inSight.has(event));
  if (lead) revealTimeline(lead);
}

let sight = null;

/** A card that has slid under the timelines is out of sight. */
function fitWindow() {
  drawAxes();
  const covered = byId("timelines").offsetHeight;
  styled(document.documentElement, { covered: `${covered}px` });
  sight?.disconnect();
  sight = new IntersectionObserver(onSight, { rootMargin: `-${covered + 80}px 0px 0px` });
  for (const { card } of data.events) sight.observe(card);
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
  const seconds = data.recordings.reduce((sum, recording) => sum + recording.seconds, 0);
  const pictured = data.events.filter((event) => event.film).length;
  return [
    `${wholeTime(seconds + 0.5)} of footage.`,
    data.events.length ? "" : "Nothing unusual happened.",
    `An event is far or long above the dashed line, a score of ${data.level}.`,
    pictured < data.events.length ? `The ${pictured} highest scores have previews.` : "",
  ].join(" ");
}

for (const event of data.events) event.card = makeCard(event);
byId("summary").textContent = summary();
byId("timelines").append(...data.recordings.map(makeTimeline));
byId("actions").hidden = byId("keys").hidden = !data.events.length;
byId("previous").onclick = () => move(-1);
byId("next").onclick = () => move(1);
byId("close").onclick = () => byId("enlarged").close();
byId("enlarged").onclick = ({ target }) => target === byId("enlarged") && target.close();
byId("enlarged").onclose = () => {
  byId("enlarged-film").replaceChildren();
  go(chosen);
};
makeSwitch("by-score", false, arrange);
makeSwitch("pause", reducedMotion.matches, (on) => {
  paused = on;
  inSight.forEach(playOrStop);
});
addEventListener("keydown", onKey);
addEventListener("resize", fitWindow);
fitWindow();
