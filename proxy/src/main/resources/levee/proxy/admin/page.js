// Starts each part of the console, and draws the line that sums them up.
import { api, readinessFault, showLogin, startLogin } from './api.js';
import { startDigests } from './digests.js';
import { badge, draw, element } from './dom.js';
import { startExplain } from './explain.js';
import { startModel } from './model.js';
import { condition, showNodes } from './nodes.js';
import { poll, refreshAll } from './poll.js';
import { startQueries } from './queries.js';
import { showVerdicts, startVerdicts } from './verdicts.js';

function showSummary({ observing, nodes, waiting }, fault) {
  const tally = new Map();
  nodes.map(condition).forEach(([name, colour]) => tally.set(name, [colour, 1 + (tally.get(name)?.[1] ?? 0)]));
  const healthy = tally.get('healthy')?.[1] ?? 0;
  tally.delete('healthy');
  draw('summary',
    observing ? badge('observing', 'amber') : badge('enforcing', 'blue'),
    element('span', '', `${healthy} of ${nodes.length} nodes healthy`),
    [...tally].map(([name, [colour, number]]) => badge(`${number} ${name}`, colour)),
    element('span', 'quiet', `${waiting} in the queue`),
    fault === null ? null : element('p', 'red', `Not ready: ${fault}`));
}

const load = async () => [await api('console/status'), await api('api/v1/nodes'), await readinessFault()];

poll('page', 1000, load, ([status, work, fault]) => {
  showLogin(false);
  showSummary(status, fault);
  showNodes(status.nodes.map((node) => ({ ...work.find((each) => each.address === node.address), ...node })));
  showVerdicts(status.verdicts);
});
startLogin(refreshAll);
startQueries();
startVerdicts();
startDigests();
startModel();
startExplain();

// Charts are drawn for their panel's width.
let resizing;
new ResizeObserver(() => {
  clearTimeout(resizing);
  resizing = setTimeout(refreshAll, 100);
}).observe(document.getElementById('ruler'));
