// The lists: every clip, the outliers and the suspect labels, and which list is open.

function clipItem(clip, makeNote = makeTimeLine) {
  const content = () => [
    hasPictures ? makePlayer(clip, { moving: false }) : null,
    make("div.text", {}, makeFileLine(clip), makeNote(clip)),
  ];
  const open = () => openClip(clip);
  return { kind: "clip", height: 48, content, subject: clip, clips: [clip], selects: [clip], open };
}

function makeBar(share) {
  const bar = make("span.bar");
  bar.style.setProperty("--share", `${100 * share || 0}%`);
  return bar;
}

/** With a filter, how many of `all` it leaves, followed by `then`. */
const shareOf = (found, all, then) =>
  state.matches ? `${formatCount(found.length)} of ${formatCount(all.length)}${then}` : "";

function listClips() {
  const found = clips.filter(isMatch);
  const share = state.matches ? `${formatCount(found.length)} of ` : "";
  return {
    items: found.map((clip) => clipItem(clip)),
    summary: share + plural(clips.length, "clip"),
    action: [state.matches ? "Select matches" : "Select all", found],
  };
}

function listOutliers() {
  const found = clips.length > 2 ? oddest.filter(isMatch) : [];
  const scores = oddest.map((clip) => clip.score).filter((score) => score !== null);
  const [high, low] = [scores[0], Math.min(0, scores.at(-1))];
  const makeNote = (clip) => {
    const bar = makeBar(((clip.score ?? high) - low) / (high - low));
    return make("small.line", {}, bar, formatNumber(clip.score));
  };
  const top = found.slice(0, 10);
  return {
    items: found.map((clip) => clipItem(clip, makeNote)),
    summary: shareOf(found, clips, ", oddest first") || `Oddest first, by ${data.kernel}`,
    featured: top,
    action: [`Select the top ${top.length}`, top],
    empty: clips.length <= 2 && ["Too few clips", "It takes three clips for one to stand out."],
  };
}

function listSuspects() {
  const found = suspects.filter(isMatch);
  const makeNote = (clip) => {
    const score = make("span.score", { title: "Suspicion" }, clip.suspicion.toFixed(2));
    const given = make("small.line", {}, score, makeLabel(clip.label));
    if (!isDisputed(clip)) return given;
    const arrow = make("span.arrow", { title: "The label that fits better" }, "→");
    return make(
      "div.disputed",
      {},
      given,
      make("small.line", {}, arrow, makeLabel(clip.predicted)),
    );
  };
  const item = (clip) => ({ ...clipItem(clip, makeNote), ...(isDisputed(clip) && { height: 64 }) });
  const doubtful = found.filter(isDisputed);
  return {
    items: found.map(item),
    summary: shareOf(found, suspects, ", most suspect first") || "Most suspect first",
    featured: doubtful,
    action: [`Select ${formatCount(doubtful.length)} in doubt`, doubtful],
  };
}

const LISTS = { Clips: listClips, Duplicates: listDuplicates, Outliers: listOutliers };
if (!data.duplicatesSought) delete LISTS.Duplicates;
if (suspects.length) LISTS.Suspects = listSuspects;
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
    "Nothing matches",
    "Try fewer or shorter words.",
  ];
  byId("list-empty").hidden = items.length > 0;
  byId("list").hidden = items.length === 0;
  list.show(items);
  update({ featured });
});
