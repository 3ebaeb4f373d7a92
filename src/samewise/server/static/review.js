// Show one pair at a time, with the next ones ready. The server renders them all.

import { announce, fetchHtml, shortcuts } from "./app.js";
import { Answers } from "./review_answers.js";

const MOST_SKIPPED = 2000; // so that their keys fit in an address
const RETRY_MS = 2000;
const SECOND_LOOK_MS = 700;
const EVIDENCE = "tr > :last-child, .reasons";
const SCROLLS = { ArrowDown: 60, ArrowUp: -60, PageDown: 300, PageUp: -300 };

const byId = (id) => document.getElementById(id);
const [stage, note] = [byId("stage"), byId("note")];
const { workspace, operator } = stage.dataset;
const answers = new Answers(`review ${workspace} ${operator}`, (line) => {
  if (line) byId("status").textContent = line;
  changed();
});

let shown = stage.querySelector(".pair"); // null while there is none to answer
let shownFacts = factsOf(shown); // as they came, whatever the operator has unfolded since
let ahead = [];
let skipped = [];
let wantedKey = null; // a pair that undo brings back
let undosRunning = 0;
let isPaused = false;
let version = 0; // of all the above. A reply to an earlier one may be stale
let isFetching = false;

/** What the two sides say, which is all but the last column. */
function factsOf(pair) {
  const cells = pair?.querySelectorAll("tr > :not(:last-child)");
  return pair && pair.dataset.key + [...cells].map((cell) => cell.outerHTML).join("");
}

/** Answers to other pairs move the weights and the other candidates, which needs no second look. */
function updateEvidence(fresh) {
  const [before, after] = [shown, fresh].map((pair) => pair.querySelectorAll(EVIDENCE));
  before.forEach((own, at) => own.isEqualNode(after[at]) || own.replaceWith(after[at]));
}

/** The fields scroll inside the pair, where the browser's own keys would not reach them. */
function scrollFields(pixels) {
  shown?.querySelector(".scroll").scrollBy(0, pixels);
}

function show(pair) {
  [shown, shownFacts] = [pair, factsOf(pair)];
  stage.ariaBusy = !pair;
  if (!pair) return;
  stage.replaceChildren(pair);
  byId("now-showing").textContent = `Now showing ${pair.dataset.names}`;
}

function updateButtons() {
  for (const button of byId("answers").querySelectorAll("button")) {
    button.ariaDisabled = button.id === "undo" ? !answers.canUndo : !shown || isPaused;
  }
}

function changed() {
  version += 1;
  updateButtons();
  keepUpToDate();
}

function upcomingAddress() {
  const query = new URLSearchParams(location.search);
  query.set("first", shown?.dataset.key ?? wantedKey ?? "");
  query.set("saving", answers.saving.map((answer) => answer.key).join("."));
  query.set("skipped", skipped.join("."));
  return `/review/pairs?${query}`;
}

/** A key that was meant for the pair as it stood must not answer the one that replaced it. */
function replaceShown(pair) {
  const isAnother = pair?.dataset.key !== shown.dataset.key;
  const what = isAnother ? "no longer wait for review" : "have changed. Look again";
  announce(`${shown.dataset.names} ${what}.`, { tone: "info" });
  if (isAnother && note) note.value = "";
  isPaused = true;
  setTimeout(() => ((isPaused = false), updateButtons()), SECOND_LOOK_MS);
  show(pair);
}

function takeIn(upcoming) {
  const [first = null, ...others] = upcoming.querySelectorAll(".pair");
  const count = upcoming.getElementById("count");
  byId("count").replaceWith(count);
  [ahead, wantedKey] = [others, null];
  if (!shown) show(first);
  else if (factsOf(first) !== shownFacts) replaceShown(first);
  else updateEvidence(first);
  if (!shown) {
    stage.replaceChildren(upcoming.querySelector(".empty"));
    stage.ariaBusy = count.dataset.unseen > 0;
    if (count.dataset.unseen > 0 && !answers.saving.length) setTimeout(changed, RETRY_MS);
  }
  updateButtons();
}

let outage = null;

async function keepUpToDate() {
  if (isFetching || undosRunning) return;
  const asked = version;
  isFetching = true;
  try {
    const upcoming = await fetchHtml(upcomingAddress());
    outage?.remove();
    if (asked === version) takeIn(upcoming);
  } catch (error) {
    const action = { label: "Try again", run: changed };
    outage = announce(`The next pairs could not be loaded: ${error.message}`, { tone: "bad", action });
  }
  isFetching = false;
  if (asked !== version) keepUpToDate();
}

/** The server sends pairs that share no entity, so no answer makes the next one stale. */
function advance(record) {
  if (!shown || isPaused) return;
  const [passed, why] = [shown.dataset, note?.value.trim()];
  if (note) note.value = "";
  show(ahead.shift() ?? null);
  record(passed, why);
}

function decide(decision) {
  advance((pair, why) => answers.give({ ...pair, decision, why }));
}

function skip() {
  advance(({ key }) => {
    skipped = [...skipped, key].slice(-MOST_SKIPPED);
    answers.skip(key);
    changed();
  });
}

async function undo() {
  if (!answers.canUndo) return;
  undosRunning += 1;
  version += 1;
  show(null);
  ahead = [];
  const answer = await answers.takeBack();
  undosRunning -= 1;
  if (answer) {
    wantedKey = answer.key;
    skipped = skipped.filter((key) => key !== answer.key);
    note.value = answer.why ?? "";
  }
  changed();
}

const actions = {
  same: () => decide("same"),
  different: () => decide("different"),
  unsure: () => decide("unsure"),
  note: () => note.focus(),
  again: () => ((skipped = []), changed()),
  skip,
  undo,
};
const controls = [...byId("answers").querySelectorAll("[aria-keyshortcuts]")];
shortcuts(
  Object.fromEntries(controls.map((own) => [own.ariaKeyShortcuts.toLowerCase(), actions[own.id]])),
);
document.addEventListener("click", (event) => {
  // The second click of a double click would answer a pair that nobody has read.
  if (event.detail < 2) actions[event.target.closest("button")?.id]?.();
});
document.addEventListener("keydown", ({ key, target }) => {
  if (key in SCROLLS && !target.closest("input, select, .scroll, .reasons")) scrollFields(SCROLLS[key]);
});
note?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) note.blur();
});
changed();
