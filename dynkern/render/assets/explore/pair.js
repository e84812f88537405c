// A copy beside the best of its group: what they share, and passages of both that play in step.

const FRAME_MS = 125;

/** Every frame of a copy's passages, with its time in each file, or null if that lacks it. */
function momentsOf({ passages }) {
  const count = data.previewFrames;
  return passages.flatMap((passage) =>
    Array.from({ length: count }, (_, frame) => {
      const { start, end, bestStart, bestEnd } = passage;
      const share = (frame + 0.5) / count;
      const during = (from, to) => (from === null ? null : mix(from, to, share));
      return { passage, frame, time: during(start, end), bestTime: during(bestStart, bestEnd) };
    }),
  );
}

function verdictOn({ relation, ownSeconds, hold }) {
  if (hold) return `Keep both: ${hold}`;
  if (relation === "same") return "The copy has the same footage as the best.";
  if (relation === "part") return "All of the copy is in the best, which has more.";
  return `Keep both: the copy has ${formatNumber(ownSeconds, 2)} s that the best lacks.`;
}

/** One file's half of the view. */
class Side {
  constructor(file) {
    this.strip = make("img", { alt: "" });
    this.frame = make("span.frame", {}, this.strip);
    this.strip.onload = ({ target: { naturalWidth, naturalHeight } }) =>
      this.frame.style.setProperty("--aspect", naturalWidth / data.previewFrames / naturalHeight);
    this.caption = make("span.caption");
    const distance = file.relation === "best" ? "" : ` · distance ${file.distance ?? "–"}`;
    this.node = make(
      "div.side",
      {},
      make("span.player", {}, this.frame, this.caption),
      make("p", {}, makeRelation(file), " ", make("bdi", {}, file.shortPath)),
      make("small", {}, fileFacts(file), distance),
      make("small", {}, file.note),
    );
  }

  /** Show one frame of a strip, or with no strip, only the caption. */
  show(caption, strip = "", frame = 0) {
    this.caption.textContent = caption;
    this.frame.hidden = !strip;
    if (strip && this.source !== strip) this.strip.src = this.source = strip;
    this.strip.style.left = `${-100 * frame}%`;
  }
}

class PairView {
  constructor() {
    Object.assign(this, { moments: [], slider: byId("pair-moment"), picture: byId("timelines") });
    watch(["pair"], () => this.open());
    byId("pair-close").onclick = closeOpen;
    this.slider.oninput = () => this.stopAt(this.slider.valueAsNumber);
    this.picture.onclick = (event) => this.click(event);
    setInterval(() => {
      if (state.paused || !this.moments.length) return;
      this.show((this.slider.valueAsNumber + 1) % this.moments.length);
    }, FRAME_MS);
  }

  open() {
    const { pair: copy } = state;
    const leaving = byId(copy ? "neighbors" : "pair").contains(document.activeElement);
    if (leaving) byId("list").focus({ preventScroll: true });
    byId("pair").hidden = !copy;
    byId("stage").hidden = byId("neighbors").hidden = Boolean(copy);
    this.moments = copy ? momentsOf(copy) : [];
    if (!copy) return;
    const [best] = copy.group;
    this.sides = [new Side(best), new Side(copy)];
    byId("sides").replaceChildren(...this.sides.map(({ node }) => node));
    byId("pair-verdict").textContent = verdictOn(copy);
    byId("best-span").textContent = formatSpan(best.start, best.end);
    byId("copy-span").textContent = formatSpan(copy.start, copy.end);
    const describe = ({ start, end, bestStart, bestEnd }) =>
      make("li", {}, `${formatSpan(start, end)} is the best's ${formatSpan(bestStart, bestEnd)}`);
    byId("stretches").replaceChildren(...copy.shared.map(describe));
    drawTimelines(this.picture, best, copy);
    this.slider.max = this.moments.length - 1;
    this.slider.parentNode.hidden = !this.moments.length;
    if (this.moments.length) this.show(0);
    else for (const side of this.sides) side.show("The page has no pictures of this pair");
    byId("pair").scrollIntoView({ block: "nearest" });
  }

  show(place) {
    const moment = this.moments[place];
    const [{ passage, frame, time, bestTime }, [best, copy]] = [moment, this.sides];
    this.slider.value = place;
    best.show(
      bestTime === null ? "Not in the best" : formatTime(bestTime),
      passage.bestStrip,
      frame,
    );
    copy.show(time === null ? "Not in the copy" : formatTime(time), passage.strip, frame);
    movePlayhead(this.picture, state.pair.group[0], state.pair, moment);
  }

  stopAt(place) {
    this.show(place);
    update({ paused: true });
  }

  /** Go to the frame that is nearest to a click, on the timeline that was clicked. */
  click({ clientX, clientY }) {
    const { left, top, width, height } = this.picture.getBoundingClientRect();
    const onBest = clientY < top + height / 2;
    const file = onBest ? state.pair.group[0] : state.pair;
    const wanted = mix(file.start, file.end, (clientX - left) / width);
    const apart = ({ time, bestTime }) =>
      Math.abs(((onBest ? bestTime : time) ?? Infinity) - wanted);
    const nearest = least(this.moments, apart);
    if (nearest) this.show(this.moments.indexOf(nearest));
  }
}

const pairView = new PairView();
