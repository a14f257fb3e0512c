#include "base/require.hpp"
#include "base/statistics.hpp"
#include "model/block_functions.hpp"
#include "ridgepursuit/raw_model.hpp"

namespace ridgepursuit {
namespace {

/// Squares of anything further would overflow.
constexpr double kFarthest = 1e30;

/// By how much a term ignores these projections: `used` are those of the clipped inputs.
double ignored_distance(const Term& term, Index axis, double given, double used) {
  const Shape& shape = term.inside.shape;
  // An atom follows any projection, but no data stand behind it beyond the training range.
  const double followed = shape.is_atom() ? std::clamp(used, term.low[axis], term.high[axis])
                                          : std::clamp(used, shape.low[axis], shape.high[axis]);
  return std::abs(given - followed);
}

/// Beyond the data a prediction levels off. The truth may go on: each term by its own range over the range of
/// its projection, and each input at a slope too slight for the training rows to show.
struct Extrapolation {
  Extrapolation(const Ensemble& data, InputMatrix x, const Matrix& z)
      : variances(Matrix::Zero(x.rows, data.outputs())), noise_factors(Vector::Ones(x.rows)) {
    if (!data.calibration) return;
    const Scaling& scaling = data.scaling;
    const Matrix unclipped = Matrix::NullaryExpr(x.rows, x.cols, [&](Index i, Index j) {
      const bool is_used = scaling.clip_low[j] < scaling.clip_high[j];
      return is_used ? std::clamp((x(i, j) - scaling.center[j]) / scaling.scale[j], -kFarthest, kFarthest)
                     : z(i, j);
    });
    noise_factors += (unclipped - z).rowwise().squaredNorm() / data.calibration->rows;
    for (const Term& term : data.terms)
      add(term, product(unclipped, term.directions), product(z, term.directions));
  }

  void add(const Term& term, const Matrix& given, const Matrix& used) {
    // A uniform variable's range, in standard deviations.
    const double rise = std::sqrt(12.0) * term.spread;
    for (Index axis = 0; axis < term.dims(); ++axis) {
      const double range = term.high[axis] - term.low[axis];
      for (Index i = 0; range > 0 && i < given.rows(); ++i) {
        const double change = rise * ignored_distance(term, axis, given(i, axis), used(i, axis)) / range;
        for (Index k = 0; k < variances.cols(); ++k) variances(i, k) += square(change * term.loadings[k]);
      }
    }
  }

  Matrix variances;
  Vector noise_factors;
};

}  // namespace

void Model::predict_std(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  const Ensemble& data = *data_;
  require(data.link == Link::identity || data.link == Link::log, "a classifier has no standard deviation");
  require(x.cols == n_inputs() && out.rows == x.rows && out.cols == n_outputs(),
          "X or the output has the wrong shape");
  const bool is_kriged = data.is_kriged();
  if (!is_kriged) predict_link(x, out, execution);
  const Runner runner(execution);
  runner.for_blocks(x.rows, deviation_rows(data), deviation_work(data), [&](Index first, Index size) {
    require_finite(x.slice(first, size), "X");
    const Matrix z = data.scaling.standardised(x.slice(first, size));
    Extrapolation beyond(data, x.slice(first, size), z);
    // The kernels' variances were calibrated on errors that include the global model's own.
    if (is_kriged)
      beyond.noise_factors.array() *=
          kriged_link_block(data, x.slice(first, size), out.slice(first, size)).array();
    const Matrix variance = is_kriged ? beyond.variances : link_variance(data, z, runner) + beyond.variances;
    for (Index k = 0; k < out.cols; ++k) {
      for (Index i = 0; i < size; ++i) {
        const double link = data.bounded(out(first + i, k), k);
        const double eta = (link - data.scaling.y_center[k]) / data.scaling.y_scale[k];
        const double unit =
            data.link == Link::log ? std::exp(std::min(link, 700.0)) : data.scaling.y_scale[k];
        const NoiseCurve& noise = is_kriged ? data.kriging->noise : data.noise[k];
        out(first + i, k) = unit * std::sqrt(beyond.noise_factors[i] * noise(eta) + variance(i, k));
      }
    }
  });
}

void RawModel::predict_interval(InputMatrix x, double coverage, OutputMatrix low, OutputMatrix high,
                                const Execution& execution) const {
  require(coverage > 0 && coverage < 1, "coverage must be in (0, 1)");
  const Ensemble& data = model_.data();
  predict_std(x, high, execution);
  predict(x, low, execution);
  const DefaultFloatingPoint floating_point;
  for (Index k = 0; k < low.cols; ++k) {
    const auto quantile = [&](double level) {
      if (data.is_kriged()) return quantile_at(data.kriging->quantiles, level);
      return data.calibration ? quantile_at(data.calibration->quantiles.col(k), level)
                              : normal_quantile(level);
    };
    const double below = quantile((1 - coverage) / 2);
    const double above = quantile((1 + coverage) / 2);
    const double least = data.link == Link::log ? std::exp(data.bounded(-kInfinity, k)) : -kInfinity;
    // No count lies between 0 and 1, so a bound there would only leave out the zeros.
    const double gap = data.link == Link::log && data.calibration
                           ? data.calibration->least_positive[k] * std::exp(data.scaling.y_center[k])
                           : 0;
    for (Index i = 0; i < x.rows; ++i) {
      const double mean = low(i, k);
      low(i, k) = std::max(mean + below * high(i, k), least);
      if (least == 0 && low(i, k) < gap) low(i, k) = 0;
      high(i, k) = std::max(mean + above * high(i, k), least);
    }
  }
}

}  // namespace ridgepursuit
