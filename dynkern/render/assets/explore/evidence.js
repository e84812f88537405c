// Why a copy can go or must stay: the verdict on it, and what the second look found.

const MAX_TIMES_LISTED = 12;
const inList = (words) => new Intl.ListFormat("en-GB").format(words);

/** What only a copy has, in the words of the column `own`. */
function describeOwn({ own, ownSeconds }) {
  const timed = (word) =>
    word === "picture" && ownSeconds ? `picture (${formatNumber(ownSeconds, 2)} s)` : word;
  return inList(own.filter((word) => word !== "unverified").map(timed));
}

/** The file that a copy was compared with, as a sentence names it. */
const nameOfOther = ({ other }) => (other.isBest ? "the best" : other.shortPath);

function verdictOn(copy) {
  const [own, other] = [describeOwn(copy), nameOfOther(copy)];
  if (own) return `Keep both: the copy has its own ${own}.`;
  if (copy.hold) return `Keep both: the copy ${copy.hold}`;
  if (copy.relation === "same") return `The copy can go: all that it has is in ${other}.`;
  if (copy.relation === "part") return `All of the copy is in ${other}, which has more.`;
  return "Keep both: the two files could not be compared.";
}

/** A few words for a file's row in the list. */
function reasonFor(file) {
  if (describeOwn(file)) return `own ${describeOwn(file)}`;
  if (file.own.length || file.hold) return file.hold || "unverified";
  return file.other && !file.other.isBest ? `in ${file.other.shortPath}` : file.note;
}

/** Terms and their values. `goTo(time)` shows the frame that is nearest to a time of the copy. */
function makeEvidence(copy, goTo) {
  const makeTimes = (kind) => {
    const spans = copy.differences[kind];
    const makeTime = ([start, end]) =>
      make("button.link", { onclick: () => goTo((start + end) / 2) }, formatSpan(start, end));
    const more = spans.length - MAX_TIMES_LISTED;
    const times = spans.slice(0, MAX_TIMES_LISTED).map(makeTime);
    return more > 0 ? [...times, `and ${formatCount(more)} more`] : times;
  };
  const terms = {
    Keep: copy.hasKeep ? [make("bdi", {}, copy.other.shortPath)] : [],
    Own: [copy.own.join(", ")],
    Note: [copy.note],
    "Picture differs": makeTimes("picture"),
    "Sound differs": makeTimes("sound"),
  };
  return Object.entries(terms)
    .filter(([, value]) => value[0])
    .flatMap(([term, value]) => [make("dt", {}, term), make("dd", {}, ...value)]);
}

/** The place in which the two files differ most, as each shows it. */
function makeCloseups({ worst, other }) {
  if (!worst) return [];
  const figure = (src, where, time) => {
    const caption = `Worst patch in ${where}, ${formatTime(time)}`;
    return make("figure", {}, make("img", { src, alt: "" }), make("figcaption", {}, caption));
  };
  return [
    figure(worst.otherPicture, other.isBest ? "the best" : "the keep", worst.otherTime),
    figure(worst.picture, "the copy", worst.time),
  ];
}
