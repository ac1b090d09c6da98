// Draws the lanes that timeline.py has put into the page. Users' text only ever becomes textContent.

const TRACKS = ["turn", "call", "hook", "wait", "note"];
const ROW_PIXELS = 24, TICK_PIXELS = 90, MOST_ZOOM = 5000, MOST_ROWS = 12, MOST_LISTED = 200;

const byId = (id) => document.getElementById(id);
const lanes = JSON.parse(byId("data").textContent);
const items = lanes.flatMap((lane) => lane.items.map((item) => Object.assign(item, { lane })));
const began = [...lanes, ...items].reduce((time, one) => Math.min(time, one.start), Infinity);
const length = [...lanes, ...items].reduce((time, one) => Math.max(time, one.end - began), 0.001);
const scroller = byId("scroller"), ticks = byId("ticks");
let zoom = 1;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function duration(seconds) {
  return seconds < 1 ? `${+(seconds * 1000).toFixed(1)} ms` : `${+seconds.toFixed(4)} s`;
}

function place(node, { start, end }) {
  node.style.left = `${((start - began) / length) * 100}%`;
  node.style.width = `${((end - start) / length) * 100}%`;
  return node;
}

function showDetails(title, one, lane) {
  const where = `${lane.cli} · at ${duration(one.start - began)} · took ${duration(one.end - one.start)}`;
  const parts = one.details.flatMap(([name, text]) => [element("h3", "", name), element("pre", "", text)]);
  byId("details").replaceChildren(element("h2", "", title), element("p", "hint", where), ...parts);
}

function select(item) {
  document.querySelector(".selected")?.classList.remove("selected");
  item.bar.classList.add("selected");
  showDetails(item.title, item, item.lane);
}

/** Gives each item a row: those of one track share a row unless they overlap. Returns the number of rows. */
function assignRows(lane) {
  let rows = 0;
  for (const track of TRACKS) {
    const ends = [];
    for (const item of lane.items.filter((one) => one.track === track).sort((a, b) => a.start - b.start)) {
      const free = ends.findIndex((end) => end <= item.start);
      const row = free >= 0 ? free : Math.min(ends.length, MOST_ROWS - 1);
      [ends[row], item.row] = [item.end, rows + row];
    }
    rows += ends.length;
  }
  return rows;
}

function drawLane(lane) {
  const node = element("section", "lane"), name = element("button", "name"), bars = element("div", "bars");
  const facts = [lane.pid && `pid ${lane.pid}`, lane.exit].filter(Boolean).join(" · ");
  name.append(element("b", "", lane.cli), element("small", "", lane.label), element("small", "", facts));
  name.title = lane.label;
  name.onclick = () => showDetails(`${lane.cli} ${facts}`, lane, lane);
  node.style.height = `${Math.max(assignRows(lane), 2.4) * ROW_PIXELS + 9}px`;
  bars.append(place(element("div", "lifetime"), lane));
  for (const item of lane.items) {
    item.bar = place(element("button", `bar ${item.track} ${item.level}${item.idle ? " idle" : ""}`, item.title), item);
    item.bar.style.top = `${item.row * ROW_PIXELS + 6}px`;
    Object.assign(item.bar, { title: item.title, onclick: () => select(item), ondblclick: () => zoomTo(item) });
    bars.append(item.bar);
  }
  node.append(name, bars);
  return node;
}

/** Only the ticks in view are drawn, since a zoomed axis has very many. */
function drawTicks() {
  const secondsAPixel = length / ticks.clientWidth, least = secondsAPixel * TICK_PIXELS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const last = Math.min(length - least / 2, (scroller.scrollLeft + scroller.clientWidth) * secondsAPixel);
  ticks.replaceChildren();
  for (let count = Math.floor((scroller.scrollLeft * secondsAPixel) / step); count * step <= last; count++) {
    ticks.appendChild(element("span", "", duration(count * step))).style.left = `${((count * step) / length) * 100}%`;
  }
}

/** The moment at `x` in the window stays there. */
function setZoom(wanted, x = scroller.clientWidth / 2) {
  const before = ticks.getBoundingClientRect(), share = (x - before.left) / before.width;
  zoom = Math.min(Math.max(wanted, 1), MOST_ZOOM);
  byId("timeline").style.setProperty("--zoom", zoom);
  const after = ticks.getBoundingClientRect();
  scroller.scrollLeft += after.left + share * after.width - x;
  drawTicks();
}

function zoomTo(item) {
  setZoom(length / Math.max(item.end - item.start, 0.005) / 2);
  item.bar.scrollIntoView({ block: "nearest", inline: "center" });
}

function drawSummary() {
  const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
  const on = (track) => items.filter((item) => item.track === track).length;
  const processes = count(lanes.filter((lane) => lane.pid).length, "process", "processes");
  const counts = [processes, ...["turn", "call", "hook"].map((track) => count(on(track), track)), duration(length)];
  byId("summary").textContent = lanes.length ? counts.join(" · ") : "No emulator started.";
  const urgent = ["problem", "warning"].flatMap((level) => items.filter((item) => item.level === level));
  for (const item of urgent.slice(0, MOST_LISTED)) {
    const button = element("button", item.level, `${item.lane.cli}: ${item.title}`);
    button.onclick = () => {
      select(item);
      item.bar.scrollIntoView({ block: "center", inline: "center" });
    };
    byId("attention").appendChild(element("li", "")).append(button);
  }
  if (urgent.length > MOST_LISTED) byId("attention").append(element("li", "", `and ${urgent.length - MOST_LISTED} more`));
  if (urgent.length) select(urgent[0]);
}

for (const lane of lanes) byId("timeline").append(drawLane(lane));
drawSummary();
drawTicks();
scroller.onscroll = window.onresize = drawTicks;
scroller.onwheel = (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  setZoom(zoom * 2 ** (-event.deltaY / 200), event.clientX);
};
byId("zoom-in").onclick = () => setZoom(zoom * 2);
byId("zoom-out").onclick = () => setZoom(zoom / 2);
byId("zoom-fit").onclick = () => setZoom(1);
byId("search").oninput = ({ target }) => {
  const wanted = target.value.toLowerCase();
  for (const item of items) {
    item.text ??= [item.title, ...item.details.flat()].join("\n").toLowerCase();
    item.bar.classList.toggle("unmatched", !item.text.includes(wanted));
  }
};
