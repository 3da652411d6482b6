// The game of life, with each generation drawn as text and its runs of cells counted.
var side = 32, cells = [], runs = {};
for (var i = 0; i < side * side; i++)
  cells.push(i * i % 7 < 2 ? 1 : 0);
function at(x, y) { return cells[(y + side) % side * side + (x + side) % side]; }
for (var generation = 0; generation < 12; generation++) {
  cells = cells.map(function (alive, i) {
    var x = i % side, y = Math.floor(i / side), near = -alive;
    for (var d = 0; d < 9; d++)
      near += at(x + d % 3 - 1, y + Math.floor(d / 3) - 1);
    return near == 3 || (alive && near == 2) ? 1 : 0;
  });
  (cells.join("").match(/1+/g) || []).forEach(function (run) { runs[run] = (runs[run] || 0) + 1; });
}
print(JSON.stringify(runs));
