// Plotly makes an SVG element for each dot, and those are most of what a chart costs the browser. So of the rows
// that look alike it is given only one, and that dot is then stamped at the places of them all, as an SVG marker.

const SVG = "http://www.w3.org/2000/svg";
const ARRAYS = { f4: Float32Array, f8: Float64Array, i1: Int8Array, i2: Int16Array, i4: Int32Array, u1: Uint8Array, u2: Uint16Array, u4: Uint32Array };
const SHADES = 16;
let nMarkers = 0;

function unpacked(values) {
  if (!values?.bdata) return values;
  const text = atob(values.bdata);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  return new ARRAYS[values.dtype](bytes.buffer);
}

// The rows of `trace` in batches, and the trace with the first row of each, and then the outermost rows.
function batched(trace) {
  const [x, y] = [unpacked(trace.x), unpacked(trace.y)];
  const { cmin, cmax } = trace.marker;
  const rounding = {
    size: (size) => Math.round(2 * size) / 2,
    opacity: (opacity) => opacity,
    symbol: (symbol) => symbol,
    color: (value) => cmin + (Math.round(SHADES * Math.min(Math.max((value - cmin) / (cmax - cmin || 1), 0), 1)) * (cmax - cmin)) / SHADES,
  };
  const looks = Object.keys(rounding)
    .filter((name) => typeof trace.marker[name] === "object")
    .map((name) => [name, Array.from(unpacked(trace.marker[name]), rounding[name])]);
  const rows = Array.from(x, (_, row) => row).filter((row) => Number.isFinite(x[row]) && Number.isFinite(y[row]));
  if (!rows.length) return { trace, batches: [] };
  const byLook = new Map();
  for (const row of rows) {
    const look = looks.map(([, values]) => values[row]).join();
    (byLook.get(look) ?? byLook.set(look, []).get(look)).push(row);
  }
  const batches = [...byLook.values()];
  const outermost = [x, y].flatMap((at) => [1, -1].map((sign) => rows.reduce((a, b) => (sign * at[b] > sign * at[a] ? b : a))));
  const kept = (values) => [...batches.map(([first]) => first), ...outermost].map((row) => values[row]);
  const marker = { ...trace.marker, ...Object.fromEntries(looks.map(([name, values]) => [name, kept(values)])) };
  return { trace: { ...trace, x: kept(x), y: kept(y), marker, unselected: { marker: { opacity: 1 } } }, batches, x, y, outermost };
}

function add(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// From rows to pixels along one linear axis, given where Plotly drew the two rows at its `ends`.
function scale(values, ends, [first, last]) {
  const [start, stop] = ends.map((row) => values[row]);
  return (row) => (first + ((last - first) * (values[row] - start)) / (stop - start || 1)).toFixed(2);
}

function stamp(plot, { trace, batches, x, y, outermost }) {
  const layer = plot.querySelector(`.scatterlayer .trace${trace.uid}`);
  const dots = [...(layer?.querySelectorAll(".point") ?? [])];
  if (!dots.length) return;
  const ends = dots.slice(batches.length).map((dot) => dot.transform.baseVal.getItem(0).matrix);
  const across = scale(x, outermost.slice(0, 2), [ends[0].e, ends[1].e]);
  const up = scale(y, outermost.slice(2), [ends[2].f, ends[3].f]);
  const stamps = add(document.createDocumentFragment(), "g", { class: "stamps", fill: "none" });
  for (const [place, rows] of batches.entries()) {
    const dot = dots[place];
    const id = `dot-${nMarkers++}`;
    const marker = add(stamps, "marker", { id, markerUnits: "userSpaceOnUse", overflow: "visible" });
    add(marker, "path", { d: dot.getAttribute("d"), style: dot.getAttribute("style") });
    const places = rows.map((row) => `${across(row)},${up(row)}`);
    add(stamps, "path", { d: `M${places[0]}L${places.join(" ")}`, "marker-mid": `url(#${id})`, "marker-end": `url(#${id})` });
  }
  layer.prepend(stamps); // The style sheet hides the points that follow.
}

// For traces that each have a `uid`: those to give to Plotly, and what completes the picture each time that Plotly has drawn them.
export function batchDots(traces) {
  const isDots = (trace) => trace.meta === "rows" && trace.mode === "markers" && trace.marker && trace.x && trace.y;
  const parts = traces.map((trace) => (isDots(trace) ? batched(trace) : { trace, batches: [] }));
  return {
    traces: parts.map(({ trace }) => trace),
    paint(plot) {
      plot.querySelectorAll(".stamps").forEach((old) => old.remove());
      parts.filter(({ batches }) => batches.length).forEach((part) => stamp(plot, part));
    },
  };
}
