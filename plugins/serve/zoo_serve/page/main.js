// Lists the models, and shows the view of the one that is picked.
import { element } from "./dom.js";
import { viewOf } from "./views.js";

const byId = (id) => document.getElementById(id);

async function call(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { "content-type": "application/json", authorization: `Bearer ${byId("token").value}` },
  });
  byId("unlock").hidden = response.status !== 401;
  const value = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(value.error);
  return value;
}

// Resolves to undefined after showing the problem, if there is one.
async function reported(request) {
  try {
    const value = await request;
    byId("problem").textContent = "";
    return value;
  } catch (error) {
    byId("problem").textContent = error.message;
  }
}

function show(model) {
  const path = `models/${encodeURIComponent(model.name)}`;
  const ask = async (inputs, parameters) =>
    (await reported(call(path, { inputs, parameters })))?.[0];
  byId("about").textContent = model.description;
  byId("problem").textContent = "";
  byId("view").replaceChildren(...viewOf(model, ask));
  history.replaceState(null, "", `#${encodeURIComponent(model.name)}`);
}

async function start() {
  const models = await reported(call("models"));
  if (!models) return;
  const first = models.find((each) => `#${encodeURIComponent(each.name)}` === location.hash);
  const picked = first ?? models[0];
  const choice = (model) => {
    const onchange = () => show(model);
    const radio = element("input", { type: "radio", name: "model", checked: model === picked, onchange });
    return element("label", {}, radio, element("span", {}, model.name));
  };
  byId("models").replaceChildren(...models.map(choice));
  show(picked);
}

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  start();
};
start();
