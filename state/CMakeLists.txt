tailrace_layer(state USES tailrace_messages LINKS deps::rocksdb deps::lz4 Boost::json)
