// The selection, saved as CSV.

function saveSelection() {
  const lines = [
    data.csvHeader,
    ...clips.filter((clip) => state.selection.has(clip)).map(({ csv }) => csv),
  ];
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv;charset=utf-8" }));
  make("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

byId("save").onclick = saveSelection;
byId("clear").onclick = () => update({ selection: new Set() });

watch(["selection"], () => {
  const { size } = state.selection;
  byId("selected").textContent = size ? `${formatCount(size)} selected` : "None selected";
  byId("clear").hidden = byId("save").disabled = size === 0;
});
