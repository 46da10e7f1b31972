#include "shapes.hpp"

#include <fmt/format.h>

#include <array>

namespace tailrace::bench {
namespace {

shape operator+(shape left, const shape& right) {
  left.columns += ", " + right.columns;
  if (!right.values.empty())
    left.values += ", " + right.values;
  return left;
}

const shape numbered{"id BIGINT PRIMARY KEY", "id"};

/// No value holds a tab, a line break or a backslash, which `row_inserter` would not unescape.
const shape order{
    .columns = R"(customer_id INT NOT NULL, status ENUM('new', 'paid', 'sent', 'returned'),
      quantity SMALLINT NOT NULL, total DECIMAL(12, 2) NOT NULL, weight DOUBLE,
      currency CHAR(3) NOT NULL, email VARCHAR(80) NOT NULL, address VARCHAR(200) NOT NULL,
      note TEXT, placed DATETIME(3) NOT NULL, changed TIMESTAMP NULL)",
    .values = R"(CRC32(id) % 500000, 1 + CRC32(id) % 4, 1 + id % 20, CRC32(id) % 1000000 / 100,
      CRC32(-id) % 50000 / 1e3, ELT(1 + id % 3, 'EUR', 'USD', 'JPY'),
      CONCAT(LEFT(MD5(id), 6 + id % 12), '@example.com'),
      CONCAT(id % 900, ' ', LEFT(SHA2(id, 256), 10 + id % 30), ELT(1 + id % 3, ' Straße',
             ' Road', ' 通り')),
      IF(id % 3 = 0, NULL, LEFT(SHA2(-id, 512), 20 + id % 80)),
      TIMESTAMP '2024-01-01 00:00:00' + INTERVAL id * 7001000 MICROSECOND,
      FROM_UNIXTIME(1704067200 + id * 7 + CRC32(id) % 86400))"};

const shape document{.columns = "kind VARCHAR(20) NOT NULL, body JSON NOT NULL, tags JSON",
                     .values = R"(ELT(1 + id % 3, 'order', 'refund', 'quote'),
      JSON_OBJECT('number', id, 'paid', id % 3 = 0, 'coupon', NULL, 'note', SHA2(id, 256),
        'buyer', JSON_OBJECT('name', LEFT(MD5(id), 12), 'visits', CRC32(id) % 500,
          'address', JSON_OBJECT('street', CONCAT(id % 900, ' "Große" Straße'), 'zip', id % 99999,
            'place', JSON_ARRAY(id % 1440 / 8e0, id % 720 / 4e0))),
        'lines', CAST(CONCAT('[', REPEAT(CONCAT(JSON_OBJECT('sku', LEFT(MD5(-id), 10), 'count',
          id % 9, 'cents', CRC32(-id) % 100000, 'gift', id % 2 = 0), ','), 1 + id % 8), '{}]')
          AS JSON)),
      JSON_ARRAY('web', CONCAT('campaign ', id % 50), id % 7))"};

shape of_200_columns() {
  static const std::array<shape, 5> kinds{
      {{"INT", "id * {} % 1000003"},
       {"VARCHAR(24)", "IF(id % 7 = {0} % 7, NULL, CONCAT('value ', id * {0}))"},
       {"DECIMAL(10, 2)", "id * {} % 1000003 / 100"},
       {"DATETIME", "TIMESTAMP '2024-01-01 00:00:00' + INTERVAL id * {} SECOND"},
       {"SMALLINT", "(id + {}) % 1000"}}};
  auto all = numbered;
  for (std::size_t column = 2; column <= 200; ++column) {
    const auto& kind = kinds.at(column % kinds.size());
    all = all + shape{fmt::format("c{} {}", column, kind.columns),
                      fmt::format(fmt::runtime(kind.values), column)};
  }
  return all;
}

} // namespace

const std::map<std::string, shape>& shapes() {
  static const std::map<std::string, shape> all{
      {"orders", numbered + order},
      {"narrow", numbered + shape{"account INT NOT NULL, amount BIGINT NOT NULL",
                                  "CRC32(id) % 100000, CRC32(-id)"}},
      {"wide", of_200_columns()},
      {"documents", numbered + document},
      {"blobs", numbered + shape{"name VARCHAR(64) NOT NULL, content MEDIUMBLOB NOT NULL",
                                 "MD5(id), REPEAT(UNHEX(SHA2(id, 512)), 100 + CRC32(id) % 1400)"}},
      {"uuid-key", shape{"id CHAR(36) PRIMARY KEY",
                         "INSERT(INSERT(INSERT(INSERT(MD5(id), 21, 0, '-'), 17, 0, '-'), 13, 0, "
                         "'-'), 9, 0, '-')"} +
                       order},
      {"composite-key",
       shape{"tenant INT, shop VARCHAR(16), line INT, PRIMARY KEY (tenant, shop, line)",
             "id DIV 5000, CONCAT('shop ', id DIV 100 % 50), id % 100"} +
           order},
      {"indexed",
       numbered + order + shape{"KEY (customer_id, status), KEY (email), UNIQUE (placed)"}},
      {"keyless", shape{"id BIGINT NOT NULL", "id"} + order},
      // The stride scatters the orders over the buyers.
      {"purchases", {"id BIGINT PRIMARY KEY, buyer INT", "id, 1 + id * 7919 % 40001", "orders"}},
      {"sysbench",
       {"id INT PRIMARY KEY, k INT NOT NULL, c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL, KEY (k)",
        "id, CRC32(id) % 100000, LEFT(SHA2(id, 512), 119), LEFT(SHA2(-id, 256), 59)", "sbtest"}},
  };
  return all;
}

} // namespace tailrace::bench
