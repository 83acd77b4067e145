// Calls Levee's admin routes with the admin token, which this tab alone keeps.
import { byId, draw, element, note, onSubmit } from './dom.js';

/** Longer than Explain may count for. */
const TIMEOUT_MS = 15_000;

export class Unauthorized extends Error {}

const storedToken = () => sessionStorage.getItem('token');

async function call(path, options, token) {
  // Levee takes only such tokens, and the browser cannot even send some others.
  if (token !== null && !/^[!-~]+$/.test(token)) {
    throw new Unauthorized('That is not the admin token: it has spaces, curly quotes or other characters outside ASCII.');
  }
  const headers = token === null ? {} : { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { ...options, headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new Error('Levee does not answer.');
  });
  if (response.status === 401) throw new Unauthorized('That is not the admin token.');
  if (response.ok) return response.json();
  throw new Error(await response.json().then((body) => body.error, () => null) ?? `HTTP status ${response.status}`);
}

export async function api(path, options = {}) {
  const token = storedToken();
  try {
    return await call(path, options, token);
  } catch (error) {
    if (error instanceof Unauthorized && token === storedToken()) {
      sessionStorage.removeItem('token');
      showLogin(true);
    }
    throw error;
  }
}

/** Why Levee is not ready, or null if it is. */
export async function readinessFault() {
  const response = await fetch('ready', { signal: AbortSignal.timeout(TIMEOUT_MS) });
  return response.ok ? null : response.text();
}

export function showLogin(needed) {
  byId('login').hidden = !needed;
  byId('main').hidden = needed;
  byId('overview').hidden = needed;
  byId('sign-out').hidden = storedToken() === null;
}

/** Returns a function that shows a request's answer in the panel, unless a later request has been made. */
export function answersIn(id) {
  let latest;
  return async (waiting, answer) => {
    latest = answer;
    draw(id, note(waiting));
    const content = await answer.catch((error) => element('p', 'red', error.message));
    if (answer === latest) draw(id, content);
  };
}

export function startLogin(onSignedIn) {
  const show = answersIn('login-fault');
  onSubmit('login', () => {
    const token = byId('token').value.trim();
    byId('token').value = '';
    show('Signing in…', call('console/status', {}, token).then(() => {
      sessionStorage.setItem('token', token);
      showLogin(false);
      onSignedIn();
    }));
  });
  byId('sign-out').addEventListener('click', () => {
    sessionStorage.removeItem('token');
    location.reload();
  });
}
