#include "actors/edge.hpp"

#include "messages/failure.hpp"

#include <utility>

namespace tailrace {
namespace {

std::size_t footprint(const payload& content) {
  // For the envelope, so that payloads without rows are bounded too.
  constexpr std::size_t overhead = 512;
  const auto rows = rows_of(content);
  const auto* parked = std::get_if<parked_range>(&content);
  return overhead + (rows ? rows->footprint() : 0) +
         (parked != nullptr ? parked->rows.footprint : 0);
}

} // namespace

std::uint64_t edge::push(payload content) {
  waiting_.push_back(std::move(content));
  drain();
  return acknowledged_ + in_flight_.size() + waiting_.size();
}

void edge::acknowledge(std::uint64_t sequence) {
  invariant(sequence <= acknowledged_ + in_flight_.size(), "a credit is for what was sent");
  for (; acknowledged_ < sequence; ++acknowledged_) {
    bytes_ -= in_flight_.front();
    in_flight_.pop_front();
  }
  drain();
}

bool edge::admits(const payload& content) const {
  return !is_backed_up() && has_room_for(content);
}

bool edge::has_room_for(const payload& content) const {
  return in_flight_.empty() || bytes_ + footprint(content) <= limit_;
}

void edge::drain() {
  for (; !waiting_.empty() && has_room_for(waiting_.front()); waiting_.pop_front()) {
    bytes_ += in_flight_.emplace_back(footprint(waiting_.front()));
    send_({input_, acknowledged_ + in_flight_.size(), std::move(waiting_.front())});
  }
  if (gauge_ != nullptr)
    *gauge_ += bytes_ - std::exchange(gauged_, bytes_);
}

void require_sequence(std::uint64_t arrived, std::uint64_t expected) {
  if (arrived != expected)
    throw failure{fault::passing, "a message between two workers went missing"}.cause(
        "number {} came in place of number {}", arrived, expected);
}

} // namespace tailrace
