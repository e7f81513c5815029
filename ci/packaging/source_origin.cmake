# Writes OUTPUT, with the version and what the workflows of `bench init` are to install. Run at every build with
# cmake -P, so that the commit cannot be stale. A packager may give URL, COMMIT and VERSION.
cmake_minimum_required(VERSION 3.22)

set(DIRTY false)
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} diff --quiet HEAD RESULT_VARIABLE changes ERROR_QUIET)
  if(changes EQUAL 1)
    set(DIRTY true)
  endif()
  execute_process(COMMAND git -C ${SOURCE} rev-parse HEAD OUTPUT_VARIABLE found_COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git -C ${SOURCE} config remote.origin.url OUTPUT_VARIABLE found_URL OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT found_URL)
    set(found_URL ${SOURCE})
  endif()
endif()
foreach(part URL COMMIT)
  if("${${part}}" STREQUAL "")
    set(${part} "${found_${part}}")
  endif()
endforeach()
# A password must not reach the program.
string(REGEX REPLACE "^(https?://)[^/]*@" "\\1" URL "${URL}")
include(${CMAKE_CURRENT_LIST_DIR}/version.cmake)
bench_version(${SOURCE} "${VERSION}" VERSION)
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT "#include \"harness/system/source_origin.hpp\"
bench::SourceOrigin bench::source_origin() { return {R\"text(@URL@)text\", \"@COMMIT@\", \"@VERSION@\", @DIRTY@}; }
")
