// The header and the toolbar, and the first drawing of everything.

/** Radio buttons that set `state[key]` to one of its choices. */
function addChoice(id, key, labelOf = (value) => value) {
  for (const value of choices()[key]) {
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

/** A toggle between playing and not, whose icon and tooltip say what a press would do. */
function addPlayToggle(id, key, available, playsWhen, what) {
  addToggle(id, key, available);
  watch([key], () => {
    const verb = state[key] === playsWhen ? "Pause" : "Play";
    byId(id).title = `${verb} ${what}`;
    byId(id).querySelector("use").setAttribute("href", `#icon-${verb.toLowerCase()}`);
  });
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
  addPlayToggle("pause", "paused", hasPreviews, false, "previews");
  addPlayToggle("pair-pause", "paused", true, false, "the pair");
  watch(["paused"], () => document.body.classList.toggle("paused", state.paused));
}

function setUpToolbar() {
  const counted = (name) =>
    name === "Duplicates" && duplicates.length ? `${name} ${formatCount(duplicates.length)}` : name;
  addChoice("views", "view");
  addChoice("layouts", "layout");
  addChoice("colorings", "coloring");
  addChoice("lists", "list", counted);
  addToggle("show-tiles", "showTiles", hasPictures);
  addPlayToggle("play-tiles", "playTiles", hasPreviews, true, "every thumbnail");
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
update({ ...state, theme: systemTheme(), coloring: firstColoring, ...stateBeforeReload() });
