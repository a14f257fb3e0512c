#include "fit/kernel_tuning.hpp"

#include "base/random.hpp"

namespace ridgepursuit {
namespace {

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

/// A smaller nugget would leave the equations to rounding, and above a power of 2 a kernel is no covariance.
void keep_within_limits(Vector& parameters) {
  const Eigen::Vector3d least(-14, 0, 0.5);
  const Eigen::Vector3d most(10, 1.1, 1.99);
  auto others = parameters.tail<Kernel::kParameters>();
  others = others.cwiseMax(least).cwiseMin(most);
}

/// The product kernel keeps its power.
Array learning_rates(const Kernel& start, bool has_fixed_scales, const Policy& policy) {
  constexpr double kNuggetRate = 0.18;
  constexpr double kShapeRate = 0.04;
  Array rates = Array::Constant(start.scales.size() + Kernel::kParameters, has_fixed_scales ? 0 : policy.scale_rate);
  rates.tail<Kernel::kParameters>() << kNuggetRate, kShapeRate, start.metric == Metric::absolute ? 0 : kShapeRate;
  return rates;
}

struct Query {
  Index row = 0;
  /// It makes up for the row's chance of being drawn.
  double weight = 1;
};

/// Draws queries more often where the global model errs, since the others have little to teach.
class QueryDraws {
 public:
  QueryDraws(const LeftOutRows& rows, Index half, std::uint64_t seed)
      : candidates_(&rows.half(half)), place_(Random(seed + half).uniform()) {
    const Array errors = Array::NullaryExpr(count(*candidates_), [&](Index i) { return rows.global_error((*candidates_)[i]); });
    emphases_ = ends_ = 1 + errors / (errors.mean() + 1e-300);
    double total = 0;
    for (Index i = 0; i < errors.size(); ++i) ends_[i] = total += emphases_[i] / rows.rows().noises[(*candidates_)[i]];
  }

  Query next() {
    // Steps of the golden ratio visit the rows more evenly than chance does.
    constexpr double kGoldenStep = 0.6180339887498949;
    place_ = std::fmod(place_ + kGoldenStep, 1.0);
    const Index i = std::lower_bound(ends_.begin(), ends_.end() - 1, place_ * ends_[ends_.size() - 1]) - ends_.begin();
    return {(*candidates_)[i], 1 / emphases_[i]};
  }

 private:
  const std::vector<Index>* candidates_;
  Array emphases_;
  /// The running sum of the rows' chances.
  Array ends_;
  double place_;
};

/// Adam, with the scales' step sizes drawn towards their mean, so that a band that matters little moves little.
class Adam {
 public:
  explicit Adam(Array rates) : rates_(std::move(rates)), mean_(0 * rates_), square_(mean_) {}

  Vector change(const Array& gradient) {
    constexpr double kMeanDecay = 0.8;
    constexpr double kSquareDecay = 0.98;
    ++steps_;
    mean_ = kMeanDecay * mean_ + (1 - kMeanDecay) * gradient;
    square_ = kSquareDecay * square_ + (1 - kSquareDecay) * gradient.square();
    Array size = square_ / (1 - std::pow(kSquareDecay, steps_));
    auto of_scales = size.head(size.size() - Kernel::kParameters);
    const double typical = of_scales.sum() / (real((of_scales > 0).count()) + 1e-300);
    of_scales = (of_scales + typical) / 2;
    return -rates_ * mean_ / (1 - std::pow(kMeanDecay, steps_)) / (size.sqrt() + 1e-12);
  }

 private:
  Array rates_, mean_, square_;
  int steps_ = 0;
};

/// Weighted sums over some queries.
struct Feedback {
  /// Of the squared errors, of half their gradients, and of the squared errors over their variances.
  double squares = 0;
  Vector gradient;
  double amplitude = 0;
  double weight = 0;

  Feedback& operator+=(const Feedback& other) {
    return *this = {squares + other.squares, gradient + other.gradient, amplitude + other.amplitude, weight + other.weight};
  }
};

/// Of a query for each lane. Units that may come again do so in every other one.
Feedback feedback_from(const Query* queries, const Kernel& kernel, const LeftOutRows& rows, const NeighborIndex& index,
                       const Policy& policy) {
  constexpr Index kLanes = LocalSystems::kLanes;
  LocalSystems systems(kernel, rows.rows().outputs(), true);
  LocalSystems::LaneList targets(kLanes, rows.rows().outputs());
  LocalSystems::Lanes weights;
  for (Index lane = 0; lane < kLanes; ++lane) {
    const Query& query = queries[lane];
    rows.load(systems, lane, query.row, rows.may_know_units() && lane % 2 == 0, index, policy.tuning_cells);
    targets.row(lane) = rows.rows().targets.col(query.row).cast<double>();
    weights[lane] = query.weight;
  }
  systems.solve(kLanes);
  const LocalSystems::LaneList errors = systems.means() - targets;
  const LocalSystems::Lanes squares = weights * errors.square().rowwise().sum();
  return {squares.sum(), systems.parameter_gradient(errors.colwise() * weights), (squares / systems.variances()).sum(), weights.sum()};
}

/// The descent on one half of the rows.
struct Descent {
  QueryDraws draws;
  Adam adam;
  Vector parameters;
  /// Means over the last steps.
  Vector mean_parameters = 0 * parameters;
  double amplitude = 0;

  /// This step has a share `averaged` in the means.
  void move(const Feedback& feedback, double averaged) {
    parameters += adam.change(feedback.gradient / (feedback.squares + 1e-300));
    keep_within_limits(parameters);
    mean_parameters += averaged * parameters;
    amplitude += averaged * feedback.amplitude / feedback.weight;
  }
};

void take_step(std::array<Descent, 2>& descents, double averaged, const Kernel& start, const LeftOutRows& rows,
               const NeighborIndex& index, const Policy& policy, const Runner& runner) {
  const Index parts = policy.tuning_queries / LocalSystems::kLanes;
  std::vector<Query> queries;
  std::vector<Kernel> kernels;
  for (Descent& descent : descents) {
    kernels.push_back(with_parameters(start, descent.parameters));
    for (Index i = 0; i < parts * LocalSystems::kLanes; ++i) queries.push_back(descent.draws.next());
  }
  std::vector<Feedback> feedback(2 * parts);
  runner.for_each(2 * parts, 1e4 * real(count(queries)), [&](Index k) {
    feedback[k] = feedback_from(&queries[k * LocalSystems::kLanes], kernels[k / parts], rows, index, policy);
  });
  for (Index half = 0; half < 2; ++half) {
    for (Index k = 1; k < parts; ++k) feedback[half * parts] += feedback[half * parts + k];
    descents[half].move(feedback[half * parts], averaged);
  }
}

}  // namespace

TunedKernel tune_kernel(const Kernel& start, bool has_fixed_scales, const LeftOutRows& rows, std::uint64_t seed,
                        const Policy& policy, const Runner& runner) {
  constexpr Index kStepsPerIndex = 12;
  const Adam adam(learning_rates(start, has_fixed_scales, policy));
  std::array<Descent, 2> descents{
      {{{rows, 0, seed}, adam, start_parameters(start)}, {{rows, 1, seed}, adam, start_parameters(start)}}};
  // The parameters of the last steps are averaged, and only those steps search all rows.
  const Index averaged = policy.tuning_steps * 2 / 5;
  const KrigedRows& all = rows.rows();
  std::optional<NeighborIndex> index;
  for (Index left = policy.tuning_steps; left > 0; --left) {
    if (!index || (left >= averaged && (left - averaged) % kStepsPerIndex == 0)) {
      const Index size = left == averaged ? all.size() : std::min(all.size(), policy.sample_rows);
      const Kernel now = with_parameters(start, (descents[0].parameters + descents[1].parameters) / 2);
      index.emplace(all.points.leftCols(size), now.scales, now.metric, runner);
    }
    take_step(descents, left > averaged ? 0 : 1 / real(averaged), start, rows, *index, policy, runner);
  }

  TunedKernel tuned;
  tuned.whole = with_parameters(start, (descents[0].mean_parameters + descents[1].mean_parameters) / 2);
  tuned.whole.amplitude = (descents[0].amplitude + descents[1].amplitude) / 2;
  // Under a rough kernel, near rows hide the far ones. Under a smooth one they do not.
  tuned.whole.neighbors = std::min(tuned.whole.power < policy.smooth_power ? policy.neighbors : policy.smooth_neighbors, all.size());
  for (Index half = 0; half < 2; ++half) {
    tuned.by_half[half] = with_parameters(start, descents[half].mean_parameters);
    tuned.by_half[half].amplitude = descents[half].amplitude;
    tuned.by_half[half].neighbors = tuned.whole.neighbors;
  }
  return tuned;
}

}  // namespace ridgepursuit
