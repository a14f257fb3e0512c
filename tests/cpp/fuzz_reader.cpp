// libFuzzer target for the model reader. Seed it with tests/models.
#include <cstdint>
#include <stdexcept>

#include "model/file_format.hpp"

namespace {

using namespace ridgepursuit;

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
    accepts(frame_payload(bytes.substr(kHeaderBytes, size - kHeaderBytes - 8)));
  return 0;
}
