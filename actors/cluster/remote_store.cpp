#include "actors/cluster/remote_store.hpp"

namespace tailrace::cluster {
namespace {

class remote_set final : public number_set {
public:
  remote_set(remote_store::asker ask, std::string operator_id, std::string prefix)
      : ask_(std::move(ask)), operator_id_(std::move(operator_id)), prefix_(std::move(prefix)) {}

  void insert(std::vector<std::uint64_t> numbers) override {
    change(action::insert, std::move(numbers));
  }
  void erase(std::vector<std::uint64_t> numbers) override {
    change(action::erase, std::move(numbers));
  }
  void clear() override { (void)use(action::clear, {}); }

  [[nodiscard]] std::vector<bool> contains(std::span<const std::uint64_t> numbers) const override {
    return use(action::contains, {numbers.begin(), numbers.end()});
  }
  [[nodiscard]] bool is_unused() const override { return use(action::is_unused, {}).at(0); }

private:
  using action = use_set::action;

  void change(action what, std::vector<std::uint64_t> numbers) const {
    if (!numbers.empty())
      ask_({operator_id_, use_set{prefix_, what, {}, pack_set(std::move(numbers))}});
  }

  [[nodiscard]] std::vector<bool> use(action what, std::vector<std::uint64_t> numbers) const {
    return ask_({operator_id_, use_set{prefix_, what, std::move(numbers)}}).truths;
  }

  remote_store::asker ask_;
  std::string operator_id_;
  std::string prefix_;
};

} // namespace

std::optional<std::string> remote_store::get(const std::string& operator_id,
                                             std::string_view name) const {
  auto entries = ask_({operator_id, get_entry{std::string{name}}}).entries;
  return entries.empty() ? std::nullopt : std::optional{std::move(entries[0].second)};
}

void remote_store::visit(const std::string& operator_id, const std::string& prefix,
                         const visitor& see, const std::string& from) const {
  // Pages grow, since most visits end early.
  constexpr std::size_t max_entries = 16'384;
  for (get_page wanted{prefix, from, 2};; wanted.limit = std::min(64 * wanted.limit, max_entries)) {
    auto page = ask_({operator_id, wanted});
    for (const auto& [name, content] : page.entries)
      if (!see(name, content))
        return;
    if (!page.next)
      return;
    wanted.from = std::move(*page.next);
  }
}

void remote_store::write_ahead(const std::string& operator_id, const state_delta& changes) {
  ask_({operator_id, write_entries{changes}});
}

void remote_store::sync() {
  ask_({"", sync_state{}});
}

std::shared_ptr<number_set> remote_store::open_set(const std::string& operator_id,
                                                   const std::string& prefix) {
  return std::make_shared<remote_set>(ask_, operator_id, prefix);
}

} // namespace tailrace::cluster
