// Pictures of a clip in the document, and the tooltip that plays what is pointed at.

/** The whole picture, centred in whatever box the styles give it. */
function makePlayer(clip, { moving = true } = {}) {
  if (!clip.thumbnail) return make("span.player", {}, makeMarker(groupOf(clip)));
  const still = make("img", { src: clip.thumbnail, alt: "" });
  const strip = moving && clip.preview ? make("img.strip", { src: clip.preview, alt: "" }) : null;
  const frame = make("span.frame", {}, still, strip);
  still.onload = () =>
    frame.style.setProperty("--aspect", still.naturalWidth / still.naturalHeight);
  return make("span.player", {}, frame);
}

const makeLabel = (text) => makeName(text, labelNames);

const makeFileLine = (clip) =>
  make("span.line", {}, makeMarker(groupOf(clip)), makeName(clip.file, fileNames));

function makeTimeLine(clip, by = state.coloring) {
  if (by === "File") by = "Cluster";
  const group = makeName(groupOf(clip, by).name, colorings[by].names);
  return make("small.line", {}, clip.time, clip.time && make("span", {}, "·"), group);
}

const tooltip = {
  node: byId("tooltip"),
  shown: "",

  /** Play one clip, or a pair with its distance, `gap` pixels to the side of a point. */
  show(some, x, y, gap = 16) {
    const key = some.map((clip) => clip.index).join();
    if (key !== this.shown) this.fill(some);
    this.shown = key;
    this.node.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = this.node;
    const [right, bottom] = [innerWidth - width - 8, innerHeight - height - 8];
    let [left, top] = [x + gap > right ? x - gap - width : x + gap, y - height / 2];
    if (left < 8) [left, top] = [x - width / 2, y > height + gap ? y - gap - height : y + gap];
    const [dx, dy] = [clamp(left, 8, right), clamp(top, 8, bottom)].map(Math.round);
    this.node.style.transform = `translate(${dx}px, ${dy}px)`;
  },

  fill(some) {
    const peek = (clip) => {
      const player = hasPictures ? makePlayer(clip) : null;
      return make("div.peek", {}, player, makeFileLine(clip), makeTimeLine(clip));
    };
    this.node.replaceChildren(make("div.pair", {}, ...some.map(peek)));
    if (some.length < 2) return;
    this.node.append(make("p", {}, "Distance ", make("strong", {}, formatDistance(...some))));
  },

  hide() {
    this.shown = "";
    this.node.hidden = true;
    this.node.replaceChildren();
  },
};

function stopHovering() {
  hover([]);
  tooltip.hide();
}

/** Images for the canvases, decoded on first use. Only the most recently used are kept. */
class Pictures {
  constructor(field, limit) {
    Object.assign(this, { field, limit, images: new Map() });
  }

  /** The image if it is ready. If not, `viewport` is drawn again once it is. */
  get(clip, viewport) {
    if (!clip[this.field]) return null;
    const image = this.images.get(clip) ?? make("img", { src: clip[this.field] });
    this.images.delete(clip);
    this.images.set(clip, image);
    if (this.images.size > this.limit) this.images.delete(this.images.keys().next().value);
    if (!image.complete) image.addEventListener("load", viewport.redraw);
    return image.naturalWidth ? image : null;
  }
}

const thumbnails = new Pictures("thumbnail", 1500);
const previews = new Pictures("preview", 600);

/** Fill a box with the middle of one of the `frames` that lie side by side in an image. */
function drawCovering(context, image, { x, y, width, height }, frame = 0, frames = 1) {
  const [whole, tall] = [image.naturalWidth / frames, image.naturalHeight];
  const scale = Math.min(whole / width, tall / height);
  const [left, top] = [frame * whole + (whole - width * scale) / 2, (tall - height * scale) / 2];
  context.drawImage(image, left, top, width * scale, height * scale, x, y, width, height);
}
