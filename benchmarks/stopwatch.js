// Times the page's answer to the next click or upload. Resolves with the milliseconds until the first new
// picture, and until the last change to the page before it has stayed idle for `quiet` milliseconds.
(quiet) => {
  const app = document.querySelector("[data-testid=stApp]");
  const pictures = () => [
    ...app.querySelectorAll(".js-plotly-plot .main-svg g.subplot, [data-testid=stGraphVizChart] svg, [data-testid=stDataFrame] canvas"),
    ...[...app.querySelectorAll("[data-testid=stBidiComponentIsolated]")].map((host) => host.shadowRoot?.querySelector(".canvas svg")),
  ].filter(Boolean);
  const old = new Set(pictures());
  let start, changed, picture, answered;
  const listening = new AbortController();
  for (const type of ["pointerup", "change"]) {
    document.addEventListener(type, () => (start ??= performance.now()), { capture: true, signal: listening.signal });
  }
  const observer = new MutationObserver((changes) => {
    if (start === undefined) return;
    answered ||= changes.some((change) => change.attributeName === "data-test-script-state");
    if (changes.some((change) => change.target === app || change.target.closest?.("[data-testid=stMain]"))) {
      changed = performance.now();
    }
  });
  observer.observe(app, { subtree: true, childList: true, attributes: true });
  window.timing = new Promise((done) => {
    const look = () => {
      const now = performance.now();
      if (answered && picture === undefined && pictures().some((each) => !old.has(each))) picture = now;
      const idle = app.dataset.testScriptState === "notRunning" && !app.querySelector("[data-stale=true], [data-testid=stSkeleton]");
      const unanswered = !answered && now - start > 20_000;
      if (!(answered && idle && now - changed > quiet) && !unanswered) return setTimeout(look, 10);
      observer.disconnect();
      listening.abort();
      done(unanswered ? null : { picture: (picture ?? changed) - start, settled: changed - start });
    };
    look();
  });
};
