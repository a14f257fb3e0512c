#pragma once

#include "model/local_systems.hpp"
#include "ridgepursuit/model.hpp"

namespace ridgepursuit {

/// What the global model and the kernels say of some queries. Matrices are queries by outputs.
struct Estimates {
  Link link;
  /// The global model's standardised link values.
  Matrix eta;
  /// The same on the scale that is kriged, which for classes is that of their probabilities.
  Matrix fits;
  /// Each kernel's prediction on that scale.
  std::vector<Matrix> means;
  /// Each kernel's variance in the first output: queries by kernels.
  Matrix variances;

  Estimates(Link given_link, Matrix link_values, Index kernels);

  /// Takes in one kernel's solution for the queries from `first` on. Its targets were centred on `center`.
  void record(Index kernel, const LocalSystems& systems, Index first, Index size, const Vector& center);

  void drop(Index kernel);
  Vector mean_variances() const { return variances.rowwise().mean(); }

  /// The correction to the link values is a weighted sum of these columns, each of all outputs in turn.
  Matrix features() const;
  static Index feature_count(Link link, Index kernels);
  Matrix correction(const Vector& weights) const;
  /// The derivatives of one query's correction, from those of its estimates. All are inputs by outputs.
  Matrix correction_slopes(const Vector& weights, Index query, const Matrix& of_eta, const Matrix& of_fits,
                           const std::vector<Matrix>& of_means) const;
};

/// Link values on the scale that is kriged.
Matrix on_kriged_scale(Link link, Matrix eta);

}  // namespace ridgepursuit
