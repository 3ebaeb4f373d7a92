// What every page shares: writing through the API, messages, and single-key shortcuts.

const MESSAGE_MS = 8000;
const messages = document.getElementById("messages");

/** A refusal, whose message can follow a colon. `status` is 0 if there was no answer. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function answered(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new RequestError(0, "the server did not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const said = Array.isArray(detail) ? detail.map((fault) => fault.msg).join("; ") : detail;
  const advice = response.status === 401 ? ". Sign in again in another tab." : ".";
  const message = said || `the server failed with status ${response.status}`;
  throw new RequestError(response.status, message.replace(/\.?$/, advice));
}

/** POST to the API and return its answer, or throw a RequestError. */
export async function send(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await answered(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/**
 * As `send`, but a failure is shown to the operator and gives null.
 *
 * `onFault` is called if it may be worth trying again, which after a 409 it is not.
 */
export async function post(path, body, onFault) {
  try {
    return await send(path, body);
  } catch (error) {
    announce(`Not saved: ${error.message}`, { tone: error.status === 409 ? "warn" : "bad" });
    if (error.status !== 409) onFault?.();
    return null;
  }
}

/** A page or a fragment as the server renders it. Throws a RequestError. */
export async function fetchHtml(path) {
  const response = await answered(path, { cache: "no-store" });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Render <main> anew without leaving the page, so that messages stay. Listen on `document`. */
export async function refresh() {
  const main = document.querySelector("main");
  const focused = document.activeElement?.id;
  try {
    const fresh = await fetchHtml((document.querySelector("link[rel=canonical]") ?? location).href);
    main.replaceChildren(...fresh.querySelector("main").childNodes);
  } catch (error) {
    announce(`The page could not be brought up to date: ${error.message}`, { tone: "bad" });
  }
  if (document.activeElement === document.body) {
    (document.getElementById(focused) ?? main).focus({ preventScroll: true });
  }
}

function smallButton(label, onClick) {
  const button = document.createElement("button");
  Object.assign(button, { type: "button", className: "small quiet", textContent: label });
  button.addEventListener("click", onClick);
  return button;
}

/**
 * Tell the operator something, and return the message's element.
 *
 * `tone` is "good", "info", "warn" or "bad". The first two give way to the next message and fade;
 * the others stay until closed. `action` is a button: `{label, run}`.
 */
export function announce(text, { tone = "good", action } = {}) {
  const lasts = tone === "warn" || tone === "bad";
  for (const earlier of [...messages.children]) {
    if (earlier.matches(".good, .info") || earlier.firstChild.textContent === text) earlier.remove();
  }
  const message = document.createElement("div");
  message.className = `message ${tone}`;
  if (lasts) message.setAttribute("role", "alert");
  message.appendChild(document.createElement("span")).textContent = text;
  if (action) message.append(smallButton(action.label, () => (message.remove(), action.run())));
  message.append(smallButton("Close", () => message.remove()));
  messages.append(message);
  if (!lasts && !action) setTimeout(() => message.remove(), MESSAGE_MS);
  return message;
}

/** Call `actions[key]` for keys pressed outside a text box. A key that is held counts once. */
export function shortcuts(actions) {
  document.addEventListener("keydown", (event) => {
    const action = actions[event.key?.toLowerCase()];
    const isTyping = event.target.closest?.("input, select, textarea, dialog");
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}

shortcuts({ "/": () => document.querySelector("[role=search] input")?.select() });

document.addEventListener("keydown", (event) => {
  // A held Enter would press a button again and again, for things that nobody has read.
  if (event.key === "Enter" && event.repeat && event.target.matches("button")) event.preventDefault();
  if (event.key !== "Escape") return;
  if (event.target.matches("input, select")) event.target.blur();
  else [...messages.children].findLast((message) => !message.matches(".bad"))?.remove();
});
