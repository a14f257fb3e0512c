// Times every kernel and every kind of fit, and prints JSON. Usage: harness [kernels | fits]
#include <chrono>
#include <cstdio>

#include "base/statistics.hpp"
#include "cases.hpp"
#include "fit/training_set.hpp"
#include "optimise/jacobian.hpp"
#include "optimise/row_sums.hpp"
#include "propose/new_ridge.hpp"
#include "ridgepursuit/bands.hpp"
#include "ridgepursuit/raw_model.hpp"
#include "ridgepursuit/smooth.hpp"

namespace {

using namespace ridgepursuit;

/// The median time of as many calls as fit in a fifth of a second.
template <class Work>
double seconds(const Work& work) {
  std::vector<double> times;
  double total = 0;
  while (total < 0.2) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    total += times.back();
  }
  return median(Eigen::Map<Vector>(times.data(), count(times)));
}

/// What this machine does at best: streaming reads, and Eigen's double-precision product.
struct Machine {
  explicit Machine(const Execution& execution) {
    const Runner runner(execution);
    const Matrix stream = Matrix::Ones(1 << 20, 64);
    Vector sums(stream.cols());
    bytes_per_second =
        8 * real(stream.size()) / seconds([&] {
          runner.for_each(stream.cols(), kInfinity, [&](Index j) { sums[j] = stream.col(j).sum(); });
        });
    const Matrix a = Matrix::Ones(480, 480);
    flops_per_second = 8 * 2 * std::pow(480.0, 3) / seconds([&] {
                         runner.for_each(8, kInfinity, [&](Index k) { sums[k] = Matrix(a * a)(0, 0); });
                       });
  }

  double bytes_per_second = 0;
  double flops_per_second = 0;
};

class Report {
 public:
  Report(Index n, Index d, const Execution& execution, const Machine& machine)
      : n_(n), d_(d), threads_(execution.threads), machine_(machine) {}

  /// `bytes` and `flops` are the least that the work needs; its limit is whichever takes longer.
  template <class Work>
  void kernel(const char* name, double bytes, double flops, const Work& work) const {
    const double time = seconds(work);
    const double by_memory = bytes / machine_.bytes_per_second;
    const double by_arithmetic = flops / machine_.flops_per_second;
    start("kernel", name, time);
    std::printf(R"(, "limit": "%s", "share": %.3f})", by_memory > by_arithmetic ? "memory" : "arithmetic",
                std::max(by_memory, by_arithmetic) / time);
  }

  void start(const char* kind, const char* name, double time) const {
    std::printf(
        ",\n"
        R"({"%s": "%s", "n": %td, "d": %td, "threads": %d, "seconds": %.4g)",
        kind, name, n_, d_, threads_, time);
  }

 private:
  Index n_, d_;
  int threads_;
  Machine machine_;
};

void time_solver_kernels(const Table& table, const Report& report, const Execution& execution) {
  const Runner runner(execution);
  const Options options;
  const Policy policy = Policy::current();
  const TrainingSet set(table.data(), options, policy, runner);
  const Block rows = set.rows();
  const auto spec = std::make_shared<const TermSpec>(options, rows, policy);
  Random random(0);
  FitState state{set.objective(), &policy, Vector::Zero(1)};
  constexpr int kTerms = 5;
  state.ridges.assign(kTerms,
                      propose_ridges(state, rows.head(20000), spec, 1, 0.01, policy, random, runner)[0]);
  const Layout layout(state);
  const double n = real(rows.size);
  const double cells = real(table.x.size());
  report.kernel("standardise", 16 * cells, 0, [&] { TrainingSet(table.data(), options, policy, runner); });
  report.kernel("loss and gradient", 8 * cells, kTerms * (4 * cells + 44 * n),
                [&] { sum_rows(state, rows, {}, runner); });
  // Useful operations multiply the non-zero entries of a row of J; the dense ones are what a plain product
  // would do.
  const double nonzero = real(layout.dense) + 4 * kTerms;
  for (const bool single : {false, true}) {
    const auto gram = [&] { sum_gram(state, layout, rows, {}, single, runner); };
    report.kernel(single ? "J'J single, useful" : "J'J double, useful", 8 * cells, n * nonzero * nonzero,
                  gram);
    report.kernel(single ? "J'J single, as dense" : "J'J double, as dense", 8 * cells,
                  n * square(real(layout.size)), gram);
  }
}

void time_public_kernels(const Table& table, const Report& report, const Execution& execution) {
  const Index n = table.x.rows();
  const Index d = table.x.cols();
  const double cells = real(n * d);
  const Matrix by_row = table.x.transpose();
  const auto x = InputMatrix::row_major(by_row.data(), n, d);
  Matrix out(n, 1);
  Matrix gradient = Matrix::Ones(d, n);  // Touched, so that page faults are not timed.
  const InputVector t = view(table.x.col(0));
  report.kernel("smooth", 24 * real(n), 30 * real(n),
                [&] { smooth({t, view(table.y.col(0)), {}}, t, output_view(out).column(0), execution); });

  constexpr Index kQueries = 256;
  const Vector widths = Vector::Constant(d, 0.25);
  std::array<Matrix, 2> sums{Matrix(kQueries, d + 1), Matrix(kQueries, d + 1)};
  report.kernel("band sums", 8 * cells, 4 * cells * kQueries, [&] {
    band_sums({x, view(table.y.col(0)), {}, x.slice(0, kQueries), view(widths)}, output_view(sums[0]),
              output_view(sums[1]), execution);
  });

  Options options;
  options.n_terms = 5;
  const Model model =
      fit({x.slice(0, std::min<Index>(n, 5000)), matrix_view(table.y.topRows(std::min<Index>(n, 5000)))},
          options);
  report.kernel("predict", 8 * cells, 10 * cells + 35 * real(n),
                [&] { model.predict(x, output_view(out), execution); });
  report.kernel("gradient", 16 * cells, 20 * cells + 55 * real(n),
                [&] { model.gradient(x, OutputMatrix::row_major(gradient.data(), n, d), execution); });
  report.kernel("predict 1000 single rows", 0, 1000 * (10 * real(d) + 35), [&] {
    for (Index i = 0; i < 1000; ++i) out(i, 0) = model.predict_row(&x(i, 0));
  });
  report.kernel("to bytes and back", 2 * real(count(model.to_bytes())), 0,
                [&] { Model::from_bytes(model.to_bytes()); });
}

/// Ridge regression of the same rows is each fit's baseline.
void time_fits(Index n, Index d, const Report& report, const Execution& execution) {
  constexpr Index kTestRows = 5000;
  for (Case& example : cases()) {
    const Table table(n + kTestRows, d, example);
    const Data data = table.head(n);
    const auto error = [&](const Matrix& predictions) {
      return std::sqrt((predictions - table.y.bottomRows(kTestRows)).array().square().mean());
    };
    example.options.n_terms = 5;
    std::optional<Model> model;
    report.start("fit", example.name.c_str(),
                 seconds([&] { model = fit(data, example.options, execution); }));
    Matrix predictions(kTestRows, example.outputs);
    RawModel(*model).predict(matrix_view(table.x.bottomRows(kTestRows)), output_view(predictions), execution);
    const Runner runner(execution);
    const Policy policy;
    Data both = table.head(n);
    both.x_val = matrix_view(table.x.bottomRows(kTestRows));
    both.y_val = matrix_view(table.y.bottomRows(kTestRows));
    const Options least_squares;
    const TrainingSet set(both, least_squares, policy, runner);
    LinearFit line;
    const double line_seconds = seconds([&] { line = LinearFit(set.rows(), runner); });
    const Matrix misses =
        (line.predict(set.validation()) - set.validation().y()) * set.scaling().y_scale.asDiagonal();
    std::printf(R"(, "rmse": %.4g, "line_seconds": %.4g, "line_rmse": %.4g})", error(predictions),
                line_seconds, std::sqrt(misses.array().square().mean()));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string only = argc > 1 ? argv[1] : "";
  for (const int threads : {1, 2}) {
    const Execution execution{threads, {}};
    const Machine machine(execution);
    std::printf(R"(%s{"machine": "limits", "threads": %d, "GB/s": %.1f, "GFLOP/s": %.1f})",
                threads == 1 ? "[" : ",\n", threads, machine.bytes_per_second / 1e9,
                machine.flops_per_second / 1e9);
    using Shapes = std::vector<std::pair<Index, Index>>;
    for (const auto& [n, d] :
         only == "fits" ? Shapes{} : Shapes{{1000, 5}, {20000, 20}, {20000, 100}, {1000000, 20}}) {
      const Report report(n, d, execution, machine);
      const Table table(n, d, cases()[0]);
      time_solver_kernels(table, report, execution);
      time_public_kernels(table, report, execution);
    }
    for (const auto& [n, d] :
         only == "kernels" ? Shapes{} : Shapes{{200, 2}, {10000, 20}, {5000, 500}, {1000000, 10}})
      time_fits(n, d, Report(n, d, execution, machine), execution);
  }
  std::puts("]");
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
