#pragma once

#include "actors/cluster/shared_objects.hpp"
#include "messages/protocols.hpp"

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>
#include <caf/deserializer.hpp>
#include <caf/serializer.hpp>
#include <spdlog/spdlog.h>

// How values cross nodes. An aggregate is its members in order, and numbers and rows are their
// bytes, so all nodes must be of one release and byte order.

namespace tailrace::cluster {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_a<Template<Args...>, Template> = true;

template <class T>
concept plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || is_a<T, std::chrono::duration> ||
                is_a<T, std::chrono::time_point>;

template <class T>
concept plain_array = plain<typename T::value_type> &&
                      requires(T& array) { array.resize(array.data() - array.data()); };

inline void require(const caf::error& outcome) {
  if (outcome)
    throw failure{fault::passing, "{}", caf::to_string(outcome)};
}

class wire_writer {
public:
  explicit wire_writer(caf::serializer& out) : out_(out) {}

  template <class T>
  void operator()(const T& given) {
    if constexpr (plain<T>) {
      raw(&given, sizeof given);
    } else if constexpr (plain_array<T>) {
      (*this)(given.size());
      raw(given.data(), given.size() * sizeof(typename T::value_type));
    } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
      (*this)(static_cast<bool>(given));
      if (given)
        (*this)(*given);
    } else if constexpr (is_a<T, std::variant>) {
      (*this)(given.index());
      std::visit([this](const auto& held) { (*this)(held); }, given);
    } else if constexpr (is_a<T, std::pair>) {
      (*this)(given.first);
      (*this)(given.second);
    } else if constexpr (is_a<T, caf::typed_actor>) {
      (*this)(caf::actor_cast<caf::strong_actor_ptr>(given));
    } else if constexpr (std::ranges::range<T>) {
      (*this)(given.size());
      for (const typename T::value_type& each : given)
        (*this)(each);
    } else {
      boost::pfr::for_each_field(given, [this](const auto& member) { (*this)(member); });
    }
  }

  void operator()(const caf::strong_actor_ptr& given) {
    auto actor = given;
    require(out_(actor));
  }

  void operator()(const failure& given) {
    (*this)(given.kind());
    (*this)(std::string{given.what()});
  }

  void operator()(const row_batch& rows) {
    (*this)(rows.bytes.size());
    raw(rows.bytes.data(), rows.bytes.size());
    (*this)(rows.tables);
    (*this)(rows.changes);
    (*this)(rows.has_partial_rows);
  }

  void operator()(const table_ref& table) {
    if (!number(table))
      return;
    (*this)(defines_tables_);
    if (defines_tables_)
      (*this)(*table);
  }

  void operator()(const zone_ref& zone) {
    if (!number(zone))
      return;
    (*this)(zone->name());
    if (zone->name().empty())
      (*this)(zone->transitions());
  }

  /// See `table_introducer`.
  void operator()(const delivery& next) {
    (*this)(next.input);
    (*this)(next.sequence);
    (*this)(next.new_tables);
    defines_tables_ = std::holds_alternative<barrier_ref>(next.content);
    (*this)(next.content);
  }

private:
  void raw(const void* bytes, std::size_t size) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): A serializer only reads.
    require(out_.apply_raw(size, const_cast<void*>(bytes)));
  }

  /// Tells whether there is an object.
  template <class T>
  bool number(const std::shared_ptr<const T>& object) {
    (*this)(object ? shared_objects<T>::of_process().number_of(object) : std::uint64_t{0});
    return object != nullptr;
  }

  caf::serializer& out_;
  bool defines_tables_ = true;
};

/// Reads what a `wire_writer` has written, into values that are still as they were made.
class wire_reader {
public:
  explicit wire_reader(caf::deserializer& in) : in_(in) {}

  template <class T>
  void operator()(T& target) {
    if constexpr (plain<T>) {
      require(in_.apply_raw(sizeof target, &target));
    } else if constexpr (plain_array<T>) {
      target.resize(next<std::size_t>());
      if (target.size() > 0)
        require(in_.apply_raw(target.size() * sizeof(typename T::value_type), target.data()));
    } else if constexpr (is_a<T, std::optional>) {
      target.reset();
      if (next<bool>())
        target = next<typename T::value_type>();
    } else if constexpr (is_a<T, std::shared_ptr>) {
      if (next<bool>())
        target = shared<std::remove_const_t<typename T::element_type>>();
    } else if constexpr (is_a<T, std::variant>) {
      boost::mp11::mp_with_index<std::variant_size_v<T>>(
          next<std::size_t>() % std::variant_size_v<T>,
          [&](auto index) { (*this)(target.template emplace<index>()); });
    } else if constexpr (is_a<T, std::pair>) {
      (*this)(target.first);
      (*this)(target.second);
    } else if constexpr (is_a<T, caf::typed_actor>) {
      target = caf::actor_cast<T>(next<caf::strong_actor_ptr>());
    } else if constexpr (is_a<T, std::map>) {
      for (auto left = next<std::size_t>(); left > 0; --left)
        target.insert(target.end(),
                      next<std::pair<typename T::key_type, typename T::mapped_type>>());
    } else if constexpr (std::ranges::range<T>) {
      for (auto left = next<std::size_t>(); left > 0; --left)
        target.insert(target.end(), next<typename T::value_type>());
    } else {
      boost::pfr::for_each_field(target, [this](auto& member) { (*this)(member); });
    }
  }

  void operator()(caf::strong_actor_ptr& actor) { require(in_(actor)); }

  void operator()(failure& reason) {
    const auto kind = next<fault>();
    reason = failure{kind, "{}", next<std::string>()};
  }

  void operator()(std::optional<failure>& reason) {
    if (next<bool>())
      (*this)(reason.emplace(failure{fault::permanent, ""}));
  }

  void operator()(row_batch& rows) {
    byte_buffer bytes;
    (*this)(bytes);
    rows.bytes = shared_bytes{std::move(bytes)};
    (*this)(rows.tables);
    (*this)(rows.changes);
    (*this)(rows.has_partial_rows);
  }

  void operator()(table_ref& table) {
    const auto number = next<std::uint64_t>();
    if (number == 0)
      return;
    table = shared_objects<table_schema>::of_process().resolve(
        number, next<bool>() ? shared<table_schema>() : nullptr);
    if (!table)
      throw failure{fault::passing, "rows have come without their table"};
  }

  void operator()(zone_ref& zone) {
    const auto number = next<std::uint64_t>();
    if (number == 0)
      return;
    const auto name = next<std::string>();
    zone = shared_objects<time_zone>::of_process().resolve(
        number, name.empty() ? time_zone::of(next<std::vector<time_zone::transition>>())
                             : time_zone::named(name));
  }

  void operator()(delivery& arrived) {
    (*this)(arrived.input);
    (*this)(arrived.sequence);
    (*this)(arrived.new_tables);
    (*this)(arrived.content);
  }

private:
  template <class T>
  T next() {
    T result{};
    (*this)(result);
    return result;
  }

  template <class T>
  std::shared_ptr<const T> shared() {
    auto result = std::make_shared<T>();
    (*this)(*result);
    return result;
  }

  caf::deserializer& in_;
};

/// CAF drops a message that fails, and the edge that it was on then notices the gap.
template <class Codec, class Message>
caf::error transfer(Codec codec, Message& message) {
  try {
    codec(message);
    return caf::none;
  } catch (const std::exception& reason) {
    spdlog::warn("a message between nodes is dropped: {}", reason.what());
    return caf::sec::runtime_error;
  }
}

} // namespace tailrace::cluster
