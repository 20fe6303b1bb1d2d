// Plotly draws a figure, measures its labels, and draws it again if they need wider margins. A good guess saves that.

const ruler = document.createElement("canvas").getContext("2d");
const [TICK_GAP, TITLE, COLOUR_BAR] = [19, 27, 86];
const NARROW = 520;

function tickWidth({ ticktext, tickformat = "", tickfont, type, range }, family) {
  ruler.font = `${tickfont?.size ?? 12}px ${family}`;
  const largest = range && type === "linear" ? Math.max(...range.map(Math.abs)) : 888_888;
  const number = largest < 10 ? "8.88" : Math.round(largest).toLocaleString("en");
  const widest = type === "date" ? "Sep 2020" : tickformat.includes("%") ? "88.8%" : number;
  return Math.max(...(Array.isArray(ticktext) ? ticktext : [widest]).map((label) => ruler.measureText(label).width), 0);
}

export function likelyMargins({ data, layout }, family) {
  const { l = 0, r = 0, b = 0, autoexpand } = layout.margin ?? {};
  if (autoexpand === false) return {};
  const { xaxis = {}, yaxis = {} } = layout;
  const beside = (axis, ticks) => (axis.visible === false ? 0 : TICK_GAP + ticks + (axis.title?.text ? TITLE : 0));
  const bar = data.map((trace) => trace.showscale !== false && (trace.colorbar ?? trace.marker?.colorbar)).find(Boolean);
  return {
    l: Math.max(l, Math.ceil(beside(yaxis, tickWidth(yaxis, family)))),
    b: Math.max(b, beside(xaxis, 10)),
    r: Math.max(r, bar ? Math.ceil(COLOUR_BAR + tickWidth(bar, family)) : 0),
  };
}

// Plotly's markup, broken between words so that each line fits `room`.
function wrapped(markup, room, font) {
  ruler.font = font;
  const fits = (line) => ruler.measureText(line.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "&")).width <= room;
  return markup.split("<br>").flatMap((paragraph) => {
    const [first, ...words] = paragraph.split(/ (?![^<]*>)/);
    const lines = [first];
    for (const word of words) lines.push(...(fits(`${lines.at(-1)} ${word}`) ? [`${lines.pop()} ${word}`] : [word]));
    return lines;
  });
}

// Plotly never wraps text. Each panel's heading is kept clear of the next one, and the top margin grows to hold them.
export function fitHeadings(layout, width, family) {
  const headings = (layout.annotations ?? []).filter(({ name }) => name === "heading");
  const { l = 0, r = 0 } = layout.margin;
  let growth = 0;
  for (const heading of headings) {
    const next = Math.min(...headings.filter(({ x, y }) => y === heading.y && x > heading.x).map(({ x }) => x));
    const [size, indent] = width < NARROW ? [12, heading.x ? 0 : -l] : [heading.font.size, 0];
    const room = Math.min((next - heading.x) * (width - l - r) - 8, (1 - heading.x) * (width - l - r) + r) - indent;
    const lines = wrapped(heading.text, room, `600 ${size}px ${family}`);
    const before = heading.text.split("<br>").length * heading.font.size;
    if (heading.y === 1) growth = Math.max(growth, 1.3 * (lines.length * size - before));
    Object.assign(heading, { text: lines.join("<br>"), align: "left", xshift: indent, font: { ...heading.font, size } });
  }
  if (growth) layout.margin.t += growth;
}
