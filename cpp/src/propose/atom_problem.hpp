#pragma once

#include "optimise/step_space.hpp"
#include "propose/search.hpp"

namespace ridgepursuit {

/// An atom psi(direction . z - shift) as a problem for `minimise`, with its coefficients projected out.
class AtomProblem {
 public:
  AtomProblem(const Target& target, const Term& start, std::vector<Index> support,
              const SearchSettings& settings, const TermSpec& spec, const Runner& runner);

  double objective() const { return state_.criterion; }
  void linearise();
  double attempt(double damping);
  void accept() { std::swap(state_, trial_); }

  Proposal proposal() const;

 private:
  struct State {
    Vector direction;
    double shift = 0;
    Vector t, psi, slope;
    std::optional<Band> band;
    /// The new residual on a side is r + relaxation f - amplitude psi - intercept.
    std::array<double, 2> relaxation{};
    std::array<double, 2> amplitude{};
    double intercept = 0;
    double criterion = kInfinity;
  };

  void evaluate(State& state) const;
  /// Minus half the gradient by some rows' projections. Those of them that `sampled` has room for leave there
  /// their weighted derivatives by the projection and by the two linear coefficients.
  Vector pull(Index first, Index size, Matrix& sampled) const;

  const Target* target_;
  std::vector<Index> support_;
  const SearchSettings* settings_;
  const TermSpec* spec_;
  const Runner* runner_;
  State state_, trial_;
  StepSpace space_;
  Matrix hessian_, covariance_;
  Vector descent_, held_;
};

/// The rows, of this many, that an atom must rest on.
inline double least_atom_rows(Index rows, const SearchPolicy& policy) {
  return std::clamp(real(rows) / policy.least_atom_rows, 1.0, policy.least_atom_rows);
}

}  // namespace ridgepursuit
