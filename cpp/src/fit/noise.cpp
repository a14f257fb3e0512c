#include "fit/noise.hpp"

#include "base/indexing.hpp"
#include "base/statistics.hpp"
#include "model/ensemble.hpp"
#include "model/link.hpp"

namespace ridgepursuit {
namespace {

template <class Values>
void append_rows(Values& to, const Values& more) {
  to.conservativeResize(to.rows() + more.rows(), Eigen::NoChange);
  to.bottomRows(more.rows()) = more;
}

/// Errors at some link values. Under a log link they are relative to the mean.
struct Residuals {
  Matrix eta, errors;
  Vector weights;

  Residuals(HeldRows rows, Link link) : eta(std::move(rows.eta)), weights(std::move(rows.weights)) {
    Matrix mean = eta;
    invert_link(link, output_view(mean));
    errors = rows.y - mean;
    if (link == Link::log) errors.array() /= mean.array().max(1e-100);
  }

  /// Appends the errors of fitted rows, which show the noise's shape as far as the model has not hugged them.
  Residuals with(const Residuals& fitted, Index k) const {
    const double share = std::min(fitted.mean_square(k) / (mean_square(k) + 1e-300), 1.0);
    Residuals both = *this;
    append_rows(both.eta, fitted.eta);
    append_rows(both.errors, Matrix(fitted.errors / std::sqrt(share + 1e-100)));
    append_rows(both.weights, Vector(fitted.weights * (square(share) + 1e-100)));
    return both;
  }

  double mean_square(Index k) const { return dot(weights, errors.col(k).cwiseAbs2()) / weights.sum(); }
};

HeldRows all_held_rows(const std::vector<BagResult>& bags) {
  HeldRows all = bags[0].held;
  for (Index k = 1; k < count(bags) && all.y.size() > 0; ++k) {
    append_rows(all.y, bags[k].held.y);
    append_rows(all.eta, bags[k].held.eta);
    append_rows(all.weights, bags[k].held.weights);
  }
  return all;
}

/// Mean squared errors in bins of the link value, each leaning on that of all rows.
NoiseCurve noise_curve(const Residuals& residuals, Index k, const Policy& policy) {
  const Index n = residuals.weights.size();
  const Index bins = std::max<Index>(
      std::lround(std::sqrt(effective_count(residuals.weights)) / policy.noise_bin_divisor), 1);
  const std::vector<Index> order = ascending(residuals.eta.col(k));
  const double overall = residuals.mean_square(k);
  NoiseCurve curve{Vector(bins), Vector(bins)};
  for (Index b = 0; b < bins; ++b) {
    const std::vector<Index> bin(order.begin() + n * b / bins, order.begin() + n * (b + 1) / bins);
    const Vector weights = entries(residuals.weights, bin);
    const double own = dot(weights, entries(residuals.errors.col(k), bin).cwiseAbs2()) / weights.sum();
    const double trust = effective_count(weights) / (effective_count(weights) + policy.noise_bin_divisor);
    curve.at[b] = residuals.eta(bin[bin.size() / 2], k);
    curve.variance[b] = trust * own + (1 - trust) * overall;
  }
  return curve;
}

Index quantile_count(const Vector& weights) {
  constexpr Index kMostQuantiles = 399;
  return std::min<Index>(std::lround(effective_count(weights)), kMostQuantiles);
}

/// The weighted quantiles at levels 1 / (size + 1), ..., size / (size + 1).
Vector even_quantiles(const Vector& values, const Vector& weights, Index size) {
  const std::vector<Index> order = ascending(values);
  const double step = weights.sum() / real(size + 1);
  Vector quantiles(size);
  double below = weights[order[0]];
  for (Index k = 0, i = 0; k < size; ++k) {
    while (below < step * real(k + 1) && i + 1 < count(order)) below += weights[order[++i]];
    quantiles[k] = values[order[i]];
  }
  return quantiles;
}

}  // namespace

void measure_noise(Ensemble& data, const std::vector<BagResult>& bags, Block rows, const Objective& objective,
                   const Policy& policy, const Runner& runner) {
  constexpr Index kPosteriorRows = 128;
  data.noise.resize(data.outputs());
  if (is_of_classes(data.link)) return;
  const Block some = rows.head(policy.small_sample_rows);
  const Residuals fitted(
      {some.y(),
       objective.bounded(sum_terms(data.terms, some, runner).rowwise() + data.intercept.transpose()),
       some.weights()},
      data.link);
  HeldRows held = all_held_rows(bags);
  const bool has_held_rows = held.y.size() > 0;
  Residuals unseen = has_held_rows ? Residuals(std::move(held), data.link) : fitted;
  if (!has_held_rows) unseen.errors *= std::sqrt(objective.as_squared(bags[0].optimism));

  Matrix scratch;
  const Matrix model_variances = link_variance(data, rows.head(kPosteriorRows).dense(scratch), runner);
  Calibration calibration{objective.link_limits(), Matrix(quantile_count(unseen.weights), data.outputs()),
                          Vector(data.outputs()), effective_count(rows.weights())};
  for (Index k = 0; k < data.outputs(); ++k) {
    calibration.least_positive[k] =
        (rows.y().col(k).array() > 0).select(rows.y().col(k), kInfinity).minCoeff();
    NoiseCurve& noise = data.noise[k] =
        noise_curve(has_held_rows ? unseen.with(fitted, k) : unseen, k, policy);
    // The errors include the model's own, which the posterior adds at each row. But they are never less
    // than the fitted rows show.
    const double model_variance = model_variances.col(k).mean();
    const double overall = unseen.mean_square(k);
    const double own = std::max(overall - model_variance, fitted.mean_square(k));
    const Vector said = unseen.eta.col(k).unaryExpr(std::cref(noise));
    noise.variance *= own / (dot(said, unseen.weights) / unseen.weights.sum() + 1e-300);
    const Vector standardised = Vector::NullaryExpr(unseen.weights.size(), [&](Index i) {
      return unseen.errors(i, k) / std::sqrt(noise(unseen.eta(i, k)) + model_variance + 1e-300);
    });
    calibration.quantiles.col(k) = even_quantiles(standardised, unseen.weights, calibration.quantiles.rows());
  }
  data.calibration = std::make_shared<const Calibration>(std::move(calibration));
}

void measure_kriged_noise(Kriging& kriging, HeldRows rows, const Vector& variances, double optimism,
                          const Policy& policy) {
  Residuals unseen(std::move(rows), kriging.link);
  unseen.errors.col(0).array() *= (optimism / (variances.array() + 1e-300)).sqrt();
  kriging.noise = noise_curve(unseen, 0, policy);
  const Array said = unseen.eta.col(0).unaryExpr(std::cref(kriging.noise));
  kriging.quantiles = even_quantiles(unseen.errors.col(0).array() / (said + 1e-300).sqrt(), unseen.weights,
                                     quantile_count(unseen.weights));
}

double variance_factor(const Kriging& kriging, HeldRows rows, const Vector& variances) {
  Residuals unseen(std::move(rows), kriging.link);
  const Array said = variances.cwiseProduct(unseen.eta.col(0).unaryExpr(std::cref(kriging.noise)));
  unseen.errors.col(0).array() /= (said + 1e-300).sqrt();
  return unseen.mean_square(0);
}

double optimism_at(const Ensemble& data, HeldRows rows) {
  const Residuals fitted(std::move(rows), data.link);
  const Vector said = fitted.eta.col(0).unaryExpr(std::cref(data.noise[0]));
  return std::max(dot(said, fitted.weights) / fitted.weights.sum() / (fitted.mean_square(0) + 1e-300), 1.0);
}

}  // namespace ridgepursuit
