// Keeps the address bar in step with the analysis. Streamlit's own query parameters add a history
// entry for each change, which would trap the Back button.
export default function ({ data }) {
  history.replaceState(history.state, "", location.pathname + (data.query ? `?${data.query}` : ""));
}
