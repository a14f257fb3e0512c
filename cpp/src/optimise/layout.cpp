#include "optimise/layout.hpp"

#include <utility>

namespace ridgepursuit {
namespace {

std::vector<StepSpace> supports(const FitState& state) {
  std::vector<StepSpace> spaces;
  spaces.reserve(state.ridges.size());
  for (const Ridge& ridge : state.ridges) spaces.emplace_back(ridge.support);
  return spaces;
}

}  // namespace

Layout::Layout(const FitState& state) : Layout(state, supports(state)) {}

Layout::Layout(const FitState& state, std::vector<StepSpace> step_spaces)
    : spaces(std::move(step_spaces)),
      ridges(state.ridges.size()),
      loadings(state.intercept.size() > 1 ? state.intercept.size() : 0) {
  const auto take = [&](Index entries) { return std::exchange(size, size + entries); };
  for (Index m = 0; m < count(ridges); ++m)
    ridges[m].directions = take(spaces[m].size() * state.ridges[m].term.dims());
  for (Index m = 0; m < count(ridges); ++m) {
    ridges[m].loadings = take(loadings);
    if (state.ridges[m].shape().is_atom()) ridges[m].coefficients = take(2);
  }
  intercept = take(state.intercept.size());
  dense = size;
  for (Index m = 0; m < count(ridges); ++m) {
    const Shape& shape = state.ridges[m].shape();
    if (!shape.is_atom()) ridges[m].coefficients = take(shape.coefficients().size());
  }
}

}  // namespace ridgepursuit
