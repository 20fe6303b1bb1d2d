// Plotly draws a figure, measures its labels, and draws it again if they need wider margins. A good guess saves that.

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const [TICK_GAP, TITLE, COLOUR_BAR] = [19, 27, 86];

function tickWidth({ ticktext, tickformat = "", tickfont, type }, family) {
  ruler.font = `${tickfont?.size ?? 12}px ${family}`;
  const widest = type === "date" ? "Sep 2020" : tickformat.includes("%") ? "88.8%" : "888,888";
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
