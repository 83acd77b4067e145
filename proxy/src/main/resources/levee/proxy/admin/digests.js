// Totals since Levee started, by form, table or client. Levee ranks them, so each order has its own top.
import { api } from './api.js';
import { button, byId, code, draw, element, note, table } from './dom.js';
import { bytes, count, duration } from './format.js';
import { poll } from './poll.js';

const MAX_SHOWN = 20;

/** Those refused come first, however quiet they are. */
let order = 'refusals';
let refresh;

function sortable(title, sort, cell) {
  const choose = () => {
    order = sort;
    refresh();
  };
  const chosen = sort === order;
  return [title, 'number', cell, element('th', { class: 'number', 'data-key': sort, 'aria-sort': chosen ? 'descending' : null },
    button(chosen ? `${title} ▾` : title, choose, `Sort by ${title}`))];
}

function refusals({ refusals: refused, would_refuse: observed }) {
  if (observed === 0) return element('span', refused > 0 ? 'red' : '', count(refused));
  return element('span', 'amber', `${refused > 0 ? `${count(refused)}, and ` : ''}${count(observed)} if enforcing`);
}

const columns = (by) => [
  [by, 'text', (digest) => (by === 'form' ? [code(digest.form), element('span', 'quiet id', ` id ${digest.id}`)] : digest.id)],
  sortable('calls', 'calls', (digest) => count(digest.calls)),
  sortable('refusals', 'refusals', refusals),
  sortable('rows', 'rows', (digest) => count(digest.rows)),
  sortable('memory', 'bytes', (digest) => bytes(digest.bytes)),
  ['largest', 'number', (digest) => bytes(digest.max_bytes)],
  sortable('time', 'time', (digest) => duration(digest.time_ms)),
  ['longest', 'number', (digest) => duration(digest.max_time_ms)],
];

async function load() {
  const by = byId('by').value;
  return [by, await api(`api/v1/digests?${new URLSearchParams({ by, sort: order, limit: MAX_SHOWN + 1 })}`)];
}

export function startDigests() {
  refresh = poll('costs', 2000, load, ([by, digests]) => draw('digests',
    table(columns(by), digests.slice(0, MAX_SHOWN), (digest) => digest.id, 'No queries yet.'),
    digests.length > MAX_SHOWN ? note(`These are the first ${MAX_SHOWN}. 'levee digests' lists more.`) : null));
  byId('by').addEventListener('change', refresh);
}
