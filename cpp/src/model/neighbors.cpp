#include "model/neighbors.hpp"

#include "base/require.hpp"
#include "base/statistics.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {

Eigen::Vector4d Blend::total(const Eigen::Ref<const Payload>& sums) const {
  Eigen::Vector4d result = Eigen::Vector4d::Zero();
  for (Index missed = sums.cols() - 1; missed >= 0; --missed) result = w * result + sums.col(missed);
  return result;
}

FloatMatrix Neighbors::project(const MatrixRef& z) const {
  return product(z, directions).cwiseMax(-1e30).cwiseMin(1e30).cast<float>();
}

void Neighbors::correct(const MatrixRef& z, OutputVector fit, const Runner& runner) const {
  if (blend.gain == 0 && blend.pull == 0) return;
  constexpr Index kRowsBetweenPolls = 1 << 18;
  const Index width = half_widths.size() + 1;
  const FloatMatrix queries = project(z);
  Payload sums = Payload::Zero(4, width * z.rows());
  for (Index first = 0; first < rows(); first += kRowsBetweenPolls) {
    runner.poll();
    const Index size = std::min(kRowsBetweenPolls, rows() - first);
    sums += sum_by_misses(projections.middleRows(first, size), payload.middleCols(first, size), queries,
                          half_widths);
  }
  for (Index i = 0; i < z.rows(); ++i)
    fit[i] += blend.correction(blend.total(sums.middleCols(width * i, width)), fit[i]);
}

Vector Neighbors::weights(const MatrixRef& z) const {
  const FloatMatrix query = project(z);
  Array weight = payload.row(0);
  for (Index b = 0; b < half_widths.size(); ++b) {
    weight =
        ((projections.col(b).array() - query(0, b)).abs() >= half_widths[b]).select(blend.w * weight, weight);
  }
  return weight;
}

bool Neighbors::is_consistent(Index inputs) const {
  return directions.rows() == inputs && directions.cols() == half_widths.size() && directions.allFinite() &&
         projections.cols() == half_widths.size() && projections.rows() == payload.cols() &&
         payload.allFinite() && (payload.row(3).array().abs() < 1e18).all() && blend.w >= 0 && blend.w <= 1 &&
         blend.shrinkage > 0;
}

std::optional<NeighborInfo> Model::neighbor_info() const {
  if (!data_->neighbors) return std::nullopt;
  const DefaultFloatingPoint floating_point;
  const Neighbors& neighbors = *data_->neighbors;
  const Matrix directions = neighbors.directions.array().colwise() / data_->scaling.scale.array();
  const Blend& blend = neighbors.blend;
  return NeighborInfo{{directions.data(), directions.data() + directions.size()},
                      {neighbors.half_widths.begin(), neighbors.half_widths.end()},
                      blend.w,
                      blend.shrinkage,
                      blend.gain,
                      blend.pull,
                      neighbors.rows()};
}

std::vector<Neighbor> Model::heaviest_rows(InputMatrix x, Index most) const {
  const DefaultFloatingPoint floating_point;
  require(x.rows == 1 && x.cols == n_inputs(), "x must be one row of the model's inputs");
  require_finite(x, "x");
  std::vector<Neighbor> heaviest;
  if (!data_->neighbors) return heaviest;
  const Vector weights = data_->neighbors->weights(data_->scaling.standardised(x));
  const double total = weights.sum();
  for (const Index i : ascending(-weights)) {
    if (count(heaviest) >= most || weights[i] <= 0) break;
    heaviest.push_back({static_cast<Index>(data_->neighbors->payload(3, i)), weights[i] / total});
  }
  return heaviest;
}

Model Model::without_neighbors() const {
  Ensemble data = *data_;
  data.neighbors.reset();
  return seal(std::move(data));
}

}  // namespace ridgepursuit
