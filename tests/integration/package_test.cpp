#include "support/example_scenario.hpp"

#include <catch2/catch.hpp>

namespace tailrace::testing {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

std::string output_of(const arguments& command, const environment& variables = {}) {
  child_process tool{command, variables};
  tool.wait_for_success(2h);
  return tool.output();
}

/// The value of an entry of this build's CMake cache.
std::string configured(const std::string& name) {
  const auto cache = read_file(build_dir() / "CMakeCache.txt");
  const auto start = cache.find('=', cache.find('\n' + name + ':')) + 1;
  return cache.substr(start, cache.find('\n', start) - start);
}

fs::path file_ending(const fs::path& folder, std::string_view end) {
  for (const auto& entry : fs::directory_iterator{folder})
    if (entry.path().string().ends_with(end))
      return entry.path();
  throw std::runtime_error{"there is no package " + std::string{end}};
}

void check_running_total(const fs::path& program) {
  CHECK_THAT(output_of({"ldd", program}),
             !Contains(configured("MYSQL_ROOT")) && !Contains("not found"));
  totals_scenario test{1000};
  test.catch_up(program, "totals");
  CHECK(test.totals() == test.true_totals());
}

} // namespace

TEST_CASE("package: the .deb runs the main job, and an outside project links its library",
          "[package][memory]") {
  const temp_dir folder;
  output_of({"cpack", "--config", build_dir() / "CPackConfig.cmake", "-G", "DEB", "-B",
             folder.path(), "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"});
  const auto package = file_ending(folder.path(), ".deb");
  CHECK_THAT(output_of({"dpkg-deb", "--field", package, "Depends"}),
             Contains("libcaf-core") && Contains("libcurl4") && Contains("tzdata") &&
                 !Contains("-dev"));
  output_of({"dpkg-deb", "--extract", package, folder / "root"});
  const auto prefix = folder / "root/usr";
  CHECK(fs::file_size(prefix / "share/bash-completion/completions/tailrace") > 0);

  copy_scenario copy;
  copy.source.execute(
      "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP); INSERT INTO t VALUES (1, NOW())");
  write_file(folder / "job.yaml", copy.job.yaml());
  const auto program = prefix / "bin/tailrace";
  output_of({"env", "-i", "-C", folder.path(), program, "run", "job.yaml", "--until-caught-up"});
  CHECK(copy.differences().empty());
  CHECK_THAT(output_of({"ldd", program}), !Contains(configured("MYSQL_ROOT")));
  CHECK_THAT(output_of({"objdump", "-p", program}), !Contains("PATH"));

  const auto tree = folder / "app";
  output_of({"cmake", "-S", prefix / "share/doc/tailrace/examples", "-B", tree, "-G", "Ninja",
             "-DCMAKE_PREFIX_PATH=" + prefix.string(), "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold"});
  output_of({"cmake", "--build", tree, "--target", "running_total"});
  CHECK_THAT(read_file(tree / "build.ninja"),
             !Contains(configured("MYSQL_ROOT")) && !Contains(source_dir()));
  check_running_total(tree / "running_total");
}

TEST_CASE("package: an outside project fetches the library from git", "[.][soak][package]") {
  const auto folder = build_dir() / "fetched";
  fs::remove_all(folder);
  // With these places and flags each compilation looks like one of this build, and ccache has it.
  const auto sources = folder / "tailrace";
  const auto objects = sources / "build";
  const auto tree = folder / "app";
  auto commit = output_of({"git", "-C", source_dir(), "rev-parse", "HEAD"});
  commit.pop_back();
  const environment variables{{"CCACHE_BASEDIR", sources}};
  output_of({"cmake", "-S", source_dir() / "tests/integration/fetching_app", "-B", tree, "-G",
             "Ninja", "-DTAILRACE_URL=file://" + source_dir().string(), "-DTAILRACE_TAG=" + commit,
             "-DPLACES=SOURCE_DIR;" + sources.string() +
                 ";PATCH_COMMAND;mkdir;-p;build;BINARY_DIR;" + objects.string(),
             "-DMYSQL_ROOT=" + configured("MYSQL_ROOT"), "-DTAILRACE_WERROR=ON",
             "-DCMAKE_CXX_COMPILER_LAUNCHER=env;-C;" + objects.string() + ";ccache"},
            variables);
  output_of({"cmake", "--build", tree, "--target", "running_total", "-j", "2"}, variables);
  check_running_total(tree / "running_total");
  fs::remove_all(folder);
}

} // namespace tailrace::testing
