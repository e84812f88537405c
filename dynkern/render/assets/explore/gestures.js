// Pan, zoom and box selection on a Viewport, by mouse, touch, keyboard and its buttons.

const DRAG_PIXELS = 5;

/**
 * Moves the viewport itself, and tells its owner of everything else:
 *   point(x, y)             the pointer rests here
 *   click(x, y, selecting)
 *   selectBox(box)
 *   step(dx, dy)            an arrow key
 *   confirm(selecting)      Enter or Space
 *   cursorPlace()           asks for the {u, v} of the keyboard's cursor, if it has one
 */
class Gestures {
  constructor(pane, viewport) {
    const { canvas, owner } = viewport;
    Object.assign(this, {
      viewport,
      canvas,
      owner,
      pointers: new Map(),
      drag: null,
      boxing: false,
    });
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = canvas.onblur = stopHovering;
    canvas.onkeydown = (event) => this.key(event);
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.addTools(pane.querySelector(".tools"));
  }

  addTools(tools) {
    tools.append(byId("view-tools").content.cloneNode(true));
    const tool = (name) => tools.querySelector(`[data-tool=${name}]`);
    tool("in").onclick = () => this.zoomIn();
    tool("out").onclick = () => this.viewport.zoomBy(1 / 2);
    tool("fit").onclick = () => this.viewport.moveTo(AT_REST);
    tool("box").onclick = () => {
      this.boxing = !this.boxing;
      tool("box").setAttribute("aria-pressed", this.boxing);
      this.claimSwipes();
    };
  }

  /** With everything in view there is nothing to pan, so a swipe up or down scrolls the page. */
  claimSwipes() {
    this.canvas.classList.toggle("takes-swipes", this.boxing || this.viewport.target.zoom > 1);
  }

  /** Towards the clip that was last visited, since the middle of a map is often empty. */
  zoomIn() {
    const { target } = this.viewport;
    const cursor = this.owner.cursorPlace();
    const inView = (axis) => Math.abs(cursor[axis] - target[axis]) * target.zoom <= 0.5;
    const center = cursor && inView("u") && inView("v") ? cursor : target;
    this.viewport.moveTo({ ...center, zoom: target.zoom * 2 });
  }

  press(event) {
    if (event.button !== 0) return;
    leaveFrom(null);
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
    const { drag, viewport } = this;
    drag.moved ||= pixelsApart(here, drag.start) > DRAG_PIXELS;
    if (!drag.moved) return;
    stopHovering();
    this.pointers.set(event.pointerId, here);
    const other = [...this.pointers.values()].find((pointer) => pointer !== here);
    if (other) {
      viewport.zoomBy((pixelsApart(here, other) + 1) / (pixelsApart(last, other) + 1), other);
    } else if (drag.boxing) {
      drag.box = boxBetween(drag.start, here);
      viewport.redraw();
    } else {
      this.canvas.style.cursor = "grabbing";
      viewport.panBy(here.x - last.x, here.y - last.y);
    }
  }

  release(event) {
    if (!this.pointers.delete(event.pointerId) || this.pointers.size) return;
    const { start, moved, box } = this.drag;
    this.drag = null;
    this.canvas.style.cursor = "";
    this.viewport.redraw();
    if (event.type === "pointercancel") return;
    if (box) this.owner.selectBox(box);
    else if (!moved) this.owner.click(start.x, start.y, this.boxing || wantsSelection(event));
    tooltip.hide();
  }

  point({ x, y }) {
    this.owner.point(x, y);
    const usual = state.hovered.length ? "pointer" : "grab";
    this.canvas.style.cursor = this.boxing ? "crosshair" : usual;
  }

  wheel(event) {
    const nothingToZoom = this.viewport.target.zoom === 1 && event.deltaY > 0 && !event.ctrlKey;
    if (nothingToZoom && pageScrolls()) return;
    event.preventDefault();
    stopHovering();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const speed = event.ctrlKey ? 0.012 : 0.003; // a pinch on a touchpad arrives as Ctrl + wheel
    this.viewport.zoomBy(2 ** clamp(-pixels * speed, -1, 1), {
      x: event.offsetX,
      y: event.offsetY,
    });
  }

  key(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) this.owner.step(...ARROWS[key]);
    else if (key === "Enter" || key === " ") this.owner.confirm(key === " ");
    else if (key === "+" || key === "=") this.zoomIn();
    else if (key === "-") this.viewport.zoomBy(1 / 2);
    else if (key === "0") this.viewport.moveTo(AT_REST);
    else return;
    if (!(key in ARROWS)) tooltip.hide();
    event.preventDefault();
  }
}
