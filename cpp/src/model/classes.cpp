#include "base/require.hpp"
#include "model/ensemble.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {
namespace {

/// A link value so low that its probability is exactly zero.
constexpr double kImpossible = -1e4;

}  // namespace

Model Model::with_classes(const std::vector<Index>& places, Index classes) const {
  const DefaultFloatingPoint floating_point;
  const bool is_binary = data_->link == Link::logit;
  require((is_binary ? count(places) == 2 || (count(places) == 1 && n_terms() == 0)
                     : data_->link == Link::softmax && count(places) == n_outputs()) &&
              classes >= 2 && classes <= kMaxOutputs &&
              std::all_of(places.begin(), places.end(), [&](Index k) { return k >= 0 && k < classes; }),
          "places must give each of a classifier's classes its index");
  Ensemble data = *data_;
  if (classes == 2) {
    if (count(places) == 1) data.intercept[0] = places[0] == 0 ? kImpossible : -kImpossible;
    return seal(std::move(data));
  }
  // A log odds is the second class's link value, beside zero for the first.
  Matrix spread = Matrix::Zero(classes, n_outputs());
  for (Index k = 0; k < n_outputs(); ++k) spread(is_binary ? places.back() : places[k], k) = 1;
  if (data.kriging) {
    Kriging kriging = *data.kriging;
    for (Index& output : kriging.outputs) output = is_binary ? places.back() : places[output];
    data.kriging = std::make_shared<const Kriging>(std::move(kriging));
  }
  data.link = Link::softmax;
  data.intercept = product(spread, data.intercept);
  for (Index k = 0; k < classes; ++k) {
    if (std::find(places.begin(), places.end(), k) == places.end()) data.intercept[k] = kImpossible;
  }
  data.intercept_draws = product(spread, data.intercept_draws);
  data.scaling.y_center.setZero(classes);
  data.scaling.y_scale.setOnes(classes);
  data.noise.resize(classes);
  for (Term& term : data.terms) {
    term.loadings = product(spread, term.loadings);
    if (term.draws.size() == 0) continue;
    const Matrix loading_draws = product(spread, term.draws.bottomRows(n_outputs()));
    term.draws.conservativeResize(term.draws.rows() - n_outputs() + classes, Eigen::NoChange);
    term.draws.bottomRows(classes) = loading_draws;
  }
  return seal(std::move(data));
}

}  // namespace ridgepursuit
