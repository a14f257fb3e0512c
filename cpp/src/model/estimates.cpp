#include "model/estimates.hpp"

#include "base/indexing.hpp"
#include "model/link.hpp"

namespace ridgepursuit {
namespace {

/// Like the link of a probability, but straight near zero, since a kriged one may even be negative.
Matrix soft_link(Link link, const Matrix& probabilities) {
  constexpr double kStraightBelow = 0.02;
  return probabilities.unaryExpr([&](double p) {
    return std::asinh(p / kStraightBelow) - (link == Link::logit ? std::asinh((1 - p) / kStraightBelow) : 0);
  });
}

}  // namespace

Matrix on_kriged_scale(Link link, Matrix eta) {
  if (is_of_classes(link)) invert_link(link, output_view(eta));
  return eta;
}

Estimates::Estimates(Link given_link, Matrix link_values, Index kernels)
    : link(given_link),
      eta(std::move(link_values)),
      fits(on_kriged_scale(link, eta)),
      means(kernels, fits),
      variances(eta.rows(), kernels) {}

void Estimates::record(Index kernel, const LocalSystems& systems, Index first, Index size,
                       const Vector& center) {
  means[kernel].middleRows(first, size) =
      systems.means().topRows(size).matrix().rowwise() + center.transpose();
  variances.col(kernel).segment(first, size) = (systems.variances() * systems.amplitudes()).head(size);
}

void Estimates::drop(Index kernel) {
  std::vector<Index> kept = indices(count(means));
  kept.erase(kept.begin() + kernel);
  variances = columns_of(variances, kept);
  means.erase(means.begin() + kernel);
}

Index Estimates::feature_count(Link link, Index kernels) {
  return is_of_classes(link) ? 3 + 2 * kernels : 1 + kernels;
}

Matrix Estimates::features() const {
  Matrix all(eta.size(), feature_count(link, count(means)));
  Index next = 0;
  // All weights are then of the order of 1: the log odds rise at least four times as fast as the probability.
  const double slope = is_of_classes(link) ? 4 : 1;
  for (const Matrix& mean : means) all.col(next++) = slope * (mean - fits).reshaped();
  all.col(next++).setOnes();
  if (!is_of_classes(link)) return all;
  const Matrix softened = soft_link(link, fits);
  for (const Matrix& mean : means) all.col(next++) = (soft_link(link, mean) - softened).reshaped();
  all.col(next++) = softened.reshaped();
  all.col(next) = eta.reshaped();
  return all;
}

Matrix Estimates::correction(const Vector& weights) const {
  return product(features(), weights).reshaped(eta.rows(), eta.cols());
}

Matrix Estimates::correction_slopes(const Vector& weights, Index query, const Matrix& of_eta,
                                    const Matrix& of_fits, const std::vector<Matrix>& of_means) const {
  // A regression's features are linear, so any central difference is exact. Those of classes are smooth.
  const double step = is_of_classes(link) ? 1e-6 / std::max(of_eta.cwiseAbs().maxCoeff(), 1.0) : 1;
  const auto moved = [&](double by) {
    Estimates near(link, (by * of_eta).rowwise() + eta.row(query), count(means));
    near.fits = (by * of_fits).rowwise() + fits.row(query);
    for (Index k = 0; k < count(means); ++k)
      near.means[k] = (by * of_means[k]).rowwise() + means[k].row(query);
    return near.correction(weights);
  };
  return (moved(step) - moved(-step)) / (2 * step);
}

}  // namespace ridgepursuit
