#include "base/require.hpp"
#include "base/statistics.hpp"
#include "model/block_functions.hpp"
#include "model/neighbors.hpp"

namespace ridgepursuit {
namespace {

NeighborInfo describe(const Matrix& directions, const Scaling& scaling, Index rows) {
  NeighborInfo info;
  info.directions = to_list((directions.array().colwise() / scaling.scale.array()).reshaped());
  info.rows = rows;
  return info;
}

NeighborInfo describe(const Neighbors& neighbors, const Scaling& scaling) {
  NeighborInfo info = describe(neighbors.directions, scaling, neighbors.rows());
  info.half_widths = to_list(neighbors.half_widths.cast<double>());
  info.w = neighbors.blend.w;
  info.shrinkage = neighbors.blend.shrinkage;
  info.gain = neighbors.blend.gain;
  info.pull = neighbors.blend.pull;
  return info;
}

NeighborInfo describe(const Kriging& kriging, const Scaling& scaling) {
  NeighborInfo info = describe(kriging.bands.directions(), scaling, kriging.rows.size());
  info.is_kriged = true;
  if (!kriging.corrects()) return info;
  for (const Warp& warp : kriging.bands.warps) info.warps.push_back({to_list(warp.at), to_list(warp.values)});
  const Array spreads = kriging.rows.spreads();
  Array shares = Array::Zero(spreads.size());
  Array largest_scales = shares;
  for (Index k = 0; k < count(kriging.kernels); ++k) {
    const Kernel& kernel = kriging.kernels[k];
    const bool is_product = kernel.metric == Metric::absolute;
    info.kernels.push_back({is_product, to_list(kernel.scales.cwiseInverse()), kernel.power, kernel.nugget,
                            kernel.trust, kernel.neighbors});
    const Array lengths = (kernel.scales.array() * spreads).pow(is_product ? 1 : 2);
    shares += lengths / (lengths.sum() + 1e-300) / real(count(kriging.kernels));
    largest_scales = largest_scales.max(kernel.scales.array());
  }
  info.stacking = to_list(kriging.stacking);
  info.half_widths = to_list(largest_scales.head(kriging.bands.size()).inverse());
  info.shares = to_list(shares);
  return info;
}

}  // namespace

std::optional<NeighborInfo> Model::neighbor_info() const {
  const DefaultFloatingPoint floating_point;
  if (data_->kriging) return describe(*data_->kriging, data_->scaling);
  if (data_->neighbors) return describe(*data_->neighbors, data_->scaling);
  return std::nullopt;
}

std::vector<Neighbor> Model::heaviest_rows(InputMatrix x, Index most) const {
  const DefaultFloatingPoint floating_point;
  require(x.rows == 1 && x.cols == n_inputs(), "x must be one row of the model's inputs");
  require_finite(x, "x");
  const Ensemble& data = *data_;
  std::vector<Neighbor> heaviest;
  if (!data.neighbors && !data.is_kriged()) return heaviest;
  const Matrix z = data.scaling.standardised(x);
  const Vector weights =
      data.neighbors ? data.neighbors->weights(z) : data.kriging->weights(z, global_link_values(data, x));
  const double total = weights.sum();
  for (const Index i : ascending(-weights)) {
    if (count(heaviest) >= most || !(weights[i] > 0)) break;
    const Index row =
        data.neighbors ? static_cast<Index>(data.neighbors->payload(3, i)) : data.kriging->callers_rows[i];
    heaviest.push_back({row, weights[i] / total});
  }
  return heaviest;
}

Model Model::without_neighbors() const {
  Ensemble data = *data_;
  data.drop_correction();
  return seal(std::move(data));
}

}  // namespace ridgepursuit
