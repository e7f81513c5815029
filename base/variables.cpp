#include "base/variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "base/parsing.hpp"

namespace bench {
namespace {

// Each list holds exact names, between spaces. A prefix would take in TORCH_HUB_TOKEN or
// GITHUB_PAT.

// Settings whose values are always flags or small numbers need no entry.
constexpr std::string_view kKnownSettings =
    " OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES OMP_SCHEDULE OMP_WAIT_POLICY OMP_STACKSIZE"
    " OMP_ALLOCATOR OMP_DISPLAY_ENV GOMP_CPU_AFFINITY GOMP_SPINCOUNT GOMP_STACKSIZE KMP_AFFINITY"
    " KMP_BLOCKTIME KMP_HW_SUBSET KMP_LIBRARY KMP_STACKSIZE KMP_TOPOLOGY_METHOD"
    " ONEDNN_MAX_CPU_ISA ONEDNN_CPU_ISA_HINTS ONEDNN_DEFAULT_FPMATH_MODE ONEDNN_VERBOSE"
    " DNNL_MAX_CPU_ISA DNNL_CPU_ISA_HINTS DNNL_DEFAULT_FPMATH_MODE DNNL_VERBOSE MKLDNN_VERBOSE"
    " MKL_CBWR MKL_DOMAIN_NUM_THREADS MKL_ENABLE_INSTRUCTIONS MKL_INTERFACE_LAYER"
    " MKL_THREADING_LAYER OPENBLAS_CORETYPE ATEN_CPU_CAPABILITY TORCH_LOGS TORCH_CPP_LOG_LEVEL"
    " TORCH_CUDA_ARCH_LIST TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS PYTORCH_ALLOC_CONF"
    " PYTORCH_CUDA_ALLOC_CONF XLA_FLAGS CUDA_VISIBLE_DEVICES BENCH_EIGEN_ISA GLIBC_TUNABLES"
    " MALLOC_CONF MALLOC_MMAP_THRESHOLD_ MALLOC_TRIM_THRESHOLD_ MALLOC_TOP_PAD_ MALLOC_MMAP_MAX_"
    " TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD PYTHONMALLOC"
    " PYTHONPATH LD_PRELOAD LD_LIBRARY_PATH BENCH_STORE BENCH_RUNTIME BENCH_OPENVINO"
    " BENCH_LLAMA_CPP ";

constexpr std::string_view kStandardVariables =
    " _ HOME HOSTNAME LANG LANGUAGE LC_ALL LOGNAME LS_COLORS OLDPWD PATH PWD SHELL SHLVL TERM"
    " TMPDIR TZ USER EDITOR PAGER XDG_CACHE_HOME"
    " CC CXX CFLAGS CPPFLAGS CXXFLAGS LDFLAGS MAKEFLAGS CMAKE_BUILD_TYPE CMAKE_GENERATOR"
    " CMAKE_PREFIX_PATH CONDA_DEFAULT_ENV VIRTUAL_ENV_PROMPT"
    " BENCH BENCH_BUILD BENCH_SETUP BENCH_RUN_ID BENCH_TRACE BENCH_WORKER_SOCKET"
    " GITHUB_ACTION GITHUB_BASE_REF GITHUB_EVENT_NAME GITHUB_HEAD_REF GITHUB_JOB GITHUB_REF"
    " GITHUB_REF_NAME GITHUB_REF_TYPE GITHUB_REPOSITORY GITHUB_REPOSITORY_OWNER GITHUB_RUN_ID"
    " GITHUB_SERVER_URL GITHUB_SHA GITHUB_WORKFLOW GITHUB_WORKFLOW_SHA RUNNER_ARCH RUNNER_OS"
    " CI_COMMIT_BEFORE_SHA CI_COMMIT_BRANCH CI_COMMIT_REF_NAME CI_COMMIT_REF_SLUG CI_COMMIT_SHA"
    " CI_COMMIT_SHORT_SHA CI_DEFAULT_BRANCH CI_JOB_NAME CI_JOB_NAME_SLUG CI_JOB_STAGE CI_JOB_STATUS"
    " CI_MERGE_REQUEST_DIFF_BASE_SHA CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"
    " CI_MERGE_REQUEST_TARGET_BRANCH_NAME CI_MERGE_REQUEST_TARGET_BRANCH_SHA CI_PIPELINE_ID"
    " CI_PIPELINE_SOURCE CI_PROJECT_NAME CI_PROJECT_NAMESPACE CI_PROJECT_PATH"
    " CI_COMMIT_DESCRIPTION CI_COMMIT_MESSAGE CI_COMMIT_TITLE CI_MERGE_REQUEST_DESCRIPTION"
    " CI_MERGE_REQUEST_TITLE CI_PROJECT_DESCRIPTION"
    " CI_PROJECT_ROOT_NAMESPACE CI_PROJECT_TITLE SLURM_JOB_NAME SLURM_JOB_PARTITION ";

constexpr std::string_view kFlagWords =
    " TRUE FALSE YES NO Y N ON OFF NONE AUTO DEFAULT ALL CPU GPU CUDA DEBUG INFO WARNING ERROR"
    " F32 F16 FP32 FP16 BF16 INT8 FLOAT32 FLOAT16 BFLOAT16 ";

bool is_listed(std::string_view list, std::string_view word) {
  return word.find(' ') == std::string_view::npos &&
         list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

bool is_small_number(std::string_view value) {
  constexpr ptrdiff_t kMostDigits = 5;
  if (value.find_first_not_of("0123456789.,+-E") != std::string_view::npos) return false;
  const size_t first = value.find_first_of("123456789");
  if (first == std::string_view::npos) return true;
  return std::ranges::count_if(value.substr(first, value.find_last_of("123456789E") + 1 - first),
                               [](unsigned char each) { return std::isalnum(each) != 0; }) <=
         kMostDigits;
}

}  // namespace

Strings process_variables() {
  Strings variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

bool is_plain_value(std::string_view value) {
  const std::string upper = in_upper_case(value);
  return is_small_number(upper) || is_listed(kFlagWords, upper);
}

bool is_ordinary_word(std::string_view value) {
  constexpr size_t kLongest = 10;
  const std::string_view letters = value.substr(0, value.find_last_not_of("0123456789") + 1);
  const auto lie_in = [](std::string_view text, char first, char last) {
    return std::ranges::all_of(text, [&](char each) { return each >= first && each <= last; });
  };
  return !letters.empty() && value.size() <= kLongest && value.size() - letters.size() <= 2 &&
         lie_in(in_upper_case(letters), 'A', 'Z') &&
         (lie_in(letters.substr(1), 'a', 'z') || lie_in(letters, 'A', 'Z'));
}

bool is_credential_name(std::string_view name) {
  const std::string upper = "_" + variable_name_for(name);
  const auto holds = [&](const char* part) { return upper.find(part) != std::string::npos; };
  const auto ends_so = [&](const char* ending) { return upper.ends_with(ending); };
  return std::ranges::any_of(std::array{"PASSW", "PASSPHRASE", "SECRET", "CREDENTIAL"}, holds) ||
         std::ranges::any_of(std::array{"TOKEN", "_KEY", "APIKEY", "PWD", "_PW", "_PASS", "_PAT",
                                        "_PIN", "_AUTH", "_AUTHORIZATION", "_BEARER"},
                             ends_so);
}

bool may_keep_value(std::string_view name, std::string_view value) {
  const bool is_pin = value.size() >= 4 && is_hash(value) && is_credential_name(name);
  return (is_plain_value(value) && !is_pin) || is_listed(kKnownSettings, name);
}

std::string in_upper_case(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(),
                         [](unsigned char each) { return static_cast<char>(std::toupper(each)); });
  return upper;
}

bool is_standard_variable(std::string_view name) { return is_listed(kStandardVariables, name); }

bool names_a_file(std::string_view value) {
  const auto is_there = [](const std::string& path) { return ::access(path.c_str(), F_OK) == 0; };
  const std::vector<std::string> entries = split(value, ':');
  return value.find("://") == std::string_view::npos && std::ranges::any_of(entries, is_there) &&
         std::ranges::all_of(entries, [&](const std::string& entry) {
           return entry.empty() || entry[0] == '/' || is_there(entry);
         });
}

bool is_name_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::vector<std::string_view> name_runs(std::string_view text) {
  std::vector<std::string_view> runs;
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* start = std::find_if(end, text.end(), is_name_character);
    end = std::find_if_not(start, text.end(), is_name_character);
    if (start != end) runs.emplace_back(start, end);
  }
  return runs;
}

bool is_variable_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, is_name_character);
}

std::string variable_name_for(std::string_view words) {
  std::string name = in_upper_case({std::ranges::find_if(words, is_name_character), words.end()});
  std::ranges::replace_if(name, std::not_fn(is_name_character), '_');
  return is_variable_name(name) ? name : "_" + name;
}

}  // namespace bench
