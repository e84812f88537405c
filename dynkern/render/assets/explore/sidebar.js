// What the three lists hold: every clip, the duplicate groups and the outliers.

function clipItem(clip, makeNote = makeTimeLine) {
  const content = () => [
    hasPictures ? makePlayer(clip, { moving: false }) : null,
    make("div.text", {}, makeFileLine(clip), makeNote(clip)),
  ];
  return { clips: [clip], content };
}

function listClips() {
  const found = clips.filter(isMatch);
  const share = state.matches ? `${formatCount(found.length)} of ` : "";
  return {
    items: found.map((clip) => clipItem(clip)),
    summary: share + plural(clips.length, "clip"),
    action: [state.matches ? "Select matches" : "Select all", found],
  };
}

function groupItems(group) {
  const title = `Group ${duplicates.indexOf(group) + 1}`;
  const size = make("small", {}, ` · ${plural(group.length, "clip")}`);
  const content = () => [make("div.text", {}, make("strong", {}, title), size)];
  // Copies often share a file name, so their folders tell them apart.
  const makeNote = (clip) => {
    const note = makeTimeLine(clip, "Folder");
    if (clip === group[0]) note.prepend(make("strong.best", {}, "Best"));
    return note;
  };
  const members = group.map((clip) => clipItem(clip, makeNote));
  return [{ title, clips: group, content }, ...members];
}

function listDuplicates() {
  const found = duplicates.filter((group) => group.some(isMatch));
  return {
    items: found.flatMap(groupItems),
    summary: plural(found.length, "group"),
    featured: found.flat(),
    action: ["Select all but the best", found.flatMap((group) => group.slice(1))],
    empty: !duplicates.length && [
      "No duplicates",
      "No clip here was found to be a copy of another.",
    ],
  };
}

function listOutliers() {
  const found = clips.length > 2 ? oddest.filter(isMatch) : [];
  const scores = oddest.map((clip) => clip.score).filter((score) => score !== null);
  const [high, low] = [scores[0], Math.min(0, scores.at(-1))];
  const makeNote = (clip) => {
    const bar = make("span.bar");
    bar.style.setProperty(
      "--share",
      `${(100 * ((clip.score ?? high) - low)) / (high - low) || 0}%`,
    );
    return make("small.line", {}, bar, formatNumber(clip.score));
  };
  const top = found.slice(0, 10);
  return {
    items: found.map((clip) => clipItem(clip, makeNote)),
    summary: "Oddest first",
    featured: top,
    action: [`Select the top ${top.length}`, top],
    empty: clips.length <= 2 && ["Too few clips", "It takes three clips for one to stand out."],
  };
}

const LISTS = { Clips: listClips, Duplicates: listDuplicates, Outliers: listOutliers };
const list = new List(byId("list"));

watch(["list", "matches"], () => {
  const { items, summary, action, empty, featured = [] } = LISTS[state.list]();
  const [label, some] = action;
  byId("list-summary").textContent = summary;
  Object.assign(byId("select-listed"), {
    textContent: label,
    hidden: !some.length,
    onclick: () => select(some),
  });
  const [title, advice] = byId("list-empty").children;
  [title.textContent, advice.textContent] = empty || [
    "No name matches",
    "Try fewer or shorter words.",
  ];
  byId("list-empty").hidden = items.length > 0;
  byId("list").hidden = items.length === 0;
  list.show(items);
  update({ featured });
});
