#include "fit/assemble.hpp"

#include "base/indexing.hpp"
#include "base/statistics.hpp"
#include "data/telling_sample.hpp"
#include "fit/importances.hpp"
#include "fit/noise.hpp"
#include "fit/settle.hpp"
#include "model/block_functions.hpp"

namespace ridgepursuit {
namespace {

/// The mean of the bags' sums, balanced on all rows.
Sum average(const std::vector<BagResult>& bags, const TrainingSet& set, const Runner& runner) {
  const double share = 1 / real(count(bags));
  const Sum& first = bags[0].sum;
  Sum mean{{}, 0 * first.intercept, set.rows(), 0, 0 * first.intercept_draws};
  for (const BagResult& bag : bags) {
    mean.intercept += share * bag.sum.intercept;
    const bool has_draws = bag.sum.intercept_draws.cols() == first.intercept_draws.cols();
    if (has_draws) mean.intercept_draws += share * bag.sum.intercept_draws;
    for (Term& term : flatten(bag.sum.terms)) {
      term.scale(share);
      if (!has_draws) term.draws.resize(0, 0);
      mean.terms.push_back(std::move(term));
    }
  }
  measure_ranges(mean.terms, set.rows(), *set.schema(), runner);
  if (!set.objective().adapts()) balance(mean, *set.schema(), set.objective(), runner);
  return mean;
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

}  // namespace

Ensemble assemble(const std::vector<BagResult>& bags, const TrainingSet& set, const Options& options,
                  const Policy& policy, const Runner& runner) {
  const Block rows = set.rows();
  const bool is_single = options.n_bags == 1;
  Sum sum = is_single ? bags[0].sum : average(bags, set, runner);
  Ensemble data;
  data.terms = std::move(sum.terms);
  data.intercept = std::move(sum.intercept);
  data.intercept_draws = sum.intercept_draws.size() > 0 ? sum.intercept_draws : Matrix(data.outputs(), 0);
  data.link = set.objective().link();
  data.schema = set.schema();
  data.imputer = set.imputer();
  data.scaling = set.scaling();
  const bool are_steps = is_single && (options.update == Update::pure || options.update == Update::relaxed);
  const RowSource sample = telling_sample(rows, policy.sample_rows, runner);
  measure_terms(data, are_steps, sample.all(), runner);
  data.importances = importances(flatten(data.terms), rows, policy, runner);
  measure_noise(data, bags, rows, set.objective(), policy, runner);
  // A given model has seen the held-out rows, and knows its own noise better.
  if (options.local && options.local->init && bags[0].held.y.size() == 0) {
    const Ensemble& init = options.local->init->data();
    data.noise = init.noise;
    data.calibration = init.calibration;
  }
  return data;
}

}  // namespace ridgepursuit
