#include "optimise/levenberg_marquardt.hpp"
#include "propose/atom_problem.hpp"

namespace ridgepursuit {
namespace {

/// The target along one direction, summed over even bins of the projection.
struct Histogram {
  static constexpr Index kBins = 48;
  static constexpr double kReach = 3.6;
  using Bins = Eigen::Array<double, kBins, 1>;

  Histogram(const Target& target, const VectorRef& t, const std::optional<Band>& band, double w) {
    for (Index i = 0; i < t.size(); ++i) {
      const auto bin =
          static_cast<Index>(std::clamp((t[i] + kReach) * (kBins / (2 * kReach)), 0.0, kBins - 1.0));
      const double weight = target.weights[i] * (band && !band->contains(t[i]) ? std::max(w, 1e-6) : 1);
      rows[bin] += 1;
      weights[bin] += weight;
      positions[bin] += weight * t[i];
      residuals[bin] += weight * target.residual[i];
      squares += weight * square(target.residual[i]);
    }
    positions /= weights.max(1e-300);
  }

  Bins rows = Bins::Zero();
  Bins weights = Bins::Zero();
  Bins positions = Bins::Zero();
  Bins residuals = Bins::Zero();
  double squares = 1e-300;
};

class AtomSearch : public Search {
 public:
  using Search::Search;

  Term freeze(const Target& target, const Proposal& proposal, const Runner& runner) const override {
    return AtomProblem(target, proposal.term, {}, settings(), spec(), runner).proposal().term;
  }

 protected:
  /// Tries a grid of lengths and shifts on the binned target.
  Proposal screen(const Target& target, const Vector& direction, const VectorRef& projections,
                  const Runner& /*runner*/) const override {
    const std::optional<BandRule>& rule = settings().band;
    const Histogram bins(target, projections,
                         rule ? std::optional(rule->along(direction, spec().geometry())) : std::nullopt,
                         rule ? rule->w : 1);
    const Mother mother = spec().mother();
    Proposal best;
    best.term.directions = direction;
    Histogram::Bins psi;
    Histogram::Bins slope;
    for (const double length : spec().trial_lengths(direction)) {
      const double scale = length / spec().length(direction);
      const Histogram::Bins t = scale * bins.positions;

      const int shifts = static_cast<int>(
          std::clamp(scale * policy().shifts_per_length, policy().shifts_per_length, Histogram::kBins / 3.0));
      for (int k = -shifts; k <= shifts; ++k) {
        const double shift = policy().shift_deviations * std::max(scale, 1.0) * k / shifts;
        mother.evaluate(t.data(), shift, Histogram::kBins, psi.data(), slope.data());
        const double squares = (bins.rows * psi.square()).sum();
        const double fourths = (bins.rows * psi.square().square()).sum();
        if (square(squares) <
                policy().screening_margin * least_atom_rows(target.rows.size, policy()) * fourths ||
            fourths < policy().screening_margin * policy().least_atom_reach * squares)
          continue;
        if (settings().with_intercept) psi -= (bins.weights * psi).sum() / bins.weights.sum();
        const double criterion = 1 - square((bins.residuals * psi).sum()) /
                                         ((bins.weights * psi.square()).sum() + 1e-30) / bins.squares;
        if (!(criterion < best.criterion)) continue;
        best.criterion = criterion;
        best.term.directions = scale * direction;
        best.term.inside.shape = Shape(mother, 0, shift);
      }
    }
    return best;
  }

  Proposal descend(const Target& target, const Proposal& start, const std::vector<Index>& support,
                   double tolerance, const Runner& runner) const override {
    AtomProblem problem(target, start.term, support, settings(), spec(), runner);
    Damping damping(policy().first_damping);
    const int iterations =
        settings().with_intercept ? policy().iterations_before_joint : policy().stagewise_iterations;
    minimise(problem, {iterations, tolerance, policy().most_failed_steps}, damping);
    return problem.proposal();
  }
};

}  // namespace

std::unique_ptr<Search> make_atom_search(const TermSpec& spec, SearchSettings settings) {
  return std::make_unique<AtomSearch>(spec, std::move(settings));
}

}  // namespace ridgepursuit
