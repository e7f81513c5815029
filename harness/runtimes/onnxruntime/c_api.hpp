#pragma once

#include <cstddef>
#include <cstdint>

// The entries of ONNX Runtime's C API that bench calls, so that building needs no ONNX Runtime. Its
// table of functions only ever grows at its end, so each is known by its place there.
// tests/onnxruntime/api_check.cpp holds this file to the real header.

struct OrtAllocator;
struct OrtEnv;
struct OrtRunOptions;
struct OrtSession;
struct OrtSessionOptions;
struct OrtStatus;
struct OrtTensorTypeAndShapeInfo;
struct OrtTypeInfo;
struct OrtValue;

// Its enumerations are passed as int. The check puts the real ones in their place.
#define BENCH_ORT_ENUM(name) int

// clang-format off
#define BENCH_ORT_ENTRIES(ENTRY) \
  ENTRY(2, GetErrorMessage, const char*(const OrtStatus*)) \
  ENTRY(3, CreateEnv, OrtStatus*(BENCH_ORT_ENUM(OrtLoggingLevel), const char*, OrtEnv**)) \
  ENTRY(6, DisableTelemetryEvents, OrtStatus*(const OrtEnv*)) \
  ENTRY(7, CreateSession, OrtStatus*(const OrtEnv*, const char*, const OrtSessionOptions*, OrtSession**)) \
  ENTRY(9, Run, OrtStatus*(OrtSession*, const OrtRunOptions*, const char* const*, const OrtValue* const*, size_t, \
                           const char* const*, size_t, OrtValue**)) \
  ENTRY(10, CreateSessionOptions, OrtStatus*(OrtSessionOptions**)) \
  ENTRY(11, SetOptimizedModelFilePath, OrtStatus*(OrtSessionOptions*, const char*)) \
  ENTRY(13, SetSessionExecutionMode, OrtStatus*(OrtSessionOptions*, BENCH_ORT_ENUM(ExecutionMode))) \
  ENTRY(14, EnableProfiling, OrtStatus*(OrtSessionOptions*, const char*)) \
  ENTRY(17, DisableMemPattern, OrtStatus*(OrtSessionOptions*)) \
  ENTRY(19, DisableCpuMemArena, OrtStatus*(OrtSessionOptions*)) \
  ENTRY(23, SetSessionGraphOptimizationLevel, OrtStatus*(OrtSessionOptions*, BENCH_ORT_ENUM(GraphOptimizationLevel))) \
  ENTRY(24, SetIntraOpNumThreads, OrtStatus*(OrtSessionOptions*, int)) \
  ENTRY(25, SetInterOpNumThreads, OrtStatus*(OrtSessionOptions*, int)) \
  ENTRY(30, SessionGetInputCount, OrtStatus*(const OrtSession*, size_t*)) \
  ENTRY(31, SessionGetOutputCount, OrtStatus*(const OrtSession*, size_t*)) \
  ENTRY(33, SessionGetInputTypeInfo, OrtStatus*(const OrtSession*, size_t, OrtTypeInfo**)) \
  ENTRY(36, SessionGetInputName, OrtStatus*(const OrtSession*, size_t, OrtAllocator*, char**)) \
  ENTRY(37, SessionGetOutputName, OrtStatus*(const OrtSession*, size_t, OrtAllocator*, char**)) \
  ENTRY(48, CreateTensorAsOrtValue, OrtStatus*(OrtAllocator*, const int64_t*, size_t, \
                                               BENCH_ORT_ENUM(ONNXTensorElementDataType), OrtValue**)) \
  ENTRY(50, IsTensor, OrtStatus*(const OrtValue*, int*)) \
  ENTRY(51, GetTensorMutableData, OrtStatus*(OrtValue*, void**)) \
  ENTRY(52, FillStringTensor, OrtStatus*(OrtValue*, const char* const*, size_t)) \
  ENTRY(55, CastTypeInfoToTensorInfo, OrtStatus*(const OrtTypeInfo*, const OrtTensorTypeAndShapeInfo**)) \
  ENTRY(60, GetTensorElementType, OrtStatus*(const OrtTensorTypeAndShapeInfo*, BENCH_ORT_ENUM(ONNXTensorElementDataType)*)) \
  ENTRY(61, GetDimensionsCount, OrtStatus*(const OrtTensorTypeAndShapeInfo*, size_t*)) \
  ENTRY(62, GetDimensions, OrtStatus*(const OrtTensorTypeAndShapeInfo*, int64_t*, size_t)) \
  ENTRY(63, GetSymbolicDimensions, OrtStatus*(const OrtTensorTypeAndShapeInfo*, const char**, size_t)) \
  ENTRY(65, GetTensorTypeAndShape, OrtStatus*(const OrtValue*, OrtTensorTypeAndShapeInfo**)) \
  ENTRY(76, AllocatorFree, OrtStatus*(OrtAllocator*, void*)) \
  ENTRY(78, GetAllocatorWithDefaultOptions, OrtStatus*(OrtAllocator**)) \
  ENTRY(93, ReleaseStatus, void(OrtStatus*)) \
  ENTRY(95, ReleaseSession, void(OrtSession*)) \
  ENTRY(96, ReleaseValue, void(OrtValue*)) \
  ENTRY(98, ReleaseTypeInfo, void(OrtTypeInfo*)) \
  ENTRY(99, ReleaseTensorTypeAndShapeInfo, void(OrtTensorTypeAndShapeInfo*)) \
  ENTRY(100, ReleaseSessionOptions, void(OrtSessionOptions*)) \
  ENTRY(110, SessionEndProfiling, OrtStatus*(OrtSession*, OrtAllocator*, char**)) \
  ENTRY(130, AddSessionConfigEntry, OrtStatus*(OrtSessionOptions*, const char*, const char*)) \
  ENTRY(192, HasValue, OrtStatus*(const OrtValue*, int*)) \
  ENTRY(216, SessionOptionsAppendExecutionProvider, OrtStatus*(OrtSessionOptions*, const char*, const char* const*, \
                                                               const char* const*, size_t)) \
  ENTRY(228, RegisterCustomOpsLibrary_V2, OrtStatus*(OrtSessionOptions*, const char*))
// clang-format on

namespace bench::ort {

// That of release 1.16.
inline constexpr uint32_t kApiVersion = 16;

// What OrtGetApiBase() returns.
struct ApiBase {
  void* const* (*get_api)(uint32_t version);
  const char* (*get_version)();
};

// Values of its enumerations.
inline constexpr int kLogOnlyFatal = 4;
inline constexpr int kParallelExecution = 1;
inline constexpr int kOptimiseNothing = 0;
inline constexpr int kOptimiseBasic = 1;
inline constexpr int kOptimiseExtended = 2;
inline constexpr int kOptimiseAll = 99;

template <typename Function>
using Entry = Function*;

struct Api {
  void* const* table;
#define BENCH_ORT_MEMBER(place, name, ...) \
  Entry<__VA_ARGS__> name = reinterpret_cast<Entry<__VA_ARGS__>>(table[place]);
  BENCH_ORT_ENTRIES(BENCH_ORT_MEMBER)
#undef BENCH_ORT_MEMBER
};

}  // namespace bench::ort
