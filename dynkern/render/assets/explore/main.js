// The header and the toolbar, and the first drawing of everything.

/** Radio buttons that set `state[key]` to one of `values`. */
function addChoice(id, key, values, labelOf = (value) => value) {
  for (const value of values) {
    const input = make("input", {
      type: "radio",
      name: key,
      onchange: () => update({ [key]: value }),
    });
    watch([key], () => (input.checked = state[key] === value));
    byId(id).append(make("label", {}, input, make("span", {}, labelOf(value))));
  }
}

function addToggle(id, key, available) {
  Object.assign(byId(id), { hidden: !available, onclick: () => update({ [key]: !state[key] }) });
  watch([key], () => byId(id).setAttribute("aria-pressed", state[key]));
}

function setUpHeader() {
  const clusters = clips.length > 1 ? [plural(data.typical.length, "cluster")] : [];
  const facts = [plural(clips.length, "clip"), ...clusters, `${data.kernel} kernel`];
  byId("summary").textContent = facts.join(" · ");
  byId("notices").append(...data.notices.map((notice) => make("p.notice", {}, notice)));
  byId("show-help").onclick = () => byId("help").showModal();
  byId("help").onclick = (event) => {
    const inside = contains(byId("help").getBoundingClientRect(), event);
    if (event.target === byId("help") && !inside) byId("help").close();
  };
  byId("theme").onclick = () => update({ theme: state.theme === "dark" ? "light" : "dark" });
  addToggle("pause", "paused", hasPreviews);
  addToggle("pair-pause", "paused", true);
  watch(["paused"], () => document.body.classList.toggle("paused", state.paused));
}

function setUpToolbar() {
  const counted = (name) =>
    name === "Duplicates" && duplicates.length ? `${name} ${formatCount(duplicates.length)}` : name;
  addChoice("views", "view", ["Map", "Heatmap", "Both"]);
  addChoice(
    "layouts",
    "layout",
    data.layouts.map(({ name }) => name),
  );
  addChoice("colorings", "coloring", Object.keys(colorings));
  addChoice("lists", "list", Object.keys(LISTS), counted);
  addToggle("show-tiles", "showTiles", hasPictures);
  addToggle("play-tiles", "playTiles", hasPreviews);
  byId("show-tiles").parentNode.hidden = !hasPictures;
  watch(["showTiles"], () => (byId("play-tiles").disabled = !state.showTiles));
  watch(["view"], () => {
    byId("map").hidden = byId("layouts").hidden = state.view === "Heatmap";
    byId("heatmap").hidden = state.view === "Map";
  });
}

const map = new ClipMap();
const heatmap = new Heatmap();

setUpHeader();
setUpToolbar();
darkSystem.onchange = () => update({ theme: systemTheme() });
document.body.style.setProperty("--aspect", data.aspect);
document.body.style.setProperty("--frames", data.previewFrames);
document.body.classList.toggle("pictureless", !hasPictures);
document.body.classList.add("ready");
update({
  ...state,
  theme: systemTheme(),
  selection: keptSelection(),
  coloring: firstColoring,
  current: clips.length > 1 ? null : clips[0],
});
