// Lets the browser's Back and Forward return to what the graph showed. The browser restores the scrolling.

/** @template Snapshot */
export class History {
  /** @param {() => Snapshot} save what is shown now
   * @param {(snapshot: Snapshot | undefined) => void} restore is given nothing for an entry that is new to this page */
  constructor(save, restore) {
    this.save = save;
    /** @type {Map<number, Snapshot>} by entry */
    this.snapshots = new Map();
    this.entry = this.nameEntry();
    addEventListener("popstate", () => {
      this.snapshots.set(this.entry, save());
      this.entry = this.nameEntry();
      restore(this.snapshots.get(this.entry));
    });
  }

  /** Entries outlive a reload, so a counter would give one name twice. @returns {number} */
  nameEntry() {
    if (history.state === null) history.replaceState(Math.random(), "");
    return history.state;
  }

  /** Call it before anything changes. */
  push() {
    this.snapshots.set(this.entry, this.save());
    try {
      history.pushState(Math.random(), "");
    } catch {
      // Some browsers refuse many entries in a row, as when a key is held. Back then skips this place.
    }
    this.entry = history.state;
  }
}
