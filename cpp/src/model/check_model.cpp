#include "base/require.hpp"
#include "model/file_format.hpp"
#include "model/link.hpp"
#include "model/neighbors.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {
namespace {

bool is_finite_vector(const Vector& values, Index size) {
  return values.size() == size && values.allFinite();
}

bool is_sound(const Scaling& scaling, Index d, Index q) {
  return is_finite_vector(scaling.center, d) && is_finite_vector(scaling.scale, d) &&
         is_finite_vector(scaling.seen_low, d) && is_finite_vector(scaling.seen_high, d) &&
         is_finite_vector(scaling.y_center, q) && is_finite_vector(scaling.y_scale, q) &&
         scaling.clip_low.size() == d && scaling.clip_high.size() == d && scaling.scale.minCoeff() > 0 &&
         scaling.y_scale.minCoeff() > 0 && (scaling.clip_low.array() <= scaling.clip_high.array()).all();
}

bool is_sound(const Side& side, Index dims) {
  const Shape& shape = side.shape;
  return shape.dims() == dims && side.keep >= 0 && side.keep <= 1 && shape.low[0] <= shape.high[0] &&
         shape.low[1] <= shape.high[1];
}

bool is_sound(const Term& term, const Ensemble& data) {
  const Index parameters = term.directions.size() + term.inside.shape.coefficients().size() + data.outputs();
  const bool has_draws = term.draws.rows() == parameters && term.draws.cols() == data.intercept_draws.cols();
  return term.directions.rows() == data.inputs() && term.directions.allFinite() &&
         term.dims() == data.terms[0].dims() && is_finite_vector(term.loadings, data.outputs()) &&
         is_sound(term.inside, term.dims()) &&
         (!term.band || (term.dims() == 1 && is_sound(term.band->outside, 1))) &&
         (term.draws.size() == 0 || has_draws);
}

}  // namespace

void check_model(const Ensemble& data) {
  const Index d = data.inputs();
  const Index q = data.outputs();
  const Index terms = count(data.terms);
  require(d >= 1 && d <= kMaxInputs && q >= 1 && q <= kMaxOutputs && data.intercept.allFinite() &&
              is_sound(data.scaling, d, q) && data.importances.size() == d,
          "the model is damaged: bad inputs or outputs");
  require(std::all_of(data.terms.begin(), data.terms.end(),
                      [&](const Term& term) { return is_sound(term, data); }) &&
              (data.term_covariance.size() == 0 ||
               (data.term_covariance.rows() == terms && data.term_covariance.cols() == terms)),
          "the model is damaged: bad terms");
  require(data.intercept_draws.rows() == q && count(data.noise) == q &&
              std::all_of(data.noise.begin(), data.noise.end(),
                          [](const NoiseCurve& noise) { return noise.is_consistent(); }) &&
              (!data.calibration || data.calibration->is_consistent(q)),
          "the model is damaged: bad uncertainty");
  require(!data.neighbors || (q == 1 && data.neighbors->is_consistent(d)),
          "the model is damaged: bad neighbours");
  require(!data.kriging || (!data.neighbors && data.kriging->is_consistent(d, q) &&
                            is_of_classes(data.kriging->link) == is_of_classes(data.link)),
          "the model is damaged: bad kriging");
  require(!data.schema || (count(data.schema->inputs) == d && is_sound(*data.schema)),
          "the model is damaged: bad columns");
  require(!data.imputer || data.imputer->is_consistent(d), "the model is damaged: bad imputer");
}

}  // namespace ridgepursuit
