// Line charts in SVG.
import { element } from './dom.js';

const MARGIN = { left: 58, right: 12, top: 8, bottom: 20 };

/** Below this width, four dates or times would overlap. */
const NARROW = 420;

function svg(tag, attributes, text) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.textContent = text ?? '';
  return node;
}

/** An axis from zero to a round number at or above every value. */
export function fromZero(values, format, steps = 4) {
  const most = Math.max(1, ...values);
  const magnitude = 10 ** Math.floor(Math.log10(most / steps));
  const step = magnitude * [1, 2, 5, 10].find((factor) => magnitude * factor * steps >= most);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, i) => i * step);
  return { ticks, format, share: (value) => value / ticks.at(-1) };
}

/** An axis between two values, with evenly spaced labels. */
export function between(from, to, format) {
  const ticks = [0, 1, 2, 3].map((i) => from + ((to - from) * i) / 3);
  return { ticks, format, share: (value) => (value - from) / (to - from) };
}

/** A logarithmic axis over whole powers of ten. */
export function logarithmic(values, format) {
  const low = Math.floor(Math.log10(Math.max(1, Math.min(...values))));
  const high = Math.max(low + 1, Math.ceil(Math.log10(Math.max(...values))));
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  return { ticks, format, share: (value) => (Math.log10(Math.max(1, value)) - low) / (high - low) };
}

/** Each line is {style, points}. A point is [x, y], and a y of null leaves a gap. */
export function chart({ label, width, height, x, y, lines }) {
  const bottom = height - MARGIN.bottom;
  const left = (value) => MARGIN.left + x.share(value) * (width - MARGIN.left - MARGIN.right);
  const top = (value) => bottom - y.share(value) * (bottom - MARGIN.top);
  const root = svg('svg', { width, height, role: 'img', 'aria-label': label });
  for (const tick of y.ticks) {
    const level = top(tick);
    root.append(
      svg('line', { class: 'grid', x1: MARGIN.left, x2: width - MARGIN.right, y1: level, y2: level }),
      svg('text', { x: MARGIN.left - 6, y: level + 4, 'text-anchor': 'end' }, y.format(tick)));
  }
  x.ticks.forEach((tick, i) => {
    if (width < NARROW && x.ticks.length === 4 && i % 3 !== 0) return;
    const anchor = i === 0 ? 'start' : i === x.ticks.length - 1 ? 'end' : 'middle';
    root.append(svg('text', { x: left(tick), y: height - 4, 'text-anchor': anchor }, x.format(tick)));
  });
  for (const { style, points } of lines) {
    const moves = points.map(([at, value], i) =>
      value === null ? '' : `${i === 0 || points[i - 1][1] === null ? 'M' : 'L'}${left(at)},${top(value)}`);
    root.append(svg('path', { class: style, d: moves.join('') }));
  }
  return root;
}

/** Each entry is [the style of a line, its name]. */
export function legend(...entries) {
  return element('div', 'legend', entries.map(([style, name]) => {
    const sample = svg('svg', { width: 20, height: 10, 'aria-hidden': true });
    sample.append(svg('path', { class: style, d: /area|solid|faint/.test(style) ? 'M1,9V1H19V9' : 'M0,5H20' }));
    return element('span', '', sample, name);
  }));
}
