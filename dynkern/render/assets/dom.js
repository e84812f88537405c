// What every page starts with. Text only ever enters the document as text nodes or attribute values.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
byId("data").remove(); // its text can be tens of megabytes

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const mix = (from, to, share) => from + (to - from) * share;
const ease = (share) => 1 - (1 - clamp(share, 0, 1)) ** 3;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (darkSystem.matches ? "dark" : "light");
const followSystemTheme = () => (document.documentElement.dataset.theme = systemTheme());
darkSystem.addEventListener("change", followSystemTheme);
followSystemTheme();

const pageScrolls = () => document.documentElement.scrollHeight > innerHeight;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** make("p.note", {title: "…", onclick}, "text", child): null children are left out. */
function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child !== null));
  return node;
}

function makeShape(tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

function makeSvg(tag, attributes) {
  const picture = makeShape("svg", {});
  picture.append(makeShape(tag, attributes));
  return picture;
}

const formatCount = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${formatCount(number)} ${noun}${number === 1 ? "" : "s"}`;

function formatNumber(value, digits = 3) {
  if (value === null) return "–";
  if (value === 0) return "0";
  const size = Math.abs(value);
  if (size < 1e-3 || size >= 1e6) return value.toExponential(digits - 1);
  return size >= 10 ** (digits - 1) ? formatCount(Math.round(value)) : value.toPrecision(digits);
}

function formatTime(seconds) {
  if (seconds < -0.05) return `−${formatTime(-seconds)}`;
  const tenths = Math.round(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

function formatBytes(bytes) {
  const power = clamp(Math.floor(Math.log10(bytes * 1.0005) / 3), 0, 4);
  const unit = ["bytes", "kB", "MB", "GB", "TB"][power];
  return `${power ? formatNumber(bytes / 1000 ** power) : bytes} ${unit}`;
}

/** Tell a screen reader what happened on a canvas. */
function speak(text) {
  byId("spoken").textContent = text;
}
