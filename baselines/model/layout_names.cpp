#include "baselines/model/layout_names.hpp"

#include <algorithm>
#include <cctype>

namespace bench {
namespace {

std::string with_axis_letters(std::string tag, size_t rank, bool is_weight) {
  constexpr std::string_view kSpatial = "dhw";
  if (rank < 2 || rank > 5) return tag;
  std::string letters = (is_weight ? "oi" : "nc") + std::string(kSpatial.substr(5 - rank));
  const auto lower = [](char letter) {
    return static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  };
  // Grouped weights have one more axis in front.
  if (std::ranges::count(tag, static_cast<char>('a' + rank), lower) > 0) letters.insert(0, 1, 'g');
  for (char& letter : tag) {
    const auto axis = static_cast<size_t>(lower(letter) - 'a');
    if (axis < letters.size())
      letter =
          letter == lower(letter) ? letters[axis] : static_cast<char>(std::toupper(letters[axis]));
  }
  return tag;
}

}  // namespace

std::string layout_name(const RowTensor& tensor, bool is_weight) {
  const size_t colon = std::min(tensor.layout.find(':'), tensor.layout.size());
  const std::string tag = tensor.layout.substr(0, colon);
  const std::string type =
      colon < tensor.layout.size() ? " " + tensor.layout.substr(colon + 1) : "";
  const auto rank = static_cast<size_t>(std::ranges::count(tensor.shape, 'x')) + 1;
  if (tag == "plain")
    return (rank == 4 ? with_axis_letters("abcd", rank, is_weight) : "row-major") + type;
  const bool is_tag = tag.find_first_not_of("abcdefABCDEF0123456789") == std::string::npos;
  return is_tag ? with_axis_letters(tag, rank, is_weight) + type : tensor.layout;
}

bool is_weight_input(const Row& row, size_t input) {
  return input == 1 && (row.op == "Convolution" || row.op == "Deconvolution" ||
                        row.op == "FullyConnected" || row.op.starts_with("MUL_MAT"));
}

}  // namespace bench
