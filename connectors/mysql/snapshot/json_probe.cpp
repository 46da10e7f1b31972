#include "connectors/mysql/snapshot/json_probe.hpp"

#include "connectors/flink/nested.hpp"
#include "connectors/mysql/json_scalars.hpp"
#include "messages/json_marks.hpp"

#include <boost/json/parse.hpp>

#include <set>

namespace tailrace::mysql {
namespace {

/// The server quotes only the names that are no identifiers.
std::string with_all_names_quoted(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    const auto token = take_json_token(path);
    result += token;
    if (token == "." && !path.starts_with('"')) {
      const auto name = path.substr(0, path.find_first_of(".["));
      result.append("\"").append(name).append("\"");
      path.remove_prefix(name.size());
    }
  }
  return result;
}

class marker {
public:
  marker(byte_buffer& out, std::string_view document, std::string_view answer)
      : out_(out), rest_(document) {
    while (!answer.empty())
      if (const auto token = take_json_token(answer); token.starts_with('"'))
        strings_.insert(with_all_names_quoted(boost::json::parse(token).as_string()));
  }

  void append_all() {
    visit(rest_);
    append(out_, rest_);
  }

private:
  void visit(std::string_view part) {
    if (scalar_printed_as(part) != json_scalar::none && !strings_.contains(path_)) {
      append(out_, {rest_.begin(), part.begin()});
      out_.push_back(json_scalar_mark);
      rest_ = {part.begin(), rest_.end()};
    }
    const auto parent_size = path_.size();
    std::size_t index = 0;
    for (flink::json_members members{part}; members.next(); path_.resize(parent_size)) {
      path_ +=
          members.key().empty() ? fmt::format("[{}]", index++) : fmt::format(".{}", members.key());
      visit(members.value());
    }
  }

  byte_buffer& out_;
  /// What is yet to be appended.
  std::string_view rest_;
  std::set<std::string> strings_;
  std::string path_ = "$";
};

} // namespace

bool may_hold_json_scalars(std::string_view document) {
  for (auto start = document.find('"'); start != std::string_view::npos;
       start = document.find('"')) {
    document.remove_prefix(start);
    if (scalar_printed_as(take_json_token(document)) != json_scalar::none &&
        !document.starts_with(':'))
      return true;
  }
  return false;
}

std::string json_probe_of(std::string_view column) {
  // The comparison spares most documents the searches, whose time is quadratic in what they find.
  return fmt::format("IF({0} = CAST(CAST({0} AS CHAR) AS JSON), NULL, JSON_ARRAY("
                     "JSON_SEARCH({0}, 'all', '____-__-__'), "
                     "JSON_SEARCH({0}, 'all', '%__:__:__.______'), "
                     "JSON_SEARCH({0}, 'all', 'base64:type15:%')))",
                     column);
}

void append_marked(byte_buffer& out, std::string_view document, std::string_view answer) {
  marker{out, document, answer}.append_all();
}

} // namespace tailrace::mysql
