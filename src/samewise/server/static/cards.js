// A list of cards whose buttons each make one change, which can be undone.

import { announce, post, refresh, shortcuts } from "./app.js";

const done = []; // this page's own changes, the latest last
let isBusy = false;

const cards = () => [...document.querySelectorAll("main article")];
const placeOf = (element) => cards().indexOf(element?.closest("article"));

/** The card and not a button takes the focus, so that a second Enter changes nothing. */
function focusCard(place) {
  const all = cards();
  all[Math.max(0, Math.min(place, all.length - 1))]?.focus();
}

/** Buttons wait meanwhile, since the list moves under them. */
async function alone(change) {
  if (isBusy) return;
  const main = document.querySelector("main");
  main.ariaBusy = isBusy = true;
  await change();
  main.ariaBusy = isBusy = false;
}

/** Notes that are still being written outlast the new list. */
async function refreshList(place, spentNote) {
  const notes = [...document.querySelectorAll("article input")].filter((own) => own !== spentNote);
  await refresh();
  for (const { id, value } of notes) Object.assign(document.getElementById(id) ?? {}, { value });
  focusCard(place);
}

async function answer(button) {
  const [place, note] = [placeOf(button), button.closest("article").querySelector("input")];
  const body = { ...JSON.parse(button.dataset.body), why: note?.value.trim() || null };
  const report = await post(button.dataset.post, body);
  await refreshList(place, report && note);
  if (!report?.event) return;
  done.push({ event: report.event, words: button.dataset.done, place });
  announce(button.dataset.done, { action: { label: "Undo", run: () => alone(undo) } });
}

async function undo() {
  const last = done.pop();
  if (!last) return void announce("Nothing on this page is left to undo.", { tone: "info" });
  const report = await post("/api/undo", { event: last.event }, () => done.push(last));
  await refreshList(last.place);
  if (report) announce(`Undone: ${last.words}`, { tone: "info" });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-post]");
  // The second click of a double click would land on the card that moved up.
  if (button && event.detail < 2) alone(() => answer(button));
});
shortcuts({
  j: () => focusCard(placeOf(document.activeElement) + 1),
  k: () => focusCard(placeOf(document.activeElement) - 1),
  z: () => alone(undo),
});
