#include "model/neighbors.hpp"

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

}  // namespace ridgepursuit
