#include "harness/runtimes/models/tensor_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "harness/runtimes/models/elements.hpp"
#include "harness/runtimes/models/wire.hpp"

namespace bench::models {
namespace {

constexpr std::string_view kNumpyMark = "\x93NUMPY";

std::vector<double> values_in(std::string_view bytes, const ElementType* type) {
  if (type == nullptr || type->load == nullptr) fail("its elements are no plain numbers");
  std::vector<double> values(bytes.size() / (type->bits / 8));
  for (size_t at = 0; at < values.size(); ++at) values[at] = type->load(bytes.data(), at);
  return values;
}

// The text between two marks, after a key of the header's dictionary.
std::string_view header_entry(std::string_view header, std::string_view key, char open,
                              char close) {
  const size_t start = header.find(open, header.find(':', header.find(key)));
  if (start == std::string_view::npos) fail("its header has no {}", key);
  return header.substr(start + 1, header.find(close, start + 1) - start - 1);
}

// Fortran's order has the first axis change fastest.
std::vector<double> in_row_major(const TensorValues& tensor) {
  std::vector<double> values(tensor.values.size());
  for (size_t from = 0; from < values.size(); ++from) {
    size_t to = 0;
    size_t rest = from;
    for (const int64_t extent : tensor.shape) {
      to = (to * static_cast<size_t>(extent)) + (rest % static_cast<size_t>(extent));
      rest /= static_cast<size_t>(extent);
    }
    values[to] = tensor.values[from];
  }
  return values;
}

void require_whole(const TensorValues& tensor) {
  double count = 1;
  for (const int64_t extent : tensor.shape)
    count *= static_cast<double>(std::max<int64_t>(extent, 0));
  if (count != static_cast<double>(tensor.values.size()))
    fail("it holds {} values for the shape {}", tensor.values.size(), shape_text(tensor.shape));
}

TensorValues read_numpy(std::string_view bytes) {
  const size_t end = bytes.find('\n', bytes.find('}'));
  if (end == std::string_view::npos) fail("its header is cut short");
  const std::string_view header = bytes.substr(0, end);
  const std::string_view code = header_entry(header, "'descr'", '\'', '\'');
  if (code.empty() || code[0] == '>') fail("its numbers are big-endian");
  TensorValues tensor{{}, values_in(bytes.substr(end + 1), numpy_element_type(code.substr(1)))};
  for (const std::string& extent : split(header_entry(header, "'shape'", '(', ')'), ',')) {
    if (!extent.empty())
      tensor.shape.push_back(parse_integer("input: an extent", extent, 0, INT32_MAX));
  }
  require_whole(tensor);
  if (header.find("'fortran_order': True") != std::string_view::npos)
    tensor.values = in_row_major(tensor);
  return tensor;
}

TensorValues read_tensor_proto(std::string_view bytes) {
  constexpr int kFloat = 1;
  constexpr int kDouble = 11;
  const std::vector<Field> fields = fields_of(bytes);
  const std::vector<int64_t> types = integers_in(fields, 2);
  const ElementType* type = element_type(types.empty() ? 0 : static_cast<int>(types[0]));
  if (type == nullptr || type->load == nullptr) fail("it is no tensor of plain numbers");
  TensorValues tensor{integers_in(fields, 1)};
  // raw_data, float_data and double_data; then int32_data, int64_data and uint64_data.
  for (const Field& field : fields) {
    if (field.number != 9 && field.number != 4 && field.number != 10) continue;
    const int stored = field.number == 4 ? kFloat : kDouble;
    std::ranges::copy(values_in(field.bytes, field.number == 9 ? type : element_type(stored)),
                      std::back_inserter(tensor.values));
  }
  for (const uint64_t number : {5U, 7U, 11U}) {
    for (const int64_t value : integers_in(fields, number)) {
      // A 16-bit float is kept as its bits.
      const auto bits = static_cast<uint16_t>(value);
      tensor.values.push_back(type->kind == ElementType::Kind::real && type->bits == 16
                                  ? type->load(&bits, 0)
                                  : static_cast<double>(value));
    }
  }
  require_whole(tensor);
  return tensor;
}

}  // namespace

TensorValues read_tensor_values(const Path& path) {
  const MappedFile file(path);
  try {
    return file.bytes().starts_with(kNumpyMark) ? read_numpy(file.bytes())
                                                : read_tensor_proto(file.bytes());
  } catch (const Error& error) {
    fail("cannot use '{}' as an input: {}. Save one array with numpy.save, or an ONNX TensorProto.",
         path.string(), as_clause(error));
  }
}

}  // namespace bench::models
