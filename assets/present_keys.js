// Steps through Present by keyboard or clicker. Presses are counted here and the server is sent the slide that they
// lead to, so none is lost while a slide is still being drawn.

const decks = new WeakMap();

function wantedStep(event, { step, count }) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return undefined;
  const paging = { PageDown: step + 1, PageUp: step - 1 };
  if (event.target.closest("input")) return paging[event.key];
  const space = event.target.closest("button") ? undefined : step + (event.shiftKey ? -1 : 1);
  return { ...paging, ArrowRight: step + 1, ArrowLeft: step - 1, Home: 0, End: count - 1, " ": space }[event.key];
}

export default function ({ data, parentElement: root, setStateValue }) {
  if (!decks.has(root)) {
    const deck = { serial: data.answered };
    deck.press = (event) => {
      const step = wantedStep(event, deck);
      if (step === undefined) return;
      event.preventDefault();
      if (step < 0 || step >= deck.count) return;
      deck.step = step;
      deck.send("request", { step, serial: ++deck.serial });
    };
    decks.set(root, deck);
  }
  const deck = decks.get(root);
  Object.assign(deck, { count: data.count, send: setStateValue });
  if (data.answered === deck.serial) deck.step = data.step; // Otherwise later presses are still on their way.
  document.addEventListener("keydown", deck.press);
  // Streamlit also calls this when newer data overtakes this call.
  return () => root.isConnected || document.removeEventListener("keydown", deck.press);
}
