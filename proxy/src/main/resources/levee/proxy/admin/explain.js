// Asks what Levee would do with a statement.
import { answersIn, api } from './api.js';
import { badge, byId, code, facts, onSubmit } from './dom.js';
import { bytes, count, instant, words } from './format.js';

function explanation(sql, answer) {
  const verdict = answer.reason === 'not_a_select' ? badge('not priced', 'quiet') : badge(answer.verdict);
  return facts(
    ['statement', code(sql)],
    ['verdict', [verdict, ` ${words(answer.reason)}`]],
    ['why', answer.message],
    ['table', answer.table],
    ['series', Object.keys(answer.series).length === 0 ? null : JSON.stringify(answer.series)],
    ['range', answer.from_ms === null ? null : `${instant(answer.from_ms)} to ${instant(answer.to_ms)}`],
    ['rows', answer.rows === null ? null : `${count(answer.rows)} (${words(answer.basis)})`],
    ['price', answer.bytes === null ? null : `${bytes(answer.bytes)}, asked in ${answer.sent_as === 'ttb' ? 'TTB' : 'protobuf'}`],
    ['available', bytes(answer.available_bytes)]);
}

export function startExplain() {
  const show = answersIn('explanation');
  onSubmit('explain', () => {
    const [sql, client] = [byId('sql').value, byId('client').value.trim()];
    const parameters = new URLSearchParams({ encoding: byId('encoding').value, ...(client && { client }) });
    const answer = api(`api/v1/explain?${parameters}`, { method: 'POST', body: sql });
    show('Counting rows…', answer.then((body) => explanation(sql, body)));
  });
}
