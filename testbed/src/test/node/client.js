// An application of Basho's Node client that knows nothing of Levee.
// Arguments: host, port, a table to create, and queries to send.
'use strict';

const { promisify } = require('node:util');
const Riak = require('basho-riak-client');

const [host, port, table, ...queries] = process.argv.slice(2);

function print(label, { rows }) {
  const [station, time, level] = rows[0];
  console.log(`> ${label} ${rows.length} ${station} ${time} ${level}`);
}

function query(client, sql) {
  return new Promise((resolve, reject) => {
    client.tsQuery({ query: sql }, (error, result, detail) => {
      if (!error) {
        print('rows', result);
      } else if (detail) {
        console.log(`> error ${detail.code} ${detail.msg}`);
      } else {
        reject(error);
      }
      resolve();
    });
  });
}

async function run(client) {
  const call = (method, options) => promisify(client[method]).call(client, options);
  await call('tsQuery', {
    query: `CREATE TABLE ${table} (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,
            PRIMARY KEY ((station, QUANTUM(time, 1, 'd')), station, time))`,
  });
  const key = ['weir', new Date(1000)];
  await call('tsStore', { table, rows: [[...key, 1.5], ['weir', new Date(2000), 2.5]] });
  print('fetched', await call('tsGet', { table, key }));
  console.log(`> keys ${(await call('tsListKeys', { table, stream: false })).keys.length}`);
  await call('tsDelete', { table, key });
  await query(client, `SELECT * FROM ${table} WHERE station = 'weir' AND time > 0 AND time < 9000`);
  for (const sql of queries) {
    await query(client, sql);
  }
}

new Riak.Client([`${host}:${port}`], (error, client) => {
  if (error) {
    throw error;
  }
  run(client).then(() => client.stop());
});
