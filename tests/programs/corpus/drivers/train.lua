-- Another workload than work.lua, for training profiles: a sieve, closures, coroutines, strings.
local composite, primes = {}, {}
for i = 2, 200000 do
  if not composite[i] then
    primes[#primes + 1] = i
    for j = i * i, 200000, i do composite[j] = true end
  end
end
local next_gap = coroutine.wrap(function()
  for i = 2, #primes do coroutine.yield(primes[i] - primes[i - 1]) end
end)
local names = {}
for gap in next_gap do names[#names + 1] = ("%x"):format(gap * #names):reverse() end
table.sort(names, function(a, b) return a > b end)
print(#primes, #table.concat(names, ","):gsub("%d+", "n"))
