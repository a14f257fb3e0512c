#include "propose/level_effects.hpp"

namespace ridgepursuit {
namespace {

/// The sum of weights * values over each level's rows.
Vector sum_by_level(Block rows, Index category, const double* weights, const double* values) {
  Vector sums = Vector::Zero(rows.source->layout().categories[category].levels);
  const std::int32_t* const codes = rows.codes(category);
  for (Index i = 0; i < rows.size; ++i) sums[codes[i]] += weights[i] * (values != nullptr ? values[i] : 1);
  return sums;
}

void add_by_level(Block rows, Index category, const Vector& by_level, double factor, Vector& values) {
  const std::int32_t* const codes = rows.codes(category);
  for (Index i = 0; i < rows.size; ++i) values[i] += factor * by_level[codes[i]];
}

/// One category's part of the problem, with all else fixed.
struct LevelSums {
  /// Takes the category's present effects out of the fit.
  LevelSums(Block rows, Index category, const Vector& row_weights, const Vector& residual,
            Vector level_weights, const Vector& effects)
      : weights(std::move(level_weights)),
        pulls(sum_by_level(rows, category, row_weights.data(), residual.data()) +
              weights.cwiseProduct(effects)) {}

  Vector effects(double penalty) const { return pulls.array() / (weights.array() + penalty); }
  /// By how much these effects lower the weighted sum of squares.
  double gain(const Vector& effects) const { return effects.dot(2 * pulls - weights.cwiseProduct(effects)); }
  double freedom(double penalty) const { return (weights.array() / (weights.array() + penalty)).sum(); }

  Vector weights;
  Vector pulls;
};

double weighted_squares(const Vector& weights, const Vector& residual) {
  return weights.dot(residual.cwiseAbs2());
}

}  // namespace

EffectModel::EffectModel(Target target, const std::vector<std::uint8_t>& folds, const Geometry& geometry,
                         const SearchPolicy& policy, const Runner& runner)
    : target_(std::move(target)), folds_(&folds), policy_(&policy), fold_effects_(policy.folds) {
  const Block rows = target_.rows;
  target_.weights /= target_.weights.mean();
  const std::vector<InputLayout::Category>& all = rows.source->layout().categories;
  for (Index c = 0; c < count(all); ++c) {
    if (all[c].is_factor) continue;
    categories_.push_back({c, Vector::Zero(all[c].levels)});
    level_weights_.push_back(sum_by_level(rows, c, target_.weights.data(), nullptr));
    penalties_.push_back(1);
  }
  Vector& residual = target_.residual;
  fit_all_rows(geometry, residual, runner);
  for (const LevelEffects& own : categories_) add_by_level(rows, own.category, own.by_level, 1, residual);
  runner.for_each(count(fold_effects_), 20 * real(rows.size * count(categories_)),
                  [&](Index fold) { fold_effects_[fold] = fit_without(fold, residual, runner); });
}

/// Moves the line towards the residual, and returns the weighted sum of squares that is left.
double EffectModel::sweep_line(const Geometry& geometry, Vector& residual) const {
  const Block rows = target_.rows;
  const Vector& weights = target_.weights;
  const Matrix& whitener = geometry.whitener;
  residual.array() -= weights.dot(residual) / weights.sum();
  if (geometry.varying.empty()) return weighted_squares(weights, residual);
  const Vector step =
      product(whitener, cross(whitener, rows.accumulate(Vector(weights.cwiseProduct(residual)))));
  const Vector change = rows.project(step);
  // The whitener is for other weights, so it gives only the direction of the step.
  const Vector weighted = weights.cwiseProduct(change);
  residual -= weighted.dot(residual) / (weighted.dot(change) + 1e-300) * change;
  return weighted_squares(weights, residual);
}

void EffectModel::fit_all_rows(const Geometry& geometry, Vector& residual, const Runner& runner) {
  const Block rows = target_.rows;
  Vector freedoms = Vector::Zero(count(categories_));
  double before = kInfinity;
  for (int sweep = 0; sweep < policy_->effect_sweeps; ++sweep) {
    double squares = sweep_line(geometry, residual);
    for (Index c = 0; c < count(categories_); ++c) {
      runner.poll();
      LevelEffects& own = categories_[c];
      const LevelSums sums(rows, own.category, target_.weights, residual, level_weights_[c], own.by_level);
      const double without = squares + sums.gain(own.by_level);
      for (int update = 0; update < policy_->effect_variance_updates; ++update) {
        // MacKay's updates: each variance is a sum of squares over its degrees of freedom.
        const Vector effects = sums.effects(penalties_[c]);
        freedoms[c] = sums.freedom(penalties_[c]);
        const double noise = (without - sums.gain(effects)) / std::max(real(rows.size) - freedoms.sum(), 1.0);
        own.spread = effects.norm() / std::sqrt(freedoms[c]);
        penalties_[c] = std::clamp(noise / (square(own.spread) + 1e-300), 1e-9, 1e9);
      }
      const Vector effects = sums.effects(penalties_[c]);
      add_by_level(rows, own.category, effects - own.by_level, -1, residual);
      own.by_level = effects;
      squares = without - sums.gain(effects);
    }
    if (!(std::abs(before - squares) > policy_->effect_tolerance * squares)) break;
    before = squares;
  }
}

/// Each fold starts from zero, so that it keeps no trace of its own rows.
std::vector<Vector> EffectModel::fit_without(Index fold, const Vector& less_line,
                                             const Runner& runner) const {
  const Block rows = target_.rows;
  const Vector weights =
      Vector::NullaryExpr(rows.size, [&](Index i) { return (*folds_)[i] == fold ? 0 : target_.weights[i]; });
  std::vector<Vector> effects;
  std::vector<Vector> level_weights;
  for (const LevelEffects& own : categories_) {
    level_weights.push_back(sum_by_level(rows, own.category, weights.data(), nullptr));
    effects.emplace_back(Vector::Zero(own.by_level.size()));
  }
  Vector residual = less_line;
  double squares = weighted_squares(weights, residual);
  for (int sweep = 0; sweep < policy_->effect_sweeps; ++sweep) {
    const double before = squares;
    for (Index c = 0; c < count(categories_); ++c) {
      runner.poll();
      const LevelSums sums(rows, categories_[c].category, weights, residual, level_weights[c], effects[c]);
      const Vector next = sums.effects(penalties_[c]);
      add_by_level(rows, categories_[c].category, next - effects[c], -1, residual);
      squares += sums.gain(effects[c]) - sums.gain(next);
      effects[c] = next;
    }
    if (categories_.size() == 1 || !(std::abs(before - squares) > policy_->effect_tolerance * squares)) break;
  }
  return effects;
}

Vector EffectModel::out_of_fold(Index which) const {
  const std::int32_t* const codes = target_.rows.codes(categories_[which].category);
  return Vector::NullaryExpr(target_.rows.size,
                             [&](Index i) { return fold_effects_[(*folds_)[i]][which][codes[i]]; });
}

}  // namespace ridgepursuit
