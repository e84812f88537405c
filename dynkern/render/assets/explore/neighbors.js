// The bottom panel: the open clip beside its copies and nearest clips, all playing.

const MAX_SHELF = 12;
const cards = new Map(); // from each card in the panel to its clip

function makeCard(clip, headline, note) {
  const handlers = {
    onclick: (event) => (wantsSelection(event) ? toggleSelection([clip]) : openClip(clip)),
    onkeyup: (event) => event.key === " " && event.preventDefault(), // or Space would also click
    onkeydown: (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      toggleSelection([clip]);
    },
    onpointerenter: () => hover([clip]),
    onpointerleave: () => hover([]),
  };
  const opener = make(
    "button.open",
    { title: clip.path, ...handlers },
    makePlayer(clip),
    make("span.line", {}, make("strong", {}, headline), make("small", {}, note)),
    makeFileLine(clip),
    makeTimeLine(clip),
  );
  const check = make("button.check", {
    role: "checkbox",
    tabindex: -1,
    "aria-label": `Select ${clip.file}`,
    onclick: () => toggleSelection([clip]),
  });
  const card = make("div.card", {}, opener, check);
  cards.set(card, clip);
  return card;
}

function makeShelf(heading, content) {
  return make("div.shelf", {}, make("div.shelf-head", {}, ...heading), content);
}

/** Cards under a title, each with its distance from the open clip. */
function makeComparison(title, others, noteOf) {
  if (!others.length) return null;
  const { current } = state;
  const card = (clip) => makeCard(clip, formatDistance(current, clip), noteOf(clip));
  const all = make("button.link", { onclick: () => select([current, ...others]) }, "Select");
  all.title = "Select these clips and the open one";
  const heading = [
    make("h2", {}, title),
    others.length > 1 ? make("small", {}, "with distance") : null,
    all,
  ];
  return makeShelf(heading, make("div.cards", {}, ...others.map(card)));
}

/** The other files of the open clip's group of duplicates. Each opens as a pair. */
function makeCopies({ duplicate: own }) {
  if (!own) return null;
  const card = (file) => {
    const onclick = () => {
      leaveFrom(byId("neighbors"));
      openPair(file === file.group[0] ? own : file);
    };
    const opener = make(
      "button.open",
      { title: file.path, onclick },
      makeFilePlayer(file),
      make("span.line", {}, makeRelation(file)),
      make("span.line", {}, makeName(file.shortPath, duplicatePaths)),
      make("small.line", {}, make("span.cut", {}, fileFacts(file))),
    );
    return make("div.card", {}, opener);
  };
  const others = own.group.filter((file) => file !== own).slice(0, MAX_SHELF);
  const heading = [make("h2", {}, "Duplicate files")];
  return makeShelf(heading, make("div.cards", {}, ...others.map(card)));
}

function makeDetails(clip) {
  const facts = clip.time ? [["Time", clip.time]] : [];
  if (clip.label !== null) facts.push(["Label", makeLabel(clip.label)]);
  if (clip.suspicion !== null) facts.push(["Suspicion", clip.suspicion.toFixed(2)]);
  if (clips.length > 1) {
    const rank = make(
      "small",
      {},
      ` · ${formatCount(clip.oddRank)} of ${formatCount(clips.length)}`,
    );
    facts.push(["Cluster", String(clip.cluster)], ["Oddness", formatNumber(clip.score), rank]);
  }
  const terms = facts.flatMap(([term, ...value]) => [
    make("dt", {}, term),
    make("dd", {}, ...value),
  ]);
  const close = { title: "Close", "aria-label": "Close", onclick: closeOpen };
  const heading = [
    make("h2", {}, makeFileLine(clip)),
    make("button.icon", close, makeSvg("use", { href: "#icon-close" })),
  ];
  const path = make(
    "p.path",
    {},
    ...clip.path.split(/(?<=\/)/).flatMap((part) => [part, make("wbr")]),
  );
  const text = make("div", {}, path, make("dl", {}, ...terms));
  return makeShelf(heading, make("div.details", {}, makePlayer(clip), text));
}

/** Both labels in full, for a clip whose label the other clips dispute. */
function makeDispute(clip) {
  if (!isDisputed(clip)) return null;
  const entry = (term, label) => [make("dt", {}, term), make("dd", {}, make("bdi", {}, label))];
  const labels = [...entry("Suggested label", clip.predicted), ...entry("Given label", clip.label)];
  return makeShelf([make("h2", {}, "Label in doubt")], make("dl.dispute", {}, ...labels));
}

function makeWelcome(title, text) {
  return make("div.welcome", {}, make("strong", {}, title), make("p", {}, text));
}

function shelvesOfNothingOpen() {
  const typical = data.typical.slice(0, MAX_SHELF).map((index) => clips[index]);
  const card = (clip) => {
    const cluster = groupOf(clip, "Cluster");
    return makeCard(clip, cluster.name, plural(cluster.clips.length, "clip"));
  };
  const odd = () =>
    oddest.slice(0, 3).map((clip) => makeCard(clip, formatNumber(clip.score), "oddness"));
  const pointing = hasPreviews && matchMedia("(hover: hover)").matches;
  const advice = pointing ? "Point at a clip to play it. Click it" : "Choose one";
  const title =
    data.typical.length > MAX_SHELF ? "Typical of the largest clusters" : "Typical of each cluster";
  return [
    makeWelcome("Pick a clip", `${advice} to see the clips that move most like it.`),
    makeShelf([make("h2", {}, title)], make("div.cards", {}, ...typical.map(card))),
    clips.length > 10
      ? makeShelf([make("h2", {}, "The oddest")], make("div.cards", {}, ...odd()))
      : null,
  ].filter(Boolean);
}

function shelvesOf(current, partner) {
  const { neighbors } = current;
  const rankOf = (clip) => (neighbors.includes(clip) ? `#${neighbors.indexOf(clip) + 1}` : "");
  return [
    makeDetails(current),
    makeDispute(current),
    makeComparison("Compared with", partner ? [partner] : [], rankOf),
    makeCopies(current),
    makeComparison("Nearest clips", neighbors, rankOf),
    neighbors.length
      ? null
      : makeWelcome("The only clip", "Add more clips to see which move alike."),
  ].filter(Boolean);
}

// A mouse's wheel turns only one way, and the panel scrolls the other.
byId("neighbors").addEventListener(
  "wheel",
  ({ currentTarget: panel, deltaX, deltaY }) => {
    if (!deltaX && !pageScrolls()) panel.scrollLeft += deltaY;
  },
  { passive: true },
);

watch(["current", "coloring", "theme"], () => {
  const panel = byId("neighbors");
  const focused = panel.contains(document.activeElement);
  cards.clear();
  panel.replaceChildren(
    ...(state.current ? shelvesOf(state.current, state.partner) : shelvesOfNothingOpen()),
  );
  panel.scrollLeft = 0;
  if (focused) panel.querySelector("button").focus();
});

// In a narrow window the panel may be out of sight.
watch(["current"], () => {
  const behavior = reducedMotion.matches ? "auto" : "smooth";
  if (state.current?.neighbors.length)
    byId("neighbors").scrollIntoView({ block: "nearest", behavior });
});

watch(["current", "coloring", "theme", "hovered", "selection"], () => {
  for (const [card, clip] of cards) {
    card.classList.toggle("hovered", state.hovered.includes(clip));
    card.lastChild.setAttribute("aria-checked", state.selection.has(clip));
  }
});
