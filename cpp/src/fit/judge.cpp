#include "fit/judge.hpp"

#include "base/statistics.hpp"
#include "fit/check_options.hpp"
#include "fit/settle.hpp"

namespace ridgepursuit {
namespace {

/// The weight of a row that must not judge. It keeps the total positive.
constexpr double kNextToNothing = 1e-9;

/// 1 for the rows whose class was there to be learnt. The others would only ask every model to be unsure.
Array has_known_class(Block held, Block train) {
  const Vector is_known = (cross(train.y(), train.weights()).array() > 0).cast<double>();
  return product(held.y(), is_known).array() + kNextToNothing;
}

/// The same for rows without a wild cell. No model can predict a row with one, and its loss would drown the
/// others'.
Array is_tame(Block rows) {
  const Scaling& scaling = rows.source->space().scaling;
  Array tame = Array::Ones(rows.size);
  Vector scratch;
  for (const Index j : geometry_of(rows).varying) {
    for (const double seen : {scaling.seen_low[j], scaling.seen_high[j]}) {
      if (seen >= scaling.clip_low[j] && seen <= scaling.clip_high[j]) continue;
      const double fence = scaling.standardised(seen, j);
      tame = ((rows.input(j, scratch).array() - fence).abs() < 1e-9 * std::abs(fence))
                 .select(kNextToNothing, tame);
    }
  }
  return tame;
}

Vector distances_from_center(const Task& task, Block rows) {
  const Matrix& whitener = task.spec->geometry().whitener;
  const Vector center = cross(whitener, task.center);
  return (rows.project(whitener).rowwise() - center.transpose()).rowwise().norm();
}

}  // namespace

Judge::Judge(const Task& task) : task_(&task) {
  const Policy& policy = *task.policy;
  Index n = 0;
  for (const Fold& fold : task.folds) n += held_.emplace_back(fold.held.head(policy.sample_rows)).size;
  if (n == 0) return;
  y_.resize(n, task.final_rows.outputs());
  weights_.resize(n);
  focus_.resize(n);
  const bool is_local = tunes_band(*task.options);
  Vector distances(is_local ? n : 0);
  for (Index k = 0, first = 0; k < count(held_); first += held_[k++].size) {
    const Block held = held_[k];
    y_.middleRows(first, held.size) = held.y();
    weights_.segment(first, held.size) = held.weights();
    if (task.objective.link() == Link::softmax)
      weights_.segment(first, held.size).array() *= has_known_class(held, task.folds[k].train);
    focus_.segment(first, held.size) = weights_.segment(first, held.size).array() * is_tame(held);
    if (is_local) distances.segment(first, held.size) = distances_from_center(task, held);
    const std::vector<Index>& units = task.folds[k].held_units;
    units_.insert(units_.end(), units.begin(), units.begin() + std::min(held.size, count(units)));
  }

  if (task.objective.kind() == LossKind::log_loss)
    constant_ = task.objective.constant(task.final_rows.y(), task.final_rows.weights());
  const Index nearest = std::max(policy.least_tuning_rows, n / policy.tuning_row_divisor);
  if (is_local && nearest < n)
    focus_ = (distances.array() <= order_statistic(distances, nearest - 1)).select(focus_, 0);
}

Verdict Judge::verdict(std::vector<Sum> sums, const Runner& runner) const {
  if (rows() == 0) return {};
  Verdict verdict{Matrix(y_.rows(), y_.cols()), {}};
  for (Index k = 0, first = 0; k < count(held_); first += held_[k++].size) {
    settle(sums[k], *task_, runner);
    verdict.eta.middleRows(first, held_[k].size) =
        task_->objective.bounded(sums[k].link_values(held_[k], runner));
  }
  if (task_->objective.kind() == LossKind::log_loss) {
    const Matrix change = verdict.eta.rowwise() - constant_.transpose();
    verdict.confidence = task_->objective.best_length(y_, verdict.eta - change, change, focus_);
    verdict.eta -= (1 - verdict.confidence) * change;
  }
  verdict.losses = task_->objective.metric(y_, verdict.eta);
  verdict.loss = dot(focus_, verdict.losses) / focus_.sum();
  return verdict;
}

void Judge::temper(Sum& sum, const Verdict& verdict) const {
  if (verdict.confidence == 1) return;
  for (Term& term : sum.terms) term.scale(verdict.confidence);
  sum.intercept = constant_ + verdict.confidence * (sum.intercept - constant_);
  sum.intercept_draws *= verdict.confidence;
}

Estimate Judge::gain(const Verdict& model, const Verdict& simpler) const {
  // A difference would be as uncertain as the simpler model's few largest losses, however small the other's
  // are.
  const Estimate ratio = estimate_ratio(model.losses, simpler.losses, focus_, units_);
  return {-std::log(ratio.mean), ratio.mean > 0 ? ratio.error / ratio.mean : 0};
}

Estimate Judge::reported_loss(const Verdict& verdict) const {
  if (verdict.losses.size() == 0) return {kNaN, kNaN};
  return estimate_mean(task_->objective.reported_metric(y_, verdict.eta), weights_, units_);
}

double Judge::ratio_error(const Verdict& above, const Verdict& below) const {
  if (above.losses.size() == 0) return kNaN;
  const auto reported = [&](const Verdict& verdict) {
    return task_->objective.reported_metric(y_, verdict.eta);
  };
  return estimate_ratio(reported(above), reported(below), weights_, units_).error;
}

}  // namespace ridgepursuit
