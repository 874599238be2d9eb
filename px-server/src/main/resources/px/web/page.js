import { stageGraph, timeline } from './charts.js';
import { bytes, count, duration, html } from './dom.js';

const element = id => document.getElementById(id);
// The token and the chosen query live in the fragment, which is never sent or logged.
const parameters = () => new URLSearchParams(location.hash.slice(1));
const drawn = new Map();

function choose(query) {
  const next = parameters();
  if (query) next.set('query', query); else next.delete('query');
  location.hash = next;
  scrollTo(0, 0);
}

async function read(path) {
  const response = await fetch(path, { headers: { Authorization: `Bearer ${parameters().get('token')}` } });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Redraws only what changed, so that selected text and scroll positions stay. */
function draw(id, data, render) {
  const state = JSON.stringify(data);
  if (drawn.get(id) !== state) {
    drawn.set(id, state);
    element(id).replaceChildren(...[render()].flat().filter(Boolean));
  }
}

const badge = text => html('span', { class: `badge ${text.toLowerCase()}` }, text);
const meter = share => html('div', { class: 'meter' }, html('div', { style: { width: `${100 * share}%` } }));
const facts = pairs => html('dl', { class: 'facts' },
  Object.entries(pairs).filter(([, value]) => value)
    .map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value))));

const nodeCard = node => html('article', { class: 'panel' },
  html('div', { class: 'title' },
    html('h2', {}, node.name),
    html('span', { class: 'soft' }, `${node.type} · ${node.host}:${node.port}`),
    html('span', { class: 'end' }, badge(node.state))),
  facts({
    CPU: `${count(node.cpu_percent)}%`,
    Workers: count(node.workers),
    Cache: bytes(node.cache_bytes),
    Heap: bytes(node.heap_bytes),
    Lag: node.type === 'Replica' && bytes(node.lag_bytes),
  }),
  meter(node.cpu_percent / 100));

function queryTable(queries, chosen) {
  if (!queries.length) return html('p', { class: 'soft' }, 'None yet. Try SET polar_enable_px = on, then a query.');
  const head = (name, width, kind = '') => html('th', { class: kind, style: { width } }, name);
  return html('table', {},
    html('thead', {}, html('tr', {},
      head('Id', '70px'), head('Started', '90px'), head('State', '100px'), head('Query', 'auto'),
      head('Where', '26%'), head('Rows', '100px', 'number'), head('Time', '90px', 'number'))),
    html('tbody', {}, queries.map(query =>
      html('tr', { class: String(query.query_id) === chosen ? 'chosen' : '', onclick: () => choose(query.query_id) },
        html('td', {}, String(query.query_id)),
        html('td', { class: 'soft' }, new Date(query.started_at).toLocaleTimeString('en-GB')),
        html('td', {}, query.state === 'running' ? meter(query.progress) : badge(query.state)),
        html('td', { class: 'sql' }, query.query),
        html('td', { class: 'soft', title: query.reason ?? '' }, query.reason ?? `${query.nodes} × ${query.dop}`),
        html('td', { class: 'number' }, count(query.rows)),
        html('td', { class: 'number' }, duration(query.duration_ms))))));
}

function queryDetail({ query, stages, tasks, operators }) {
  const findings = stages.flatMap(({ stage, findings }) => (findings?.split('\n') ?? [])
    .map(text => html('li', {}, html('b', {}, `Stage ${stage}: `), text)));
  return [
    html('div', { class: 'title' },
      html('h2', {}, `Query ${query.query_id}`), badge(query.state),
      html('span', { class: 'soft' }, `${query.usename} on ${query.datname}`),
      html('a', { class: 'end', href: '#', onclick: event => { event.preventDefault(); choose(null); } }, 'Close')),
    facts({
      Route: query.route,
      Time: duration(query.duration_ms),
      Queued: query.queued_ms >= 1 && duration(query.queued_ms),
      Rows: count(query.rows),
      Nodes: query.nodes,
      'Segments per node': count(query.dop),
      Progress: query.state === 'running' && `${count(100 * query.progress)}%`,
      Reason: query.reason,
    }),
    html('pre', { class: 'sql' }, query.query),
    ...(findings.length ? [html('h3', {}, 'Findings'), html('ul', { class: 'findings' }, findings)] : []),
    ...(stages.length ? [html('h3', {}, 'Stages'), html('div', { class: 'scroll' }, stageGraph(stages, operators))] : []),
    ...(tasks.length ? [html('h3', {}, 'Tasks'), timeline(tasks, query.duration_ms, element('detail').clientWidth - 32)] : []),
  ];
}

async function refresh() {
  try {
    const chosen = parameters().get('query');
    const [{ nodes, queries }, detail] =
      await Promise.all([read('api/cluster'), chosen && read(`api/queries/${encodeURIComponent(chosen)}`)]);
    const having = (rows, state) => rows.filter(row => row.state === state).length;
    element('summary').textContent = `${having(nodes, 'Ready')} of ${nodes.length} nodes ready · `
      + `${having(queries, 'running')} running · ${having(queries, 'queued')} queued`;
    element('notice').textContent = '';
    element('detail').hidden = !detail;
    draw('nodes', nodes, () => nodes.map(nodeCard));
    draw('queries', [queries, chosen], () => queryTable(queries, chosen));
    draw('detail', [detail, innerWidth], () => (detail ? queryDetail(detail) : []));
  } catch (error) {
    element('notice').textContent = error instanceof TypeError ? 'The coordinator does not answer.' : error.message;
  }
}

addEventListener('hashchange', refresh);
for (;;) {
  await refresh();
  await new Promise(resolve => setTimeout(resolve, 1000));
}
