#include "model/kriging.hpp"

#include "base/indexing.hpp"
#include "model/link.hpp"

namespace ridgepursuit {
namespace {

bool is_of_known_unit(const Kriging& kriging, const VectorRef& point, const std::vector<Index>& near) {
  // Wide enough that a prediction does not jump when a shared value is rounded otherwise.
  constexpr double kSameValue = 0.01;
  if (!kriging.known_units) return false;
  const std::vector<Index>& bands = kriging.known_units->bands;
  return std::any_of(near.begin(), near.end(), [&](Index i) {
    return std::all_of(bands.begin(), bands.end(),
                       [&](Index b) { return std::abs(kriging.rows.points(b, i) - point[b]) < kSameValue; });
  });
}

struct Solution {
  Estimates estimates;
  /// For each query, whether it is of a known unit.
  std::vector<bool> is_known;
};

/// It also calls visit(kernel, its systems, their first query, each lane's neighbours).
template <class Visit>
Solution solve_at(const Kriging& kriging, const MatrixRef& z, const MatrixRef& eta, bool needs_gradients,
                  const Visit& visit) {
  Estimates estimates(kriging.link, columns_of(eta, kriging.outputs), count(kriging.kernels));
  std::vector<bool> is_known(z.rows());
  Matrix points(kriging.rows.points.rows(), z.rows());
  points.topRows(kriging.bands.size()) = kriging.bands.coordinates(z);
  points.bottomRows(kriging.center.size()) = estimates.fits.transpose().colwise() - kriging.center;
  for (Index k = 0; k < count(kriging.kernels); ++k) {
    LocalSystems systems(kriging.kernels[k], kriging.rows.outputs(), needs_gradients);
    for (Index first = 0; first < z.rows(); first += LocalSystems::kLanes) {
      std::vector<std::vector<Index>> near(std::min(LocalSystems::kLanes, z.rows() - first));
      for (Index lane = 0; lane < count(near); ++lane) {
        near[lane] =
            kriging.indexes[k].nearest(points.col(first + lane), kriging.kernels[k].neighbors, kriging.cells);
        systems.load(lane, points.col(first + lane), near[lane], kriging.rows, kriging.rows.fits());
        if (is_of_known_unit(kriging, points.col(first + lane), near[lane])) is_known[first + lane] = true;
      }
      systems.solve(count(near));
      estimates.record(k, systems, first, count(near), kriging.center);
      visit(k, systems, first, near);
    }
  }
  return {std::move(estimates), std::move(is_known)};
}

bool is_sound(const KnownUnits& known, const Kriging& kriging) {
  return known.stacking.size() == kriging.stacking.size() &&
         std::all_of(known.bands.begin(), known.bands.end(),
                     [&](Index b) { return b < kriging.bands.size(); });
}

bool is_sound(const Kernel& kernel, Index bands) {
  constexpr Index kMostNeighbors = 512;
  constexpr double kLargestScale = 1e30;
  return kernel.scales.size() == bands && (kernel.scales.array() >= 0).all() &&
         (kernel.scales.array() <= kLargestScale).all() && kernel.nugget > 0 && kernel.power > 0 &&
         kernel.neighbors > 0 && kernel.neighbors <= kMostNeighbors;
}

}  // namespace

void Kriging::build_indexes(const Runner& runner) {
  for (const Kernel& kernel : kernels)
    indexes.emplace_back(rows.points, kernel.scales, kernel.metric, runner);
}

Estimates Kriging::estimate(const MatrixRef& z, const MatrixRef& eta) const {
  return solve_at(*this, z, eta, false, [](const auto&...) {}).estimates;
}

Vector Kriging::correct(const MatrixRef& z, Matrix& eta) const {
  auto [estimates, is_known] = solve_at(*this, z, eta, false, [](const auto&...) {});
  Matrix correction = estimates.correction(stacking);
  if (known_units) {
    const Matrix of_known = estimates.correction(known_units->stacking);
    for (Index i = 0; i < z.rows(); ++i) {
      if (!is_known[i]) continue;
      correction.row(i) = of_known.row(i);
      estimates.variances.row(i) *= known_units->variance_factor;
    }
  }
  for (Index k = 0; k < count(outputs); ++k) eta.col(outputs[k]) += correction.col(k);
  return estimates.mean_variances();
}

void Kriging::correct_slopes(const MatrixRef& z, const MatrixRef& eta, Matrix& slopes) const {
  const Index q = count(outputs);
  // For each row and each kernel: bands by outputs.
  std::vector<std::vector<Matrix>> by_band(z.rows(), {kernels.size(), Matrix::Zero(rows.points.rows(), q)});
  const auto [at, is_known] = solve_at(
      *this, z, eta, true, [&](Index kernel, const LocalSystems& systems, Index first, const auto& near) {
        for (Index k = 0; k < q; ++k) {
          const Matrix own = systems.slopes(k);
          for (Index lane = 0; lane < count(near); ++lane)
            by_band[first + lane][kernel].col(k) = own.row(lane);
        }
      });
  for (Index i = 0; i < z.rows(); ++i) {
    auto all_slopes = slopes.middleCols(i * eta.cols(), eta.cols());
    const Matrix of_eta = columns_of(all_slopes, outputs);
    Matrix of_fits = of_eta;
    if (is_of_classes(link)) chain_link(link, at.fits.row(i).transpose(), of_fits);
    Matrix of_points(z.cols(), rows.points.rows());
    of_points << bands.slopes(z.middleRows(i, 1)), of_fits;
    for (Matrix& of_mean : by_band[i]) of_mean = product(of_points, of_mean);
    const Matrix change = at.correction_slopes(known_units && is_known[i] ? known_units->stacking : stacking,
                                               i, of_eta, of_fits, by_band[i]);
    for (Index k = 0; k < q; ++k) all_slopes.col(outputs[k]) += change.col(k);
  }
}

Vector Kriging::weights(const MatrixRef& z, const MatrixRef& eta) const {
  Vector sums = Vector::Zero(rows.size());
  solve_at(*this, z, eta, false, [&](Index, const LocalSystems& systems, Index, const auto& near) {
    for (Index i = 0; i < count(near[0]); ++i) sums[near[0][i]] += systems.weight(0, i);
  });
  return sums.cwiseAbs();
}

bool Kriging::is_consistent(Index inputs, Index model_outputs) const {
  constexpr Index kMostCells = 65536;
  constexpr Index kMostKernels = 16;
  const Index q = count(outputs);
  if (!bands.is_consistent(inputs) || q < 1 || q > model_outputs ||
      *std::max_element(outputs.begin(), outputs.end()) >= model_outputs || count(kernels) > kMostKernels)
    return false;
  const bool has_sound_rows = rows.size() > 0 && rows.points.rows() == bands.size() + q &&
                              rows.outputs() == q && rows.targets.cols() == rows.size() &&
                              rows.noises.size() == rows.size() && count(callers_rows) == rows.size() &&
                              rows.points.allFinite();
  return !corrects() || (has_sound_rows && center.size() == q && cells > 0 && cells <= kMostCells &&
                         stacking.size() == Estimates::feature_count(link, count(kernels)) &&
                         (!known_units || is_sound(*known_units, *this)) && noise.is_consistent() &&
                         (is_of_classes(link) || quantiles.size() > 0) &&
                         std::all_of(kernels.begin(), kernels.end(), [&](const Kernel& kernel) {
                           return is_sound(kernel, rows.points.rows());
                         }));
}

}  // namespace ridgepursuit
