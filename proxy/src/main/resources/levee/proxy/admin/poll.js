// Keeps each part of the page up to date, and marks it when it is not.
import { Unauthorized } from './api.js';
import { byId, draw } from './dom.js';
import { clock } from './format.js';

/** A frozen Levee fails no request for a long time, so an answer this late counts as none. */
const LATE_MS = 3000;

const parts = [];

export const refreshAll = () => parts.forEach((refresh) => refresh());

/**
 * Passes what `load` gives to `show`, again and again. While that fails or is late, the element has the class
 * "stale", and the element ID-stale says since when. Returns a function that loads at once.
 */
export function poll(id, periodMs, load, show) {
  let round = 0;
  let shownAt = null;
  let timer;

  function mark(fault) {
    byId(id).classList.toggle('stale', fault !== null);
    const since = shownAt === null ? 'No data yet.' : `Out of date since ${clock(shownAt)}.`;
    draw(`${id}-stale`, fault === null ? null : `${since} ${fault}`);
  }

  async function refresh() {
    const own = ++round;
    clearTimeout(timer);
    timer = setTimeout(mark, LATE_MS, 'Levee does not answer.');
    let fault = null;
    try {
      const data = await load();
      if (own !== round) return;
      show(data);
      shownAt = Date.now();
    } catch (error) {
      if (own !== round) return;
      fault = error instanceof Unauthorized ? null : error.message;
    }
    mark(fault);
    clearTimeout(timer);
    timer = setTimeout(refresh, fault === null ? periodMs : 1000);
  }

  parts.push(refresh);
  refresh();
  return refresh;
}
