// The queries under way, oldest first, with a button for each that can be cancelled.
import { act } from './actions.js';
import { api } from './api.js';
import { badge, button, byId, code, draw, element, note, table } from './dom.js';
import { bytes, count, duration } from './format.js';
import { poll } from './poll.js';

const MAX_SHOWN = 100;
const COLOURS = { waiting: 'amber', slicing: 'blue' };

function progress(query) {
  if (query.state !== 'slicing') return null;
  return element('p', '',
    element('progress', { value: query.progress ?? 0, 'aria-label': 'Share of the range read' }),
    `${Math.floor(100 * (query.progress ?? 0))}% read: ${count(query.rows_read ?? 0)} rows in ${count(query.slices ?? 0)} slice${query.slices === 1 ? '' : 's'}`);
}

function cancelButton({ id, client, sql, cancellable }) {
  if (!cancellable) return element('span', 'quiet', 'cannot be stopped');
  return button('Cancel', () => act({
    question: [element('p', '', `Cancel this query of ${client}? Its client gets an error.`), code(sql)],
    verb: 'Cancel the query',
    method: 'DELETE',
    path: `api/v1/queries/${encodeURIComponent(id)}`,
    outcome: `The query of ${client} is cancelled.`,
  }), `Cancel query ${id}`);
}

const COLUMNS = [
  ['age', 'number', (query) => duration(query.age_ms)],
  ['state', '', (query) => badge(query.state, `live ${COLOURS[query.state] ?? 'quiet'}`)],
  ['client', 'named', (query) => query.client],
  ['node', 'named', (query) => query.node],
  ['query', 'text', (query) => [code(query.sql), progress(query), query.shared ? note('It has joined an identical query.') : null]],
  ['rows predicted', 'number', (query) => count(query.predicted_rows)],
  ['price', 'number', (query) => bytes(query.predicted_bytes)],
  ['action', '', cancelButton],
];

function show(queries) {
  draw('queries',
    table(COLUMNS, queries.slice(0, MAX_SHOWN), (query) => query.id, 'No query is running or waiting.'),
    queries.length > MAX_SHOWN ? note(`These are the oldest ${MAX_SHOWN}. 'levee top' lists more.`) : null,
    queries.some((query) => query.state === 'running') ? note('A query that was sent whole cannot be stopped in Riak.') : null);
  // The panel does not shrink again, or all that is below it would jump each second.
  byId('queries').style.minHeight = `${byId('queries').offsetHeight}px`;
}

export function startQueries() {
  poll('running', 1000, () => api('api/v1/queries'), show);
}
