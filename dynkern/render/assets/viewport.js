// A canvas with pan, zoom and box selection, by mouse, touch and keyboard.

const GLIDE_MS = 320;
const DRAG_PIXELS = 5;
const AT_REST = { u: 0.5, v: 0.5, zoom: 1 };

/**
 * Shows the unit square of (u, v). The owner supplies:
 *   frame()               the box, in pixels, that the square fills when zoomed out
 *   maxZoom()
 *   draw(context, now)    true if it is still animating
 *   point(x, y)           the pointer rests here
 *   click(x, y, selecting)
 *   selectBox(box)
 *   step(dx, dy)          an arrow key
 *   cursorPlace()         the {u, v} of the keyboard's cursor, if it has one
 *   confirm(selecting)    Enter or Space
 */
class Viewport {
  constructor(pane, owner) {
    Object.assign(this, { owner, camera: AT_REST, glide: null, width: 0, height: 0 });
    Object.assign(this, { pointers: new Map(), drag: null, boxing: false, waiting: false });
    this.canvas = pane.querySelector("canvas");
    this.context = this.canvas.getContext("2d");
    this.addTools(pane.querySelector(".tools"));
    this.listen();
    new ResizeObserver(() => this.draw(performance.now())).observe(this.canvas);
  }

  addTools(tools) {
    tools.append(byId("view-tools").content.cloneNode(true));
    const tool = (name) => tools.querySelector(`[data-tool=${name}]`);
    tool("in").onclick = () => this.zoomBy(2);
    tool("out").onclick = () => this.zoomBy(1 / 2);
    tool("fit").onclick = () => this.moveTo(AT_REST);
    tool("box").onclick = () => tool("box").setAttribute("aria-pressed", (this.boxing = !this.boxing));
  }

  listen() {
    const { canvas } = this;
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = canvas.onblur = stopHovering;
    canvas.onkeydown = (event) => this.key(event);
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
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
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (glide) this.advance(ease((now - glide.start) / GLIDE_MS));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    const animating = this.owner.draw(context, now);
    if (this.drag?.box) this.drawBox(this.drag.box);
    if (animating || this.glide) this.redraw();
  }

  drawBox({ x, y, width, height }) {
    Object.assign(this.context, { fillStyle: `${paint.muted}30`, strokeStyle: paint.ink, lineWidth: 1 });
    this.context.fillRect(x, y, width, height);
    this.context.strokeRect(x, y, width, height);
  }

  advance(share) {
    const { from, to } = this.glide;
    // Mixing the reciprocal of the zoom holds still the point that is zoomed on.
    const zoom = 1 / mix(1 / from.zoom, 1 / to.zoom, share);
    this.camera = share < 1 ? { u: mix(from.u, to.u, share), v: mix(from.v, to.v, share), zoom } : to;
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

  press(event) {
    if (event.button !== 0) return;
    const start = { x: event.offsetX, y: event.offsetY };
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, start);
    const pinching = this.pointers.size > 1;
    this.drag = { start, moved: pinching, boxing: !pinching && (this.boxing || event.shiftKey) };
  }

  move(event) {
    const here = { x: event.offsetX, y: event.offsetY };
    const last = this.pointers.get(event.pointerId);
    if (!last) return this.point(here);
    const { drag } = this;
    drag.moved ||= pixelsApart(here, drag.start) > DRAG_PIXELS;
    if (!drag.moved) return;
    stopHovering();
    this.pointers.set(event.pointerId, here);
    const other = [...this.pointers.values()].find((pointer) => pointer !== here);
    if (other) {
      this.zoomBy((pixelsApart(here, other) + 1) / (pixelsApart(last, other) + 1), other);
    } else if (drag.boxing) {
      drag.box = boxBetween(drag.start, here);
      this.redraw();
    } else {
      this.canvas.style.cursor = "grabbing";
      this.panBy(here.x - last.x, here.y - last.y);
    }
  }

  release(event) {
    if (!this.pointers.delete(event.pointerId) || this.pointers.size) return;
    const { start, moved, box } = this.drag;
    this.drag = null;
    this.canvas.style.cursor = "";
    this.redraw();
    if (event.type === "pointercancel") return;
    if (box) this.owner.selectBox(box);
    else if (!moved) this.owner.click(start.x, start.y, this.boxing || wantsSelection(event));
    tooltip.hide();
  }

  point({ x, y }) {
    this.owner.point(x, y);
    this.canvas.style.cursor = this.boxing ? "crosshair" : state.hovered.length ? "pointer" : "grab";
  }

  wheel(event) {
    event.preventDefault();
    stopHovering();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const speed = event.ctrlKey ? 0.012 : 0.003; // a pinch on a touchpad arrives as Ctrl + wheel
    this.zoomBy(2 ** clamp(-pixels * speed, -1, 1), { x: event.offsetX, y: event.offsetY });
  }

  key(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) this.owner.step(...ARROWS[key]);
    else if (key === "Enter" || key === " ") this.owner.confirm(key === " ");
    else if ("+=-0".includes(key)) this.zoomByKey(key);
    else return;
    event.preventDefault();
  }

  zoomByKey(key) {
    tooltip.hide();
    if (key === "0") return this.moveTo(AT_REST);
    if (key === "-") return this.zoomBy(1 / 2);
    this.moveTo({ ...this.target, ...this.owner.cursorPlace(), zoom: this.target.zoom * 2 });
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
