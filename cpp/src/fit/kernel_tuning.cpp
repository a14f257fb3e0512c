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
  Array rates =
      Array::Constant(start.scales.size() + Kernel::kParameters, has_fixed_scales ? 0 : policy.scale_rate);
  rates.tail<Kernel::kParameters>() << kNuggetRate, kShapeRate,
      start.metric == Metric::absolute ? 0 : kShapeRate;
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
  explicit QueryDraws(const LeftOutRows& rows) : rows_(&rows) {
    const std::vector<Index>& queries = rows.queries();
    const Array errors =
        Array::NullaryExpr(count(queries), [&](Index i) { return rows.global_error(queries[i]); });
    emphases_ = ends_ = 1 + errors / (errors.mean() + 1e-300);
    double total = 0;
    for (Index i = 0; i < errors.size(); ++i)
      ends_[i] = total += emphases_[i] / rows.rows().noises[queries[i]];
  }

  /// Moves `place`, which is in [0, 1), on to a query of another quarter.
  Query next(double& place, Index hidden_quarter) const {
    // Steps of the golden ratio visit the rows more evenly than chance does.
    constexpr double kGoldenStep = 0.6180339887498949;
    // The hidden quarter may have nearly all of the weight.
    constexpr int kMostTries = 100;
    for (int tries = 1;; ++tries) {
      place = std::fmod(place + kGoldenStep, 1.0);
      const Index i =
          std::lower_bound(ends_.begin(), ends_.end() - 1, place * ends_[ends_.size() - 1]) - ends_.begin();
      const Index row = rows_->queries()[i];
      if (rows_->quarter_of(row) != hidden_quarter) return {row, 1 / emphases_[i]};
      if (tries == kMostTries) return {row, 0};
    }
  }

 private:
  const LeftOutRows* rows_;
  Array emphases_;
  /// The running sum of the rows' chances.
  Array ends_;
};

/// Adam, with the scales' step sizes drawn towards their mean, so that a band that matters little moves
/// little.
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
    return *this = {squares + other.squares, gradient + other.gradient, amplitude + other.amplitude,
                    weight + other.weight};
  }
};

/// Of a query for each lane. Units that may come again do so in every other one.
Feedback feedback_from(const Query* queries, const Kernel& kernel, Index hidden_quarter,
                       const LeftOutRows& rows, const NeighborIndex& index, const Policy& policy) {
  constexpr Index kLanes = LocalSystems::kLanes;
  LocalSystems systems(kernel, rows.rows().outputs(), true);
  LocalSystems::LaneList targets(kLanes, rows.rows().outputs());
  LocalSystems::Lanes weights;
  for (Index lane = 0; lane < kLanes; ++lane) {
    const Query& query = queries[lane];
    rows.load(systems, lane, query.row,
              {rows.may_know_units() && lane % 2 == 0,
               rows.rows().size() <= policy.rows_to_hide_quarters ? hidden_quarter : -1},
              index, policy.tuning_cells);
    targets.row(lane) = rows.rows().targets.col(query.row).cast<double>();
    weights[lane] = query.weight;
  }
  systems.solve(kLanes);
  const LocalSystems::LaneList errors = systems.means() - targets;
  const LocalSystems::Lanes squares = weights * errors.square().rowwise().sum();
  return {squares.sum(), systems.parameter_gradient(errors.colwise() * weights),
          (squares / systems.variances()).sum(), weights.sum()};
}

/// The descent without one quarter of the rows.
struct Descent {
  Adam adam;
  Vector parameters;
  /// Of its draws.
  double place = 0;
  /// Means over the last steps.
  Vector mean_parameters = 0 * parameters;
  double amplitude = 0;

  /// This step has a share `averaged` in the means.
  void move(const Feedback& feedback, double averaged) {
    parameters += adam.change(feedback.gradient / (feedback.squares + 1e-300));
    keep_within_limits(parameters);
    mean_parameters += averaged * parameters;
    amplitude += averaged * feedback.amplitude / (feedback.weight + 1e-300);
  }
};

Vector mean_of(const std::vector<Descent>& descents, Vector Descent::* field) {
  Vector sum = 0 * (descents[0].*field);
  for (const Descent& descent : descents) sum += descent.*field;
  return sum / real(count(descents));
}

/// For each descent, from its next queries.
std::vector<Feedback> next_feedback(std::vector<Descent>& descents, const Kernel& start,
                                    const QueryDraws& draws, const LeftOutRows& rows,
                                    const NeighborIndex& index, const Policy& policy, const Runner& runner) {
  const Index parts = ceil_div(policy.tuning_queries, LocalSystems::kLanes);
  std::vector<Query> queries;
  std::vector<Kernel> kernels;
  for (Index k = 0; k < count(descents); ++k) {
    kernels.push_back(with_parameters(start, descents[k].parameters));
    for (Index i = 0; i < parts * LocalSystems::kLanes; ++i)
      queries.push_back(draws.next(descents[k].place, k));
  }
  std::vector<Feedback> by_part(parts * count(descents));
  runner.for_each(count(by_part), 2e4 * real(count(queries)), [&](Index p) {
    const Index k = p % count(descents);
    by_part[p] = feedback_from(&queries[(k * parts + p / count(descents)) * LocalSystems::kLanes], kernels[k],
                               k, rows, index, policy);
  });
  for (Index p = count(descents); p < count(by_part); ++p) by_part[p % count(descents)] += by_part[p];
  by_part.resize(descents.size());
  return by_part;
}

}  // namespace

TunedKernel tune_kernel(const Kernel& start, bool has_fixed_scales, const LeftOutRows& rows,
                        std::uint64_t seed, const Policy& policy, const Runner& runner) {
  constexpr Index kStepsPerIndex = 12;
  const QueryDraws draws(rows);
  Random random(seed);
  std::vector<Descent> descents(
      LeftOutRows::kQuarters,
      {Adam(learning_rates(start, has_fixed_scales, policy)), start_parameters(start)});
  for (Descent& descent : descents) descent.place = random.uniform();
  // The parameters of the last steps are averaged, and only those steps search all rows.
  const Index averaged = policy.tuning_steps * 2 / 5;
  const KrigedRows& all = rows.rows();
  std::optional<NeighborIndex> index;
  for (Index left = policy.tuning_steps; left > 0; --left) {
    if (!index || (left >= averaged && (left - averaged) % kStepsPerIndex == 0)) {
      const Index size = left == averaged ? all.size() : std::min(all.size(), policy.sample_rows);
      const Kernel now = with_parameters(start, mean_of(descents, &Descent::parameters));
      index.emplace(all.points.leftCols(size), now.scales, now.metric, runner);
    }
    const std::vector<Feedback> feedback =
        next_feedback(descents, start, draws, rows, *index, policy, runner);
    for (Index k = 0; k < count(descents); ++k)
      descents[k].move(feedback[k], left > averaged ? 0 : 1 / real(averaged));
  }

  TunedKernel tuned{{}, with_parameters(start, mean_of(descents, &Descent::mean_parameters))};
  // Under a rough kernel, near rows hide the far ones. Under a smooth one they do not.
  tuned.whole.neighbors = std::min(
      tuned.whole.power < policy.smooth_power ? policy.neighbors : policy.smooth_neighbors, all.size());
  tuned.whole.amplitude = 0;
  for (const Descent& descent : descents) {
    Kernel& own = tuned.without_quarter.emplace_back(with_parameters(start, descent.mean_parameters));
    own.neighbors = tuned.whole.neighbors;
    own.amplitude = descent.amplitude;
    tuned.whole.amplitude += descent.amplitude / real(count(descents));
  }
  return tuned;
}

}  // namespace ridgepursuit
