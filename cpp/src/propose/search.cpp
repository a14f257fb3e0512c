#include "propose/search.hpp"

#include "optimise/step_space.hpp"
#include "propose/starts.hpp"

namespace ridgepursuit {
namespace {

void sort_by_criterion(std::vector<Proposal>& proposals) {
  std::vector<Proposal> sorted;
  sorted.reserve(proposals.size());
  for (const Index i :
       ascending(Vector::NullaryExpr(count(proposals), [&](Index k) { return proposals[k].criterion; }))) {
    sorted.push_back(std::move(proposals[i]));
  }
  proposals = std::move(sorted);
}

/// The best proposals, passing over those whose direction nearly repeats a better one's.
std::vector<Proposal> distinct_best(std::vector<Proposal> proposals, Index wanted, const Geometry& geometry) {
  sort_by_criterion(proposals);
  std::vector<Proposal> kept;
  std::vector<Vector> normals;
  for (Proposal& proposal : proposals) {
    const Vector unit = geometry.unit(proposal.term.directions);
    if (std::any_of(normals.begin(), normals.end(),
                    [&](const Vector& normal) { return std::abs(normal.dot(unit)) > 0.98; })) {
      continue;
    }
    normals.emplace_back(product(geometry.covariance(), unit));
    kept.push_back(std::move(proposal));
    if (count(kept) == wanted) break;
  }
  return kept;
}

}  // namespace

Index search_rows(Index inputs) { return std::max<Index>(2000, std::min(40 * inputs, 2500 + 15 * inputs)); }

Target working_target(const Loss& loss, Block rows, const Matrix& eta, const Vector& loadings) {
  if (loss.kind() == LossKind::squared_error && eta.cols() == 1)
    return {rows, rows.y() - eta, rows.weights()};
  const Matrix curvature = loss.curvature(rows.y(), eta);
  Array along = product(curvature, loadings.cwiseAbs2());
  if (loss.link() == Link::softmax) along -= product(curvature, loadings).array().square();
  // The floor bounds the working residuals of rows that the fit is sure about.
  along = along.max(0.05 * along.mean() + 1e-100);
  return {rows, product(loss.score(rows.y(), eta), loadings).array() / along, rows.weights().array() * along};
}

std::vector<Proposal> Search::find(const Target& target, double tolerance, Random& random,
                                   const Runner& runner, Proposal* best_axis) const {
  // The default tolerance descends from four starts; each tenfold cut adds two.
  const double digits = -std::log10(std::clamp(tolerance, 1e-12, 1.0));
  const Index descents = std::max<Index>(1, 2 * static_cast<Index>(digits));
  const Matrix starts = find_starts(target, *spec_, settings_.parents, descents, random, runner);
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
    const bool is_axis = (proposal.term.directions.array() != 0).count() == 1;
    if (best_axis != nullptr && is_axis && proposal.criterion < best_axis->criterion) *best_axis = proposal;
  }
  // On a large, wide table each descent is slow, and the starts that the smoother ranks best lead to the same
  // few places.
  const bool is_slow = !spec_->has_atoms() && StepSpace::is_wide(spec_->geometry().varying) &&
                       target.rows.z().size() > 1000000;
  proposals = distinct_best(std::move(proposals), is_slow ? 2 : descents, spec_->geometry());
  runner.for_each(count(proposals), 20 * pass, [&](Index k) {
    // A sparse direction chooses its inputs from the best dense one nearby.
    if (spec_->is_sparse() && spec_->max_inputs() > 1) {
      proposals[k] = descend(target, proposals[k], spec_->geometry().varying, tolerance, runner);
    }
    proposals[k] = refine(target, std::move(proposals[k]), tolerance, runner);
  });
  return distinct_best(std::move(proposals), descents, spec_->geometry());
}

Proposal Search::refine(const Target& target, Proposal start, double tolerance, const Runner& runner) const {
  const std::vector<Index> support = spec_->support(start.term.directions);
  Matrix direction = Matrix::Zero(start.term.directions.rows(), 1);
  direction(support, 0) = start.term.directions(support, 0);
  start.term.directions = direction * spec_->rescaling(direction);
  return descend(target, start, support, tolerance, runner);
}

}  // namespace ridgepursuit
