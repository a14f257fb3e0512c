#include "model/term.hpp"

namespace ridgepursuit {

void Term::scale(double factor) {
  inside.shape.scale(factor);
  if (band) band->outside.shape.scale(factor);
  if (draws.size() == 0) return;
  const Shape& shape = inside.shape;
  draws.middleRows(directions.size(), shape.is_atom() ? 1 : shape.coefficients().size()) *= factor;
}

Term Term::perturbed(Index draw, double step) const {
  Term moved{directions, loadings, inside, band, mean, spread, low, high, {}};
  if (draws.size() == 0) return moved;
  const Vector change = step * draws.col(draw);
  const Vector& coefficients = inside.shape.coefficients();
  moved.directions.reshaped() += change.head(directions.size());
  moved.inside.shape.set_coefficients(coefficients + change.segment(directions.size(), coefficients.size()));
  moved.loadings += change.tail(loadings.size());
  return moved;
}

void TermBlock::evaluate(const Term& term, const double* t, Index n, bool needs_slope) {
  term.inside.shape.evaluate(t, n, value.data(), slope.data(), needs_slope);
  std::fill_n(keep.begin(), n, term.inside.keep);
  if (term.band) {
    std::array<double, kRows> far_value;
    std::array<double, kRows> far_slope;
    term.band->outside.shape.evaluate(t, n, far_value.data(), far_slope.data());
    for (Index i = 0; i < n; ++i) {
      if (term.band->contains(t[i])) continue;
      value[i] = far_value[i];
      slope[i] = far_slope[i];
      keep[i] = term.band->outside.keep;
    }
  }
}

void apply_term(const Term& term, const MatrixRef& t, Eigen::Ref<Matrix> f) {
  TermBlock block;
  std::array<double, 2 * TermBlock::kRows> packed;
  for (Index first = 0; first < t.rows(); first += TermBlock::kRows) {
    const Index n = std::min(TermBlock::kRows, t.rows() - first);
    Eigen::Map<Matrix>(packed.data(), n, t.cols()) = t.middleRows(first, n);
    block.evaluate(term, packed.data(), n, false);
    for (Index k = 0; k < f.cols(); ++k) {
      double* sum = &f(first, k);
      for (Index i = 0; i < n; ++i) sum[i] = block.keep[i] * sum[i] + term.loadings[k] * block.value[i];
    }
  }
}

std::vector<Term> flatten(std::vector<Term> terms) {
  double later = 1;
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    term->band.reset();
    term->scale(later);
    later *= term->inside.keep;
    term->inside.keep = 1;
  }
  return terms;
}

}  // namespace ridgepursuit
