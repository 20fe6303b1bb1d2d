// Shows a diagram's SVG with zoom, pan and keyboard focus, and reports the node that is picked.
// A node has the id "n7", and the edge into it "e7". A node that is shown as several bands `holds` those.

const viewers = new WeakMap();
const MARGIN = 12;
const WIDTHS = [300, 4000];
const STEADY_HEIGHTS = [430, 760];

class Viewer {
  constructor(root) {
    this.frame = root.querySelector(".frame");
    this.canvas = root.querySelector(".canvas");
    this.root = root;
    root.querySelector(".in").onclick = () => this.zoom(1.25);
    root.querySelector(".out").onclick = () => this.zoom(0.8);
    root.querySelector(".fit").onclick = () => this.fit(0);
    root.querySelector(".top").onclick = () => this.report("open", 0);
    root.querySelector(".distribution").onclick = () => this.report("distribution", Number(!this.data.distribution));
    for (const button of root.querySelectorAll(".save")) button.onclick = () => this.save(button.value);
    this.frame.onpointerdown = (event) => this.press(event);
    this.frame.onkeydown = (event) => this.key(event);
    this.frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.observer = new ResizeObserver(() => this.resized());
    this.observer.observe(this.frame);
    this.observer.observe(document.documentElement);
    this.page = root.host.closest("[data-testid=stMain]");
    this.observer.observe(this.page.querySelector("[data-testid=stMainBlockContainer]")); // What stands above may grow.
  }

  update({ data, setStateValue, setTriggerValue }) {
    this.data = data;
    this.report = (name, value) => setTriggerValue("event", { name, value });
    this.setRoom = (room) => setStateValue("room", room); // As a trigger, it would replace a click that still waits for the server.
    if (data.width === this.room?.[0] && (!data.steady || data.height === this.room[1])) this.root.host.ariaBusy = false;
    this.root.querySelector(".top").hidden = !data.focused;
    Object.assign(this.root.querySelector(".distribution"), { hidden: data.distribution == null, ariaPressed: data.distribution });
    this.frame.setAttribute("aria-label", data.description);
    const redrawn = data.svg !== this.svg || data.height !== this.drawnFor;
    this.drawnFor = data.height;
    const hadFocus = this.root.activeElement?.classList.contains("node");
    if (redrawn) this.draw();
    this.select(data.selected);
    if (redrawn) this.fit(data.least_scale);
    if (redrawn && hadFocus) this.node(data.selected)?.focus({ preventScroll: true });
  }

  draw() {
    this.canvas.innerHTML = this.svg = this.data.svg;
    const svg = this.canvas.firstElementChild;
    ({ width: this.width, height: this.height } = svg.viewBox.baseVal);
    for (const [id, { words }] of Object.entries(this.data.nodes)) {
      const node = this.node(id);
      node.setAttribute("role", "button");
      node.setAttribute("aria-label", words);
      node.prepend(Object.assign(document.createElementNS(svg.namespaceURI, "title"), { textContent: words }));
    }
  }

  node(id) {
    return this.canvas.querySelector(`#n${id}`);
  }

  select(selected) {
    const { nodes, marked } = this.data;
    const stop = String(selected in nodes ? selected : Object.keys(nodes)[0]);
    const held = nodes[selected]?.holds ?? [];
    const path = new Set(held.map(String));
    for (let id = selected; id in nodes; id = nodes[id].parent) path.add(String(id));
    for (const id of Object.keys(nodes)) {
      const node = this.node(id);
      node.classList.toggle("selected", id === String(selected));
      node.classList.toggle("held", held.includes(Number(id)));
      node.classList.toggle("marked", marked.includes(Number(id)));
      node.setAttribute("aria-pressed", id === String(selected));
      node.setAttribute("tabindex", id === stop ? 0 : -1);
      this.canvas.querySelector(`#e${id}`)?.classList.toggle("on-path", path.has(id));
    }
  }

  pick(element) {
    const id = Number(element.id.slice(1));
    if (!(id in this.data.nodes)) return;
    this.select(id); // At once, without waiting for the server.
    this.report(this.data.nodes[id].folded ? "open" : "pick", id);
  }

  async save(format) {
    const { save } = await import(new URL(this.data.saver, location));
    const svg = new DOMParser().parseFromString(this.svg, "image/svg+xml").documentElement;
    const look = { ink: "#1f2933", paper: "#ffffff", family: svg.getAttribute("font-family") };
    await save({ layers: [svg], width: this.width, height: this.height, ...look, ...this.data.file }, format);
  }

  // As large as fits, but no smaller than `leastScale`: past that the selected node is brought into view.
  fit(leastScale) {
    const across = this.frame.clientWidth - 2 * MARGIN;
    const down = this.data.height - 2 * MARGIN;
    this.scale = Math.max(Math.min(across / this.width, down / this.height, this.data.most_scale), leastScale);
    const needed = this.height * this.scale + 2 * MARGIN;
    this.frame.style.height = `${this.data.steady ? this.data.height : Math.min(Math.max(needed, 200), this.data.height)}px`;
    this.x = (this.frame.clientWidth - this.width * this.scale) / 2;
    this.y = Math.max((this.frame.clientHeight - this.height * this.scale) / 2, MARGIN);
    this.place();
    this.reveal(this.node(this.data.selected), 150);
    this.clearTopBox();
  }

  // The tools keep to the corners, unless the top box is in one of them.
  clearTopBox() {
    const tools = this.root.querySelector(".tools");
    tools.style.justifyContent = "";
    const top = this.canvas.querySelector(".box").getBoundingClientRect();
    const covers = (box) => box.left < top.right && top.left < box.right && top.top < box.bottom;
    const [left, right] = [...tools.children].map((group) => covers(group.getBoundingClientRect()));
    if (left !== right) tools.style.justifyContent = left ? "flex-end" : "flex-start";
  }

  reveal(node, below = 0) {
    if (!node) return;
    const box = node.getBoundingClientRect();
    const frame = this.frame.getBoundingClientRect();
    const hidden = Math.max(this.y + this.height * this.scale + MARGIN - frame.height, 0);
    this.x += Math.max(frame.left + MARGIN - box.left, 0) - Math.max(box.right + MARGIN - frame.right, 0);
    this.y += Math.max(frame.top - box.top, 0) - Math.min(Math.max(box.bottom + below + MARGIN - frame.bottom, 0), hidden);
    this.place();
  }

  place() {
    this.frame.scrollTo(0, 0);
    this.canvas.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }

  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    factor = Math.min(Math.max(this.scale * factor, 0.1), 4) / this.scale;
    this.scale *= factor;
    this.x = x - (x - this.x) * factor;
    this.y = y - (y - this.y) * factor;
    this.place();
  }

  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return; // A plain wheel scrolls the page.
    event.preventDefault();
    const frame = this.frame.getBoundingClientRect();
    this.zoom(Math.exp(-event.deltaY / 300), event.clientX - frame.left, event.clientY - frame.top);
  }

  press(start) {
    if (start.button !== 0 || start.target.closest(".tools")) return;
    const [x, y] = [this.x, this.y];
    const node = start.target.closest(".node");
    const listening = new AbortController();
    let dragged = false;
    const move = (event) => {
      const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
      dragged ||= Math.hypot(dx, dy) > 4;
      if (!dragged) return;
      this.frame.classList.add("dragging");
      [this.x, this.y] = [x + dx, y + dy];
      this.place();
    };
    const release = (event) => {
      listening.abort();
      this.frame.classList.remove("dragging");
      if (node && !dragged && event.type === "pointerup") this.pick(node);
    };
    for (const [type, handler] of [["pointermove", move], ["pointerup", release], ["pointercancel", release]]) {
      window.addEventListener(type, handler, { signal: listening.signal });
    }
  }

  key(event) {
    const element = event.target.closest(".node");
    if (!element || event.ctrlKey || event.metaKey) return;
    const { nodes } = this.data;
    const id = Number(element.id.slice(1));
    const left = (each) => this.node(each).getBoundingClientRect().left;
    const among = (test) => Object.keys(nodes).map(Number).filter(test).sort((a, b) => left(a) - left(b));
    const depth = (each) => (each in nodes ? 1 + depth(nodes[each].parent) : 0);
    const level = among((each) => depth(each) === depth(id));
    const go = (target) => {
      this.node(target)?.focus({ preventScroll: true });
      this.reveal(this.node(target));
    };
    const action = {
      ArrowUp: () => go(nodes[id].parent),
      ArrowDown: () => go(among((each) => nodes[each].parent === id)[0]),
      ArrowLeft: () => go(level[level.indexOf(id) - 1]),
      ArrowRight: () => go(level[level.indexOf(id) + 1]),
      Enter: () => this.pick(element),
      " ": () => this.pick(element),
      "+": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  // The server folds a tree to the room that it was last told of. A steady frame ends at the foot of the window.
  resized() {
    const width = this.frame.clientWidth;
    if (!width) return;
    if (width !== this.lastWidth) this.fit(this.data.least_scale);
    this.lastWidth = width;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.reportRoom(), 150);
  }

  // The viewer is busy from a report until the drawing that answers it.
  reportRoom() {
    const { data } = this;
    const width = Math.min(Math.max(this.lastWidth, WIDTHS[0]), WIDTHS[1]);
    const top = this.frame.getBoundingClientRect().top + this.page.scrollTop;
    const height = data.steady ? Math.round(Math.min(Math.max(innerHeight - top - 6, STEADY_HEIGHTS[0]), STEADY_HEIGHTS[1])) : data.height;
    const differs = Math.abs(width - data.width) > 40 || height < data.height - 6 || height > data.height + 90;
    if (data.width && differs && this.frame.isConnected && String(this.room) !== `${width},${height}`) {
      this.root.host.ariaBusy = true;
      this.setRoom((this.room = [width, height]));
    }
  }
}

export default function (component) {
  const root = component.parentElement;
  if (!viewers.has(root)) viewers.set(root, new Viewer(root));
  const viewer = viewers.get(root);
  viewer.update(component);
  return () => {
    if (root.isConnected) return; // Streamlit also calls this when newer data overtakes this call.
    clearTimeout(viewer.timer);
    viewer.observer.disconnect();
  };
}
