// Splitting a record off. The page is rendered anew after each change, so `document` listens.

import { announce, refresh, send } from "./app.js";
import { undo } from "./browsing.js";

function askToSplit(record) {
  const dialog = document.getElementById("split");
  dialog.querySelector("form").reset();
  dialog.querySelector("[role=alert]").hidden = true;
  dialog.querySelector("h2 bdi").textContent = dialog.dataset.record = record;
  dialog.showModal();
}

async function split(dialog, why) {
  const { record } = dialog.dataset;
  const { event, first_changes: changes } = await send("/api/splits", { record, why: why.trim() || null });
  dialog.close();
  await refresh();
  const parts = changes.find((change) => change.kind === "split")?.detail.parts.length;
  const others = parts > 2 ? ` Without it, the other records form ${parts - 1} entities.` : "";
  const message = announce(`${record} was split off.${others}`, {
    action: { label: "Undo", run: () => undo(event) },
  });
  message.querySelector("button").focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-split]")) askToSplit(target.dataset.split);
  if (target.matches("#split [name=cancel]")) target.closest("dialog").close();
});

document.addEventListener("submit", async (event) => {
  const dialog = event.target.closest("#split");
  if (!dialog) return;
  event.preventDefault();
  const button = dialog.querySelector(".primary");
  button.disabled = true;
  try {
    await split(dialog, event.target.elements.why.value);
  } catch (error) {
    Object.assign(dialog.querySelector("[role=alert]"), { textContent: error.message, hidden: false });
  }
  button.disabled = false;
});

// A graph that is wider than the page starts with the entity itself in view.
const focus = document.querySelector(".party.focus")?.parentElement;
const graph = focus?.closest(".graph");
graph?.scrollTo(focus.x.baseVal.value + (focus.width.baseVal.value - graph.clientWidth) / 2, 0);
