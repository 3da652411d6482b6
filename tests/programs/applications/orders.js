// Objects, closures, sorting, regular expressions and JSON, in the mix of a small report script.
var state = 7;
function next(limit) {
  state = (state * 1103 + 12345) % 65536;
  return state % limit;
}
function Order(id) {
  this.id = id;
  this.customer = "customer-" + next(300);
  this.lines = [];
  for (var i = next(6); i >= 0; i--)
    this.lines.push({ price: next(5000) / 100, count: 1 + next(4) });
}
Order.prototype.total = function () {
  return this.lines.reduce(function (sum, line) { return sum + line.price * line.count; }, 0);
};
var orders = [], totals = {};
for (var id = 0; id < 2500; id++)
  orders.push(new Order(id));
orders = JSON.parse(JSON.stringify(orders)).map(function (plain) {
  plain.total = Order.prototype.total;
  return plain;
});
orders.sort(function (a, b) { return a.total() - b.total() || a.id - b.id; });
orders.forEach(function (order) {
  var key = order.customer.replace(/^[a-z]+-(\d+)$/, "#$1");
  totals[key] = (totals[key] || 0) + order.total();
});
Object.keys(totals).sort().forEach(function (key) { print(key, totals[key].toFixed(2)); });
