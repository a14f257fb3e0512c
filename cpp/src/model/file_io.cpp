#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "model/file_format.hpp"

namespace ridgepursuit {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

void succeed(bool ok, const std::string& path) {
  if (!ok) throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(), path);
}

}  // namespace

void Model::save(const std::string& path) const {
  const std::string bytes = to_bytes();
  // A link is followed, so that it still points at the model afterwards.
  const fs::path target = fs::weakly_canonical(path);
  const fs::path draft = target.parent_path() / (".ridgepursuit-" + std::to_string(std::random_device()()));
  const File file(std::fopen(draft.c_str(), "wbx"), std::fclose);
  succeed(file != nullptr, path);
  try {
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    succeed(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0,
            path);
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

Model Model::load(const std::string& path) {
  const std::uintmax_t size = fs::file_size(path);
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  succeed(file != nullptr, path);
  // The header comes first, so that a large file of another kind is never read.
  std::string bytes(kHeaderBytes, '\0');
  bytes.resize(std::fread(bytes.data(), 1, kHeaderBytes, file.get()));
  require_declared_size(bytes, size);
  bytes.resize(size);
  succeed(std::fread(&bytes[kHeaderBytes], 1, size - kHeaderBytes, file.get()) == size - kHeaderBytes, path);
  return from_bytes(bytes);
}

}  // namespace ridgepursuit
