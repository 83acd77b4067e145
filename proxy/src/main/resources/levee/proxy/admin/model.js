// Charts of what Levee has learned: a series' rows a day, and memory by rows.
import { api } from './api.js';
import { between, chart, fromZero, legend, logarithmic } from './chart.js';
import { byId, draw, element, note } from './dom.js';
import { bytes, compact, count, instant } from './format.js';
import { poll } from './poll.js';

const DAY_MS = 86_400_000;

/** The model changes slowly, and listing a million series is work. */
const PERIOD_MS = 10_000;

function ratesChart({ rows, from_ms: from, end_ms: end, steps }, width) {
  if (rows === 0) return note('No rows have been counted in this series.');
  if (end <= 1) return note(`${count(rows)} rows. The table has no quantum, so they have no times.`);
  const rates = steps.map((step) => step.rows_per_day).filter((rate) => rate !== null);
  if (rates.length === 0) return note(`${count(rows)} rows counted, in too short a time to give a rate.`);
  const edge = (i) => from + ((end - from) * i) / steps.length;
  const area = (stale) => steps.flatMap((step, i) => {
    const rate = step.stale === stale ? step.rows_per_day ?? 0 : 0;
    return [[edge(i), rate], [edge(i + 1), rate]];
  });
  const digits = end - from > 5 * DAY_MS ? [0, 10] : [5, 16];
  return [
    chart({
      label: 'Rows a day over time', width, height: 200,
      x: between(from, end, (ms) => instant(ms).slice(...digits).replace('T', ' ')),
      y: fromZero(rates, compact),
      lines: [
        { style: 'blue solid', points: [[from, 0], ...area(false), [end, 0]] },
        { style: 'quiet faint', points: [[from, 0], ...area(true), [end, 0]] },
      ],
    }),
    legend(['blue solid', 'counted'], ['quiet faint', 'due a recount']),
    note(`${count(rows)} rows counted, at up to ${count(Math.round(Math.max(...rates)))} a day. `
      + 'A blank stretch is empty or has not been counted.'),
  ];
}

function costChart(cost, width) {
  const styles = ['amber', 'blue dashed', 'green dotted'];
  const points = cost.curves.flatMap((curve) => curve.points);
  return [
    chart({
      label: 'Predicted memory by rows', width, height: 200,
      x: logarithmic(points.map((point) => point.rows), compact),
      y: logarithmic(points.map((point) => point.price_bytes), bytes),
      lines: cost.curves.map((curve, i) =>
        ({ style: styles[i], points: curve.points.map((point) => [point.rows, point.price_bytes]) })),
    }),
    legend(...cost.curves.map((curve, i) => [styles[i], curve.name])),
    note(`The price on Riak TS ${cost.release}, for ${cost.columns} columns and ${count(cost.rows_per_quantum)} rows a quantum. `
      + `${count(cost.learned_peaks)} peaks learned from this cluster.`),
  ];
}

const address = ({ table, key }) => new URLSearchParams({ table, key }).toString();

async function loadRates() {
  const places = await api(`console/series?${new URLSearchParams({ find: byId('find').value })}`);
  const chosen = places.find((place) => address(place) === byId('series').value) ?? places[0];
  return { places, chosen, rates: chosen && await api(`console/density?${address(chosen)}`) };
}

function showRates({ places, chosen, rates }) {
  draw('series', places.map((place) => element('option', { value: address(place), 'data-key': address(place) },
    place.series ? `${place.table}: ${place.series}` : place.table)));
  Object.assign(byId('series'), { hidden: !chosen, value: chosen && address(chosen) });
  const none = byId('find').value ? 'No series matches.' : 'No series has been counted yet.';
  draw('density', rates ? ratesChart(rates, byId('density').clientWidth) : note(none));
}

export function startModel() {
  const refreshRates = poll('rates', PERIOD_MS, loadRates, showRates);
  byId('find').addEventListener('change', refreshRates);
  byId('series').addEventListener('change', refreshRates);
  poll('prices', PERIOD_MS, () => api('console/cost'), (cost) => draw('cost', costChart(cost, byId('cost').clientWidth)));
}
