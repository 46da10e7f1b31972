// A snapshot into a Kafka broker, as `debezium-json`.

#include "support/kafka_topic.hpp"
#include "works/all.hpp"

#include <fmt/format.h>

namespace tailrace::bench {
namespace {

using testing::kafka_topic;

class broker_bed {
public:
  /// A first copy warms the broker up, and gives the floor its message.
  explicit broker_bed(testbed& bed) : bed_(bed) { copy("at-least-once"); }

  process_usage copy(const std::string& guarantee) {
    return fill_topic([&](const kafka_topic& topic) {
      auto sink = testing::kafka_sink(broker_);
      sink.insert({{"topic", topic.name()}, {"sink.delivery-guarantee", guarantee}});
      return by_yaml(bed_, input::tables, std::move(sink)).run(rows_);
    });
  }

  /// A bare producer sends one ready message as often as there are rows.
  process_usage repeat_message() {
    return fill_topic([this](kafka_topic& topic) {
      return timed([&] { topic.fill(rows_, sample_.key.value(), sample_.value.value()); });
    });
  }

private:
  /// Runs `write` on a new topic, and checks that this then has a message for each row.
  process_usage fill_topic(const std::function<process_usage(kafka_topic&)>& write) {
    kafka_topic topic{broker_, fmt::format("bench{}", ++topics_), 1};
    const auto usage = write(topic);
    std::int64_t count = 0;
    // The broker shows a transaction's messages a moment after it has confirmed the commit.
    testing::wait_until("a message for each row", [&] {
      count = 0;
      topic.read([&](testing::kafka_record next) {
        if (count++ == rows_ / 2)
          sample_ = std::move(next);
      });
      return count >= rows_;
    });
    expect("messages", count, rows_);
    topic.remove();
    return usage;
  }

  const testbed& bed_;
  std::int64_t rows_ = bed_.load.size();
  testing::kafka_broker broker_{{.is_tuned = true}};
  int topics_ = 0;
  /// From the middle of the last topic.
  testing::kafka_record sample_;
};

entry producing(const std::string& guarantee) {
  return each_run([guarantee](testbed& bed) { return bed.fixture<broker_bed>().copy(guarantee); });
}

} // namespace

work kafka_work() {
  return {"kafka",
          {{"tailrace", producing("at-least-once")},
           {"exactly-once", producing("exactly-once")},
           floor_of(0, each_run([](testbed& bed) {
                      return bed.fixture<broker_bed>().repeat_message();
                    }))}};
}

} // namespace tailrace::bench
