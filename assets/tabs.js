// A row of tabs, and below it the views that the open tab holds. It reports the view that is picked, and the
// server draws its panel below.

function fill(row, role, state, labels, open, pick) {
  if (row.textContent !== labels.join("")) {
    row.replaceChildren(...labels.map((textContent) => Object.assign(document.createElement("button"), { role, textContent })));
  }
  row.hidden = !labels.length;
  const buttons = [...row.children];
  const mark = (picked) => buttons.forEach((each) => Object.assign(each, { [state]: each === picked, tabIndex: each === picked ? 0 : -1 }));
  mark(buttons[labels.indexOf(open)]);
  buttons.forEach((button, place) => {
    button.onclick = () => {
      mark(button);
      pick(labels[place]);
    };
    button.onkeydown = ({ key }) => {
      const next = buttons.at({ ArrowLeft: place - 1, ArrowRight: (place + 1) % buttons.length }[key] ?? Infinity);
      next?.focus();
      next?.click();
    };
  });
}

export default function ({ data: { tabs, tab, views, view }, parentElement, setTriggerValue }) {
  const [top, below] = parentElement.querySelectorAll("[role=tablist], [role=radiogroup]");
  const open = (label) => setTriggerValue("pick", label);
  fill(top, "tab", "ariaSelected", Object.keys(tabs), tab, (label) => open(tabs[label][0]));
  fill(below, "radio", "ariaChecked", views, view, open);
}
