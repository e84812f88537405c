// A copy beside its keep or its best: what they share, and passages of both that play in step.

const FRAME_MS = 125;

/** Every frame of a copy's passages, with its time in each file, or null if that lacks it. */
function momentsOf({ passages }) {
  const count = data.previewFrames;
  return passages.flatMap((passage) =>
    Array.from({ length: count }, (_, frame) => {
      const { start, end, otherStart, otherEnd } = passage;
      const share = (frame + 0.5) / count;
      const during = (from, to) => (from === null ? null : mix(from, to, share));
      return { passage, frame, time: during(start, end), otherTime: during(otherStart, otherEnd) };
    }),
  );
}

/** One file's half of the view. */
class Side {
  constructor(file, role) {
    this.strip = make("img", { alt: "" });
    this.frame = make("span.frame", {}, this.strip);
    this.strip.onload = ({ target: { naturalWidth, naturalHeight } }) =>
      this.frame.style.setProperty("--aspect", naturalWidth / data.previewFrames / naturalHeight);
    this.caption = make("span.caption");
    const distance = file.other ? ` · distance ${file.distance ?? "–"}` : "";
    this.node = make(
      "div.side",
      {},
      make("span.player", {}, this.frame, this.caption),
      make("p", {}, role, " ", make("bdi", {}, file.shortPath)),
      make("small", {}, fileFacts(file), distance),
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
    const { other } = copy;
    const role = other.isBest ? "Best" : "Keep";
    this.sides = [new Side(other, make("strong", {}, role)), new Side(copy, makeRelation(copy))];
    byId("sides").replaceChildren(...this.sides.map(({ node }) => node));
    byId("pair-verdict").textContent = verdictOn(copy);
    byId("evidence").replaceChildren(...makeEvidence(copy, (time) => this.stopNear(time)));
    byId("closeups").replaceChildren(...makeCloseups(copy));
    byId("pair").classList.toggle("without-sound", !copy.differences.sound.length);
    byId("other-role").textContent = role;
    byId("other-span").textContent = formatSpan(other.start, other.end);
    byId("copy-span").textContent = formatSpan(copy.start, copy.end);
    const describe = ({ start, end, otherStart, otherEnd }) =>
      make(
        "li",
        {},
        `${formatSpan(start, end)} is the ${role.toLowerCase()}'s ${formatSpan(otherStart, otherEnd)}`,
      );
    byId("stretches").replaceChildren(...copy.shared.map(describe));
    drawTimelines(this.picture, other, copy);
    this.slider.max = this.moments.length - 1;
    this.slider.parentNode.hidden = !this.moments.length;
    if (this.moments.length) this.show(0);
    else for (const side of this.sides) side.show("The page has no pictures of this pair");
    byId("pair").scrollIntoView({ block: "nearest" });
  }

  show(place) {
    const moment = this.moments[place];
    const [{ passage, frame, time, otherTime }, [other, copy]] = [moment, this.sides];
    this.slider.value = place;
    other.show(
      otherTime === null ? "Only in the copy" : formatTime(otherTime),
      passage.otherStrip,
      frame,
    );
    copy.show(time === null ? "Not in the copy" : formatTime(time), passage.strip, frame);
    movePlayhead(this.picture, state.pair.other, state.pair, moment);
  }

  stopAt(place) {
    this.show(place);
    update({ paused: true });
  }

  stopNear(time) {
    this.goTo("time", time);
    update({ paused: true });
    byId("sides").scrollIntoView({ block: "nearest" });
  }

  /** Go to the frame that is nearest to a click, on the timeline that was clicked. */
  click({ clientX, clientY }) {
    const { left, top, width, height } = this.picture.getBoundingClientRect();
    const onOther = clientY < top + height / 2;
    const file = onOther ? state.pair.other : state.pair;
    this.goTo(onOther ? "otherTime" : "time", mix(file.start, file.end, (clientX - left) / width));
  }

  /** Show the frame that is nearest to a time, by the `clock` of either file. */
  goTo(clock, time) {
    const nearest = least(this.moments, (moment) => Math.abs((moment[clock] ?? Infinity) - time));
    if (nearest) this.show(this.moments.indexOf(nearest));
  }
}

const pairView = new PairView();
