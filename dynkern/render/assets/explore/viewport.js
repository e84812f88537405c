// A canvas that can be panned and zoomed.

const GLIDE_MS = 320;
const TOOLS_WIDTH = 48;
const AT_REST = { u: 0.5, v: 0.5, zoom: 1 };

/**
 * Shows the unit square of (u, v). The owner supplies:
 *   frame()               the box, in pixels, that the square fills when zoomed out
 *   maxZoom()
 *   draw(context, now)    true if it is still animating
 * and the methods that Gestures calls.
 */
class Viewport {
  constructor(pane, owner) {
    Object.assign(this, { owner, camera: AT_REST, glide: null, width: 0, height: 0 });
    this.waiting = false;
    this.canvas = pane.querySelector("canvas");
    this.context = this.canvas.getContext("2d");
    this.gestures = new Gestures(pane, this);
    new ResizeObserver(() => this.draw(performance.now())).observe(this.canvas);
  }

  redraw = () => {
    if (this.waiting) return;
    this.waiting = true;
    requestAnimationFrame(() => {
      this.waiting = false;
      this.draw(performance.now());
    });
  };

  draw(now) {
    const { canvas, context, glide } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    if (!this.width || !this.height) return;
    const [width, height] = [this.width, this.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    if (glide) this.advance(ease((now - glide.start) / GLIDE_MS));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    paint.ratio = devicePixelRatio; // slow to read, and needed for every dot
    const animating = this.owner.draw(context, now);
    if (this.gestures.drag?.box) this.drawBox(this.gestures.drag.box);
    if (animating || this.glide) this.redraw();
  }

  drawBox({ x, y, width, height }) {
    Object.assign(this.context, {
      fillStyle: `${paint.muted}30`,
      strokeStyle: paint.ink,
      lineWidth: 1,
    });
    this.context.fillRect(x, y, width, height);
    this.context.strokeRect(x, y, width, height);
  }

  advance(share) {
    const { from, to } = this.glide;
    // Mixing the reciprocal of the zoom holds still the point that is zoomed on.
    const zoom = 1 / mix(1 / from.zoom, 1 / to.zoom, share);
    this.camera =
      share < 1 ? { u: mix(from.u, to.u, share), v: mix(from.v, to.v, share), zoom } : to;
    if (share === 1) this.glide = null;
  }

  /** The box, in pixels, that the unit square fills. */
  square({ u, v, zoom } = this.camera) {
    const { x, y, width, height } = this.owner.frame();
    const [left, top] = [x + width * (0.5 - u * zoom), y + height * (0.5 - v * zoom)];
    return { x: left, y: top, width: width * zoom, height: height * zoom };
  }

  get target() {
    return this.glide?.to ?? this.camera;
  }

  moveTo({ u, v, zoom }, smoothly = true) {
    const to = { u: clamp(u, 0, 1), v: clamp(v, 0, 1), zoom: clamp(zoom, 1, this.owner.maxZoom()) };
    const gliding = smoothly && !reducedMotion.matches;
    this.glide = gliding ? { from: this.camera, to, start: performance.now() } : null;
    if (!gliding) this.camera = to;
    this.gestures.claimSwipes();
    this.redraw();
  }

  /** Zoom about a pixel at once, or glide about the middle. */
  zoomBy(factor, about = null) {
    const from = about ? this.camera : this.target;
    const zoom = clamp(from.zoom * factor, 1, this.owner.maxZoom());
    if (zoom === 1 && factor < 1) return this.moveTo(AT_REST);
    if (!about) return this.moveTo({ ...from, zoom });
    const { x, y, width, height } = this.square();
    const pull = 1 - from.zoom / zoom;
    const [u, v] = [(about.x - x) / width, (about.y - y) / height];
    this.moveTo({ u: mix(from.u, u, pull), v: mix(from.v, v, pull), zoom }, false);
  }

  panBy(dx, dy) {
    const { width, height } = this.square();
    const { u, v, zoom } = this.camera;
    this.moveTo({ u: u - dx / width, v: v - dy / height, zoom }, false);
  }

  /** Pan to a point that is out of view. Returns where in the window it will be. */
  reveal(u, v) {
    const place = () => {
      const { x, y, width, height } = this.square(this.target);
      return [x + u * width, y + v * height];
    };
    const [[x, y], frame] = [place(), this.owner.frame()];
    const [dx, dy] = [x - frame.x - frame.width / 2, y - frame.y - frame.height / 2];
    if (Math.abs(dx) > frame.width / 2 + 1 || Math.abs(dy) > frame.height / 2 + 1) {
      this.moveTo({ u, v, zoom: this.target.zoom });
    }
    return this.inWindow(...place());
  }

  inWindow(x, y) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [left + x, top + y];
  }
}

const pixelsApart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function boxBetween(a, b) {
  const [width, height] = [Math.abs(a.x - b.x), Math.abs(a.y - b.y)];
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width, height };
}

function contains(box, { x, y }) {
  return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}
