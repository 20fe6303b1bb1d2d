// Keeps the analysis in the address bar, in every history entry and in every link to another page.
// Streamlit drops the query on a change of page, and adds a history entry whenever the query changes.

const LINKS = "a[data-testid=stSidebarNavLink], a[data-testid=stPageLink-NavLink]";
const CONNECTION = "data-test-connection-state";

const tab = (globalThis.splitwoodAddress ??= watch());

export default function ({ data, setTriggerValue }) {
  tab.query = data.query;
  tab.onReconnect = () => setTriggerValue("reconnected", true);
  tab.update();
}

function watch() {
  const tab = { query: location.search, onReconnect() {}, update };

  function named(address) {
    const url = new URL(address, location);
    url.search = tab.query;
    return url;
  }

  function updateLinks() {
    for (const link of document.querySelectorAll(LINKS)) {
      const { href, origin } = named(link.href);
      if (origin === location.origin && link.href !== href) link.href = href;
    }
  }

  function update() {
    const { href } = named(location);
    if (href !== location.href) history.replaceState(history.state, "", href);
    updateLinks();
  }

  const push = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    const url = named(address ?? location);
    if (url.pathname === location.pathname) history.replaceState(state, title, url);
    else push(state, title, url);
  };
  // Back and Forward change the page, never the analysis.
  addEventListener("popstate", update);
  new MutationObserver(updateLinks).observe(document.body, { childList: true, subtree: true });

  // The server may have dropped the session meanwhile. A new one would ignore the user's first click or file.
  const app = document.querySelector(`[${CONNECTION}]`);
  new MutationObserver(() => {
    if (app.getAttribute(CONNECTION) === "CONNECTED") tab.onReconnect();
  }).observe(app, { attributeFilter: [CONNECTION] });
  return tab;
}
