#include "apps/http/guard.hpp"

#include "apps/http/address.hpp"
#include "connectors/option_types.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <cstdlib>
#include <fstream>

namespace tailrace {
namespace {

constexpr std::size_t max_token_bytes = 1024;

bool equal_but_for_case(std::string_view one, std::string_view other) {
  return boost::iequals(one, other, std::locale::classic());
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// Takes a time that tells nothing of either.
bool is_same_secret(std::string_view one, std::string_view other) {
  std::array<std::array<unsigned char, SHA256_DIGEST_LENGTH>, 2> digests{};
  SHA256(bytes_of(one), one.size(), digests[0].data());
  SHA256(bytes_of(other), other.size(), digests[1].data());
  return CRYPTO_memcmp(digests[0].data(), digests[1].data(), SHA256_DIGEST_LENGTH) == 0;
}

/// A bearer's token, or the password that a browser has asked its user for.
std::string token_in(std::string_view authorization) {
  const auto scheme = authorization.substr(0, authorization.find(' '));
  const auto value = trimmed(authorization.substr(scheme.size()));
  if (equal_but_for_case(scheme, "Bearer"))
    return std::string{value};
  std::string decoded(value.size() + 1, '\0');
  if (!equal_but_for_case(scheme, "Basic") ||
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(decoded.data()), bytes_of(value),
                      static_cast<int>(value.size())) < 0)
    return {};
  const auto login = std::string_view{decoded}.substr(0, decoded.find('\0'));
  return std::string{login.substr(login.find(':') + 1)};
}

std::string_view without_port(std::string_view host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                               : host.substr(0, host.find(':'));
}

bool is_from_another_origin(const http_call& call) {
  if (const auto origin = call.header("origin"); !origin.empty()) {
    // Either scheme will do, since a proxy in front may have ended TLS.
    const auto scheme_end = origin.find("://");
    if (scheme_end == std::string_view::npos ||
        !equal_but_for_case(origin.substr(scheme_end + 3), call.header("host")))
      return true;
  }
  const auto site = call.header("sec-fetch-site");
  const bool follows_link =
      call.method == "GET" && call.path == "/" && call.header("sec-fetch-dest") == "document";
  return !site.empty() && site != "same-origin" && site != "none" && !follows_link;
}

} // namespace

std::string read_token(const std::string& file) {
  std::string text;
  if (!file.empty()) {
    std::ifstream in{file};
    text.resize(2 * max_token_bytes);
    if (!in.read(text.data(), static_cast<std::streamsize>(text.size())) && !in.eof())
      throw failure{fault::permanent, "cannot read the token from {}", file}
          .cause("{}", std::generic_category().message(errno))
          .remedy("give --token-file a file with the token as its one line");
    text.resize(static_cast<std::size_t>(in.gcount()));
  } else if (const auto* inherited = std::getenv("TAILRACE_TOKEN")) {
    text = inherited;
  } else {
    return {};
  }
  const auto token = trimmed(text);
  if (token.empty() || token.size() > max_token_bytes ||
      !std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; }))
    throw failure{fault::permanent, "{} does not hold a token",
                  file.empty() ? "TAILRACE_TOKEN" : file}
        .cause("a token is one word of up to {} ASCII letters, digits and signs", max_token_bytes)
        .remedy("make one with: openssl rand -hex 32");
  return std::string{token};
}

std::optional<http_answer> refusal_of(const http_call& call, std::string_view token) {
  // A page whose own name has come to mean this machine is of the same origin, but has no token.
  if (token.empty() && !is_loopback(without_port(call.header("host"))))
    return error_answer(http_status::forbidden,
                        "a server without a token answers only as localhost or a loopback address");
  if (is_from_another_origin(call))
    return error_answer(http_status::forbidden, "calls from other web pages are refused");
  if (!token.empty() && !is_same_secret(token_in(call.header("authorization")), token)) {
    auto answer = error_answer(
        http_status::unauthorized,
        failure{fault::permanent, "the token is missing or wrong"}
            .remedy("pass --token-file, set TAILRACE_TOKEN, or send 'Authorization: Bearer TOKEN'; "
                    "in a browser it is the password, with any user name")
            .what());
    answer.headers = {{"WWW-Authenticate", "Bearer"},
                      {"WWW-Authenticate", R"(Basic realm="tailrace")"}};
    return answer;
  }
  // A form cannot send this type, and a script of another origin must ask first.
  const auto type = call.header("content-type");
  if (call.method == "POST" &&
      !equal_but_for_case(trimmed(type.substr(0, type.find(';'))), "application/json"))
    return error_answer(http_status::unsupported_media_type,
                        "send JSON, with 'Content-Type: application/json'");
  return std::nullopt;
}

} // namespace tailrace
