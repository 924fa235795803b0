function leaf(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += i % 7;
  return sum;
}
function mid(n) { return leaf(n) + 1; }
function top() { while (process.cpuUsage().user < 300000) mid(300000); }
top();
