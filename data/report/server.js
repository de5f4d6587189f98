// Requests to `otter-graph explore`. Their paths are relative, and so begin with the token.
/** @import {Answers, Terms} from "./types.js" */

/** Fails with a message for the user.
 * @template {keyof Answers} Path
 * @param {Path} path @param {Terms} terms @returns {Promise<Answers[Path]>} */
async function ask(path, terms) {
  const query = new URLSearchParams(Object.entries(terms).map(([name, value]) => [name, `${value}`]));
  const reply = await fetch(`${path}?${query}`).catch(() => {
    throw new Error("otter-graph explore does not answer. If it has stopped, start it again and open the address " +
      "that it prints. If you reach it through ssh -L, check that too.");
  });
  if (!reply.ok) throw new Error((await reply.text()).trim());
  return reply.json();
}

/** A channel for requests of which only the last matters. The server takes one at a time, so the next is
 * sent only after an answer, and requests that are outdated by then are skipped. */
export class Channel {
  /** @param {(message: string) => void} onFailure */
  constructor(onFailure) {
    this.onFailure = onFailure;
    this.latest = 0;
    /** @type {Promise<unknown>} */
    this.idle = Promise.resolve();
  }

  /** Marks the pending request as outdated. */
  drop() {
    this.latest++;
  }

  /** Gives null if the request has failed or is outdated.
   * @template {keyof Answers} Path
   * @param {Path} path @param {Terms} terms @returns {Promise<Answers[Path] | null>} */
  ask(path, terms) {
    const own = ++this.latest;
    const answered = this.idle.then(async () => {
      try {
        const answer = own === this.latest ? await ask(path, terms) : null;
        return own === this.latest ? answer : null;
      } catch (error) {
        if (own === this.latest) this.onFailure(/** @type {Error} */ (error).message);
        return null;
      }
    });
    this.idle = answered;
    return answered;
  }
}
