#pragma once

#include "base/random.hpp"
#include "optimise/term_spec.hpp"
#include "propose/search_policy.hpp"

namespace ridgepursuit {

/// Jones's band around a centre, in standardised units.
struct BandRule {
  Vector center;
  double epsilon;
  double w;
  const SearchPolicy* policy;

  /// A band with fewer of these rows is too easy to fit.
  Index least_rows(Index rows) const {
    return std::clamp(rows / policy->band_row_divisor, policy->least_band_rows,
                      policy->most_needed_band_rows);
  }
  Band along(const Vector& direction, const Geometry& geometry) const {
    return {center.dot(direction), epsilon * geometry.deviation(direction), {}};
  }
};

/// Squared errors before and after a step, inside the band (0) and outside it (1).
struct BandErrors {
  std::array<double, 2> before{};
  std::array<double, 2> after{};
  Index band_rows = 0;

  BandErrors& operator+=(const BandErrors& other) {
    for (const int side : {0, 1}) {
      before[side] += other.before[side];
      after[side] += other.after[side];
    }
    band_rows += other.band_rows;
    return *this;
  }
  /// (RLS); w = 1 gives the global ratio.
  double ratio(double w) const {
    const double denominator = before[0] + w * before[1];
    return denominator > 0 ? (after[0] + w * after[1]) / denominator : 1;
  }
  /// The ratio that a search minimises: it ranks every thin band after all the others.
  double criterion(const std::optional<BandRule>& rule, Index rows) const {
    if (!rule || rule->w == 1) return ratio(1);
    return band_rows < rule->least_rows(rows) ? 10 + ratio(1) : ratio(rule->w);
  }
};

struct SearchSettings {
  const SearchPolicy* policy;
  /// Empty for the global criterion.
  std::optional<BandRule> band = {};
  /// A fixed span is scored by its plain error, as in (S); otherwise by leave-one-out error.
  std::optional<double> span = {};
  /// The term will be refitted with an intercept, so the search allows for one.
  bool with_intercept = false;
  double penalty = 0;
  /// Directions of earlier terms, each of which may have merged two ridges.
  std::vector<Vector> parents = {};
};

/// A possible next term. Smoothers leave its shape for `freeze`.
struct Proposal {
  Term term;
  double criterion = kInfinity;
};

/// Finds ridge functions of one family.
class Search {
 public:
  Search(const TermSpec& spec, SearchSettings settings) : spec_(&spec), settings_(std::move(settings)) {}
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  Search(Search&&) = delete;
  Search& operator=(Search&&) = delete;
  virtual ~Search() = default;

  /// Screens many starts and descends from the best; smaller tolerances use more. Best first.
  /// `best_axis` receives the best start that uses a single group of inputs.
  std::vector<Proposal> find(const Target& target, double tolerance, Random& random, const Runner& runner,
                             Proposal* best_axis = nullptr) const;
  /// Descends from a proposal until the criterion gains less than `tolerance`.
  Proposal refine(const Target& target, Proposal start, double tolerance, const Runner& runner) const;
  /// The term to add, fitted to all of the target's rows.
  virtual Term freeze(const Target& target, const Proposal& proposal, const Runner& runner) const = 0;

 protected:
  /// A quick score for a direction of unit deviation, with the rows' projections `t` on it.
  virtual Proposal screen(const Target& target, const Vector& direction, const VectorRef& t,
                          const Runner& runner) const = 0;
  virtual Proposal descend(const Target& target, const Proposal& start, const std::vector<Index>& support,
                           double tolerance, const Runner& runner) const = 0;

  const TermSpec& spec() const { return *spec_; }
  const SearchSettings& settings() const { return settings_; }
  const SearchPolicy& policy() const { return *settings_.policy; }

 private:
  const TermSpec* spec_;
  SearchSettings settings_;
};

std::unique_ptr<Search> make_smoother_search(const TermSpec& spec, SearchSettings settings);
std::unique_ptr<Search> make_atom_search(const TermSpec& spec, SearchSettings settings);

inline std::unique_ptr<Search> make_search(const TermSpec& spec, SearchSettings settings) {
  return (spec.has_atoms() ? make_atom_search : make_smoother_search)(spec, std::move(settings));
}

/// The rows that a first search needs.
Index search_rows(Index inputs, const SearchPolicy& policy);

}  // namespace ridgepursuit
