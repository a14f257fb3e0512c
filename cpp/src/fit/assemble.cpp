#include "fit/assemble.hpp"

#include "model/link.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kMeasuredRows = 16384;

Ensemble average(std::vector<Fit> fits) {
  Ensemble data;
  const double share = 1 / real(count(fits));
  data.intercept = Vector::Zero(fits[0].intercept.size());
  data.intercept_draws = Matrix::Zero(data.outputs(), fits[0].intercept_draws.cols());
  for (Fit& fit : fits) {
    data.intercept += share * fit.intercept;
    if (fit.intercept_draws.cols() == data.intercept_draws.cols() && fit.intercept_draws.size() > 0) {
      data.intercept_draws += share * fit.intercept_draws;
    }
    for (Term& term : fits.size() > 1 ? flatten(std::move(fit.terms)) : std::move(fit.terms)) {
      term.scale(share);
      if (term.draws.cols() != data.intercept_draws.cols()) term.draws.resize(0, 0);
      data.terms.push_back(std::move(term));
    }
  }
  return data;
}

/// Lets a spline run on beyond its training range by a margin of that range, or less where it is so steep
/// that its values would run on by more than `reach` times their own range.
void level_off(Shape& shape, Index axis, double low, double high, double reach) {
  if (shape.is_atom()) return;
  std::array<double, 2> margins{kMargin * (high - low), kMargin * (high - low)};
  if (shape.dims() == 1) {
    const Vector t = Vector::LinSpaced(64, low, high);
    Vector value(t.size());
    Vector slope(t.size());
    shape.evaluate(t.data(), t.size(), value.data(), slope.data());
    const double rise = reach * (value.maxCoeff() - value.minCoeff());
    margins[0] = std::min(margins[0], rise / (std::abs(slope[0]) + 1e-300));
    margins[1] = std::min(margins[1], rise / (std::abs(slope[t.size() - 1]) + 1e-300));
  }
  shape.low[axis] = std::clamp(low - margins[0], shape.low[axis], shape.high[axis]);
  shape.high[axis] = std::clamp(high + margins[1], shape.low[axis], shape.high[axis]);
}

/// Records each term's range of projections, and levels its curve off beyond it.
void measure_ranges(std::vector<Term>& terms, Block rows, double train_loss, const Runner& runner) {
  if (terms.empty()) return;
  // In a noisy fit a steep end rests on a few rows, and is followed no further than a line would be.
  const double reach = kMargin + (1 - kMargin) / (1 + train_loss / 2e-3);
  const Index dims = terms[0].dims();
  Matrix directions(rows.z().cols(), dims * count(terms));
  for (Index m = 0; m < count(terms); ++m) directions.middleCols(dims * m, dims) = terms[m].directions;
  // Maxima of t and of -t.
  const auto parts =
      runner.map_parts(rows.size, 4096, real(directions.size()) / 4, [&](Index first, Index size) {
        Matrix most = Matrix::Constant(2, directions.cols(), -kInfinity);
        for (Index at = first; at < first + size; at += 256) {
          const Matrix t =
              product(rows.z().middleRows(at, std::min<Index>(256, first + size - at)), directions);
          most.row(0) = most.row(0).cwiseMax(t.colwise().maxCoeff());
          most.row(1) = most.row(1).cwiseMax(-t.colwise().minCoeff());
        }
        return most;
      });
  Matrix most = parts[0];
  for (const Matrix& part : parts) most = most.cwiseMax(part);
  for (Index p = 0; p < most.cols(); ++p) {
    Term& term = terms[p / dims];
    const Index axis = p % dims;
    term.high[axis] = most(0, p);
    term.low[axis] = -most(1, p);
    level_off(term.inside.shape, axis, term.low[axis], term.high[axis], reach);
    if (term.band) level_off(term.band->outside.shape, axis, term.low[axis], term.high[axis], reach);
  }
}

/// Each term's contribution to the final sum, which later relaxations shrink.
Matrix contributions(Ensemble data, Block rows, const Execution& execution) {
  const Index d = rows.z().cols();
  data.scaling.center.setZero(d);
  data.scaling.scale.setOnes(d);
  data.scaling.clip_low.setConstant(d, -kInfinity);
  data.scaling.clip_high.setConstant(d, kInfinity);
  for (Term& term : data.terms) term.mean = 0;
  Matrix values(rows.size, count(data.terms));
  seal(std::move(data)).predict_terms(matrix_view(rows.z()), output_view(values), execution);
  return values;
}

/// Measures the terms' means and spreads. Terms that are not steps are put in order of size.
void measure_terms(Ensemble& data, bool are_steps, Block rows, const Execution& execution) {
  Matrix values = contributions(data, rows, execution);
  const Array root = (rows.weights() / rows.weights().sum()).cwiseSqrt();
  Vector smallness(values.cols());
  for (Index m = 0; m < values.cols(); ++m) {
    Term& term = data.terms[m];
    term.mean = rows.mean(values.col(m));
    values.col(m) = (values.col(m).array() - term.mean) * root;
    term.spread = values.col(m).norm();
    smallness[m] = -term.spread;
  }
  if (are_steps) return;
  const std::vector<Index> order = ascending(smallness);
  std::vector<Term> sorted;
  Matrix loadings(data.outputs(), values.cols());
  for (const Index m : order) {
    loadings.col(count(sorted)) = data.terms[m].loadings;
    sorted.push_back(std::move(data.terms[m]));
  }
  data.terms = std::move(sorted);
  data.term_covariance = cross(values, values)(order, order).cwiseProduct(cross(loadings, loadings));
}

/// The mean squared change in the link when one input is taken from another row, as shares of their sum.
Vector importances(const std::vector<Term>& terms, Block rows, const Runner& runner) {
  const Index d = rows.z().cols();
  const Index n = rows.size;
  std::vector<Matrix> t;
  std::vector<Vector> values;
  for (const Term& term : terms) {
    t.push_back(product(rows.z(), term.directions));
    values.push_back(term.inside.shape.values(t.back()));
  }
  Vector result(d);
  runner.for_each(d, 6 * real(n * d * count(terms)), [&](Index j) {
    const Vector swap =
        Vector::NullaryExpr(n, [&](Index i) { return rows.z()(i + 1 < n ? i + 1 : 0, j) - rows.z()(i, j); });
    Matrix change = Matrix::Zero(n, rows.y().cols());
    for (Index m = 0; m < count(terms); ++m) {
      if (terms[m].directions.row(j).isZero(0)) continue;
      const Vector moved = terms[m].inside.shape.values(t[m] + product(swap, terms[m].directions.row(j)));
      change += product(moved - values[m], terms[m].loadings.transpose());
    }
    result[j] = rows.mean(change.rowwise().squaredNorm());
  });
  return result.sum() > 0 ? result / result.sum() : result;
}

/// Mean squared residuals in bins of the link value. `inflation` makes them honest for new rows,
/// and the variance that the posterior will add is taken off again.
NoiseCurve noise_curve(const Vector& eta, const Array& squares, const Array& weights, double inflation,
                       double model_variance) {
  const Index n = eta.size();
  const Index bins = std::clamp<Index>(std::lround(std::sqrt(real(n) / 25)), 1, 12);
  const std::vector<Index> order = ascending(eta);
  const double overall = (weights * squares).sum() / weights.sum();
  const double level = overall > 0 ? std::max(inflation - model_variance / overall, 1.0) : 1;
  NoiseCurve curve{Vector(bins), Vector(bins)};
  for (Index b = 0; b < bins; ++b) {
    const std::vector<Index> bin(order.begin() + n * b / bins, order.begin() + n * (b + 1) / bins);
    const double own = (weights(bin) * squares(bin)).sum() / weights(bin).sum();
    const double trust = real(count(bin)) / real(count(bin) + 10);
    curve.at[b] = eta[bin[bin.size() / 2]];
    curve.variance[b] = level * (trust * own + (1 - trust) * overall);
  }
  return curve;
}

void measure_noise(Ensemble& data, double inflation, Block rows, const Runner& runner) {
  data.noise.resize(data.outputs());
  if (data.link == Link::logit || data.link == Link::softmax) return;
  const Matrix eta =
      sum_terms(data.terms, rows.z(), data.outputs(), runner).rowwise() + data.intercept.transpose();
  Matrix mean = eta;
  invert_link(data.link, output_view(mean));
  const Matrix model_variance = link_variance(data, rows.head(128).z(), runner);
  for (Index k = 0; k < data.outputs(); ++k) {
    Array residual = rows.y().col(k) - mean.col(k);
    if (data.link == Link::log) residual /= mean.col(k).array().max(1e-100);
    data.noise[k] =
        noise_curve(eta.col(k), residual.square(), rows.weights(), inflation, model_variance.col(k).mean());
  }
}

}  // namespace

Ensemble assemble(std::vector<Fit> fits, const RowSource& sample, const Options& options, const Loss& loss,
                   const Execution& execution) {
  const Runner runner(execution);
  double optimism = 0;
  for (const Fit& fit : fits) optimism += fit.optimism / real(count(fits));
  // An average has seen most rows in most of its members, and errs less than each of them.
  if (fits.size() > 1) optimism = std::pow(optimism, 0.7);
  const bool are_steps =
      fits.size() == 1 && (options.update == Update::pure || options.update == Update::relaxed);
  const std::vector<Step>& history = fits[0].summary.history;
  const double train_loss = history.empty() ? 0 : loss.as_squared(history.back().train_loss);
  Ensemble data = average(std::move(fits));
  data.link = loss.link();
  data.scaling = sample.scaling;
  const Block rows = sample.training();
  measure_ranges(data.terms, rows, train_loss, runner);
  measure_terms(data, are_steps, rows.head(kMeasuredRows), execution);
  data.importances = importances(flatten(data.terms),
                                 rows.head(std::clamp<Index>(20000 / rows.z().cols(), 256, 1024)), runner);
  measure_noise(data, loss.as_squared(optimism), rows.head(4096), runner);
  return data;
}

}  // namespace ridgepursuit
