#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "base/linalg.hpp"

namespace ridgepursuit {

using Tests = std::map<std::string, std::function<void()>>;

Tests choice_tests();
Tests kriging_tests();
Tests solver_tests();

inline void expect(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error(what);
}

inline void expect_close(const Matrix& found, const Matrix& wanted, double tolerance,
                         const std::string& what) {
  const double error = (found - wanted).norm() / wanted.norm();
  expect(error < tolerance, what + " is off by " + std::to_string(error));
}

inline void expect_near(double found, double wanted, double tolerance, const std::string& what) {
  expect_close(Matrix::Constant(1, 1, found), Matrix::Constant(1, 1, wanted), tolerance, what);
}

}  // namespace ridgepursuit
