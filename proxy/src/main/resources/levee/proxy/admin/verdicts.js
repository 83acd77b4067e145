// The latest verdicts, and the look-up of any refusal by its id.
import { answersIn, api } from './api.js';
import { badge, button, byId, code, draw, element, facts, note, onSubmit, table } from './dom.js';
import { bytes, clock, count, instant, words } from './format.js';

const showRefusal = answersIn('refusal');

function details(refusal) {
  return facts(
    ['id', [refusal.id, ' ', button('Close', () => draw('refusal'))]],
    ['verdict', [badge(refusal.verdict), ` ${words(refusal.reason)}, at ${instant(refusal.at_ms)}`]],
    ['why', refusal.message],
    ['client', refusal.client],
    ['table', refusal.table],
    ['statement', code(refusal.sql)],
    ["form's id", refusal.form_id],
    ['range', refusal.from_ms === null ? null : `${instant(refusal.from_ms)} to ${instant(refusal.to_ms)}`],
    ['rows', count(refusal.predicted_rows)],
    ['price', bytes(refusal.predicted_bytes)],
    ['available', bytes(refusal.available_bytes)],
    ['node', refusal.node]);
}

function lookUp(id) {
  showRefusal('Looking…', api(`api/v1/verdicts/${encodeURIComponent(id)}`).then(details));
  byId('refusal').focus();
}

const COLUMNS = [
  ['time', 'quiet', (entry) => clock(entry.at_ms)],
  ['verdict', '', (entry) => [badge(entry.verdict), entry.verdict === 'admit' ? null : element('p', 'reason', words(entry.reason))]],
  ['client', 'named', (entry) => entry.client],
  ['table', 'named', (entry) => entry.table && element('span', 'name', entry.table)],
  ['query', 'text', (entry) => [code(entry.sql), entry.message && note(entry.message)]],
  ['rows predicted', 'number', (entry) => count(entry.predicted_rows)],
  ['returned', 'number', (entry) => count(entry.actual_rows)],
  ['price', 'number', (entry) => bytes(entry.predicted_bytes)],
  ['id', 'named', (entry) => entry.id && button(entry.id, () => lookUp(entry.id), `Look up ${entry.id}`)],
];

let latest = [];

function drawList() {
  const only = byId('only-refusals').checked;
  const entries = latest.filter((entry) => !only || entry.verdict.endsWith('refuse'));
  draw('verdicts', table(COLUMNS, entries, (entry) => entry.id ?? entry.at_ms, only ? 'No refusals.' : 'No queries yet.'));
  byId('verdicts').scrollTop = 0;
  draw('paused');
}

function isBeingRead(list) {
  const selection = getSelection();
  return list.querySelector('table') !== null && (list.matches(':hover, :focus-within') || list.scrollTop > 0
    || (!selection.isCollapsed && list.contains(selection.anchorNode)));
}

export function showVerdicts(verdicts) {
  latest = verdicts;
  if (isBeingRead(byId('verdicts'))) {
    draw('paused', 'Paused while you read ', button('Show the newest', drawList));
  } else {
    drawList();
  }
}

export function startVerdicts() {
  byId('only-refusals').addEventListener('change', drawList);
  // The whole of a client's error may be pasted.
  onSubmit('look-up', () => {
    const text = byId('refusal-id').value;
    lookUp(/\bid (\w+)\]/.exec(text)?.[1] ?? text.trim());
  });
}
