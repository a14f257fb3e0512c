#include <cstdio>
#include <limits>
#include <new>
#include <system_error>

#include "ridgepursuit/pursuit.hpp"
#include "ridgepursuit/ridgepursuit.h"
#include "base/require.hpp"

struct rp_model {
  ridgepursuit::Model model;
};

namespace ridgepursuit {
namespace {

template <class Work>
rp_status guarded(rp_error* error, const Work& work) noexcept {
  const auto report = [&](rp_status status, const char* message) {
    if (error != nullptr) std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  try {
    work();
    return report(RP_OK, "");
  } catch (const std::invalid_argument& failure) {
    return report(RP_INVALID_ARGUMENT, failure.what());
  } catch (const std::system_error& failure) {
    return report(RP_FILE_ERROR, failure.what());
  } catch (const std::bad_alloc&) {
    return report(RP_OUT_OF_MEMORY, "out of memory");
  } catch (const Cancelled& failure) {
    return report(RP_CANCELLED, failure.what());
  } catch (const std::exception& failure) {
    return report(RP_INTERNAL_ERROR, failure.what());
  } catch (...) {
    return report(RP_INTERNAL_ERROR, "unknown error");
  }
}

/// Runs make(), and hands its model to the caller.
template <class Make>
rp_status create(rp_model** model, rp_error* error, const Make& make) noexcept {
  return guarded(error, [&] {
    require(model != nullptr, "model is NULL");
    *model = nullptr;
    *model = std::make_unique<rp_model>(rp_model{make()}).release();
  });
}

template <class T>
MatrixView<T> c_matrix(T* data, size_t rows, size_t cols) {
  require(data != nullptr || rows == 0, "a matrix is NULL");
  require(cols < (1U << 30U) && rows < std::numeric_limits<Index>::max() / 8 / (cols + 1),
          "a matrix is impossibly large");
  return MatrixView<T>::row_major(data, static_cast<Index>(rows), static_cast<Index>(cols));
}

template <class Enum>
Enum c_enum(int value, Enum last, const char* message) {
  require(value >= 0 && value <= static_cast<int>(last), message);
  return static_cast<Enum>(value);
}

Options from_c(const rp_options& given) {
  Options options;
  options.family = c_enum(given.family, Family::ridgelet, "unknown family");
  options.update = c_enum(given.update, Update::joint, "unknown update");
  options.loss = c_enum(given.loss, LossKind::log_loss, "unknown loss");
  options.quantile = given.quantile;
  if (given.n_terms >= 0) options.n_terms = given.n_terms;
  options.max_terms = given.max_terms;
  if (given.span != 0) options.span = given.span;
  options.max_inputs = given.max_inputs;
  options.projection_dim = given.projection_dim;
  options.n_bags = given.n_bags;
  if (given.band_neighbors != 0) options.neighbors.emplace();
  options.seed = given.seed;
  return options;
}

const Model& c_model(const rp_model* model) {
  require(model != nullptr, "model is NULL");
  return model->model;
}

std::string c_path(const char* path) {
  require(path != nullptr, "path is NULL");
  return path;
}

}  // namespace
}  // namespace ridgepursuit

namespace rp = ridgepursuit;

rp_options rp_default_options(void) {
  const rp::Options o;
  return {RP_SMOOTHER, RP_JOINT,     RP_SQUARED_ERROR, o.quantile, -1, o.max_terms,
          0,           o.max_inputs, o.projection_dim, o.n_bags,   0,  o.seed,
          0,           nullptr,      nullptr};
}

rp_status rp_fit(const double* x, const double* y, const double* weights, size_t rows, size_t inputs,
                 size_t outputs, const rp_options* options, rp_model** model, rp_error* error) {
  return rp::create(model, error, [&] {
    const rp_options given = options != nullptr ? *options : rp_default_options();
    rp::Data data{rp::c_matrix(x, rows, inputs), rp::c_matrix(y, rows, outputs)};
    if (weights != nullptr) data.weights = {weights, data.x.rows};
    return rp::fit(
        data, rp::from_c(given),
        {given.threads, [&] { return given.cancel != nullptr && given.cancel(given.context) != 0; }});
  });
}

rp_status rp_load(const char* path, rp_model** model, rp_error* error) {
  return rp::create(model, error, [&] { return rp::Model::load(rp::c_path(path)); });
}

rp_status rp_save(const rp_model* model, const char* path, rp_error* error) {
  return rp::guarded(error, [&] { rp::c_model(model).save(rp::c_path(path)); });
}

void rp_free(rp_model* model) { delete model; }

size_t rp_n_inputs(const rp_model* model) { return model != nullptr ? model->model.n_inputs() : 0; }
size_t rp_n_outputs(const rp_model* model) { return model != nullptr ? model->model.n_outputs() : 0; }
size_t rp_n_terms(const rp_model* model) { return model != nullptr ? model->model.n_terms() : 0; }

rp_status rp_predict(const rp_model* model, const double* x, size_t rows, size_t inputs, double* out,
                     int threads, rp_error* error) {
  return rp::guarded(error, [&] {
    rp::c_model(model).predict(rp::c_matrix(x, rows, inputs), rp::c_matrix(out, rows, rp_n_outputs(model)),
                               {threads, {}});
  });
}

rp_status rp_gradient(const rp_model* model, const double* x, size_t rows, size_t inputs, double* out,
                      int threads, rp_error* error) {
  return rp::guarded(error, [&] {
    rp::c_model(model).gradient(rp::c_matrix(x, rows, inputs),
                                rp::c_matrix(out, rows, rp_n_outputs(model) * inputs), {threads, {}});
  });
}
