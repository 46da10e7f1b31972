tailrace_layer(actors
  USES tailrace_connectors
  LINKS Boost::json deps::caf deps::caf_io deps::caf_openssl deps::xxhash PkgConfig::icu PkgConfig::re2 spdlog::spdlog
  PRECOMPILE <filesystem> <span> <stop_token> <variant> <boost/unordered/unordered_flat_map.hpp>
             <caf/all.hpp> <spdlog/spdlog.h>)
