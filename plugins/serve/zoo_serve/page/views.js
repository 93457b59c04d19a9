// A view for each shipped task, and a plain one for any other.
import { element, optionsForm } from "./dom.js";

export function viewOf(model, ask) {
  if (model.parameters.properties.history) return conversation(model, ask);
  return live(model, ask, VIEWS.get(model.task) ?? { label: "Text", render: asJson });
}

const VIEWS = new Map(
  Object.entries({
    truecase: {
      label: "Text with no capitals, or with too many",
      example: "we met sarah at nasa in march, and she showed us her new iphone.",
      render: changedLetters,
    },
    sentiment: {
      label: "A review, a ticket or a post",
      example: "The room was tiny, but the staff were wonderful and I would happily come back.",
      fixed: { explain: true },
      render: chances,
    },
    titles: {
      label: "Start each title with (optional)",
      prominent: ["n", "temperature", "include", "max_words"],
      again: "More titles",
      render: titleList,
    },
  }),
);

// Shows the result as the user types. One request is in flight, and the latest text goes next.
function live(model, ask, { label, example = "", fixed = {}, prominent, again, render }) {
  const text = element(again ? "input" : "textarea", { value: example, dir: "auto" });
  const options = optionsForm(model.parameters, { prominent, without: Object.keys(fixed) });
  const result = element("div", { id: "result", ariaLive: "polite" });
  let isBusy = false;
  let isStale = false;

  async function refresh() {
    isStale = true;
    if (isBusy) return;
    for (isBusy = true; isStale; ) {
      isStale = false;
      const typed = text.value;
      const answer = await ask(typed, { ...options.values(), ...fixed });
      result.replaceChildren(...(answer === undefined ? [] : render(answer, typed)));
    }
    isBusy = false;
  }

  const button = again ? element("button", {}, again) : "";
  const fields = [element("label", {}, label, text), options.node, button];
  const onsubmit = (event) => (event.preventDefault(), refresh());
  refresh();
  return [element("form", { oninput: refresh, onsubmit, noValidate: true }, ...fields), result];
}

// The text, with each of the [start, end) spans marked. Spans count code points, as Python does.
function marked(letters, spans) {
  const parts = [];
  let done = 0;
  for (const [start, end] of spans) {
    parts.push(letters.slice(done, start).join(""));
    parts.push(element("mark", {}, letters.slice(start, (done = end)).join("")));
  }
  const passage = element("p", { className: "passage", dir: "auto" });
  for (const part of [...parts, letters.slice(done).join("")]) passage.append(part);
  return passage;
}

function changedLetters(answer, typed) {
  const [before, after] = [[...typed], [...answer.text]];
  const spans = [];
  after.forEach((letter, at) => {
    if (letter === before[at]) return;
    if (spans.at(-1)?.[1] === at) spans.at(-1)[1] += 1;
    else spans.push([at, at + 1]);
  });
  return [marked(after, spans)];
}

function chances(labels, typed) {
  if (!labels.length) return [];
  const bar = ({ label, score }) =>
    element(
      "label",
      { className: "chance" },
      element("span", {}, label),
      element("progress", { value: score }),
      element("span", {}, `${(100 * score).toFixed(1)}%`),
    );
  const spans = labels[0].phrases.map(({ start, end }) => [start, end]).sort((a, b) => a[0] - b[0]);
  return [...labels.slice(0, 8).map(bar), marked([...typed], spans)];
}

function titleList(answer) {
  if (!Array.isArray(answer)) return asJson(answer);
  return [element("ol", {}, ...answer.map((title) => element("li", { dir: "auto" }, title.text)))];
}

function asJson(answer) {
  return [element("pre", {}, JSON.stringify(answer, null, 2))];
}

function conversation(model, ask) {
  const log = element("div", { id: "result", role: "log", className: "turns" });
  const text = element("input", { autocomplete: "off", dir: "auto" });
  const options = optionsForm(model.parameters, { without: ["history"] });
  const send = element("button", {}, "Send");
  const onclick = () => (log.replaceChildren(), text.focus());
  const reset = element("button", { type: "button", className: "quiet", onclick }, "Start again");

  async function onsubmit(event) {
    event.preventDefault();
    const prompt = text.value.trim();
    if (!prompt) return;
    send.disabled = true;
    const history = [...log.children].map((turn) => turn.textContent);
    const answer = await ask(prompt, { ...options.values(), history });
    send.disabled = false;
    if (!answer) return;
    log.append(...[prompt, answer.text].map((turn) => element("p", { dir: "auto" }, turn)));
    text.value = "";
    text.scrollIntoView({ block: "nearest" });
  }

  const fields = [element("label", {}, "Say something", text), send, reset, options.node];
  return [log, element("form", { onsubmit, noValidate: true }, ...fields)];
}
