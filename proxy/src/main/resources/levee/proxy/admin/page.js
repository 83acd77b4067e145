// Polls Levee and draws the console. All that comes from it is set as text, never as markup.
import { between, chart, fromZero, logarithmic } from './chart.js';

const DAY_MS = 86_400_000;
const HISTORY_MS = 300_000;
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter((child) => child !== null));
  return node;
}

const note = (text) => element('p', 'quiet', text);
const badge = (word) => element('span', `badge ${word}`, word.replace('_', ' '));
const legend = (...entries) =>
  element('div', 'legend', ...entries.map(([style, text]) => element('span', style, `― ${text}`)));

const count = (value) => (value === null ? '' : value.toLocaleString('en'));
const compact = new Intl.NumberFormat('en', { notation: 'compact' }).format;
const clock = (ms) => new Date(ms).toLocaleTimeString('en-GB');

function bytes(value) {
  if (value === null) return '';
  const power = Math.min(6, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB', 'PB', 'EB'][power]}`;
}

/** Riak takes bounds far beyond what a Date can hold. */
const instant = (ms) => new Date(ms).toJSON() ?? String(ms);

/** Each column is [title, class, a function from a row to its cell's content]. */
function table(columns, rows, whenEmpty) {
  if (rows.length === 0) return note(whenEmpty);
  return element('table', '',
    element('tr', '', ...columns.map(([title, style]) => element('th', style, title))),
    ...rows.map((row) =>
      element('tr', '', ...columns.map(([, style, cell]) => element('td', style, ...[cell(row)].flat())))));
}

/** Leaves a panel alone while its data is unchanged, so that text in it can be selected. */
const drawn = new Map();
function draw(id, data, render) {
  const panel = byId(id);
  const state = JSON.stringify([data, panel.clientWidth]);
  if (drawn.get(id) !== state) {
    drawn.set(id, state);
    panel.replaceChildren(...[render(panel.clientWidth)].flat());
  }
}

class Unauthorized extends Error {}

async function api(path, options = {}) {
  const token = sessionStorage.getItem('token');
  const response = await fetch(path, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (response.status === 401) throw new Unauthorized(token ? 'That is not the admin token.' : '');
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function nodeCard(node) {
  const now = node.history.at(-1);
  const facts = [
    node.headroom_unknown ? `headroom unknown: ${node.headroom_unknown}` : `${bytes(now?.headroom_bytes ?? null)} headroom`,
    `${bytes(now?.charged_bytes ?? 0)} reserved`,
    `${node.running} running`,
  ];
  return element('section', '',
    element('div', 'heading', element('h2', '', node.address), element('span', 'quiet', facts.join(' · ')), badge(node.state)),
    element('div', ''));
}

function nodeCharts({ address, history }, width) {
  if (history.length === 0) return [];
  const [start, end] = [history[0].at_ms, history.at(-1).at_ms];
  const x = between(Math.max(end - HISTORY_MS, Math.min(start, end - 30_000)), end, clock);
  const series = (field, scale = 1) => history.map((point) => [point.at_ms, point[field] === null ? null : point[field] / scale]);
  const [headroom, charged, age] = [series('headroom_bytes'), series('charged_bytes'), series('age_ms', 1000)];
  const values = (points) => points.map(([, value]) => value ?? 0);
  const parts = [chart({
    label: `Headroom and reservations of ${address}`, width, height: 140, x,
    y: fromZero([1e6, ...values(headroom), ...values(charged)], bytes),
    lines: [{ style: 'blue', points: headroom }, { style: 'amber area', points: [[start, 0], ...charged, [end, 0]] }],
  })];
  if (age.every(([, value]) => value === null)) {
    return [...parts, legend(['blue', 'headroom'], ['amber', 'reserved'])];
  }
  return [...parts,
    chart({
      label: `Age of the latest sample of ${address}`, width, height: 52, x: { ...x, ticks: [] },
      y: fromZero(values(age), (seconds) => `${seconds} s`, 1), lines: [{ style: 'green', points: age }],
    }),
    legend(['blue', 'headroom'], ['amber', 'reserved'], ['green', 'age of the sample'])];
}

const VERDICT_COLUMNS = [
  ['time', 'quiet', (entry) => clock(entry.at_ms)],
  ['verdict', '', (entry) => badge(entry.verdict)],
  ['reason', '', (entry) => entry.reason.replaceAll('_', ' ')],
  ['client', '', (entry) => entry.client],
  ['query', 'text', (entry) => [
    entry.sql === null ? null : element('code', '', entry.sql),
    entry.message === null ? null : note(entry.message + (entry.id ? ` [id ${entry.id}]` : '')),
  ]],
  ['rows predicted', 'number', (entry) => count(entry.predicted_rows)],
  ['returned', 'number', (entry) => count(entry.actual_rows)],
  ['price', 'number', (entry) => bytes(entry.predicted_bytes)],
];

function showStatus(status) {
  const mode = status.observing ? 'observing' : 'enforcing';
  Object.assign(byId('mode'), { hidden: false, className: `badge ${mode}`, textContent: mode });
  const healthy = status.nodes.filter((node) => node.state === 'healthy').length;
  byId('summary').textContent = `${healthy} of ${status.nodes.length} nodes healthy · ${status.waiting} waiting`
    + (status.observing ? ' · everything is relayed, and nothing refused' : '');

  const cards = status.nodes.map(nodeCard);
  byId('nodes').replaceChildren(...cards);
  cards.forEach((card, i) => card.lastChild.append(...nodeCharts(status.nodes[i], card.lastChild.clientWidth)));

  const refused = status.observing ? 'would refuse' : 'refused';
  byId('only-label').textContent = status.observing ? 'only what would be refused' : 'refusals only';
  const only = byId('only-refusals').checked;
  const verdicts = status.verdicts.filter((entry) => !only || entry.verdict.endsWith('refuse'));
  draw('verdicts', [verdicts, only], () => table(VERDICT_COLUMNS, verdicts, only ? 'No refusals.' : 'No queries yet.'));
  for (const [id, title] of [['tables', 'table'], ['clients', 'client']]) {
    draw(id, [status[id], refused], () => table([
      [title, 'text', (total) => total.id],
      ['calls', 'number', (total) => count(total.calls)],
      [refused, 'number', (total) => count(total.refusals + total.would_refuse)],
      ['rows', 'number', (total) => count(total.rows)],
    ], status[id], 'No queries yet.'));
  }
}

function densityChart(counts, width) {
  const filled = counts.filter((span) => span.rows > 0);
  if (filled.length === 0) return note('No rows have been counted in this series.');
  const [from, to] = [filled[0].from_ms, filled.at(-1).end_ms];
  const rows = filled.reduce((sum, span) => sum + span.rows, 0);
  if (to <= 1) return note(`${count(rows)} rows. The table has no quantum, so they have no times.`);
  // A count of a few rows can span a millisecond; spread over less than a pixel it would be a spike.
  const pixelMs = (to - from) / width;
  const perDay = (span) => (span.rows * DAY_MS) / Math.max(pixelMs, span.end_ms - span.from_ms);
  const shown = counts.filter((span) => span.from_ms >= from && span.end_ms <= to);
  const area = (spans) => spans.flatMap((span) =>
    [[span.from_ms, 0], [span.from_ms, perDay(span)], [span.end_ms, perDay(span)], [span.end_ms, 0], [0, null]]);
  const digits = to - from > 5 * DAY_MS ? 10 : 16;
  return [
    chart({
      label: 'Rows a day over time', width, height: 200,
      x: between(from, to, (ms) => instant(ms).slice(0, digits).replace('T', ' ')),
      y: fromZero(shown.map(perDay), compact),
      lines: [
        { style: 'blue area', points: area(shown.filter((span) => !span.stale)) },
        { style: 'quiet area', points: area(shown.filter((span) => span.stale)) },
      ],
    }),
    legend(['blue', 'counted'], ['quiet', 'due a recount']),
    note(`${count(rows)} rows counted. A blank stretch has not been counted.`),
  ];
}

function costChart(cost, width) {
  const colours = ['amber', 'blue', 'green'];
  const points = cost.curves.flatMap((curve) => curve.points);
  return [
    chart({
      label: 'Predicted memory by rows', width, height: 200,
      x: logarithmic(points.map((point) => point.rows), (rows) => `${compact(rows)} rows`),
      y: logarithmic(points.flatMap((point) => [point.expected_bytes, point.price_bytes]), bytes),
      lines: cost.curves.flatMap((curve, i) => [
        { style: colours[i], points: curve.points.map((point) => [point.rows, point.price_bytes]) },
        { style: `${colours[i]} dashed`, points: curve.points.map((point) => [point.rows, point.expected_bytes]) },
      ]),
    }),
    legend(...cost.curves.map((curve, i) => [colours[i], curve.name])),
    note(`Price, and the fit dashed, for ${cost.columns} columns and ${count(cost.rows_per_quantum)} rows a quantum. `
      + `${count(cost.learned_peaks)} peaks learned from this cluster.`),
  ];
}

async function listSeries() {
  const places = await api(`console/series?${new URLSearchParams({ find: byId('find').value })}`);
  const chosen = byId('series').value;
  const options = places.map(({ table: name, series, key }) => {
    const value = new URLSearchParams({ table: name, key }).toString();
    return new Option(series ? `${name}: ${series}` : name, value, false, value === chosen);
  });
  byId('series').hidden = places.length === 0;
  draw('series', places, () => options);
}

async function showDensity() {
  const chosen = byId('series').value;
  const counts = chosen ? await api(`console/density?${chosen}`) : null;
  const none = byId('find').value ? 'No series matches.' : 'No series has been counted yet.';
  draw('density', counts ?? none, (width) => (counts ? densityChart(counts, width) : note(none)));
}

async function showModel() {
  await listSeries();
  await showDensity();
  const cost = await api('console/cost');
  draw('cost', cost, (width) => costChart(cost, width));
}

function explanation(answer) {
  const facts = [
    ['verdict', [badge(answer.verdict), ` ${answer.reason.replaceAll('_', ' ')}`]],
    ['why', answer.message],
    ['table', answer.table],
    ['series', Object.keys(answer.series).length === 0 ? null : JSON.stringify(answer.series)],
    ['range', answer.from_ms === null ? null : `${instant(answer.from_ms)} to ${instant(answer.to_ms)}`],
    ['rows', answer.rows === null ? null : `${count(answer.rows)} (${answer.basis.replace('_', ' ')})`],
    ['price', answer.bytes === null ? null : `${bytes(answer.bytes)}, asked in ${answer.sent_as === 'ttb' ? 'TTB' : 'protobuf'}`],
    ['available', answer.available_bytes === null ? null : bytes(Math.max(0, answer.available_bytes))],
  ];
  return element('dl', '', ...facts.filter(([, value]) => value !== null)
    .flatMap(([name, value]) => [element('dt', '', name), element('dd', '', ...[value].flat())]));
}

/** Runs a step, and shows or clears what went wrong. Returns whether it worked. */
async function attempt(step) {
  let trouble = '';
  let worked = false;
  try {
    await step();
    worked = true;
  } catch (error) {
    const locked = error instanceof Unauthorized;
    byId('login').hidden = !locked;
    byId('main').hidden ||= locked;
    trouble = locked ? error.message : `Levee does not answer, so this page is out of date. ${error.message}`;
  }
  Object.assign(byId('trouble'), { hidden: trouble === '', textContent: trouble });
  return worked;
}

async function refreshStatus() {
  const status = await api('console/status');
  for (const by of ['table', 'client']) status[`${by}s`] = await api(`api/v1/digests?by=${by}&sort=calls&limit=8`);
  byId('login').hidden = true;
  byId('main').hidden = false;
  showStatus(status);
}

/** The status every second. The model changes slowly, and listing a million series is work. */
async function poll(round) {
  const worked = await attempt(async () => {
    await refreshStatus();
    if (round % 10 === 0) await showModel();
  });
  setTimeout(poll, 1000, worked ? round + 1 : 0);
}

byId('login').addEventListener('submit', (event) => {
  event.preventDefault();
  sessionStorage.setItem('token', byId('token').value.trim());
});
byId('only-refusals').addEventListener('change', () => attempt(refreshStatus));
byId('find').addEventListener('change', () => attempt(showModel));
byId('series').addEventListener('change', () => attempt(showDensity));
byId('explain').addEventListener('submit', async (event) => {
  event.preventDefault();
  const panel = byId('explanation');
  panel.replaceChildren(note('Counting rows…'));
  try {
    const request = { method: 'POST', body: byId('sql').value };
    panel.replaceChildren(explanation(await api(`api/v1/explain?encoding=${byId('encoding').value}`, request)));
  } catch (error) {
    panel.replaceChildren(element('p', 'refuse', error.message));
  }
});
poll(0);
