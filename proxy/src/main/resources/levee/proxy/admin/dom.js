// Builds and updates elements. All that comes from Levee is set as text, never as markup.
import { words } from './format.js';

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat().filter((child) => child !== null && child !== undefined);

/** The second argument is a class, or an object of attributes. */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes)) {
    if (value !== null && value !== '') node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const note = (text) => element('p', 'quiet', text);
export const code = (text) => (text ? element('code', '', text) : null);
export const badge = (name, style = name) => element('span', `badge ${style}`, words(name));

export const button = (text, onclick, label = null) =>
  Object.assign(element('button', { type: 'button', 'aria-label': label }, text), { onclick });

/** Each fact is [name, value]. Those without a value are left out. */
export const facts = (...entries) => element('dl', '', entries
  .filter(([, value]) => value !== null && value !== undefined)
  .flatMap(([name, value]) => [element('dt', '', name), element('dd', '', value)]));

/**
 * Each column is [title, class, a function from a row to its cell's content, optionally a heading cell].
 * A row's key tells it from the others when the table is redrawn.
 */
export function table(columns, rows, keyOf, whenEmpty) {
  if (rows.length === 0) return note(whenEmpty);
  return element('table', '',
    element('tr', 'titles', columns.map(([title, style, , heading]) => heading ?? element('th', style, title))),
    rows.map((row) => element('tr', { 'data-key': keyOf(row) },
      columns.map(([title, style, cell]) => element('td', { class: style, 'data-title': title }, cell(row))))));
}

/** Gives a panel new content. Only what differs is touched, so focus, selection and a click under way survive. */
export function draw(id, ...children) {
  update(byId(id), element('div', '', ...children));
}

function update(shown, wanted) {
  const identity = (node) => `${node.nodeName} ${node.dataset?.key}`;
  const spare = [...shown.childNodes];
  const children = [...wanted.childNodes].map((child) => {
    const at = spare.findIndex((node) => identity(node) === identity(child));
    return at < 0 ? child : copyInto(spare.splice(at, 1)[0], child);
  });
  spare.forEach((node) => node.remove());
  children.forEach((child, i) => {
    // Moving a node takes its focus away, so its neighbours move instead.
    if (child.isConnected && child.contains(document.activeElement)) {
      while (shown.childNodes[i] !== child) shown.append(shown.childNodes[i]);
    } else if (shown.childNodes[i] !== child) {
      shown.insertBefore(child, shown.childNodes[i] ?? null);
    }
  });
}

function copyInto(shown, wanted) {
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
    return shown;
  }
  shown.getAttributeNames().filter((name) => !wanted.hasAttribute(name)).forEach((name) => shown.removeAttribute(name));
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  shown.onclick = wanted.onclick;
  update(shown, wanted);
  return shown;
}

export function onSubmit(id, handle) {
  byId(id).addEventListener('submit', (event) => {
    event.preventDefault();
    handle();
  });
}
