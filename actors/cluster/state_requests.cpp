#include "actors/cluster/state_requests.hpp"

#include "state/run_page.hpp"

#include <algorithm>

namespace tailrace::cluster {

std::string pack_set(std::vector<std::uint64_t> numbers) {
  if (!std::ranges::is_sorted(numbers))
    std::ranges::sort(numbers);
  run_page page;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = first;
    while (last + 1 != numbers.end() && last[1] - last[0] <= 1)
      ++last;
    page.add({*first, *last});
    first = last + 1;
  }
  return page.bytes();
}

std::vector<std::uint64_t> unpack_set(std::string packed) {
  std::vector<std::uint64_t> numbers;
  run_page page{std::move(packed)};
  for (number_run run; page.next(run);)
    for (numbers.push_back(run.first); numbers.back() != run.last;)
      numbers.push_back(numbers.back() + 1);
  return numbers;
}

state_reply state_service::serve(state_request request) {
  return std::visit([&](auto& what) { return serve(request.operator_id, std::move(what)); },
                    request.what);
}

state_reply state_service::serve(const std::string& owner, const get_entry& request) {
  state_reply reply;
  if (auto content = store_->get(owner, request.name))
    reply.entries.emplace_back("", std::move(*content));
  return reply;
}

state_reply state_service::serve(const std::string& owner, const get_page& request) {
  constexpr std::size_t page_bytes = std::size_t{1} << 20;
  state_reply reply;
  std::size_t bytes = 0;
  store_->visit(
      owner, request.prefix,
      [&](std::string_view name, std::string_view content) {
        if (reply.entries.size() == request.limit || bytes >= page_bytes)
          reply.next = name;
        else
          reply.entries.emplace_back(name, content);
        bytes += name.size() + content.size();
        return !reply.next;
      },
      request.from);
  return reply;
}

state_reply state_service::serve(const std::string& owner, const write_entries& request) {
  store_->write_ahead(owner, request.changes);
  return {};
}

state_reply state_service::serve(const std::string& /*owner*/, sync_state /*request*/) {
  store_->sync();
  return {};
}

state_reply state_service::serve(const std::string& owner, use_set request) {
  auto& set = sets_[{owner, request.prefix}];
  if (!set)
    set = store_->open_set(owner, request.prefix);
  switch (request.what) {
  case use_set::action::insert:
    set->insert(unpack_set(std::move(request.packed)));
    break;
  case use_set::action::erase:
    set->erase(unpack_set(std::move(request.packed)));
    break;
  case use_set::action::clear:
    set->clear();
    break;
  case use_set::action::contains:
    return {.truths = set->contains(request.numbers)};
  case use_set::action::is_unused:
    return {.truths = {set->is_unused()}};
  }
  return {};
}

} // namespace tailrace::cluster
