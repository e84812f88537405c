// The list of duplicates: groups of files. Only a file that another replaces can be ticked.

const RELATIONS = { best: "Best", same: "Same", part: "Part", overlap: "Overlap" };

const makeRelation = (file) =>
  make(`strong.relation.${file.relation}`, {}, RELATIONS[file.relation]);

function fileFacts({ width, height, start, end, bytes }) {
  const facts = [
    width && `${width}×${height}`,
    formatTime(end - start),
    bytes && formatBytes(bytes),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** A picture for a file. A page that is a sample of the clips may have none of it. */
function makeFilePlayer({ clips: own }, options) {
  return own.length ? makePlayer(own[own.length >> 1], options) : make("span.player");
}

const canGo = (file) => file.removable && isMatch(file);

function fileItem(file) {
  const reason = reasonFor(file);
  const content = () => [
    hasPictures ? makeFilePlayer(file, { moving: false }) : null,
    make(
      "div.text",
      {},
      make("span.line", {}, makeName(file.shortPath, duplicatePaths)),
      make("small.line", {}, fileFacts(file)),
      make("small.line", { title: reason }, makeRelation(file), make("span.cut", {}, reason)),
    ),
    file.removable ? null : make("small.keep", {}, "Keep"),
  ];
  return {
    kind: isMatch(file) ? "file" : "file.unmatched",
    height: 62,
    content,
    subject: file,
    clips: file.clips,
    selects: [file].filter(canGo),
    open: () => openPair(file),
  };
}

function describeRoom(files) {
  const spare = files.filter(canGo);
  return spare.length ? `${formatBytes(roomOf(spare))} to free` : "nothing to free";
}

function groupItems(group) {
  const title = make("strong", {}, `Group ${group[0].groupNumber}`);
  const facts = make("small", {}, ` · ${plural(group.length, "file")} · ${describeRoom(group)}`);
  const heading = {
    kind: "group",
    height: 36,
    content: () => [make("div.text", {}, title, facts)],
    clips: group.flatMap((file) => file.clips),
    selects: group.filter(canGo),
    open: () => openPair(group[0]),
  };
  return [heading, ...group.map(fileItem)];
}

function listDuplicates() {
  const found = duplicates.filter((group) => group.some(isMatch));
  const files = found.flat();
  return {
    items: found.flatMap(groupItems),
    summary: found.length ? shareOf(found, duplicates, " groups, ") + describeRoom(files) : "",
    featured: files.flatMap((file) => file.clips),
    action: ["Select all but the best", files.filter(canGo)],
    empty: !duplicates.length && ["No duplicates", "No file here is a copy of another."],
  };
}
