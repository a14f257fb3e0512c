#include "solvers/layout.hpp"

#include <utility>

namespace ridgepursuit {
namespace {

std::vector<StepSpace> supports(const Expansion& expansion) {
  std::vector<StepSpace> spaces;
  spaces.reserve(expansion.ridges.size());
  for (const Ridge& ridge : expansion.ridges) spaces.emplace_back(ridge.support);
  return spaces;
}

}  // namespace

Layout::Layout(const Expansion& expansion) : Layout(expansion, supports(expansion)) {}

Layout::Layout(const Expansion& expansion, std::vector<StepSpace> step_spaces)
    : spaces(std::move(step_spaces)),
      ridges(expansion.ridges.size()),
      loadings(expansion.intercept.size() > 1 ? expansion.intercept.size() : 0) {
  const auto take = [&](Index entries) { return std::exchange(size, size + entries); };
  for (Index m = 0; m < count(ridges); ++m)
    ridges[m].directions = take(spaces[m].size() * expansion.ridges[m].term.dims());
  for (Index m = 0; m < count(ridges); ++m) {
    ridges[m].loadings = take(loadings);
    if (expansion.ridges[m].shape().is_atom()) ridges[m].coefficients = take(2);
  }
  intercept = take(expansion.intercept.size());
  dense = size;
  for (Index m = 0; m < count(ridges); ++m) {
    const Shape& shape = expansion.ridges[m].shape();
    if (!shape.is_atom()) ridges[m].coefficients = take(shape.coefficients().size());
  }
}

}  // namespace ridgepursuit
