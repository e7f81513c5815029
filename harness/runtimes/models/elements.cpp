#include "harness/runtimes/models/elements.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace bench::models {
namespace {

using ElementKind = ElementType::Kind;

template <typename T>
double load_as(const void* elements, size_t at) {
  T value{};
  std::memcpy(&value, static_cast<const char*>(elements) + (at * sizeof value), sizeof value);
  return static_cast<double>(value);
}

template <typename T>
void store_as(void* elements, size_t at, double value) {
  if constexpr (std::is_integral_v<T>) {
    // The greatest 64-bit integers round up to a double that no longer fits.
    constexpr auto kMost = static_cast<double>(std::numeric_limits<T>::max());
    value = std::isnan(value)
                ? 0
                : std::clamp(value, static_cast<double>(std::numeric_limits<T>::min()),
                             sizeof(T) < 8 ? kMost : kMost * (1 - 1e-15));
  }
  static_cast<T*>(elements)[at] = static_cast<T>(value);
}

template <typename T>
constexpr ElementType plain_type(int number, std::string_view name, std::string_view numpy_code) {
  return {
      number,        name,       std::is_integral_v<T> ? ElementKind::integer : ElementKind::real,
      8 * sizeof(T), numpy_code, load_as<T>,
      store_as<T>};
}

double load_half(const void* elements, size_t at) {
  const auto bits = static_cast<int>(load_as<uint16_t>(elements, at));
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  if (exponent == 31 && fraction != 0) return NAN;
  const double size =
      exponent == 31 ? INFINITY
                     : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >= 0x8000 ? -size : size;
}

void store_half(void* elements, size_t at, double value) {
  const double size = std::isnan(value) ? 0 : std::min(std::abs(value), 65504.0);
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  store_as<uint16_t>(elements, at,
                     ((exponent + 14) << 10) + std::round(std::ldexp(size, 10 - exponent)) +
                         (value < 0 ? 0x8000 : 0));
}

double load_bfloat(const void* elements, size_t at) {
  return std::bit_cast<float>(static_cast<uint32_t>(load_as<uint16_t>(elements, at)) << 16);
}

void store_bfloat(void* elements, size_t at, double value) {
  store_as<uint16_t>(elements, at, std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16);
}

void store_boolean(void* elements, size_t at, double value) {
  store_as<uint8_t>(elements, at, value != 0 ? 1 : 0);
}

constexpr std::array<ElementType, 24> kElementTypes = {{
    plain_type<float>(1, "float", "f4"),
    plain_type<uint8_t>(2, "uint8", "u1"),
    plain_type<int8_t>(3, "int8", "i1"),
    plain_type<uint16_t>(4, "uint16", "u2"),
    plain_type<int16_t>(5, "int16", "i2"),
    plain_type<int32_t>(6, "int32", "i4"),
    plain_type<int64_t>(7, "int64", "i8"),
    {8, "string", ElementKind::text, 0},
    {9, "bool", ElementKind::boolean, 8, "b1", load_as<uint8_t>, store_boolean},
    {10, "float16", ElementKind::real, 16, "f2", load_half, store_half},
    plain_type<double>(11, "double", "f8"),
    plain_type<uint32_t>(12, "uint32", "u4"),
    plain_type<uint64_t>(13, "uint64", "u8"),
    {14, "complex64", ElementKind::other, 64},
    {15, "complex128", ElementKind::other, 128},
    {16, "bfloat16", ElementKind::real, 16, "", load_bfloat, store_bfloat},
    {17, "float8e4m3fn", ElementKind::other, 8},
    {18, "float8e4m3fnuz", ElementKind::other, 8},
    {19, "float8e5m2", ElementKind::other, 8},
    {20, "float8e5m2fnuz", ElementKind::other, 8},
    {21, "uint4", ElementKind::other, 4},
    {22, "int4", ElementKind::other, 4},
    {23, "float4e2m1", ElementKind::other, 4},
    {24, "float8e8m0", ElementKind::other, 8},
}};

}  // namespace

const ElementType* element_type(int number) {
  const auto* const found = std::ranges::find(kElementTypes, number, &ElementType::number);
  return found == kElementTypes.end() ? nullptr : found;
}

const ElementType* numpy_element_type(std::string_view code) {
  const auto* const found = std::ranges::find(kElementTypes, code, &ElementType::numpy_code);
  return code.empty() || found == kElementTypes.end() ? nullptr : found;
}

}  // namespace bench::models
