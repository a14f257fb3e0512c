#include "fit/kernel_tuning.hpp"

#include "base/random.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kQueryLanes = LocalSystems::kLanes;

/// A kernel's parameters, in the order of its gradient. Scales are relative to those of the start.
Vector start_parameters(const Kernel& start) {
  Vector parameters = Vector::Zero(start.scales.size() + Kernel::kParameters);
  parameters.tail<Kernel::kParameters>() << std::log(start.nugget), start.trust, start.power;
  return parameters;
}

Kernel with_parameters(Kernel start, const Vector& parameters) {
  const auto others = parameters.tail<Kernel::kParameters>();
  start.scales.array() *= parameters.head(start.scales.size()).array().exp();
  start.nugget = std::exp(others[Kernel::kLogNugget]);
  start.trust = others[Kernel::kTrust];
  start.power = others[Kernel::kPower];
  return start;
}

/// Draws queries more often where the global model errs, since the others have little to teach.
class QueryDraws {
 public:
  QueryDraws(const LeftOutRows& rows, Index half, std::uint64_t seed, const Policy& policy)
      : candidates_(&rows.half(half)), weights_(count(*candidates_)), ends_(weights_.size()), random_(seed) {
    Array errors(weights_.size());
    for (Index i = 0; i < errors.size(); ++i) errors[i] = rows.global_error((*candidates_)[i]);
    weights_ = 1 / (policy.x_importance * errors / (errors.mean() + 1e-300) + 1);
    double total = 0;
    for (Index i = 0; i < errors.size(); ++i)
      ends_[i] = total += 1 / (weights_[i] * rows.rows().noises[(*candidates_)[i]]);
    place_ = random_.uniform();
  }

  /// A row, and the weight that makes up for its chance.
  std::pair<Index, double> next() {
    // Steps of the golden ratio visit the rows more evenly than chance does.
    constexpr double kGoldenStep = 0.6180339887498949;
    place_ = std::fmod(place_ + kGoldenStep, 1.0);
    const Index i = std::lower_bound(ends_.begin(), ends_.end() - 1, place_ * ends_[ends_.size() - 1]) - ends_.begin();
    return {(*candidates_)[i], weights_[i]};
  }

 private:
  const std::vector<Index>* candidates_;
  Array weights_;
  Array ends_;
  Random random_;
  double place_ = 0;
};

/// Adam, with the scales' step sizes drawn towards their mean, so that a band that matters little moves little.
class Adam {
 public:
  Adam(Array rates, const Policy& policy) : policy_(&policy), rates_(std::move(rates)), mean_(0 * rates_), square_(mean_) {}

  Vector change(const Array& gradient) {
    constexpr double kMeanDecay = 0.8;
    constexpr double kSquareDecay = 0.98;
    ++steps_;
    mean_ = kMeanDecay * mean_ + (1 - kMeanDecay) * gradient;
    square_ = kSquareDecay * square_ + (1 - kSquareDecay) * gradient.square();
    Array size = square_ / (1 - std::pow(kSquareDecay, steps_));
    auto of_scales = size.head(size.size() - Kernel::kParameters);
    const double used = real((of_scales > 0).count()) + 1e-300;
    of_scales = (1 - policy_->x_pool) * of_scales + policy_->x_pool * of_scales.sum() / used;
    return -rates_ * mean_ / (1 - std::pow(kMeanDecay, steps_)) / (size.sqrt() + 1e-12);
  }

 private:
  const Policy* policy_;
  Array rates_, mean_, square_;
  int steps_ = 0;
};

Array learning_rates(const Kernel& start, bool has_fixed_scales, const Policy& policy) {
  Array rates = Array::Constant(start.scales.size() + Kernel::kParameters, has_fixed_scales ? 0 : policy.scale_rate);
  rates.tail<Kernel::kParameters>() << policy.nugget_rate, policy.shape_rate,
      start.metric == Metric::absolute ? 0 : policy.shape_rate;
  return rates;
}

/// The descent on one half of the rows. A step is: `draw`, `solve` each part, `weigh`, `differentiate` each part,
/// and `move`. Parts may be worked on in parallel.
class Descent {
 public:
  Descent(const Kernel& start, bool has_fixed_scales, const LeftOutRows& rows, Index half, std::uint64_t seed,
          const Policy& policy)
      : start_(&start),
        rows_(&rows),
        policy_(&policy),
        half_rows_(real(count(rows.half(half)))),
        draws_(rows, half, seed + half, policy),
        adam_(learning_rates(start, has_fixed_scales, policy), policy),
        parameters_(start_parameters(start)),
        kernel_(start),
        systems_(policy.tuning_queries / kQueryLanes, {kernel_, rows.rows().outputs(), policy.tuning_neighbors, true}),
        queries_(kQueryLanes * parts()),
        weights_(count(queries_)),
        variances_(count(queries_)),
        errors_(count(queries_), rows.rows().outputs()),
        gradients_(parameters_.size(), parts()) {}
  Descent(const Descent&) = delete;
  Descent(Descent&&) = delete;
  Descent& operator=(const Descent&) = delete;
  Descent& operator=(Descent&&) = delete;
  ~Descent() = default;

  Index parts() const { return count(systems_); }
  const Vector& parameters() const { return parameters_; }
  double amplitude() const { return amplitude_; }

  void draw() {
    for (Index i = 0; i < count(queries_); ++i) std::tie(queries_[i], weights_[i]) = draws_.next();
    weights_ /= weights_.sum();
  }

  void solve(Index part, const NeighborIndex& index) {
    LocalSystems& systems = systems_[part];
    const Index first = part * kQueryLanes;
    for (Index lane = 0; lane < kQueryLanes; ++lane)
      rows_->load(systems, lane, queries_[first + lane], index, policy_->tuning_neighbors, policy_->tuning_cells);
    systems.solve(kQueryLanes);
    errors_.middleRows(first, kQueryLanes) = systems.means();
    variances_.segment(first, kQueryLanes) = systems.variances();
    for (Index i = first; i < first + kQueryLanes; ++i)
      errors_.row(i) -= rows_->rows().targets.col(queries_[i]).array().cast<double>().transpose();
  }

  /// Finds the derivatives of the loss by each query's mean and variance.
  void weigh() {
    const Array squares = errors_.square().rowwise().sum();
    amplitude_ = (weights_ * squares / variances_).sum();
    const double share = policy_->x_likelihood;
    const Array relative = variances_.pow(share);
    const Array shown = squares / relative;
    double scale = (weights_ * shown).sum() + 1e-300;
    Array robust = Array::Ones(shown.size());
    for (int k = 0; k < 2; ++k) {
      robust = (policy_->x_tails + 1) / (policy_->x_tails + shown / scale);
      scale = (weights_ * robust * shown).sum() / (weights_ * robust).sum() + 1e-300;
    }
    robust /= (weights_ * robust).sum();
    errors_.colwise() *= weights_ * robust / (relative * scale);
    variances_ = weights_ * share * (1 - robust * shown / scale) / (2 * variances_);
  }

  void differentiate(Index part) {
    gradients_.col(part) = systems_[part].parameter_gradient(errors_.middleRows(part * kQueryLanes, kQueryLanes),
                                                             variances_.segment(part * kQueryLanes, kQueryLanes));
  }

  void move() {
    Vector gradient = gradients_.rowwise().sum();
    const Index bands = start_->scales.size();
    const Array used = (start_->scales.array() > 0).cast<double>();
    const double common = parameters_.head(bands).sum() / (used.sum() + 1e-300);
    gradient.head(bands).array() += used * (parameters_.head(bands).array() - common) * policy_->x_prior / half_rows_;
    parameters_ += adam_.change(gradient);
    auto others = parameters_.tail<Kernel::kParameters>();
    others = others.cwiseMax(Eigen::Vector3d(-14, 0, 0.5)).cwiseMin(Eigen::Vector3d(10, 1.1, 1.99));
    kernel_ = with_parameters(*start_, parameters_);
  }

 private:
  const Kernel* start_;
  const LeftOutRows* rows_;
  const Policy* policy_;
  double half_rows_;
  QueryDraws draws_;
  Adam adam_;
  Vector parameters_;
  Kernel kernel_;
  double amplitude_ = 0;
  std::vector<LocalSystems> systems_;
  std::vector<Index> queries_;
  Array weights_, variances_;
  Eigen::ArrayXXd errors_;
  Matrix gradients_;
};

}  // namespace

TunedKernel tune_kernel(const Kernel& start, bool has_fixed_scales, const LeftOutRows& rows, std::uint64_t seed,
                        const Policy& policy, const Runner& runner) {
  std::array<Descent, 2> descents{Descent(start, has_fixed_scales, rows, 0, seed, policy),
                                  Descent(start, has_fixed_scales, rows, 1, seed, policy)};
  const Index parts = descents[0].parts();
  const double work = 1e4 * real(2 * policy.tuning_queries);
  // The parameters of the last steps are averaged, and only those steps search all rows.
  const Index averaged = std::lround(policy.averaged_share * real(policy.tuning_steps));
  Matrix means = Matrix::Zero(descents[0].parameters().size(), 2);
  Eigen::Vector2d amplitudes = Eigen::Vector2d::Zero();
  std::optional<NeighborIndex> index;
  for (Index left = policy.tuning_steps; left > 0; --left) {
    if (!index || (left >= averaged && (left - averaged) % policy.steps_per_index == 0)) {
      const Index size = left == averaged ? rows.rows().size() : std::min(rows.rows().size(), policy.sample_rows);
      const Kernel now = with_parameters(start, (descents[0].parameters() + descents[1].parameters()) / 2);
      index.emplace(rows.rows().points.leftCols(size), now.scales, now.metric, runner);
    }
    for (Descent& descent : descents) descent.draw();
    runner.for_each(2 * parts, work, [&](Index k) { descents[k % 2].solve(k / 2, *index); });
    for (Descent& descent : descents) descent.weigh();
    runner.for_each(2 * parts, work, [&](Index k) { descents[k % 2].differentiate(k / 2); });
    for (Index half = 0; half < 2; ++half) {
      descents[half].move();
      if (left > averaged) continue;
      means.col(half) += descents[half].parameters() / real(averaged);
      amplitudes[half] += descents[half].amplitude() / real(averaged);
    }
  }
  TunedKernel tuned{{with_parameters(start, means.col(0)), with_parameters(start, means.col(1))},
                    with_parameters(start, means.rowwise().mean())};
  for (Index half = 0; half < 2; ++half) tuned.by_half[half].amplitude = amplitudes[half];
  tuned.whole.amplitude = amplitudes.mean();
  return tuned;
}

}  // namespace ridgepursuit
