// A host that instantiates the same Eigen templates as the core, with another vector width and alignment.
#include <Eigen/Cholesky>
#include <cstdio>
#include <ridgepursuit/pursuit.hpp>

int main() try {
  namespace rp = ridgepursuit;
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(500, 6);
  const Eigen::MatrixXd y = (x * Eigen::MatrixXd::Ones(6, 1)).array().sin();
  const Eigen::MatrixXd gram = x.transpose() * x;
  const Eigen::VectorXd linear = x * gram.llt().solve(x.transpose() * y.col(0));

  const auto rows = rp::InputMatrix::column_major(x.data(), 500, 6);
  Eigen::VectorXd fitted(500);
  rp::fit({rows, rp::InputMatrix::column_major(y.data(), 500, 1)})
      .predict(rows, rp::OutputMatrix::column_major(fitted.data(), 500, 1));
  std::printf("%g %g\n", (fitted - y).norm(), (linear - y).norm());
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  return 1;
}
