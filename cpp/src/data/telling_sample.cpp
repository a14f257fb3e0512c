#include "data/telling_sample.hpp"

#include "base/indexing.hpp"

namespace ridgepursuit {
namespace {

/// Each row's largest squared value, over that input's variance, among the inputs that rest on few rows,
/// other than a factor's levels. Empty if there are none.
Vector rarities(Block rows, const Runner& runner) {
  // A Gaussian input rests on a third of the rows.
  constexpr double kFewShare = 0.03;
  const Geometry& geometry = geometry_of(rows);
  Vector rarity;
  Vector scratch;
  for (const Index j : geometry.varying) {
    if (rows.source->layout().is_level(j) || geometry.effective_rows[j] > kFewShare * real(rows.size))
      continue;
    runner.poll();
    const Vector squares = rows.input(j, scratch).cwiseAbs2();
    if (rarity.size() == 0) rarity.setZero(rows.size);
    rarity = rarity.cwiseMax(squares / (squares.mean() + 1e-300));
  }
  return rarity;
}

}  // namespace

RowSource telling_sample(Block rows, Index size, const Runner& runner) {
  const Vector rarity = rows.size > size ? rarities(rows, runner) : Vector();
  if (rarity.size() == 0) return {rows, indices(std::min(size, rows.size)), runner};
  // Half of the sample is plain. A row is taken each time the chances add up to another 1.
  const Vector chances = (1 + rarity.array() / rarity.mean()) * real(size) / real(2 * rows.size);
  std::vector<Index> chosen;
  double total = 0.5;
  for (Index i = 0; i < rows.size; ++i) {
    total += chances[i];
    chosen.resize(static_cast<std::size_t>(total), i);
  }
  RowSource sample(rows, chosen, runner);
  const Vector weights = entries(rows.weights().cwiseQuotient(chances), chosen);
  sample.set_weights(weights / weights.mean());
  return sample;
}

}  // namespace ridgepursuit
