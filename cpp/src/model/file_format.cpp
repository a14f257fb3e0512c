#include "model/file_format.hpp"

#include <cstring>

#include "base/require.hpp"
#include "model/file_layout.hpp"
#include "ridgepursuit/options.hpp"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Model files are little-endian."
#endif

namespace ridgepursuit {
namespace {

constexpr std::string_view kMagic = "RIDGEPUR";
constexpr std::size_t kWord = 8;

/// CRC-64/XZ
std::uint64_t checksum(std::string_view bytes) {
  static const auto table = [] {
    std::array<std::uint64_t, 256> entries{};
    for (std::uint64_t byte = 0; byte < entries.size(); ++byte) {
      std::uint64_t crc = byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0xC96C5795D7870F42ULL);
      entries[byte] = crc;
    }
    return entries;
  }();
  std::uint64_t crc = ~0ULL;
  for (const char byte : bytes) crc = table[(crc ^ static_cast<unsigned char>(byte)) & 255U] ^ (crc >> 8U);
  return ~crc;
}

class FileWriter {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  template <class Item, class Transfer>
  void list(const std::vector<Item>& items, const Transfer& transfer) {
    put(count(items));
    for (const Item& item : items) transfer(item);
  }
  template <class Optional, class Transfer>
  void optional(const Optional& item, const Transfer& transfer) {
    put(Index{item ? 1 : 0});
    if (item) transfer(*item);
  }

  template <class Optional, class Transfer>
  void section(const std::string& name, const Optional& item, const Transfer& transfer) {
    if (!item) return;
    put(name);
    transfer(*item);
  }
  void index_or_none(Index index) { put(index + 1); }

  std::string bytes;

 private:
  void put_raw(const void* data, std::size_t size) {
    if (size > 0) bytes.append(static_cast<const char*>(data), size);
  }
  void put(std::uint64_t value) { put_raw(&value, kWord); }
  void put(Index value) { put(static_cast<std::uint64_t>(value)); }
  void put(double value) { put_raw(&value, kWord); }
  template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
  void put(Enum value) {
    put(static_cast<Index>(value));
  }
  template <class Item>
  void put(const std::vector<Item>& items) {
    list(items, [&](const Item& item) { put(item); });
  }
  void put(const std::array<double, 2>& pair) { (*this)(pair[0], pair[1]); }
  void put(const std::string& text) {
    put(count(text));
    bytes += text;
  }
  template <class Derived>
  void put(const Eigen::PlainObjectBase<Derived>& values) {
    (*this)(values.rows(), values.cols());
    put_raw(values.data(), values.size() * sizeof(typename Derived::Scalar));
  }
  void put(const Shape& shape) {
    list(shape.bases(), [&](const BasisPointer& basis) { put(basis->knots()); });
    (*this)(Index{shape.mother().order}, shape.coefficients(), shape.low, shape.high);
  }
};

/// Never allocates more than the bytes that remain could fill.
class FileReader {
 public:
  explicit FileReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  template <class Item, class Transfer>
  void list(std::vector<Item>& items, const Transfer& transfer) {
    for (Index left = bounded(rest_.size()); left > 0; --left) transfer(items.emplace_back());
  }
  template <class Item, class Transfer>
  void optional(std::optional<Item>& item, const Transfer& transfer) {
    if (bounded(1) == 1) transfer(item.emplace());
  }
  template <class Item, class Transfer>
  void optional(std::shared_ptr<const Item>& item, const Transfer& transfer) {
    std::optional<Item> read;
    optional(read, transfer);
    if (read) item = std::make_shared<const Item>(std::move(*read));
  }
  /// Reads the next section if it has this name.
  template <class Item, class Transfer>
  void section(const std::string& name, std::shared_ptr<const Item>& item, const Transfer& transfer) {
    if (at_end()) return;
    FileReader ahead = *this;
    std::string found;
    ahead(found);
    if (found != name) return;
    *this = ahead;
    Item read;
    transfer(read);
    item = std::make_shared<const Item>(std::move(read));
  }
  void index_or_none(Index& index) {
    get(index);
    --index;
  }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    require(size <= rest_.size(), "the model is damaged: it declares more than it holds");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  Index bounded(std::uint64_t most) {
    std::uint64_t value = 0;
    get(value);
    require(value <= most, "the model is damaged: it declares an impossible size");
    return static_cast<Index>(value);
  }
  void get(std::uint64_t& value) { std::memcpy(&value, take(kWord).data(), kWord); }
  void get(Index& value) { value = bounded(std::numeric_limits<Index>::max()); }
  void get(double& value) { std::memcpy(&value, take(kWord).data(), kWord); }
  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(bounded(static_cast<std::uint64_t>(last)));
  }
  void get(Link& link) { link = up_to(Link::softmax); }
  void get(Metric& metric) { metric = up_to(Metric::squared); }
  void get(ColumnKind& kind) { kind = up_to(ColumnKind::unused); }
  void get(InputKind& kind) { kind = up_to(InputKind::effect); }
  template <class Item>
  void get(std::vector<Item>& items) {
    list(items, [&](Item& item) { get(item); });
  }
  void get(std::array<double, 2>& pair) { (*this)(pair[0], pair[1]); }
  void get(std::string& text) { text = take(bounded(rest_.size())); }
  template <class Derived>
  void get(Eigen::PlainObjectBase<Derived>& values) {
    const Index rows = bounded(std::numeric_limits<int>::max());
    const Index cols = bounded(rows > 0 ? rest_.size() / rows : std::numeric_limits<int>::max());
    require((Derived::ColsAtCompileTime == Eigen::Dynamic || cols == Derived::ColsAtCompileTime) &&
                (Derived::RowsAtCompileTime == Eigen::Dynamic || rows == Derived::RowsAtCompileTime),
            "the model is damaged: an array has the wrong shape");
    const std::string_view raw = take(rows * cols * sizeof(typename Derived::Scalar));
    values.resize(rows, cols);
    if (!raw.empty()) std::memcpy(values.data(), raw.data(), raw.size());
  }
  void get(Shape& shape) {
    std::vector<BasisPointer> bases;
    Index size = 1;
    for (Index left = bounded(2); left > 0; --left) {
      Vector knots;
      get(knots);
      require(SplineBasis::accepts(knots), "the model is damaged: bad knots");
      size *= bases.emplace_back(std::make_shared<const SplineBasis>(std::move(knots)))->size();
    }
    const Mother mother{static_cast<int>(bounded(kMaxRidgeletOrder))};
    Vector c;
    get(c);
    require(c.size() == (bases.empty() ? 2 : size) && c.allFinite(),
            "the model is damaged: bad coefficients");
    shape = bases.empty() ? Shape(mother, c[0], c[1]) : Shape(std::move(bases), std::move(c));
    (*this)(shape.low, shape.high);
  }

  std::string_view rest_;
};

}  // namespace

std::string frame_payload(std::string_view payload, std::uint64_t version) {
  FileWriter file{std::string(kMagic)};
  file(version, count(payload));
  file.bytes += payload;
  file(checksum(file.bytes));
  return std::move(file.bytes);
}

std::uint64_t checked_version(std::string_view header, std::uint64_t size) {
  require(header.substr(0, kWord) == kMagic, "this is not a ridgepursuit model");
  require(header.size() >= kHeaderBytes, "the model is cut short");
  std::uint64_t version = 0;
  Index payload = 0;
  FileReader file(header.substr(kWord));
  file(version);
  require(version >= 1 && version <= kFormatVersion,
          "the model has format version " + std::to_string(version) + ", and this release reads up to " +
              std::to_string(kFormatVersion) + ": it is from a newer ridgepursuit, or damaged");
  file(payload);
  const std::uint64_t declared = kHeaderBytes + static_cast<std::uint64_t>(payload) + kWord;
  require(size >= declared, "the model is cut short, or its header is damaged");
  require(size == declared, "the model is damaged: it is longer than it declares");
  return version;
}

std::string Model::to_bytes() const {
  FileWriter file;
  transfer_model(file, *data_);
  return frame_payload(file.bytes);
}

Model Model::from_bytes(std::string_view bytes) {
  const DefaultFloatingPoint floating_point;
  const std::uint64_t version = checked_version(bytes, bytes.size());
  const std::string_view body = bytes.substr(0, bytes.size() - kWord);
  std::uint64_t stored = 0;
  FileReader(bytes.substr(body.size()))(stored);
  require(stored == checksum(body), "the model is damaged: its checksum does not match");
  FileReader file(body.substr(kHeaderBytes));
  Ensemble data;
  transfer_model(file, data);
  require(
      file.at_end(),
      "the model has a part that this release does not know: it is from a newer ridgepursuit, or damaged");
  require((data.schema != nullptr) == (version > 1),
          "the model is damaged: its parts do not match its version");
  check_model(data);
  if (data.is_kriged()) {
    Kriging indexed = *data.kriging;
    const Execution alone{1, {}};
    indexed.build_indexes(Runner(alone));
    data.kriging = std::make_shared<const Kriging>(std::move(indexed));
  }
  return seal(std::move(data));
}

}  // namespace ridgepursuit
