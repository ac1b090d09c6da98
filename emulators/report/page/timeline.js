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

function duration(seconds, digits = 2) {
  return seconds < 1 ? `${+(seconds * 1000).toFixed(digits - 1)} ms` : `${+seconds.toFixed(digits)} s`;
}

function share(seconds) {
  return `${(seconds / length) * 100}%`;
}

function place(node, { start, end }) {
  Object.assign(node.style, { left: share(start - began), width: share(end - start) });
  return node;
}

function showDetails(title, one, lane) {
  const where = `${lane.cli} · at ${duration(one.start - began)} · took ${duration(one.end - one.start)}`;
  const parts = one.details.flatMap(([name, text]) => [element("h3", "", name), element("pre", "", text)]);
  byId("details").replaceChildren(element("h2", "", title), element("p", "hint", where), ...parts);
}

function select(item) {
  document.querySelector(".selected")?.classList.remove("selected");
  item.button.classList.add("selected");
  showDetails(item.title, item, item.lane);
}

/** Gives each item a row: those of one track share a row unless they overlap. Returns the number of rows. */
function assignRows(lane) {
  let rows = 0;
  for (const track of TRACKS) {
    const lasts = [];
    for (const item of lane.items.filter((one) => one.track === track).sort((a, b) => a.start - b.start)) {
      const free = lasts.findIndex((last) => last.end <= item.start);
      const row = free >= 0 ? free : Math.min(lasts.length, MOST_ROWS - 1);
      if (lasts[row]) lasts[row].next = item;
      [lasts[row], item.row] = [item, rows + row];
    }
    rows += lasts.length;
  }
  return rows;
}

/** A bar as long as the item took, under a button whose text may run on up to the next item. */
function drawItem(item) {
  const bar = place(element("div", `bar ${item.track} ${item.level}${item.idle ? " idle" : ""}`), item);
  const button = (item.button = element("button", `item ${item.level}`, item.title));
  const top = (bar.style.top = `${item.row * ROW_PIXELS + 6}px`);
  const maxWidth = item.next ? share(item.next.start - item.start) : `calc(${share(began + length - item.start)} + var(--after))`;
  Object.assign(button.style, { top, maxWidth, left: bar.style.left, minWidth: `max(6px, ${bar.style.width})` });
  Object.assign(button, { title: item.title, onclick: () => select(item), ondblclick: () => zoomTo(item) });
  return [button, bar];
}

function drawLane(lane) {
  const node = element("section", "lane"), name = element("button", "name"), bars = element("div", "bars");
  const facts = [lane.pid && `pid ${lane.pid}`, lane.exit].filter(Boolean).join(" · ");
  name.append(element("b", "", lane.cli), element("small", "", lane.label), element("small", "", facts));
  name.title = lane.label;
  name.onclick = () => showDetails(`${lane.cli} ${facts}`, lane, lane);
  node.style.height = `${Math.max(assignRows(lane), 2.4) * ROW_PIXELS + 9}px`;
  bars.append(place(element("div", "lifetime"), lane));
  for (const item of lane.items) bars.append(...drawItem(item));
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
    ticks.appendChild(element("span", "", duration(count * step, 4))).style.left = share(count * step);
  }
}

/** The moment at `x` in the window stays there. */
function setZoom(wanted, x = scroller.clientWidth / 2) {
  const before = ticks.getBoundingClientRect(), part = (x - before.left) / before.width;
  zoom = Math.min(Math.max(wanted, 1), MOST_ZOOM);
  byId("timeline").style.setProperty("--zoom", zoom);
  const after = ticks.getBoundingClientRect();
  scroller.scrollLeft += after.left + part * after.width - x;
  drawTicks();
}

function zoomTo(item) {
  setZoom(length / Math.max(item.end - item.start, 0.005) / 2);
  item.button.scrollIntoView({ block: "nearest", inline: "center" });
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
      item.button.scrollIntoView({ block: "center", inline: "center" });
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
    item.button.classList.toggle("unmatched", !item.text.includes(wanted));
  }
};
