tailrace_layer(connectors
  USES tailrace_state Boost::headers deps::mysqlclient
  LINKS Boost::json spdlog::spdlog deps::deflate deps::xxhash PkgConfig::re2 PkgConfig::zstd
  PRECOMPILE <algorithm> <chrono> <filesystem> <functional> <list> <map> <memory> <optional> <set>
             <span> <stop_token> <variant> <boost/unordered/unordered_flat_map.hpp> <fmt/format.h>
             <spdlog/spdlog.h>)
