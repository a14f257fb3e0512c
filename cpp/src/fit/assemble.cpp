#include "fit/assemble.hpp"

#include "base/indexing.hpp"
#include "base/statistics.hpp"
#include "fit/effect_inputs.hpp"
#include "fit/importances.hpp"
#include "model/block_functions.hpp"
#include "model/link.hpp"

namespace ridgepursuit {
namespace {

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
void level_off(Shape& shape, Index axis, double low, double high, double margin, double reach) {
  if (shape.is_atom()) return;
  std::array<double, 2> margins{margin * (high - low), margin * (high - low)};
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
void measure_ranges(std::vector<Term>& terms, Block rows, const Schema& schema, double train_loss,
                    const Policy& policy, const Runner& runner) {
  if (terms.empty()) return;
  // In a noisy fit a steep end rests on a few rows, and is followed no further than a line would be.
  const double reach = policy.margin + (1 - policy.margin) / (1 + train_loss / policy.exact_share);
  const Index dims = terms[0].dims();
  Matrix directions(rows.inputs(), dims * count(terms));
  for (Index m = 0; m < count(terms); ++m) directions.middleCols(dims * m, dims) = terms[m].directions;
  // Maxima of t and of -t.
  const auto parts =
      runner.map_parts(rows.size, 4096, real(directions.size()) / 4, [&](Index first, Index size) {
        Matrix most = Matrix::Constant(2, directions.cols(), -kInfinity);
        for (Index at = first; at < first + size; at += 256) {
          const Matrix t = project_as_predicted(rows.slice(at, std::min<Index>(256, first + size - at)),
                                                schema, directions);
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
    level_off(term.inside.shape, axis, term.low[axis], term.high[axis], policy.margin, reach);
    if (term.band)
      level_off(term.band->outside.shape, axis, term.low[axis], term.high[axis], policy.margin, reach);
  }
}

/// Each term's contribution to the final sum, which later relaxations shrink.
Matrix contributions(Ensemble data, Block rows, const Runner& runner) {
  const Index d = rows.inputs();
  data.scaling.center.setZero(d);
  data.scaling.scale.setOnes(d);
  data.scaling.clip_low.setConstant(d, -kInfinity);
  data.scaling.clip_high.setConstant(d, kInfinity);
  for (Term& term : data.terms) term.mean = 0;
  Matrix values(rows.size, count(data.terms));
  const Model model = seal(std::move(data));
  const OutputMatrix out = output_view(values);
  runner.for_blocks(rows.size, TermBlock::kRows, row_work(model.data()), [&](Index first, Index size) {
    Matrix scratch;
    terms_block(model.data(), matrix_view(rows.slice(first, size).dense(scratch)), out.slice(first, size),
                runner);
  });
  return values;
}

/// Measures the terms' means and spreads. Terms that are not steps are put in order of size.
void measure_terms(Ensemble& data, bool are_steps, Block rows, const Runner& runner) {
  Matrix values = contributions(data, rows, runner);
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
  data.term_covariance = submatrix(cross(values, values), order).cwiseProduct(cross(loadings, loadings));
}

/// Mean squared residuals in bins of the link value. `inflation` makes them honest for new rows,
/// and the variance that the posterior will add is taken off again.
NoiseCurve noise_curve(const Vector& eta, const Array& squares, const Array& weights, double inflation,
                       double model_variance, const Policy& policy) {
  const Index n = eta.size();
  const Index bins = std::clamp<Index>(std::lround(std::sqrt(real(n) / policy.rows_per_squared_noise_bin)), 1,
                                       policy.most_noise_bins);
  const std::vector<Index> order = ascending(eta);
  const double overall = (weights * squares).sum() / weights.sum();
  const double level = overall > 0 ? std::max(inflation - model_variance / overall, 1.0) : 1;
  NoiseCurve curve{Vector(bins), Vector(bins)};
  for (Index b = 0; b < bins; ++b) {
    const std::vector<Index> bin(order.begin() + n * b / bins, order.begin() + n * (b + 1) / bins);
    const double own = entries(weights, bin).dot(entries(squares, bin)) / entries(weights, bin).sum();
    const double trust = real(count(bin)) / real(count(bin) + policy.noise_prior_rows);
    curve.at[b] = eta[bin[bin.size() / 2]];
    curve.variance[b] = level * (trust * own + (1 - trust) * overall);
  }
  return curve;
}

void measure_noise(Ensemble& data, double inflation, Block rows, const Policy& policy, const Runner& runner) {
  data.noise.resize(data.outputs());
  if (data.link == Link::logit || data.link == Link::softmax) return;
  const Matrix eta = sum_terms(data.terms, rows, runner).rowwise() + data.intercept.transpose();
  Matrix mean = eta;
  invert_link(data.link, output_view(mean));
  Matrix scratch;
  const Matrix model_variance = link_variance(data, rows.head(policy.posterior_rows).dense(scratch), runner);
  for (Index k = 0; k < data.outputs(); ++k) {
    Array residual = rows.y().col(k) - mean.col(k);
    if (data.link == Link::log) residual /= mean.col(k).array().max(1e-100);
    data.noise[k] = noise_curve(eta.col(k), residual.square(), rows.weights(), inflation,
                                model_variance.col(k).mean(), policy);
  }
}

}  // namespace

Ensemble assemble(std::vector<Fit> fits, const TrainingSet& set, const Options& options, const Policy& policy,
                  const Runner& runner) {
  const Objective& loss = set.objective();
  double optimism = 0;
  for (const Fit& fit : fits) optimism += fit.optimism / real(count(fits));

  if (fits.size() > 1) optimism = std::pow(optimism, policy.bagged_optimism_power);
  const bool are_steps =
      fits.size() == 1 && (options.update == Update::pure || options.update == Update::relaxed);
  const std::vector<Step>& history = fits[0].summary.history;
  const double train_loss = history.empty() ? 0 : loss.as_squared(history.back().train_loss);
  Ensemble data = average(std::move(fits));
  data.link = loss.link();
  data.schema = set.schema();
  data.imputer = set.imputer();
  data.scaling = set.scaling();
  const Block rows = set.rows();
  measure_ranges(data.terms, rows, *data.schema, train_loss, policy, runner);
  measure_terms(data, are_steps, rows.head(policy.measured_rows), runner);
  const Index importance_rows = std::clamp(policy.importance_cells / rows.inputs(),
                                           policy.least_importance_rows, policy.most_importance_rows);
  data.importances = importances(flatten(data.terms), rows.head(importance_rows), runner);
  measure_noise(data, loss.as_squared(optimism), rows.head(policy.noise_rows), policy, runner);
  return data;
}

}  // namespace ridgepursuit
