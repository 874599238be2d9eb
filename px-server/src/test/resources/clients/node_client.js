// Prints what node's pg reads in each of its ways of asking.
const { Client } = require("pg");

async function main() {
  const client = new Client();
  await client.connect();
  const print = (result) => console.log(JSON.stringify([result.command, result.rowCount, result.rows]));
  const totals = "SELECT grp, sum(price), max(at) FROM t WHERE at > $1 GROUP BY 1 ORDER BY 1";
  const values = [new Date(Date.UTC(2024, 3, 2))];

  print(await client.query(totals, values));
  print(await client.query({ name: "totals", text: totals, values }));
  print(await client.query({ text: "SELECT * FROM t WHERE id % 250 = 0 ORDER BY ratio", rows: 7 }));
  (await client.query("BEGIN; SELECT count(*) FROM t; SELECT max(ratio) FROM t; COMMIT")).forEach(print);
  await client.query("SELECT sum(1 / grp) FROM t").catch((error) => console.log(error.code));
  await client.end();
}

main();
