// A row of tabs. It reports the one that is picked, and the server draws its panel below.

export default function ({ data: { labels, open }, parentElement, setTriggerValue }) {
  const list = parentElement.querySelector("[role=tablist]");
  if (list.textContent !== labels.join("")) {
    const tab = (textContent) => Object.assign(document.createElement("button"), { role: "tab", textContent });
    list.replaceChildren(...labels.map(tab));
  }
  const tabs = [...list.children];
  const mark = (picked) => tabs.forEach((tab) => Object.assign(tab, { ariaSelected: tab === picked, tabIndex: tab === picked ? 0 : -1 }));
  mark(tabs[labels.indexOf(open)]);
  tabs.forEach((tab, place) => {
    tab.onclick = () => {
      mark(tab);
      setTriggerValue("pick", labels[place]);
    };
    tab.onkeydown = ({ key }) => {
      const next = tabs.at({ ArrowLeft: place - 1, ArrowRight: (place + 1) % tabs.length }[key] ?? Infinity);
      next?.focus();
      next?.click();
    };
  });
}
