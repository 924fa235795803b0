// Keeps node busy with everyday work, most of it in JIT code. Usage: node mixed.js SECONDS
"use strict";

function grow(depth, seed) {
  if (depth === 0) return { name: `leaf${seed % 977}`, size: seed % 31 };
  return { name: `node${seed % 89}`, children: [1, 2, 3].map((step) => grow(depth - 1, seed * 3 + step)) };
}

function names(node) {
  return node.children ? node.children.flatMap(names) : [node.name];
}

function weigh(node) {
  return node.children ? node.children.reduce((sum, child) => sum + weigh(child), 0) : node.size;
}

function work(seed) {
  const tree = JSON.parse(JSON.stringify(grow(7, seed)));
  const counts = new Map();
  for (const name of names(tree).sort((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
    const key = name.replace(/(\d)(\d)/g, "$2$1");
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts.size + weigh(tree);
}

for (let seed = 0; process.cpuUsage().user < Number(process.argv[2]) * 1e6; seed++) work(seed);
