// Undo buttons, wherever events are listed.

import { announce, post, refresh } from "./app.js";

export async function undo(event) {
  const report = await post("/api/undo", { event });
  await refresh();
  if (report) announce(`Event ${event} is undone.`);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-undo]");
  if (!button) return;
  button.closest("tr")?.focus(); // the button goes, and the keyboard keeps its place
  button.disabled = true;
  undo(Number(button.dataset.undo)).finally(() => (button.disabled = false));
});
