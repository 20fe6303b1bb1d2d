// A table whose long texts wrap, with bars beside some figures and rows that can be picked.
// Every cell is set as text, never as markup.

function add(parent, tag, className = "", textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

function histogram(counts) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const bars = counts.map((count, place) => `M${place},20v${(-20 * count) / Math.max(...counts)}h0.85V20z`);
  svg.setAttribute("viewBox", `0 0 ${Math.max(counts.length, 5)} 20`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", bars.join(""));
  return svg;
}

function build({ columns, rows, words, bars, compact }, pick) {
  const table = Object.assign(document.createElement("table"), { className: compact ? "compact" : "" });
  const kind = (name) => (words.includes(name) ? "words" : "");
  const head = add(add(table, "thead"), "tr");
  columns.forEach((name) => add(head, "th", kind(name), name));
  const body = add(table, "tbody");
  rows.forEach((cells, place) => {
    const row = add(body, "tr");
    columns.forEach((name, column) => {
      if (Array.isArray(cells[column])) return add(row, "td").append(histogram(cells[column]));
      if (!Object.hasOwn(bars, name)) return add(row, "td", `${kind(name)} ${cells[column].length > 14 ? "long" : ""}`, cells[column]);
      const cell = add(row, "td");
      add(add(cell, "span", "bar"), "span").style.width = `${100 * bars[name][place]}%`;
      add(cell, "span", "figure", cells[column]);
    });
    if (!pick) return;
    row.tabIndex = 0;
    row.onclick = () => pick(place);
    row.onkeydown = (event) => event.key === "Enter" && pick(place);
  });
  return table;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const scroller = parentElement.querySelector(".scroller");
  const { selected, ...content } = data;
  scroller.pick = (place) => {
    setTriggerValue("pick", place);
    if (data.to_top) document.querySelector("[data-testid=stMain]").scrollTo({ top: 0, behavior: "smooth" });
  };
  // Built again only when it differs, so that the scroll position and the focus stay.
  if (scroller.content !== JSON.stringify(content)) {
    scroller.content = JSON.stringify(content);
    scroller.style.maxHeight = `${data.height}px`;
    scroller.replaceChildren(build(data, data.pickable && ((place) => scroller.pick(place))));
  }
  scroller.querySelectorAll("tbody tr").forEach((row, place) => row.setAttribute("aria-current", place === selected));
}
