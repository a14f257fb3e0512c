// Usage: cpp_host MODEL_TO_LOAD MODEL_TO_SAVE. Prints what the C host does.
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ridgepursuit/pursuit.hpp>

namespace rp = ridgepursuit;

namespace {
long allocations = 0;
}

// Counts every allocation in the process, Eigen's included.
extern "C" void* __libc_malloc(std::size_t);  // NOLINT(bugprone-reserved-identifier)
extern "C" void* malloc(std::size_t size) noexcept {
  __atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED);
  return __libc_malloc(size);
}

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("expected two paths");
  constexpr rp::Index kRows = 200;
  // The response is a fourth column, so both views are strided.
  std::vector<std::array<double, 4>> table(kRows);
  for (rp::Index i = 0; i < kRows; ++i) {
    const auto at = static_cast<double>(i);
    table[i] = {std::cos(1.1 * at), std::cos(2.9 * at), std::cos(0.47 * at),
                std::tanh(std::cos(1.1 * at) + std::cos(2.9 * at))};
  }
  const rp::Data data{{table[0].data(), kRows, 3, 4, 1}, {&table[0][3], kRows, 1, 4, 1}};

  rp::Pursuit pursuit(data, rp::Options());
  while (!pursuit.finished()) pursuit.step();
  const rp::Model fitted = pursuit.best_model();
  fitted.save(argv[2]);
  const rp::Model loaded = rp::Model::load(argv[1]);

  for (const auto& row : table) {
    const auto x = rp::InputMatrix::row_major(row.data(), 1, 3);
    std::array<double, 3> out{};
    const long before = __atomic_load_n(&allocations, __ATOMIC_RELAXED);
    const double own = fitted.predict_row(row.data());
    fitted.predict(x, rp::OutputMatrix::row_major(out.data(), 1, 1));
    if (before == 0 || __atomic_load_n(&allocations, __ATOMIC_RELAXED) != before)
      throw std::runtime_error("predicting a row allocated");
    loaded.gradient(x, rp::OutputMatrix::row_major(out.data(), 1, 3));
    std::printf("%.17g %.17g %.17g %.17g %.17g %.17g\n", row[0], row[1], row[2],
                loaded.predict_row(row.data()), own, out[0]);
  }
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  return 1;
}
