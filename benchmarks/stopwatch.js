// Runs before the app does, to see when the server last spoke, and what it has said.
let heard = 0;
let messages = [];
window.WebSocket = class extends WebSocket {
  constructor(...parts) {
    super(...parts);
    this.addEventListener("message", ({ data }) => {
      heard = performance.now();
      messages.push(data);
    });
  }
};

// Each message's size since the stopwatch started, and a short one's bytes.
window.received = () => messages.map((data) => [data.byteLength, data.byteLength < 200 ? [...new Uint8Array(data)] : []]);

// Times the page's answer to the next click or upload. Resolves with the milliseconds until the first new
// picture, and until the last change to the page before it has stayed idle for `quiet` milliseconds.
window.startStopwatch = (quiet, kind) => {
  messages = [];
  const app = document.querySelector("[data-testid=stApp]");
  const pictures = () => [
    ...app.querySelectorAll(".js-plotly-plot .main-svg g.subplot, [data-testid=stGraphVizChart] svg, [data-testid=stDataFrame] canvas"),
    ...[...app.querySelectorAll("[data-testid=stBidiComponentIsolated]")].map((host) => host.shadowRoot?.querySelector(".canvas svg")),
  ].filter(Boolean);
  const wantsPicture = kind === "page" || kind === "upload";
  const old = new Set(pictures());
  const armed = performance.now();
  let start, changed, picture;
  const listening = new AbortController();
  for (const type of [kind === "stage slider" ? "pointerdown" : "pointerup", "keydown", "change"]) {
    document.addEventListener(type, () => (start ??= performance.now()), { capture: true, signal: listening.signal });
  }
  // A tooltip opens half a second after the mouse has come to rest on a button, whatever the page does.
  const isTooltip = ({ target, attributeName }) => attributeName && target.dataset.testid === "stTooltipHoverTarget";
  const isAnswer = (change) => !isTooltip(change) && (change.target === app || change.target.parentElement?.closest("[data-testid=stMain]"));
  const observer = new MutationObserver((changes) => {
    if (start === undefined) return;
    if (changes.some(isAnswer)) changed = performance.now();
  });
  observer.observe(app, { subtree: true, childList: true, attributes: true, characterData: true });
  window.timing = new Promise((done) => {
    const look = () => {
      const now = performance.now();
      const answered = (kind === "stage slider" ? changed : heard) > start; // That one runs in the browser.
      if (answered && wantsPicture && picture === undefined && pictures().some((each) => !old.has(each))) picture = now;
      const idle = app.dataset.testScriptState === "notRunning" && !app.querySelector("[data-stale=true], [data-testid=stSkeleton]");
      const unanswered = now - armed > (answered || kind === "upload" ? 300_000 : 15_000);
      const last = Math.max(changed ?? 0, heard);
      const settled = idle && now - last > quiet && (picture || kind !== "upload");
      if (!(answered && settled) && !unanswered) return setTimeout(look, 10);
      observer.disconnect();
      listening.abort();
      done(unanswered ? null : { picture: (picture ?? last) - start, settled: last - start });
    };
    look();
  });
};
