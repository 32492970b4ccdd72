// Breadth-first search over what the two pots hold.
const [a, b, c] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);

function solve() {
  const seen = new Set(["0 0"]);
  const queue = [[0, 0, []]];
  for (const [x, y, path] of queue) {
    if (x === c || y === c) return [path.length, ...path].join("\n");
    const right = Math.min(x, b - y);
    const left = Math.min(y, a - x);
    for (const [step, u, v] of [
      ["FILL(1)", a, y],
      ["FILL(2)", x, b],
      ["DROP(1)", 0, y],
      ["DROP(2)", x, 0],
      ["POUR(1,2)", x - right, y + right],
      ["POUR(2,1)", x + left, y - left],
    ]) {
      if (!seen.has(`${u} ${v}`)) queue.push([u, v, [...path, step]]);
      seen.add(`${u} ${v}`);
    }
  }
  return "impossible";
}

console.log(solve());
