// The selection: its counts and its CSV files.

const removableFiles = duplicateFiles.filter((file) => file.removable);
const selectedOf = (some) => some.filter((item) => state.selection.has(item));
const roomOf = (files) => files.reduce((sum, file) => sum + file.freed, 0);

function saveCsv(download, header, rows) {
  // Without the byte order mark, Excel reads the names in a legacy encoding.
  const lines = ["\ufeff", header, ...rows.map(({ csv }) => csv)];
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv;charset=utf-8" }));
  make("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A line that counts, clears and saves the selected among `all`. It is hidden unless `wanted`. */
function setUpFooter(id, all, { download, header, describe, wanted }) {
  const [count, clear, save] = byId(id).children;
  save.onclick = () => saveCsv(download, header, selectedOf(all));
  clear.onclick = () => deselect(all);
  watch(["selection", "matches", "list"], () => {
    const chosen = selectedOf(all);
    const hidden = chosen.filter((item) => !isMatch(item)).length;
    count.replaceChildren(chosen.length ? describe(chosen) : "None selected");
    if (hidden) count.append(make("small", {}, `${formatCount(hidden)} hidden by the filter`));
    clear.hidden = save.disabled = !chosen.length;
    byId(id).classList.toggle("unused", !chosen.length);
    byId(id).hidden = !chosen.length && !wanted();
  });
}

// Files are saved apart from clips, so that their list holds only files that can go.
setUpFooter("selected-clips", clips, {
  download: "selection.csv",
  header: data.clipsHeader,
  describe: (chosen) => `${plural(chosen.length, "clip")} selected`,
  wanted: () => state.list !== "Duplicates",
});
setUpFooter("selected-files", removableFiles, {
  download: "copies.csv",
  header: data.filesHeader,
  describe: (chosen) => `${plural(chosen.length, "file")} · ${formatBytes(roomOf(chosen))}`,
  wanted: () => state.list === "Duplicates",
});

watch(["selection"], () => document.body.classList.toggle("selecting", state.selection.size > 0));
