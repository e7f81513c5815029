cmake_minimum_required(VERSION 3.22)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel")
endif()
# Time is spent in the kernel libraries, so -O3 would only make the build slower.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of an optimised build")

set(BENCH_VERSION "" CACHE STRING "Such as 1.2.0; by default from this checkout's tag")
include(ci/packaging/version.cmake)
bench_version(${CMAKE_CURRENT_SOURCE_DIR} "${BENCH_VERSION}" whole_version)
string(REGEX MATCH "^[0-9.]*[0-9]" release_number ${whole_version})
project(bench VERSION ${release_number} LANGUAGES C CXX)

find_program(BENCH_CCACHE ccache)
if(BENCH_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache takes precompiled headers only with these settings.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${BENCH_CCACHE})
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

option(BENCH_STRICT "Treat warnings, and missing optional packages, as errors" OFF)
option(BENCH_TESTS "Build the tests and the benchmarks of bench itself" ON)
option(BENCH_FUZZ "Build everything with sanitizers, and the libFuzzer targets (needs Clang)" OFF)

set(BENCH_SOURCE_URL "" CACHE STRING "Where the workflows of `bench init` fetch bench; by default this checkout's origin")
set(BENCH_SOURCE_COMMIT "" CACHE STRING "The commit that they pin; by default this checkout's")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(dnnl REQUIRED)
if(dnnl_VERSION VERSION_LESS 2.6)
  message(FATAL_ERROR "bench needs oneDNN 2.6 or later, and '${dnnl_DIR}' has ${dnnl_VERSION}. Run "
    "`BENCH_CONDA=1 ci/build`, which takes the libraries from conda-forge, or name a newer oneDNN with -Ddnnl_DIR.")
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(LibArchive REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
find_package(pugixml REQUIRED)

# A part whose packages are absent is left out, except in a strict build.
function(bench_leave_out part remedy)
  if(BENCH_STRICT)
    message(FATAL_ERROR "${part} cannot be built: install ${remedy}")
  endif()
  message(NOTICE "bench: leaving out ${part}; install ${remedy} to have it")
endfunction()

if(BENCH_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(bench_common INTERFACE)
target_include_directories(bench_common INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_common INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(bench_common INTERFACE
  -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${BENCH_STRICT}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It mistakes a lookup by a temporary key for a dangling reference, and a vector's growth for an overflow.
  target_compile_options(bench_common INTERFACE -Wno-dangling-reference -Wno-array-bounds)
endif()

# Most of a file's compile time goes to library headers and their templates, so each folder's files are
# compiled as one unit. Their private names must therefore differ within a folder.
function(bench_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# One library per folder, of the sources below it. ci/check-includes holds the layering.
function(bench_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${folder}/(${arg_EXCEPT})")
  endif()
  get_filename_component(name ${folder} NAME)
  add_library(bench_${name} STATIC ${sources})
  target_link_libraries(bench_${name} PRIVATE $<BUILD_INTERFACE:bench_common> ${arg_USES})
  bench_compile_by_folder(bench_${name})
endfunction()

# Compiles files into a library, as the table by name that `header` declares.
function(bench_embed target header function pattern)
  cmake_path(GET header STEM table)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(path IN LISTS files)
    cmake_path(GET path FILENAME name)
    file(READ ${path} content)
    string(APPEND entries "{\"${name}\", R\"file(${content})file\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${table}.cpp @ONLY CONTENT
    "#include \"@header@\"\nstd::map<std::string, std::string> @function@() {\nreturn {@entries@};\n}\n")
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${table}.cpp)
endfunction()

bench_library(base USES fmt::fmt LibArchive::LibArchive Iconv::Iconv OpenSSL::Crypto)
bench_library(ops EXCEPT "onednn/|eigen/variant/" USES bench_base $<BUILD_INTERFACE:Eigen3::Eigen> OpenMP::OpenMP_CXX)
include(ops/eigen/variants.cmake)
bench_library(ops/onednn USES bench_ops DNNL::dnnl OpenMP::OpenMP_CXX)
# A oneDNN from conda-forge needs the newer C++ runtime beside it. The loader finds that; the linker must be told.
get_target_property(dnnl_library DNNL::dnnl LOCATION)
cmake_path(REPLACE_FILENAME dnnl_library libstdc++.so OUTPUT_VARIABLE dnnl_runtime)
if(EXISTS ${dnnl_runtime})
  target_link_libraries(bench_onednn PRIVATE ${dnnl_runtime})
endif()
bench_library(networks EXCEPT "import/onnx/file" USES bench_ops)
bench_library(baselines USES bench_base $<BUILD_INTERFACE:Boost::headers>)
bench_library(reports/standalone)
bench_library(reports EXCEPT standalone/ USES bench_standalone bench_baselines pugixml::pugixml PkgConfig::utf8proc)
bench_embed(bench_reports reports/html/assets.hpp bench::html::assets reports/html/assets/*)
bench_library(harness/traces USES bench_networks bench_reports PkgConfig::utf8proc)
target_compile_options(bench_traces PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
# In one large unit, GCC runs out of its budget for inlining before it reaches the reader's inner loops.
set_source_files_properties(harness/traces/scanner.cpp harness/traces/event.cpp harness/traces/document.cpp
  harness/traces/collector.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
bench_library(harness EXCEPT "traces/|runtimes/llama_cpp/adapter/|cli/main|api/(profiler|event_log|serving)" USES bench_traces bench_onednn
  PkgConfig::libdw pugixml::pugixml Boost::program_options benchmark::benchmark OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS} rt)
bench_embed(bench_harness harness/runtimes/programs/python_package.hpp bench::python_package
  harness/api/python/bench_worker/*.py)
bench_embed(bench_harness harness/runtimes/llama_cpp/adapter_source.hpp bench::llama::adapter_source
  harness/runtimes/llama_cpp/adapter/*)
bench_embed(bench_harness harness/automation/workflow_templates.hpp bench::workflow_templates ci/workflows/*)
bench_embed(bench_harness harness/cli/man_page_frame.hpp bench::man_page_frame ci/packaging/bench.1.in)
add_custom_target(bench_source_origin BYPRODUCTS source_origin.cpp VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${PROJECT_BINARY_DIR}/source_origin.cpp
    -DURL=${BENCH_SOURCE_URL} -DCOMMIT=${BENCH_SOURCE_COMMIT} -DVERSION=${BENCH_VERSION}
    -P ${PROJECT_SOURCE_DIR}/ci/packaging/source_origin.cmake)
add_dependencies(bench_harness bench_source_origin)
target_sources(bench_harness PRIVATE ${PROJECT_BINARY_DIR}/source_origin.cpp)

# Apart from the rest, so that a program that profiles itself needs only the standard library.
add_library(bench_profiler STATIC harness/api/profiler.cpp harness/api/event_log.cpp harness/api/serving.cpp)
bench_compile_by_folder(bench_profiler)
target_link_libraries(bench_profiler PRIVATE bench_standalone Threads::Threads $<BUILD_INTERFACE:bench_common>)

find_package(Protobuf QUIET)
find_library(BENCH_ONNX_PROTO onnx_proto)
find_path(BENCH_ONNX_INCLUDE onnx/onnx_pb.h)
if(Protobuf_FOUND AND BENCH_ONNX_PROTO AND BENCH_ONNX_INCLUDE)
  set(BENCH_HAS_ONNX ON)
  target_sources(bench_networks PRIVATE networks/import/onnx/file.cpp)
  target_include_directories(bench_networks SYSTEM PRIVATE ${BENCH_ONNX_INCLUDE})
  target_link_libraries(bench_networks PRIVATE ${BENCH_ONNX_PROTO} protobuf::libprotobuf)
  set_source_files_properties(networks/import/onnx/file.cpp PROPERTIES
    COMPILE_DEFINITIONS "ONNX_ML=1;ONNX_NAMESPACE=onnx")
else()
  bench_leave_out("the ONNX importer" "libonnx-dev and libprotobuf-dev")
  target_sources(bench_networks PRIVATE networks/import/onnx/file_absent.cpp)
endif()

# The fuzzers are guided by the code that reads files. In the kernels, that would only cost time.
if(BENCH_FUZZ)
  foreach(folder base ops networks baselines traces harness)
    target_compile_options(bench_${folder} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  target_link_options(bench_common INTERFACE -fsanitize=fuzzer-no-link)
endif()

# This code runs outside what is timed, and more optimisation would only make the build slower.
foreach(folder baselines standalone reports harness networks)
  target_compile_options(bench_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
foreach(folder baselines harness networks)
  target_precompile_headers(bench_${folder} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional> <map>
    <random> <set> <span> <variant> <fmt/ranges.h> <nlohmann/json.hpp>)
endforeach()

# The inner loops that are ours: over every weight at each start of a worker.
set_source_files_properties(networks/seeding.cpp networks/rewrites/fusion.cpp harness/engine/inspection.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3>" SKIP_PRECOMPILE_HEADERS ON)

# Results record the flags. Those that only name this machine's folders would be false differences.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(REGEX REPLACE "(-isystem |-I|-f[a-z]+-prefix-map=)[^ ]+|[\"\\]" "" build_flags
  "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
string(REGEX REPLACE " +" " " build_flags "${build_flags}")
string(STRIP "${build_flags}" build_flags)
set_source_files_properties(harness/system/program.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "BENCH_BUILD_FLAGS=\"${build_flags}\";BENCH_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

add_executable(bench harness/cli/main.cpp)
target_link_libraries(bench PRIVATE bench_harness bench_common)
target_link_options(bench PRIVATE LINKER:--build-id)
# Whoever builds the program can then install everything.
add_dependencies(bench bench_profiler)

include(ci/packaging/install.cmake)

if(BENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
