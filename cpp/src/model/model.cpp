#include "base/require.hpp"
#include "model/file_format.hpp"

namespace ridgepursuit {
namespace {

Matrix user_directions(const Term& term, const Scaling& scaling) {
  return term.directions.array().colwise() / scaling.scale.array();
}

Matrix unit_columns(Matrix directions) {
  for (auto column : directions.colwise()) column.stableNormalize();
  return directions;
}

/// The root mean square change in quantity(term) over the term's posterior draws.
template <class Quantity>
Vector standard_error(const Term& term, const Quantity& quantity) {
  const Vector center = quantity(term);
  Vector variance = Vector::Zero(center.size());
  for (Index draw = 0; draw < term.draws.cols(); ++draw) {
    variance += (quantity(term.perturbed(draw, kDrawStep)) - center).cwiseAbs2();
  }
  return (variance / real(term.draws.cols())).cwiseSqrt() / kDrawStep;
}

}  // namespace

Index Model::n_inputs() const { return data_->inputs(); }
Index Model::n_outputs() const { return data_->outputs(); }
Index Model::n_terms() const { return count(data_->terms); }
const std::string& Model::metadata() const { return data_->metadata; }

const Schema& Model::schema() const { return *data_->schema; }

ModelInfo Model::info() const {
  const DefaultFloatingPoint floating_point;
  const Scaling& scaling = data_->scaling;
  const std::vector<Term> flat = flatten(data_->terms);
  std::vector<TermInfo> terms(flat.size());
  Vector baseline = data_->intercept;
  for (Index k = 0; k < n_terms(); ++k) {
    const Term& term = flat[k];
    const std::optional<Band>& band = data_->terms[k].band;
    TermInfo& info = terms[k];
    info.direction = to_list(user_directions(term, scaling).reshaped());
    if (term.draws.size() > 0) {
      info.direction_error = to_list(standard_error(term, [&](const Term& moved) -> Vector {
        return unit_columns(user_directions(moved, scaling)).reshaped();
      }));
    }
    info.loadings = to_list(term.loadings.cwiseProduct(scaling.y_scale));
    info.low.assign(term.low.begin(), term.low.begin() + term.dims());
    info.high.assign(term.high.begin(), term.high.begin() + term.dims());
    if (term.inside.shape.is_atom()) info.atom = to_list(term.inside.shape.coefficients());
    info.mean = term.mean;
    info.spread = term.spread;
    info.band_center = band ? band->center : 0;
    info.band_half_width = band ? band->half_width : kInfinity;
    baseline += term.mean * term.loadings;
  }
  return {data_->link,
          to_list(scaling.center),
          to_list(scaling.scale),
          to_list(scaling.seen_low),
          to_list(scaling.seen_high),
          to_list(scaling.clip_low),
          to_list(scaling.clip_high),
          to_list(data_->importances),
          to_list(scaling.y_center + scaling.y_scale.cwiseProduct(baseline)),
          std::move(terms)};
}

void Model::curve(Index term, InputMatrix t, OutputMatrix out) const {
  const DefaultFloatingPoint floating_point;
  require(term >= 0 && term < n_terms(), "no such term");
  const Term flat = flatten(data_->terms)[term];
  require(t.cols == flat.dims() && out.rows == t.rows && out.cols == 2,
          "t or the output has the wrong shape");
  require_finite(t, "t");
  const Matrix at = to_matrix(t);
  const auto values = [&](const Term& moved) { return moved.inside.shape.values(at); };
  const Vector value = values(flat);
  const Vector error = flat.draws.size() > 0 ? standard_error(flat, values) : Vector::Constant(t.rows, kNaN);
  for (Index i = 0; i < t.rows; ++i) {
    out(i, 0) = value[i] - flat.mean;
    out(i, 1) = error[i];
  }
}

Model Model::truncated(Index n_terms) const {
  const DefaultFloatingPoint floating_point;
  require(n_terms >= 0 && n_terms <= this->n_terms(), "the model has fewer terms than that");
  Ensemble data = *data_;
  if (data.term_covariance.size() > 0 && n_terms < this->n_terms()) {
    // Terms fitted together lean on each other, so the kept ones are reweighted to match the whole sum.
    Matrix kept = data.term_covariance.topLeftCorner(n_terms, n_terms);
    kept.diagonal().array() = kept.diagonal().array() * (1 + 1e-9) + 1e-300;
    const Cholesky factor(kept);
    const Vector target = data.term_covariance.topRows(n_terms).rowwise().sum();
    const Vector weights = factor.ok() ? factor.solve(target) : Vector::Ones(n_terms);
    for (Index k = 0; k < this->n_terms(); ++k) {
      Term& term = data.terms[k];
      const double weight = k < n_terms ? weights[k] : 0;
      data.intercept += (1 - weight) * term.mean * term.loadings;
      term.scale(weight);
      term.mean *= weight;
      term.spread *= std::abs(weight);
    }
    data.term_covariance.resize(0, 0);
  }
  if (n_terms < this->n_terms() && (data.neighbors || data.is_kriged())) data.drop_correction();
  data.terms.resize(n_terms);
  return seal(std::move(data));
}

Model Model::local_expansion() const {
  const DefaultFloatingPoint floating_point;
  Ensemble data = *data_;
  data.terms = flatten(std::move(data.terms));
  return seal(std::move(data));
}

Model Model::with_schema(Schema schema) const {
  const DefaultFloatingPoint floating_point;
  Ensemble data = *data_;
  data.schema = std::make_shared<const Schema>(std::move(schema));
  check_model(data);
  return seal(std::move(data));
}

Model Model::with_metadata(std::string metadata) const {
  Ensemble data = *data_;
  data.metadata = std::move(metadata);
  return seal(std::move(data));
}

}  // namespace ridgepursuit
