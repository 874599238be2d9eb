import { bytes, count, duration, svg } from './dom.js';

const BOX = 300, GAP = 96, HEAD = 28, LINE = 18, PAD = 10;

const clip = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function stageBox(stage, operators, x, y, height) {
  const lines = operators.map((operator, i) => {
    const top = HEAD + LINE * (i + 1);
    const depth = Math.min(operator.depth, 6);
    return svg('g', {},
      svg('title', {}, [operator.operator, operator.findings].filter(Boolean).join('\n')),
      svg('text', { x: PAD + 8 * depth, y: top, class: operator.findings ? 'warn' : '' },
        clip(operator.operator, 33 - depth)),
      svg('text', { x: BOX - PAD, y: top, 'text-anchor': 'end', class: 'soft' }, count(operator.rows)));
  });
  return svg('g', { transform: `translate(${x} ${y})` },
    svg('rect', { class: 'stage', width: BOX, height, rx: 6 }),
    svg('rect', { class: 'head', x: 1, y: 1, width: BOX - 2, height: HEAD - 1, rx: 5 }),
    svg('text', { x: PAD, y: 19, class: 'strong' }, `Stage ${stage.stage} · ${stage.site}`),
    svg('text', { x: BOX - PAD, y: 19, 'text-anchor': 'end', class: 'soft' }, duration(stage.duration_ms)),
    lines);
}

/** The stages as a tree, with the coordinator's on the left and rows flowing towards it. */
export function stageGraph(stages, operators) {
  const parts = [];
  let width = 0;
  const place = (stage, level, top) => {
    const own = operators.filter(operator => operator.stage === stage.stage);
    const x = 1 + level * (BOX + GAP), height = HEAD + LINE * own.length + PAD;
    parts.push(stageBox(stage, own, x, top, height));
    width = Math.max(width, x + BOX + 1);
    let next = top;
    for (const child of stages.filter(other => other.parent_stage === stage.stage)) {
      const from = next + HEAD / 2 + 6, to = top + HEAD / 2 + 6, left = x + BOX, right = left + GAP;
      parts.push(
        svg('path', { class: 'edge', d: `M${right} ${from}H${left + 18}V${to}H${left + 6}` }),
        svg('path', { class: 'tip', d: `M${left + 1} ${to}l8 -4v8z` }),
        svg('text', { x: right - 8, y: from - 6, 'text-anchor': 'end' }, child.motion),
        svg('text', { x: right - 8, y: from + 15, 'text-anchor': 'end', class: 'soft' }, bytes(child.bytes_sent)));
      next = place(child, level + 1, next);
    }
    return Math.max(next, top + height + 14);
  };
  const height = place(stages[0], 0, 1) - 12;
  return svg('svg', { id: 'graph', width, height, role: 'img', 'aria-label': 'Stages' }, parts);
}

/** A bar for each task, from its start to its end. */
export function timeline(tasks, totalMs, width) {
  const left = 170, row = 22, span = width - left - 150, height = row * tasks.length;
  const end = Math.max(totalMs, ...tasks.map(task => task.start_ms + task.duration_ms), 0.1);
  const x = ms => left + (span * ms) / end;
  const magnitude = 10 ** Math.floor(Math.log10(end / 8));
  const step = magnitude * [1, 2, 5, 10].find(factor => end / (magnitude * factor) <= 8);
  const ticks = Array.from({ length: Math.floor(end / step) + 1 }, (_, i) => i * step);
  return svg('svg', { id: 'timeline', width, height: height + 22, role: 'img', 'aria-label': 'Tasks' },
    ticks.map(ms => [
      svg('line', { class: 'grid', x1: x(ms), x2: x(ms), y1: 0, y2: height + 3 }),
      svg('text', { class: 'soft', x: x(ms), y: height + 17, 'text-anchor': 'middle' }, duration(ms))]),
    tasks.map((task, i) => [
      svg('text', { x: 0, y: row * i + 15 }, `Stage ${task.stage}`),
      svg('text', { x: 64, y: row * i + 15, class: 'soft' }, clip(task.node, 15)),
      svg('rect', {
        class: task.node === 'coordinator' ? 'task coordinator' : 'task', rx: 3, height: 12,
        x: x(task.start_ms), y: row * i + 5, width: Math.max(2, x(task.duration_ms) - left),
      }, svg('title', {}, duration(task.duration_ms))),
      svg('text', { x: width, y: row * i + 15, class: 'soft', 'text-anchor': 'end' }, `${count(task.rows)} rows`)]));
}
