// A card for each node: its condition, and the last minutes of its memory on a scale that all share.
import { act } from './actions.js';
import { between, chart, fromZero, legend } from './chart.js';
import { badge, button, byId, draw, element, note } from './dom.js';
import { bytes, clock } from './format.js';

const HISTORY_MS = 300_000;

/** The same as the alert LeveeHeadroomLow. */
const LOW_BYTES = 200e6;
const SPENT_BYTES = 50e6;

/** What most needs saying of a node, and its colour. Only a node that can take large queries is green. */
export function condition(node) {
  if (node.state !== 'healthy') return [node.state, ['down', 'foreign'].includes(node.state) ? 'red' : 'amber'];
  if (node.headroom_bytes === null) return ['headroom unknown', 'amber'];
  if (node.headroom_bytes < SPENT_BYTES) return ['almost out of memory', 'red'];
  if (node.headroom_bytes < LOW_BYTES) return ['low on memory', 'amber'];
  if (node.available_bytes < SPENT_BYTES) return ['fully reserved', 'amber'];
  return ['healthy', 'green'];
}

function drainButton({ address, state }) {
  const [verb, question, outcome] = state === 'drained'
    ? ['Undrain', `Send requests to ${address} again?`, `${address} is no longer drained.`]
    : ['Drain', `Send no new requests to ${address}? Those under way will finish.`, `${address} is drained.`];
  const path = `api/v1/nodes/${encodeURIComponent(address)}/${verb.toLowerCase()}`;
  return button(verb, () => act({ question, verb, method: 'POST', path, outcome }), `${verb} ${address}`);
}

function card(node, axes) {
  const [name, colour] = condition(node);
  const figures = [
    `${bytes(node.headroom_bytes) ?? 'unknown'} headroom`,
    `${bytes(node.charged_bytes)} reserved`,
    `${node.running} running`,
  ];
  return element('section', { class: `edge-${colour}`, 'data-key': node.address },
    element('div', 'heading', element('h2', '', node.address), badge(name, `live ${colour}`), drainButton(node)),
    element('p', 'figures', figures.map((figure) => element('span', '', figure))),
    node.state === 'drained' ? note(`It is ${node.health}, and ${node.idle ? 'idle: Levee has nothing there' : 'still has work from Levee'}.`) : null,
    node.state === 'foreign' ? note('It is not in the same cluster as the others, and gets no requests.') : null,
    node.headroom_unknown === null ? null : note(`Why headroom is unknown: ${node.headroom_unknown}`),
    charts(node, axes));
}

function charts({ address, history }, { width, x, memory, age }) {
  if (history.length === 0) return null;
  const series = (field) => history.map((point) => [point.at_ms, point[field]]);
  const charged = [[history[0].at_ms, 0], ...series('charged_bytes'), [history.at(-1).at_ms, 0]];
  const sampled = history.some((point) => point.age_ms !== null);
  return [
    chart({
      label: `Headroom and reservations of ${address}`, width, height: 110, x, y: memory,
      lines: [{ style: 'blue', points: series('headroom_bytes') }, { style: 'amber area', points: charged }],
    }),
    sampled ? chart({
      label: `Age of the latest sample of ${address}`, width, height: 48, x: { ...x, ticks: [] }, y: age,
      lines: [{ style: 'quiet', points: series('age_ms') }],
    }) : null,
    legend(['blue', 'headroom'], ['amber area', 'reserved'], ...(sampled ? [['quiet', 'age of the sample']] : [])),
  ];
}

export function showNodes(nodes) {
  const points = nodes.flatMap((node) => node.history);
  const most = (field) => points.reduce((top, point) => Math.max(top, point[field] ?? 0), 0);
  const end = most('at_ms');
  const start = points.reduce((first, point) => Math.min(first, point.at_ms), end - 30_000);
  const axes = {
    x: between(Math.max(end - HISTORY_MS, start), end, clock),
    memory: fromZero([LOW_BYTES, most('headroom_bytes'), most('charged_bytes')], bytes, 3),
    age: fromZero([1000, most('age_ms')], (ms) => `${ms / 1000} s`, 1),
  };
  // A card's width is known only once all the cards are in the grid.
  const width = () => byId('nodes').querySelector('.heading')?.clientWidth ?? 0;
  const drawAt = (pixels) => draw('nodes', nodes.map((node) => card(node, { ...axes, width: pixels })));
  const before = width();
  drawAt(before);
  if (width() !== before) drawAt(width());
}
