// Draws a Plotly figure. Unlike Streamlit's own chart, it redraws in place when the figure changes.
import { batchDots } from "./chart_dots.js";
import { save } from "./chart_files.js";
import { Player } from "./chart_film.js";
import { fitHeadings, likelyMargins } from "./chart_margins.js";

const charts = new WeakMap();

function merged(base, changes) {
  const isNested = (value) => value?.constructor === Object && !("bdata" in value);
  const all = { ...base };
  for (const [name, value] of Object.entries(changes ?? {})) {
    all[name] = isNested(value) && isNested(all[name]) ? merged(all[name], value) : value;
  }
  return all;
}

// The page's font and colours, as a Plotly template.
function look(element) {
  const style = getComputedStyle(element);
  const [ink, paper, family] = ["text-color", "background-color", "font"].map((name) => style.getPropertyValue(`--st-${name}`));
  const [faint, rule] = [0.8, 0.1].map((opacity) => style.color.replace("rgb(", "rgba(").replace(")", `, ${opacity})`));
  const axis = { gridcolor: rule, zerolinecolor: rule, tickfont: { size: 12 }, title: { font: { size: 13 }, standoff: 12 } };
  return {
    font: { family, color: faint },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { pad: 6 },
    title: { xanchor: "left", font: { color: ink, weight: 700 } },
    legend: { font: { color: ink } },
    hoverlabel: { bgcolor: paper, bordercolor: faint, font: { family, color: ink, size: 12 } },
    xaxis: { ...axis, showgrid: false },
    yaxis: axis,
  };
}

// The server cannot know how wide a chart is, so labels that turn out to collide are hidden here.
function hideCollisions(plot) {
  const touch = (a, b) => a.left < b.right + 3 && b.left < a.right + 3 && a.top < b.bottom && b.top < a.bottom;
  const labels = [...plot.querySelectorAll(".tracelabels .textpoint")];
  const boxes = labels.map((label) => label.getBoundingClientRect());
  const kept = [];
  labels.forEach((label, place) => {
    const isClear = !kept.some((box) => touch(box, boxes[place]));
    if (isClear) kept.push(boxes[place]);
    label.style.visibility = isClear ? "" : "hidden";
  });
}

class Chart {
  constructor(root) {
    this.plot = root.querySelector(".plot");
    this.player = new Player(root.querySelector(".film"), () => this.draw(), (place) => this.rest(place));
    // A pin takes the frame in view, so a playing film stops, and says where, before the pin's own click is sent.
    root.closest("[class*=st-key-chart-]").addEventListener("click", ({ target }) => target.closest("[class*=st-key-pin-]") && this.player.stop(), true);
    for (const button of root.querySelectorAll(".save button")) button.onclick = () => this.save(button.value);
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width && Math.floor(contentRect.width) !== this.width) this.draw();
    });
    this.observer.observe(this.plot);
  }

  update({ data, setStateValue, setTriggerValue }) {
    this.report = (event) => this.interaction && setTriggerValue("event", event);
    const { figure, description, interaction, film_id: film, file } = JSON.parse(new TextDecoder().decode(data));
    this.rest = (place) => film !== null && setStateValue("frame", (this.rested = { film, place }));
    this.look = look(this.plot);
    this.file = file;
    if (film !== null && film === this.film) return this.draw(); // The same film keeps its place, and plays on.
    Object.assign(this, { figure, interaction, film });
    figure.layout.margin = { ...figure.layout.margin, ...likelyMargins(figure, this.look.font.family) };
    this.plot.setAttribute("aria-label", description);
    this.plot.style.height = `${figure.layout.height}px`;
    this.player.load(figure.film, this.rested?.film === film ? this.rested.place : undefined);
    this.draw();
  }

  draw() {
    const isFirst = !this.plot.on;
    const { data, layout } = this.figure;
    const frame = this.player.frame ?? { traces: [] };
    // Without a uid, a trace would take over that of the one that it replaces.
    const traces = data.map((trace, place) => merged({ uid: `at${place}`, ...trace }, frame.data?.[frame.traces.indexOf(place)]));
    this.dots = batchDots(traces);
    this.width = Math.floor(this.plot.getBoundingClientRect().width);
    // Plotly writes to the layout that it is given. A zoom lasts for as long as the figure does.
    const shown = structuredClone(merged(layout, frame.layout));
    fitHeadings(shown, this.width, this.look.font.family);
    shown.template = { layout: merged(this.look, layout.template?.layout) };
    Object.assign(shown, { width: this.width, uirevision: this.figure });
    this.drawn = Plotly.react(this.plot, this.dots.traces, shown, { displayModeBar: false, showTips: false });
    this.drawn.then(() => this.finish());
    if (isFirst) this.listen();
  }

  finish() {
    hideCollisions(this.plot);
    this.dots.paint(this.plot);
  }

  // The chart as it stands: zoomed, at its frame, and with the dots that Plotly does not know of.
  save(format) {
    const { font, hoverlabel: { bgcolor: paper, font: { color: ink } } } = this.look;
    const layers = [...this.plot.querySelectorAll(".main-svg")].map((layer) => layer.cloneNode(true));
    for (const layer of layers) {
      layer.querySelectorAll(".stamps ~ .points, .draglayer, .hoverlayer").forEach((unseen) => unseen.remove());
      for (const { style } of layer.querySelectorAll(".textpoint text[style*=text-shadow]")) {
        Object.assign(style, { fill: ink, textShadow: "none", stroke: paper, strokeWidth: 2, paintOrder: "stroke" });
      }
      layer.setAttribute("overflow", "visible");
    }
    const family = font.family.replace("sans-serif", "Arial, sans-serif");
    return save({ layers, width: this.width, height: this.figure.layout.height, ink, paper, family, ...this.file }, format);
  }

  listen() {
    this.plot.on("plotly_relayout", () => this.finish());
    this.plot.on("plotly_restyle", () => this.finish());
    this.plot.on("plotly_click", ({ points: [point] }) => {
      if (this.interaction === "click") this.report({ place: point.pointIndex, value: point.customdata });
    });
    this.plot.on("plotly_selected", (selection) => selection?.range && this.report(selection.range));
  }

  close() {
    this.observer.disconnect();
    this.player.pause();
    this.drawn.then(() => Plotly.purge(this.plot));
  }
}

export default function (component) {
  const root = component.parentElement;
  if (!charts.has(root)) charts.set(root, new Chart(root));
  const chart = charts.get(root);
  chart.update(component);
  // Streamlit also calls this when newer data overtakes this call.
  return () => root.isConnected || chart.close();
}
