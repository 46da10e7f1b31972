// The benchmarks' job as an app of the library: it passes the table of `orders` on.

#include <servers.hpp>
#include <tailrace/app.hpp>

namespace {

void build(tailrace::dataflow& flow) {
  const auto* columns =
      "id BIGINT, customer_id INT, status STRING, quantity SMALLINT, total DECIMAL(12, 2), "
      "weight DOUBLE, currency STRING, email STRING, address STRING, note STRING, "
      "placed TIMESTAMP(3), changed TIMESTAMP_LTZ(0), PRIMARY KEY (id) NOT ENFORCED";
  if (const auto parallelism = flow.variable("PARALLELISM", ""); !parallelism.empty())
    flow.set("parallelism.default", parallelism);
  const auto given =
      flow.declare("given", columns, mysql(flow, "SOURCE"),
                   {{"table-name", "t"}, {"scan.startup.mode", flow.variable("STARTUP")}});
  given.write(flow.variable("TARGET_PORT", "").empty()
                  ? flow.declare("taken", columns, {{"connector", "blackhole"}})
                  : flow.declare("taken", columns, mysql(flow, "TARGET"), {{"table-name", "t"}}));
}

} // namespace

int main(int argc, char** argv) {
  tailrace::app app{"bench_app", "1"};
  app.job("pass", "Copies bench.t into the target, or into nothing if none is named", build);
  app.run(argc, argv);
}
