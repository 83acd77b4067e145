// Changes something in Levee, once the operator has confirmed it, and says what came of it.
import { answersIn, api } from './api.js';
import { byId, draw, element } from './dom.js';
import { refreshAll } from './poll.js';

const show = answersIn('outcome');

/** `question` is the dialog's content, `verb` its button, and `outcome` what to say if it works. */
export function act({ question, verb, method, path, outcome }) {
  draw('question', question);
  draw('confirm', verb);
  byId('confirm').onclick = () => {
    byId('notice').hidden = false;
    const answer = api(path, { method }).finally(refreshAll);
    show('Asking Levee…', answer.then(() => element('p', '', outcome)));
  };
  byId('dialog').showModal();
}

byId('dismiss').addEventListener('click', () => {
  byId('notice').hidden = true;
});
