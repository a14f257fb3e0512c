#include "propose/atom_problem.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kAtomBlock = 512;

/// Weighted sums of products of the residual r, the fit f and the atom p, on one side of the band.
struct AtomSums {
  double w = 0, r = 0, p = 0, rr = 0, rp = 0, pp = 0, pppp = 0, rf = 0, ff = 0, fp = 0;
  Index rows = 0;

  AtomSums& operator+=(const AtomSums& o) {
    return *this = {w + o.w,       r + o.r,   p + o.p,   rr + o.rr, rp + o.rp,    pp + o.pp,
                    pppp + o.pppp, rf + o.rf, ff + o.ff, fp + o.fp, rows + o.rows};
  }
  /// The squared norm of r + alpha f - c p.
  double error(double alpha, double c) const {
    return std::max(rr + alpha * (2 * rf + alpha * ff - 2 * c * fp) + c * (c * pp - 2 * rp), 0.0);
  }
  /// The best alpha in [0, 1] for the step (1 - alpha) f + alpha c p.
  double relaxation_towards(double c) const {
    const double size = ff + c * (c * pp - 2 * fp);
    return size > 0 ? std::clamp((c * rp - rf) / size, 0.0, 1.0) : 0;
  }
  /// The best alpha in [0, 1] when the amplitude is free.
  double free_relaxation() const {
    const double size = ff - fp * fp / pp;
    return size > 1e-12 * rr ? std::clamp((fp * rp / pp - rf) / size, 0.0, 1.0) : 0;
  }
};

using Values = Eigen::Ref<const Array>;

AtomSums sum_side(const Values& w, const Values& r, const Values& p, const Values& f) {
  const Array wr = w * r;
  const Array wp = w * p;
  AtomSums sums{
      w.sum(), wr.sum(), wp.sum(), (wr * r).sum(), (wr * p).sum(), (wp * p).sum(), (wp * p).square().sum()};
  if (f.size() > 0) {
    sums.rf = (wr * f).sum();
    sums.ff = (w * f.square()).sum();
    sums.fp = (wp * f).sum();
  }
  return sums;
}

/// The amplitude c that both sides of a relaxed local step share, on a logarithmic grid that zooms in.
double shared_amplitude(const std::array<AtomSums, 2>& sides, double w) {
  const auto error = [&](double c) {
    const double alpha = sides[0].relaxation_towards(c);
    const double beta = sides[1].relaxation_towards(c);
    return sides[0].error(alpha, alpha * c) + w * sides[1].error(beta, beta * c);
  };
  const double unit = std::sqrt((sides[0].rr + sides[1].rr) / (sides[0].pp + sides[1].pp + 1e-300));
  double best = unit;
  for (int k = -10; k <= 20; ++k) {
    for (const double c : {std::ldexp(unit, k), -std::ldexp(unit, k)})
      best = error(c) < error(best) ? c : best;
  }
  for (int zoom = 1; zoom <= 20; ++zoom) {
    const double factor = std::exp2(std::ldexp(1.0, -zoom));
    for (const double c : {best * factor, best / factor}) best = error(c) < error(best) ? c : best;
  }
  return best;
}

}  // namespace

AtomProblem::AtomProblem(const Target& target, const Term& start, std::vector<Index> support,
                         const SearchSettings& settings, const TermSpec& spec, const Runner& runner)
    : target_(&target),
      support_(std::move(support)),
      settings_(&settings),
      spec_(&spec),
      runner_(&runner),
      space_(support_) {
  trial_.direction = state_.direction = start.directions;
  state_.shift = start.inside.shape.coefficients()[1];
  evaluate(state_);
}

void AtomProblem::evaluate(State& state) const {
  const Target& target = *target_;
  const Index n = target.rows.size;
  for (Vector* values : {&state.t, &state.psi, &state.slope}) values->resize(n);
  if (settings_->band) state.band = settings_->band->along(state.direction, spec_->geometry());
  const auto parts = runner_->map_parts(n, 8 * kAtomBlock, 8, [&](Index begin, Index rows) {
    std::array<AtomSums, 2> sums;
    for (Index at = begin; at < begin + rows; at += kAtomBlock) {
      const Index size = std::min(kAtomBlock, begin + rows - at);
      state.t.segment(at, size) = target.rows.slice(at, size).project(state.direction);
      spec_->mother().evaluate(&state.t[at], state.shift, size, &state.psi[at], &state.slope[at]);
      const auto add = [&](int side, const Values& w) {
        sums[side] += sum_side(
            w, target.residual.segment(at, size).array(), state.psi.segment(at, size).array(),
            target.fitted.segment(target.is_relaxed() ? at : 0, target.is_relaxed() ? size : 0).array());
      };
      const auto w = target.weights.segment(at, size).array();
      if (!state.band) {
        add(0, w);
        continue;
      }
      const Array inside =
          ((state.t.segment(at, size).array() - state.band->center).abs() < state.band->half_width)
              .cast<double>();
      add(0, w * inside);
      add(1, w * (1 - inside));
      sums[0].rows += std::lround(inside.sum());
    }
    return sums;
  });
  std::array<AtomSums, 2> sides;
  for (const auto& part : parts) {
    for (const int side : {0, 1}) sides[side] += part[side];
  }
  AtomSums all = sides[0];
  all += sides[1];
  state.amplitude = state.relaxation = {};
  state.criterion = 100;

  const auto reaches = [&](const AtomSums& rows) {
    return rows.pppp * real(n) > settings_->policy->least_atom_reach * rows.pp * all.w;
  };
  if (!(reaches(all) && square(all.pp) >= least_atom_rows(n, *settings_->policy) * all.pppp)) return;

  const double w = settings_->band && sides[0].rows >= settings_->band->least_rows(n)
                       ? std::max(settings_->band->w, 1e-6)
                       : 1;
  if (settings_->with_intercept) {
    sides[0].rr -= all.r * all.r / all.w;
    sides[0].rp -= all.r * all.p / all.w;
    sides[0].pp = std::max(all.pp - all.p * all.p / all.w, 1e-12 * all.pp);
  }
  if (state.band && target.is_relaxed()) {
    // A side that only the atom's faint tail touches would ask for a huge amplitude, and is left as it is.
    std::array<AtomSums, 2> moved = sides;
    for (AtomSums& side : moved) side = reaches(side) ? side : AtomSums();
    const double c = shared_amplitude(moved, w);
    for (const int side : {0, 1}) {
      state.relaxation[side] = moved[side].relaxation_towards(c);
      state.amplitude[side] = state.relaxation[side] * c;
    }
  } else {
    const double alpha = target.is_relaxed() ? all.free_relaxation() : 0;
    state.relaxation.fill(alpha);
    state.amplitude.fill((sides[0].rp + w * sides[1].rp + alpha * all.fp) /
                         ((sides[0].pp + w * sides[1].pp) * (1 + settings_->penalty)));
  }
  state.intercept = settings_->with_intercept ? (all.r - state.amplitude[0] * all.p) / all.w : 0;
  const BandErrors errors{{sides[0].rr, sides[1].rr},
                          {sides[0].error(state.relaxation[0], state.amplitude[0]),
                           sides[1].error(state.relaxation[1], state.amplitude[1])},
                          sides[0].rows};
  state.criterion = errors.criterion(settings_->band, n);
}

Vector AtomProblem::pull(Index first, Index size, Matrix& sampled) const {
  const Target& target = *target_;
  const auto part = [&](const Vector& values) { return values.segment(first, size).array(); };
  const auto by_side = [&](double inside, double outside) -> Array {
    if (!state_.band) return Array::Constant(size, inside);
    return ((part(state_.t) - state_.band->center).abs() < state_.band->half_width)
        .select(Array::Constant(size, inside), outside);
  };
  const Array weights = part(target.weights) * by_side(1, settings_->band ? settings_->band->w : 1);
  const Array amplitude = by_side(state_.amplitude[0], state_.amplitude[1]);
  Array residual = part(target.residual) - amplitude * part(state_.psi) - state_.intercept;
  // The second linear coefficient, after the amplitude, is the relaxation or the intercept.
  Array linear = Array::Constant(size, settings_->with_intercept ? 1 : 0);
  if (target.is_relaxed()) {
    linear = by_side(state_.relaxation[0], state_.relaxation[1]) * part(target.fitted);
    residual += linear;
  }
  const Index kept = std::min(size, sampled.rows() - first);
  if (kept > 0) {
    const Array root = weights.head(kept).sqrt();
    sampled.col(0).segment(first, kept) = root * (amplitude * part(state_.slope)).head(kept);
    sampled.col(1).segment(first, kept) = root * part(state_.psi).head(kept);
    sampled.col(2).segment(first, kept) = root * linear.head(kept);
  }
  return weights * amplitude * part(state_.slope) * residual;
}

void AtomProblem::linearise() {
  const Block rows = target_->rows;
  const Index d = rows.inputs();
  const auto sum_blocks = [&](Index n, Index height, Index width, const auto& add) {
    const auto sum_part = [&](Index begin, Index size) {
      Matrix sum = Matrix::Zero(height, width);
      for (Index at = begin; at < begin + size; at += kAtomBlock) {
        runner_->poll();
        add(at, rows.slice(at, std::min(kAtomBlock, begin + size - at)), sum);
      }
      return sum;
    };
    return runner_->sum_parts(n, 4 * kAtomBlock, real(d + 8), sum_part);
  };
  // The gradient, by every input and then by the shift, is exact; a subsample gives the Hessian.
  const bool is_wide = spec_->is_wide(support_);
  const SearchPolicy& policy = *settings_->policy;

  Matrix sampled(std::min(rows.size, std::max(policy.gram_rows, rows.size / policy.gram_row_divisor)), 3);
  const Vector descent = sum_blocks(rows.size, d + 1, 1, [&](Index first, Block block, Matrix& sum) {
    const Vector pulls = pull(first, block.size, sampled);
    block.accumulate_on(support_, pulls, sum.data());
    sum(d) -= pulls.sum();
  });
  const Geometry& geometry = spec_->geometry();
  if (is_wide) {
    Matrix spanning(d, 3);
    spanning.col(0) = state_.direction;
    spanning.col(1) = product(geometry.whitener, cross(geometry.whitener, descent.head(d)));
    spanning.col(2) = trial_.direction;
    space_ = StepSpace(support_, spanning);
  }
  const Index inputs = space_.size();
  const auto add_products = [&](Index first, Block block, Matrix& sum) {
    const auto own = sampled.middleRows(first, block.size);
    Matrix jacobian(block.size, inputs + 3);
    space_.for_each_feature(block, [&](Index k, const VectorRef& feature) {
      jacobian.col(k) = own.col(0).cwiseProduct(feature);
    });
    jacobian.rightCols(3) = own;
    jacobian.col(inputs) *= -1;
    add_inner(sum, jacobian);
  };
  hessian_ = sum_blocks(sampled.rows(), inputs + 3, inputs + 3, add_products);
  mirror_upper(hessian_);
  hessian_ *= real(rows.size) / real(sampled.rows());
  // The linear coefficients are already at their constrained best.
  descent_.setZero(inputs + 3);
  descent_.head(inputs) = space_.coordinates(descent.head(d));
  descent_[inputs] = descent[d];
  held_ = space_.coordinates(spec_->held_normal(state_.direction, descent.head(d)));
  covariance_ = space_.form(geometry.regularised);
}

double AtomProblem::attempt(double damping) {
  const Index inputs = space_.size();
  Matrix hessian = hessian_;
  // Damping follows the inputs' covariance, so that it bounds the change in the projections.
  hessian.topLeftCorner(inputs, inputs) += damping * hessian_(inputs, inputs) * covariance_;
  stiffen(hessian.topLeftCorner(inputs, inputs), held_, 1e4 * hessian.diagonal().head(inputs).sum());
  hessian(inputs, inputs) *= 1 + damping;
  hessian.diagonal().array() = hessian.diagonal().array() * (1 + 1e-10) + 1e-200;
  const Cholesky factor(std::move(hessian));
  if (!factor.ok()) return kInfinity;
  const Vector step = factor.solve(descent_);
  if (!step.allFinite()) return kInfinity;
  trial_.direction = state_.direction;
  space_.move(trial_.direction, step.head(inputs));
  const double rescaling = spec_->rescaling(trial_.direction);
  trial_.direction *= rescaling;
  trial_.shift = (state_.shift + step[inputs]) * rescaling;
  evaluate(trial_);
  return trial_.criterion;
}

Proposal AtomProblem::proposal() const {
  const auto side = [&](int s) {
    return Side{Shape(spec_->mother(), state_.amplitude[s], state_.shift), 1 - state_.relaxation[s]};
  };
  Proposal result{{}, state_.criterion};
  result.term.directions = state_.direction;
  result.term.inside = side(0);
  result.term.band = state_.band;
  if (state_.band) result.term.band->outside = side(1);
  return result;
}

}  // namespace ridgepursuit
