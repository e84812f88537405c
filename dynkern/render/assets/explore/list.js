// A list of thousands of rows, of which only those in view are in the document.

const OVERSCAN = 200; // pixels of rows kept ready above and below the view

/**
 * Each item has:
 *   kind, height     its row's class and height
 *   content()        its row's nodes
 *   subject          the clip or file that it stands for, if it is one
 *   clips            what pointing at it marks elsewhere
 *   selects          what its tick box selects; with nothing, it has none
 *   open()
 */
class List {
  constructor(node) {
    Object.assign(this, { node, items: [], rows: new Map(), cursor: 0, anchor: null });
    this.body = node.appendChild(make("div.rows"));
    node.onscroll = () => this.fill();
    node.onkeydown = (event) => this.key(event);
    node.onpointerleave = node.onblur = () => this.rest();
    new ResizeObserver(() => this.fill()).observe(node);
    watch(["hovered", "selection", "current", "pair"], () => this.mark());
    // Someone working down a ranking should not lose their place.
    watch(["current"], () => state.list === "Clips" && this.follow(state.current));
    watch(["coloring", "theme"], () => this.refill());
  }

  show(items) {
    Object.assign(this, { items, cursor: 0, anchor: null });
    let top = 0;
    for (const item of items) [item.top, top] = [top, top + item.height];
    this.body.style.height = `${top}px`;
    this.node.scrollTop = 0;
    this.refill();
  }

  refill() {
    this.rows.clear();
    this.body.replaceChildren();
    this.fill();
  }

  /** The place of the item at a height in the list, or of the nearest one. */
  placeAt(y) {
    return Math.max(
      0,
      this.items.findLastIndex(({ top }) => top <= y),
    );
  }

  fill() {
    const { scrollTop, clientHeight } = this.node;
    const first = this.placeAt(scrollTop - OVERSCAN);
    const end = Math.min(this.items.length, this.placeAt(scrollTop + clientHeight + OVERSCAN) + 1);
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
    const check = item.selects.length ? make("span.check") : null;
    const row = make(`div.row.${item.kind}`, attributes, ...item.content(), check);
    Object.assign(row.style, { top: `${item.top}px`, height: `${item.height}px` });
    return row;
  }

  mark() {
    for (const [place, row] of this.rows) {
      const { subject, selects } = this.items[place];
      row.setAttribute("aria-selected", allSelected(selects));
      row.classList.toggle("current", subject === state.current || subject === state.pair);
      row.classList.toggle("hovered", state.hovered.includes(subject));
      row.classList.toggle("cursor", place === this.cursor);
    }
    this.node.setAttribute("aria-activedescendant", this.rows.get(this.cursor)?.id ?? "");
  }

  point(place) {
    const { kind, clips: some } = this.items[place];
    this.rest();
    if (kind !== "clip") return update({ spotlight: new Set(some) });
    hover(some);
    const { left, right, top, height } = this.rows.get(place).getBoundingClientRect();
    if (hasPictures)
      tooltip.show(some, (left + right) / 2, top + height / 2, (right - left) / 2 + 12);
  }

  rest() {
    stopHovering();
    if (state.spotlight) update({ spotlight: null });
  }

  click(place, event) {
    this.cursor = place;
    if (event.shiftKey && this.anchor !== null) {
      const [from, to] = [Math.min(this.anchor, place), Math.max(this.anchor, place)];
      const range = this.items.slice(from, to + 1).filter((item) => item.subject);
      select(range.flatMap((item) => item.selects));
    } else this.confirm(wantsSelection(event) || event.target.matches(".check"));
  }

  confirm(selecting) {
    const item = this.items[this.cursor];
    this.anchor = this.cursor;
    tooltip.hide();
    if (selecting) return toggleSelection(item.selects);
    leaveFrom(this.node);
    item.open();
  }

  key(event) {
    const { key } = event;
    const [{ top }, page] = [this.items[this.cursor], this.node.clientHeight];
    const places = {
      ArrowUp: this.cursor - 1,
      ArrowDown: this.cursor + 1,
      PageUp: this.placeAt(top - page),
      PageDown: this.placeAt(top + page),
      Home: 0,
      End: Infinity,
    };
    if (key in places) {
      this.moveTo(clamp(places[key], 0, this.items.length - 1));
      this.point(this.cursor);
    } else if (key === "Enter" || key === " ") this.confirm(key === " ");
    else return;
    event.preventDefault();
  }

  follow(clip) {
    const place = this.items.findIndex((item) => item.subject === clip);
    if (place >= 0) this.moveTo(place);
  }

  moveTo(place) {
    const [{ node }, { top, height }] = [this, this.items[place]];
    this.cursor = place;
    node.scrollTop = clamp(node.scrollTop, top + height - node.clientHeight, top);
    this.fill();
  }
}
