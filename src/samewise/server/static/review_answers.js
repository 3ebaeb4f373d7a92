// The operator's answers: written in order while the page moves on, and remembered for undo.

import { announce, send } from "./app.js";

const REMEMBERED = 200;
const CONFLICT = 409;

/** An answer is `{key, left, right, names, decision, why}`, and once stored has `event`. */
export class Answers {
  /** Those whose write, or whose undo, has not finished. */
  saving = [];
  #history;
  #storageKey;
  #onChange;
  #failures = new Map(); // the messages, by their pair's key
  #turn = Promise.resolve();

  /** `onChange` gets a line to show whenever a write starts or ends. */
  constructor(storageKey, onChange) {
    this.#storageKey = storageKey;
    this.#onChange = onChange;
    this.#history = JSON.parse(sessionStorage.getItem(storageKey) ?? "[]");
    addEventListener("beforeunload", (event) => {
      const hasFailed = [...this.#failures.values()].some((message) => message.isConnected);
      if (this.saving.length || hasFailed) event.preventDefault();
    });
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** A skip writes nothing, but undo goes back to it. */
  skip(key) {
    this.#history.push({ key, decision: "skip" });
  }

  give(answer) {
    this.#failures.get(answer.key)?.remove();
    this.#history.push(answer);
    this.#inTurn(answer, `Saving ${words(answer)}`, () => this.#store(answer));
  }

  /** Withdraw the latest answer. Resolves to it, or to null if that failed. */
  async takeBack() {
    const answer = this.#history.pop();
    if (answer.decision === "skip") return answer;
    await this.#inTurn(answer, `Undoing ${words(answer)}`, () => this.#withdraw(answer));
    return answer.event ? null : answer;
  }

  async #inTurn(answer, line, write) {
    this.saving.push(answer);
    this.#onChange(line);
    const outcome = await (this.#turn = this.#turn.then(write));
    this.saving.shift();
    this.#onChange(this.saving.length ? null : outcome);
    const stored = this.#history.filter((own) => own.event).slice(-REMEMBERED);
    sessionStorage.setItem(this.#storageKey, JSON.stringify(stored));
  }

  async #store(answer) {
    const { left, right, decision, why } = answer;
    try {
      const body = { left, right, decision, why: why || null, if_open: true };
      answer.event = (await send("/api/decisions", body)).event;
      return `Saved ${words(answer)}`;
    } catch (error) {
      this.#history = this.#history.filter((own) => own !== answer);
      const text = `Not saved: ${words(answer)}. Cause: ${error.message}`;
      if (error.status === CONFLICT) {
        announce(text, { tone: "warn" });
      } else {
        const action = { label: "Try again", run: () => this.give(answer) };
        this.#failures.set(answer.key, announce(text, { tone: "bad", action }));
      }
      return `Not saved: ${words(answer)}`;
    }
  }

  /** Only the event that this answer's own write gave is ever undone. */
  async #withdraw(answer) {
    if (!answer.event) return `Nothing to undo: ${words(answer)} was not saved`;
    try {
      await send("/api/undo", { event: answer.event });
      answer.event = null;
      return `Undid ${words(answer)}`;
    } catch (error) {
      if (error.status !== CONFLICT) this.#history.push(answer);
      announce(`Not undone: ${words(answer)}. Cause: ${error.message}`, { tone: "bad" });
      return `Not undone: ${words(answer)}`;
    }
  }
}

function words(answer) {
  return `“${answer.decision}” for ${answer.names}`;
}
