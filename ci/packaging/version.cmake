# Sets `result` to 1.2.0 at the tag v1.2.0, and to 1.2.0+5.g1a2b3c4 five commits later. Without a
# tag it is 0.1.0+g1a2b3c4. A version that is given is taken as it is.
function(bench_version source given result)
  set(version 0.1.0)
  if(given)
    set(version ${given})
  elseif(EXISTS ${source}/.git)
    execute_process(COMMAND git -C ${source} describe --tags --always --match "v[0-9]*.[0-9]*.[0-9]*"
      OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(described MATCHES "^v(.*)")
      string(REGEX REPLACE "-([0-9]+)-(g[0-9a-f]+)$" "+\\1.\\2" version ${CMAKE_MATCH_1})
    elseif(NOT described STREQUAL "")
      set(version ${version}+g${described})
    endif()
  endif()
  set(${result} ${version} PARENT_SCOPE)
endfunction()
