#pragma once

#include "propose/search_policy.hpp"

namespace ridgepursuit {

/// One category's random effects.
struct LevelEffects {
  /// The category's place in the layout.
  Index category = 0;
  /// Each level's effect, shrunken towards zero by the evidence.
  Vector by_level;
  /// The standard deviation of the true effects.
  double spread = 0;
};

/// Fits residual = a line in the other inputs + an effect for each level of each category that is no factor.
class EffectModel {
 public:
  /// The line uses the inputs that vary in `geometry`. `folds` has each row's, and outlives the model.
  EffectModel(Target target, const std::vector<std::uint8_t>& folds, const Geometry& geometry,
              const SearchPolicy& policy, const Runner& runner);

  const std::vector<LevelEffects>& categories() const { return categories_; }
  /// Each row's effect in one of them, as estimated without the row's own fold. A model that is fitted to
  /// these trusts them no more than new rows deserve.
  Vector out_of_fold(Index which) const;

 private:
  double sweep_line(const Geometry& geometry, Vector& residual) const;
  void fit_all_rows(const Geometry& geometry, Vector& residual, const Runner& runner);
  std::vector<Vector> fit_without(Index fold, const Vector& less_line, const Runner& runner) const;

  Target target_;
  const std::vector<std::uint8_t>* folds_;
  const SearchPolicy* policy_;
  std::vector<LevelEffects> categories_;
  /// By category: the weight of each level's rows, and the noise's variance over the effects'.
  std::vector<Vector> level_weights_;
  std::vector<double> penalties_;
  /// By fold and category.
  std::vector<std::vector<Vector>> fold_effects_;
};

}  // namespace ridgepursuit
