// The commands that call the API of a coordinator or a run.

#include "apps/commands/all.hpp"
#include "apps/commands/job_arguments.hpp"
#include "apps/http/api_client.hpp"
#include "apps/http/status_text.hpp"
#include "apps/json_text.hpp"
#include "apps/pipeline_options.hpp"
#include "connectors/option_types.hpp"
#include "messages/failure.hpp"

#include <boost/json/value_from.hpp>

#include <thread>

namespace tailrace {
namespace {

namespace json = boost::json;

/// A relative path means what it would if the server is on this machine.
std::string absolute(const std::string& folder) {
  return folder.empty() ? folder : std::filesystem::absolute(folder).lexically_normal().string();
}

json::value job_named(const json::object& status, const std::string& name) {
  for (const auto& job : status.at("jobs").as_array())
    if (job.at("name").as_string() == name)
      return job;
  throw failure{fault::permanent, "there is no job '{}'", name}.remedy(
      "`tailrace status` without a name lists the jobs");
}

class remote_command : public subcommand {
protected:
  /// The job's name, `others`, and where the API is.
  std::vector<argument> naming_job(std::vector<argument> others) {
    others.insert(others.begin(), {"NAME", "", "The job, if there is more than one", &job_name});
    return api.after(std::move(others));
  }

  exit_code post(std::string_view command, json::object request, std::string_view done) {
    request["job"] = job_name;
    api.post(command, request);
    fmt::print(stderr, "{}\n", done);
    return exit_code::success;
  }

  api_client api;
  std::string job_name;
};

class submit_command final : public remote_command {
public:
  usage describe() override {
    return {
        "submit",
        "Starts a job in a cluster, or resumes the stopped one of its name",
        api.after(job_.with(
            {{"--from", "DIR", "Starts from this savepoint, on the coordinator's machine", &from_},
             {"--until-caught-up", "",
              "Ends the job once all that was committed before its start is delivered",
              &until_caught_up_},
             {"--resnapshot", "PATTERN", "Copies these tables again", &resnapshot_},
             {"--wait", "", "Waits for the job's end, and fails if the job does", &waits_}})),
        {"tailrace submit shop.yaml --to http://127.0.0.1:8081 -D password=secret",
         "tailrace submit shop.yaml --to http://127.0.0.1:8081 --until-caught-up --wait"}};
  }

  exit_code run() override {
    const auto document = job_.read();
    for (const auto& [name, value] : document.variables)
      if (valid_utf8(value) != value)
        throw failure{fault::permanent, "the value of ${{{}}} is not text in UTF-8", name};
    job_name = api.post("submit", {{"file", valid_utf8(document.file)},
                                   {"text", document.text},
                                   {"variables", json::value_from(document.variables)},
                                   {"until_caught_up", until_caught_up_},
                                   {"resnapshot", joined_patterns(resnapshot_)},
                                   {"from", absolute(from_)}})
                   .at("job")
                   .as_string();
    fmt::print(stderr, "submitted job '{}'\n", job_name);
    return follow();
  }

private:
  /// Long enough to hear of a wrong password or a missing table.
  static constexpr std::chrono::seconds start_patience{10};

  /// Until the job has ended, or else without `--wait` until it is at work.
  exit_code follow() {
    const auto deadline = std::chrono::steady_clock::now() + start_patience;
    auto status = api.status();
    auto job = job_named(status, job_name);
    for (std::chrono::milliseconds pause{30}; job.at("state") == "running";
         pause = std::min(pause * 9 / 8, std::chrono::milliseconds{1000})) {
      if (!waits_ && (job.at("phase") != "starting" || status.at("workers").as_array().empty() ||
                      std::chrono::steady_clock::now() > deadline))
        return exit_code::success;
      std::this_thread::sleep_for(pause);
      status = api.status();
      job = job_named(status, job_name);
    }
    if (const auto* error = job.at("error").if_string())
      fmt::print(stderr, "error: {}\n", error->c_str());
    fmt::print(stderr, "{}: read {} rows, wrote {} rows\n", job.at("state").as_string().c_str(),
               job.at("rows_read").to_number<std::uint64_t>(),
               job.at("rows_written").to_number<std::uint64_t>());
    return job.at("state") == "failed" ? exit_code::runtime_failure : exit_code::success;
  }

  job_arguments job_;
  std::string from_;
  std::vector<std::string> resnapshot_;
  bool until_caught_up_ = false;
  bool waits_ = false;
};

class status_command final : public remote_command {
public:
  usage describe() override {
    return {"status",
            "Shows how the jobs of a cluster or a run are doing",
            api.after({{"NAME", "", "Shows only this job", &job_name},
                       {"--json", "", "Prints all that the API tells, as JSON", &as_json_}}),
            {"tailrace status --to http://127.0.0.1:8081",
             "tailrace status shop --to http://127.0.0.1:8081 --json | jq '.jobs[0].lag_seconds'"}};
  }

  exit_code run() override {
    auto status = api.status();
    if (!job_name.empty())
      status["jobs"] = json::array(1, job_named(status, job_name));
    fmt::print("{}", as_json_ ? json_text(status) + "\n" : status_text(status));
    return std::fflush(stdout) == 0 ? exit_code::success : exit_code::runtime_failure;
  }

private:
  bool as_json_ = false;
};

class stop_command final : public remote_command {
public:
  usage describe() override {
    return {"stop",
            "Stops a job at a last checkpoint, and waits for that",
            naming_job(
                {{"--savepoint", "DIR",
                  "Then copies its state to this new folder, on the server's machine", &folder_}}),
            {"tailrace stop shop --to http://127.0.0.1:8081 --savepoint /backup/shop"}};
  }

  exit_code run() override {
    const auto folder = absolute(folder_);
    return post("stop", {{"savepoint", folder}},
                folder.empty() ? "stopped" : "stopped, and wrote the savepoint " + folder);
  }

private:
  std::string folder_;
};

class savepoint_command final : public remote_command {
public:
  usage describe() override {
    return {"savepoint",
            "Copies a job's state to a folder from which it can start elsewhere",
            naming_job({{"--dir", "DIR", "A new folder, on the server's machine", &folder_, true}}),
            {"tailrace savepoint shop --to http://127.0.0.1:8081 --dir /backup/shop"}};
  }

  exit_code run() override {
    const auto folder = absolute(folder_);
    return post("savepoint", {{"dir", folder}}, "wrote the savepoint " + folder);
  }

private:
  std::string folder_;
};

class rescale_command final : public remote_command {
public:
  usage describe() override {
    return {"rescale",
            "Changes a job's parallelism, with no new snapshot",
            naming_job({{"--parallelism", "N", "The number of readers, mergers and writers",
                         &parallelism_, true}}),
            {"tailrace rescale shop --to http://127.0.0.1:8081 --parallelism 8"}};
  }

  exit_code run() override {
    const auto count = parse_number(parallelism_, 1, max_parallelism);
    return post("rescale", {{"parallelism", count}},
                fmt::format("going on from a checkpoint with parallelism {}", count));
  }

private:
  std::string parallelism_;
};

class resnapshot_command final : public remote_command {
public:
  usage describe() override {
    return {"resnapshot",
            "Copies tables again while their job runs",
            naming_job(
                {{"--tables", "PATTERN", "The tables, as in the source's option", &tables_, true}}),
            {"tailrace resnapshot shop --to http://127.0.0.1:8081 --tables shop.orders"}};
  }

  exit_code run() override {
    return post("resnapshot", {{"tables", joined_patterns(tables_)}},
                "the matching tables are being copied again");
  }

private:
  std::vector<std::string> tables_;
};

class remove_command final : public remote_command {
public:
  usage describe() override {
    return {"remove",
            "Has a cluster forget a job that is not running, and delete its state",
            naming_job({}),
            {"tailrace remove shop --to http://127.0.0.1:8081"}};
  }

  exit_code run() override { return post("remove", {}, "removed"); }
};

} // namespace

void add_remote_commands(std::vector<std::unique_ptr<subcommand>>& all) {
  all.push_back(std::make_unique<submit_command>());
  all.push_back(std::make_unique<status_command>());
  all.push_back(std::make_unique<stop_command>());
  all.push_back(std::make_unique<savepoint_command>());
  all.push_back(std::make_unique<rescale_command>());
  all.push_back(std::make_unique<resnapshot_command>());
  all.push_back(std::make_unique<remove_command>());
}

} // namespace tailrace
