tailrace_layer(apps
  USES tailrace_actors
  LINKS CLI11::CLI11 PkgConfig::re2 spdlog::spdlog yaml-cpp
  PRECOMPILE <algorithm> <chrono> <filesystem> <functional> <list> <map> <memory> <mutex> <optional>
             <set> <span> <stop_token> <variant> <boost/unordered/unordered_flat_map.hpp> <fmt/format.h>
  EXCLUDE main.cpp library/ examples/)

target_link_libraries(tailrace_apps PRIVATE Boost::json OpenSSL::SSL deps::prometheus)
include(web/assets.cmake)

add_executable(tailrace main.cpp)
target_link_libraries(tailrace PRIVATE tailrace_apps)
target_compile_definitions(tailrace_apps PRIVATE TAILRACE_VERSION="${PROJECT_VERSION}")
tailrace_warnings(tailrace)

add_subdirectory(library)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()
