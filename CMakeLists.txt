cmake_minimum_required(VERSION 3.25)
project(tailrace VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(TAILRACE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TAILRACE_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  # Otherwise each start of a program relocates hundreds of megabytes of the sanitizers' records.
  add_link_options(-no-pie)
endif()

add_subdirectory(messages)
add_subdirectory(state)
add_subdirectory(connectors)
add_subdirectory(actors)
add_subdirectory(apps)
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  # Once instrumented, CAF's and Beast's templates compile three times as fast unoptimised.
  set_property(TARGET tailrace_actors tailrace_apps tailrace_library
    APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/packaging.cmake)
endif()
if(TAILRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
