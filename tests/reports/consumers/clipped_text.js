// The texts that a reader cannot see whole: beyond the window or their card, or in a box that hides
// or scrolls them. Labels of one chart that run into each other count too.
const found = [];
const width = document.documentElement.clientWidth;
const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
const labels = new Map();
while (walker.nextNode()) {
  const node = walker.currentNode;
  const range = document.createRange();
  range.selectNodeContents(node);
  const box = range.getBoundingClientRect();
  if (!node.data.trim() || box.width === 0) continue;
  let cut = box.left < -1 || box.right > width + 1;
  for (let parent = node.parentElement; parent.tagName !== "MAIN"; parent = parent.parentElement) {
    const hides = getComputedStyle(parent).overflowX !== "visible";
    if (!hides && !parent.matches(".card, td, .part")) continue;
    const outer = parent.getBoundingClientRect();
    cut ||= box.left < outer.left - 1 || box.right > outer.right + 1;
    cut ||= hides && (box.top < outer.top - 1 || box.bottom > outer.bottom + 1);
  }
  const chart = node.parentElement.closest(".plot, .ticks");
  if (chart) {
    const others = labels.get(chart) ?? [];
    cut ||= others.some(
      (it) =>
        Math.min(it.right, box.right) - Math.max(it.left, box.left) > 1 &&
        Math.min(it.bottom, box.bottom) - Math.max(it.top, box.top) > 4,
    );
    labels.set(chart, [...others, box]);
  }
  if (cut) found.push(node.data);
}
return found;
