// A list of thousands of rows, of which only those in view are in the document.

const ROW_HEIGHT = 48;

/** Each item has `clips` (one, or a whole group if it has a `title`) and `content()`, its nodes. */
class List {
  constructor(node) {
    Object.assign(this, { node, items: [], rows: new Map(), cursor: 0 });
    this.body = node.appendChild(make("div.rows"));
    node.onscroll = () => this.fill();
    node.onkeydown = (event) => this.key(event);
    node.onpointerleave = node.onblur = () => this.rest();
    new ResizeObserver(() => this.fill()).observe(node);
    watch(["hovered", "selection", "current"], () => this.mark());
    // Someone working down the outliers should not lose their place.
    watch(["current"], () => state.list === "Outliers" || this.follow(state.current));
    watch(["coloring", "theme"], () => this.refill());
  }

  show(items) {
    Object.assign(this, { items, cursor: 0 });
    this.body.style.height = `${items.length * ROW_HEIGHT}px`;
    this.node.scrollTop = 0;
    this.refill();
  }

  refill() {
    this.rows.clear();
    this.body.replaceChildren();
    this.fill();
  }

  fill() {
    const { scrollTop, clientHeight } = this.node;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 4);
    const end = Math.min(this.items.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + 4);
    for (const [place, row] of this.rows) {
      if (place >= first && place < end) continue;
      row.remove();
      this.rows.delete(place);
    }
    for (let place = first; place < end; place++) {
      if (!this.rows.has(place)) this.rows.set(place, this.body.appendChild(this.makeRow(place)));
    }
    this.mark();
  }

  makeRow(place) {
    const item = this.items[place];
    const attributes = {
      id: `row-${place}`,
      role: "option",
      "aria-posinset": place + 1,
      "aria-setsize": this.items.length,
      onclick: (event) => this.click(place, event),
      onpointerenter: (event) => event.pointerType !== "touch" && this.point(place),
    };
    const row = make(
      item.title ? "div.row.group" : "div.row",
      attributes,
      ...item.content(),
      make("span.check"),
    );
    Object.assign(row.style, { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
    return row;
  }

  mark() {
    for (const [place, row] of this.rows) {
      const { title, clips: some } = this.items[place];
      row.setAttribute("aria-selected", allSelected(some));
      row.classList.toggle("current", !title && some[0] === state.current);
      row.classList.toggle("hovered", !title && state.hovered.includes(some[0]));
      row.classList.toggle("cursor", place === this.cursor);
    }
    this.node.setAttribute("aria-activedescendant", this.rows.get(this.cursor)?.id ?? "");
  }

  point(place) {
    const { title, clips: some } = this.items[place];
    this.rest();
    hover(some);
    if (title) return update({ spotlight: new Set(some) });
    const { left, right, top, height } = this.rows.get(place).getBoundingClientRect();
    if (hasPictures)
      tooltip.show(some, (left + right) / 2, top + height / 2, (right - left) / 2 + 12);
  }

  rest() {
    stopHovering();
    if (state.spotlight) update({ spotlight: null });
  }

  click(place, event) {
    const [from, to] = [Math.min(this.cursor, place), Math.max(this.cursor, place)];
    this.cursor = place;
    if (event.shiftKey) select(this.items.slice(from, to + 1).flatMap((item) => item.clips));
    else this.confirm(wantsSelection(event) || event.target.matches(".check"));
  }

  confirm(selecting) {
    const some = this.items[this.cursor].clips;
    tooltip.hide();
    if (selecting) toggleSelection(some);
    else openClip(some[0]);
  }

  key(event) {
    const { key } = event;
    const page = Math.floor(this.node.clientHeight / ROW_HEIGHT);
    const steps = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    if (key in steps) {
      this.moveTo(clamp(this.cursor + steps[key], 0, this.items.length - 1));
      this.point(this.cursor);
    } else if (key === "Enter" || key === " ") this.confirm(key === " ");
    else return;
    event.preventDefault();
  }

  follow(clip) {
    if (this.items[this.cursor]?.clips[0] === clip) return;
    const place = this.items.findIndex((item) => !item.title && item.clips[0] === clip);
    if (place >= 0) this.moveTo(place);
  }

  moveTo(place) {
    const { node } = this;
    this.cursor = place;
    node.scrollTop = clamp(
      node.scrollTop,
      (place + 1) * ROW_HEIGHT - node.clientHeight,
      place * ROW_HEIGHT,
    );
    this.fill();
  }
}
