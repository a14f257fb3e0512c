#include "propose/search.hpp"

#include "base/indexing.hpp"
#include "base/statistics.hpp"
#include "propose/starts.hpp"

namespace ridgepursuit {
namespace {

void sort_by_criterion(std::vector<Proposal>& proposals) {
  std::vector<Proposal> sorted;
  sorted.reserve(proposals.size());
  for (const Index i : ascending_by(count(proposals), [&](Index k) { return proposals[k].criterion; })) {
    sorted.push_back(std::move(proposals[i]));
  }
  proposals = std::move(sorted);
}

/// The best proposals, passing over those whose direction nearly repeats a better one's.
std::vector<Proposal> distinct_best(std::vector<Proposal> proposals, Index wanted, const Geometry& geometry,
                                    const SearchPolicy& policy) {
  sort_by_criterion(proposals);
  std::vector<Proposal> kept;
  std::vector<Vector> normals;
  for (Proposal& proposal : proposals) {
    const Vector unit = geometry.unit(proposal.term.directions);
    if (std::any_of(normals.begin(), normals.end(), [&](const Vector& normal) {
          return std::abs(normal.dot(unit)) > policy.repeat_correlation;
        })) {
      continue;
    }
    normals.emplace_back(product(geometry.covariance(), unit));
    kept.push_back(std::move(proposal));
    if (count(kept) == wanted) break;
  }
  return kept;
}

}  // namespace

Index search_rows(Index inputs, const SearchPolicy& policy) {
  return std::max(policy.small_sample_rows, policy.search_rows_per_input * inputs);
}

std::vector<Proposal> Search::find(const Target& target, double tolerance, Random& random,
                                   const Runner& runner, Proposal* best_axis) const {
  // Each tenfold cut in the tolerance descends from two more starts.
  const double digits = -std::log10(std::clamp(tolerance, 1e-12, 1.0));
  const Index descents = std::max<Index>(1, 2 * static_cast<Index>(digits) - 1);
  const Matrix starts = find_starts(target, *spec_, settings_, descents, random, runner);
  std::vector<Proposal> proposals(starts.cols());
  const double pass = real(target.rows.size) * (20 + 0.2 * real(starts.rows()));
  // Starts share their passes over the rows.
  const Index batch = target.rows.size > 32768 ? 8 : 32;
  for (Index first = 0; first < starts.cols(); first += batch) {
    const Matrix t =
        target.rows.project(starts.middleCols(first, std::min(batch, starts.cols() - first)), runner);
    runner.for_each(t.cols(), pass * real(t.cols()), [&](Index k) {
      proposals[first + k] = screen(target, starts.col(first + k), t.col(k), runner);
    });
  }
  for (const Proposal& proposal : proposals) {
    if (best_axis != nullptr && proposal.criterion < best_axis->criterion &&
        spec_->geometry().sole_group(proposal.term.directions) != nullptr)
      *best_axis = proposal;
  }
  // A wide search is slow, and its best starts lead to the same few places.
  const bool is_slow =
      !spec_->has_atoms() && spec_->is_wide(spec_->inputs()) && target.rows.size > policy().small_sample_rows;
  proposals = distinct_best(std::move(proposals), is_slow ? ceil_div(descents, 2) : descents,
                            spec_->geometry(), policy());
  runner.for_each(count(proposals), 20 * pass, [&](Index k) {
    // A sparse direction chooses its inputs from the best dense one nearby.
    if (spec_->is_sparse() && spec_->most_columns() > 1) {
      proposals[k] = descend(target, proposals[k], spec_->inputs(), tolerance, runner);
    }
    proposals[k] = refine(target, std::move(proposals[k]), tolerance, runner);
  });
  return distinct_best(std::move(proposals), descents, spec_->geometry(), policy());
}

Proposal Search::refine(const Target& target, Proposal start, double tolerance, const Runner& runner) const {
  const std::vector<Index> support = spec_->support(start.term.directions);
  const Matrix direction = only_rows(start.term.directions, support);
  start.term.directions = direction * spec_->rescaling(direction);
  return descend(target, start, support, tolerance, runner);
}

}  // namespace ridgepursuit
