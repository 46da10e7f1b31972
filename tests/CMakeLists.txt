find_package(Catch2 2 REQUIRED)

add_subdirectory(support)

add_library(tailrace_test_main OBJECT support/main.cpp)
target_link_libraries(tailrace_test_main PUBLIC Catch2::Catch2)
target_compile_options(tailrace_test_main PRIVATE -O0)

# Makes the test program `<folder>_tests` from every source file below the folder. Under ctest it
# takes its Catch2 filter from the variable TAILRACE_FILTER.
function(tailrace_test_suite folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE tailrace_test_main tailrace_support ${ARGN})
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_precompile_headers(${folder}_tests PRIVATE <catch2/catch.hpp> <fmt/format.h> <filesystem>)
  tailrace_warnings(${folder}_tests)
  add_test(NAME ${folder} COMMAND
    sh -c [[exec "$0" --min-duration 2 ${TAILRACE_FILTER:+"$TAILRACE_FILTER"}]]
    $<TARGET_FILE:${folder}_tests>)
  set_tests_properties(${folder} PROPERTIES TIMEOUT 3600)
endfunction()

tailrace_test_suite(unit tailrace_library tailrace_apps deps::rocksdb)
tailrace_test_suite(integration tailrace_actors)
tailrace_test_suite(faults)

# Makes the program `<folder>` from every source file in the folder.
function(tailrace_test_program folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder} ${sources})
  target_link_libraries(${folder} PRIVATE tailrace_support ${ARGN})
  tailrace_warnings(${folder})
endfunction()

tailrace_test_program(bench CLI11::CLI11 PkgConfig::re2)
tailrace_test_program(demo)
tailrace_test_program(interop tailrace_connectors PkgConfig::re2)

file(GLOB bench_parts CONFIGURE_DEPENDS bench/report/*.cpp bench/works/*.cpp)
target_sources(bench PRIVATE ${bench_parts})
target_include_directories(bench PRIVATE bench)
target_precompile_headers(bench PRIVATE <algorithm> <chrono> <condition_variable> <filesystem>
  <functional> <list> <map> <optional> <thread> <fmt/format.h>)
add_executable(bench_app bench/app/main.cpp)
target_include_directories(bench_app PRIVATE ${PROJECT_SOURCE_DIR}/apps/examples)
target_link_libraries(bench_app PRIVATE tailrace::library)
tailrace_warnings(bench_app)
add_dependencies(bench bench_app)

# These link only in the tree that `./dev fuzz` builds with clang.
foreach(parser binlog ddl json sql)
  add_executable(fuzz_${parser} EXCLUDE_FROM_ALL fuzz/entry.cpp fuzz/${parser}.cpp)
  target_link_libraries(fuzz_${parser} PRIVATE tailrace_connectors)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_sql PRIVATE tailrace_apps)

# These tell ThreadSanitizer what the libraries do that are not instrumented.
foreach(hooks caf_hooks c11_threads)
  add_library(tailrace_${hooks} OBJECT EXCLUDE_FROM_ALL sanitize/${hooks}.cpp)
endforeach()
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  add_dependencies(tailrace_actors tailrace_caf_hooks tailrace_c11_threads)
  set_property(TARGET tailrace_actors APPEND PROPERTY INTERFACE_LINK_LIBRARIES
    $<TARGET_OBJECTS:tailrace_caf_hooks> $<TARGET_OBJECTS:tailrace_c11_threads>
    -Wl,--export-dynamic-symbol=thrd_*,--export-dynamic-symbol=mtx_*,--export-dynamic-symbol=cnd_*)
  target_link_libraries(faults_tests PRIVATE tailrace_c11_threads)
endif()
