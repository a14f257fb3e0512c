// libFuzzer target for the model reader. Seed it with tests/models.
#include <cstdint>
#include <stdexcept>

#include "model/file_format.hpp"
#include "ridgepursuit/raw_model.hpp"

namespace {

using namespace ridgepursuit;

/// Rows of the first levels, of missing cells and of unseen levels.
void use_raw(const RawModel& model) {
  Matrix x = Matrix::Zero(3, model.n_columns());
  x.row(1).setConstant(kNaN);
  x.row(2).setConstant(kUnseenLevel);
  Matrix out(3, model.model().n_outputs());
  Matrix gradient(3, out.cols() * x.cols());
  std::array<std::uint8_t, 3> outside{};
  model.predict(matrix_view(x), output_view(out));
  model.gradient(matrix_view(x), output_view(gradient));
  model.outside(matrix_view(x), {outside.data(), 3});
  if (model.model().info().link <= Link::log) model.predict_std(matrix_view(x), output_view(out));
}

/// Whatever the reader accepts must be safe to use.
void use(const Model& model) {
  Matrix x = Matrix::Ones(2, model.n_inputs());
  x.row(1) *= -1e6;
  Matrix out(2, model.n_outputs());
  Matrix terms(2, model.n_terms());
  Matrix gradient(2, model.n_outputs() * model.n_inputs());
  model.predict(matrix_view(x), output_view(out));
  model.predict_terms(matrix_view(x), output_view(terms));
  model.gradient(matrix_view(x), output_view(gradient));
  model.truncated(model.n_terms() / 2).local_expansion().info();
  model.neighbor_info();
  model.heaviest_rows(matrix_view(x.topRows(1)), 3);
  model.to_bytes();
  use_raw(RawModel(model));
  model.predict_std(matrix_view(x), output_view(out));
}

bool accepts(std::string_view bytes) {
  try {
    use(Model::from_bytes(bytes));
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // Mutations break the checksum, so the payload is tried again under a valid one.
  if (!accepts(bytes) && size >= kHeaderBytes + 8)
    accepts(frame_payload(bytes.substr(kHeaderBytes, size - kHeaderBytes - 8), data[8]));
  return 0;
}
