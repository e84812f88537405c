// The legend: a chip for each group that the filter leaves, and a button to unfold them all.

const chips = new Map(); // from each chip to the clips that it counts and selects

function makeChip(group) {
  const shown = group.clips.filter(isMatch);
  if (!shown.length) return [];
  const shine = () => update({ spotlight: new Set(shown) });
  const rest = () => update({ spotlight: null });
  const handlers = {
    onclick: () => toggleSelection(shown),
    onpointerenter: shine,
    onpointerleave: rest,
    onfocus: (event) => event.target.matches(":focus-visible") && shine(),
    onblur: rest,
  };
  const count = make("small", {}, formatCount(shown.length));
  const name = makeName(group.name, colorings[state.coloring].names.slice(0, MAX_STYLED));
  const chip = make("button.chip", handlers, makeMarker(group), name, count);
  chips.set(chip, shown);
  return chip;
}

function offerUnfolding() {
  const [box, button] = [byId("chips"), byId("unfold")];
  const unfolded = byId("legend").classList.contains("unfolded");
  button.hidden = !unfolded && box.scrollHeight <= box.clientHeight;
  button.textContent = unfolded ? "Show fewer" : `Show all ${formatCount(chips.size)}`;
  button.setAttribute("aria-expanded", unfolded);
}

byId("unfold").onclick = () => {
  byId("legend").classList.toggle("unfolded");
  offerUnfolding();
};
new ResizeObserver(offerUnfolding).observe(byId("stage"));

watch(["coloring", "theme", "matches"], () => {
  chips.clear();
  byId("chips").replaceChildren(...colorings[state.coloring].legend.flatMap(makeChip));
  offerUnfolding();
});

watch(["coloring", "theme", "matches", "selection"], () => {
  for (const [chip, shown] of chips) chip.setAttribute("aria-pressed", allSelected(shown));
});
