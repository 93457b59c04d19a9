// Everything on the page is built here. A string only ever becomes a text node, never markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Inputs for a model's options, from their JSON Schema. The first few are shown without a click.
export function optionsForm(schema, { prominent = [], without = [] } = {}) {
  const names = Object.keys(schema.properties).filter((name) => !without.includes(name));
  const inputs = new Map(names.map((name) => [name, inputFor(schema.properties[name])]));
  const group = (chosen) => element("div", { className: "options" }, ...chosen.map(labelled));
  const labelled = (name) => {
    const title = schema.properties[name].description;
    return element("label", { title }, name.replaceAll("_", " "), inputs.get(name));
  };
  const rest = names.filter((name) => !prominent.includes(name));
  const more = element("details", {}, element("summary", {}, "Options"), group(rest));
  const shown = names.filter((name) => prominent.includes(name));
  // Values go as they were typed, and the server parses them as it does flags.
  const values = () =>
    Object.fromEntries(
      [...inputs]
        .map(([name, input]) => [name, input.type === "checkbox" ? input.checked : input.value])
        .filter(([, value]) => value !== ""),
    );
  return { node: element("div", {}, group(shown), rest.length ? more : ""), values };
}

function inputFor(option) {
  const value = option.default ?? "";
  if (option.type === "boolean") return element("input", { type: "checkbox", checked: value });
  if (option.enum) {
    const choices = new Set([value, ...option.enum]);
    return element("select", {}, ...[...choices].map((each) => element("option", {}, each)));
  }
  if (!["integer", "number"].includes(option.type)) return element("input", { value });
  const step = option.type === "integer" ? 1 : "any";
  const bounds = { min: option.minimum ?? "", max: option.maximum ?? "" };
  return element("input", { type: "number", value, step, ...bounds });
}
