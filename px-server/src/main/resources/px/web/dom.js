// Elements are built from nodes and text, never from markup, so query text stays text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'style') {
      Object.assign(element.style, value);
    } else if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else {
      element.setAttribute(name, value);
    }
  }
  element.append(...children.flat(Infinity).filter(child => child != null));
  return element;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const count = n => (n == null ? '' : Math.round(n).toLocaleString('en-US'));

export function duration(ms) {
  if (ms == null) return '';
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 && ms % 1 ? 1 : 0)} ms`;
}

export function bytes(n) {
  const unit = Math.min(4, Math.floor(Math.log2(Math.max(1, n)) / 10));
  const amount = n / 1024 ** unit;
  return `${amount.toFixed(unit && amount < 10 ? 1 : 0)} ${['B', 'kB', 'MB', 'GB', 'TB'][unit]}`;
}
