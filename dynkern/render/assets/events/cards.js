// A card for each event, and the film that it plays, in the card or enlarged.

/** The moment so many seconds into an event: by the clock, or else in the event's first file. */
function momentOf(event, seconds = 0) {
  if (event.clock === null) return wholeTime(Math.max(event.start + seconds, 0));
  return timeOfDay(event.clock + seconds);
}

const lengthOf = ({ span: [start, end] }) => `${+(end - start).toFixed(1)} s`;
const whenOf = (event) =>
  `${event.clock === null ? "At" : dayOf(event.clock)} ${momentOf(event)}, for ${lengthOf(event)}`;
const describe = (event) =>
  `Event ${event.number}: ${event.name}. ${whenOf(event)}. Reason: ${event.reason}.`;

/** The film, with a clock that runs as it plays. It is loaded only once it is asked to play. */
function makeFilm(event) {
  const video = make("video", { poster: event.still, loop: "", playsinline: "" });
  const clock = make("span.clock", {}, momentOf(event));
  const faster = event.speed > 1.05 ? ` at ${event.speed.toFixed(1)}×` : "";
  const film = styled(make("span.film", {}, video, clock), { aspect: event.aspect });
  video.muted = true;
  video.ontimeupdate = () => {
    if (!video.duration) return;
    clock.textContent = momentOf(event, video.currentTime * event.speed - event.lead) + faster;
    styled(film, { played: video.currentTime / video.duration });
  };
  return film;
}

function play(video, event) {
  if (!video.hasAttribute("src")) video.src = event.film;
  video.play().catch(() => {}); // a browser may refuse, and then the still stays
}

/** Phones have few decoders, so a film that is out of sight gives its own up. */
function unload(video) {
  if (!video.hasAttribute("src")) return;
  video.removeAttribute("src");
  video.load();
}

function makeCard(event) {
  const title = make("strong", {}, `Event ${event.number}`);
  const score = make("small", {}, `score ${event.score.toFixed(2)}`);
  const film = event.film ? makeFilm(event) : null;
  if (film) Object.assign(film, { title: "Enlarge", onclick: () => enlarge(event) });
  event.video = film?.firstChild;
  return make(
    "li.card",
    { tabindex: -1, "aria-label": describe(event), onfocus: () => choose(event) },
    film,
    make("p.line", {}, title, make("span.reason", {}, event.reason), score),
    make("p.line", {}, whenOf(event)),
    make("p.line.source", {}, make("span", {}, "File:"), makeName(event.name)),
  );
}

function enlarge(event) {
  choose(event);
  const film = event.film ? makeFilm(event) : make("p", {}, "This event has no preview.");
  byId("enlarged-title").textContent = `Event ${event.number}, ${event.reason}. ${whenOf(event)}`;
  byId("enlarged-film").replaceChildren(film);
  if (!byId("enlarged").open) byId("enlarged").showModal();
  if (!event.film) return;
  film.firstChild.controls = true;
  play(film.firstChild, event);
}
