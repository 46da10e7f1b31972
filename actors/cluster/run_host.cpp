#include "actors/cluster/run_host.hpp"

#include "actors/cluster/caching_store.hpp"
#include "actors/cluster/line.hpp"
#include "actors/cluster/remote_store.hpp"
#include "actors/local_site.hpp"

#include <list>

namespace tailrace::cluster {
namespace {

constexpr std::chrono::seconds status_interval{1};

/// Ends after the run's last actor in this process.
class run_host {
public:
  run_host(host_actor::pointer self, network& net, const worker_options& options, agent_actor agent)
      : self_(self), net_(net), options_(options), agent_(std::move(agent)) {
    self_->set_down_handler([this](const caf::down_msg& down) {
      if (down.source == agent_.address())
        is_ending_ = true;
      else
        --live_actors_;
      end_if_due();
    });
    self_->monitor(agent_);
  }

  void on(const open_run& order) {
    reply(order.from, [&] {
      for (const auto& peer : order.peers)
        if (auto lack = reach(peer))
          return answer{.failed = std::move(lack), .unreachable = name_of(peer)};
      open(order);
      return answer{};
    });
  }

  void on(const start_actor& order) {
    reply(order.from, [&] { return answer{.actor = site_.value().start(order.setup)}; });
  }

  static void on(const ping& call) { post(call.from.caller, answer{call.from.id}); }

  void on(end_run /*unused*/) {
    is_ending_ = true;
    end_if_due();
  }

  void on(wake /*unused*/) {
    post(agent_, part_status{counters_->status()});
    post_after(status_interval, host_actor{self_}, wake{});
  }

private:
  /// Otherwise CAF would send that peer's rows through the coordinator. Returns why it could not.
  std::optional<failure> reach(const node_address& peer) {
    try {
      const auto report = [agent = agent_](const node_loss& loss) {
        post(agent, actor_failed{loss, true});
      };
      peers_.emplace_back(net_.connect(peer), "the worker " + name_of(peer), report).ask(ping{});
      return std::nullopt;
    } catch (const failure& reason) {
      return reason;
    }
  }

  void open(const open_run& order) {
    time_zone::use_as_system(order.system_zone);
    const auto graph = std::make_shared<const job_graph>(options_.plan(order.job));
    if (outline_of(*graph) != order.outline)
      throw failure{fault::permanent, "a worker plans the job otherwise than the coordinator did"}
          .cause("its operators differ, though the job's text is the same")
          .remedy("run the same build on all nodes, and have an app build its jobs from their "
                  "variables alone");
    counters_ = std::make_shared<job_counters>(graph);
    site_.emplace(pipeline{&net_.system(), graph, open_store(), counters_, agent_},
                  [this](const caf::actor_addr& actor) {
                    ++live_actors_;
                    self_->monitor(actor);
                  });
    on(wake{});
  }

  [[nodiscard]] std::shared_ptr<state_store> open_store() const {
    static std::atomic<std::uint64_t> runs;
    const auto coordinator =
        std::make_shared<line>(caf::actor_cast<caf::strong_actor_ptr>(agent_), "the coordinator");
    return std::make_shared<caching_store>(
        std::make_unique<remote_store>([coordinator](state_request request) {
          return coordinator->ask(state_call{.request = std::move(request)}).state;
        }),
        options_.state_dir / std::to_string(++runs));
  }

  void end_if_due() {
    if (!is_ending_)
      return;
    peers_.clear();
    site_.reset();
    if (live_actors_ > 0)
      return;
    if (counters_)
      post(agent_, part_status{counters_->status()});
    self_->quit();
  }

  host_actor::pointer self_;
  network& net_;
  const worker_options& options_;
  agent_actor agent_;
  std::list<line> peers_;
  std::shared_ptr<job_counters> counters_;
  std::optional<local_site> site_;
  std::size_t live_actors_ = 0;
  bool is_ending_ = false;
};

class foreman {
public:
  foreman(foreman_actor::pointer self, network& net, const worker_options& options)
      : self_(self), net_(net), options_(options) {
    self_->set_down_handler([this](const caf::down_msg& down) { hosts_.erase(down.source); });
  }

  ~foreman() {
    for (const auto& [address, host] : hosts_)
      post(host, end_run{});
  }

  foreman(const foreman&) = delete;
  foreman& operator=(const foreman&) = delete;

  void on(const start_host& order) {
    host_actor host;
    spawn_into(
        host, net_.system(),
        [&net = net_, &options = options_, agent = order.agent](auto* self) {
          return std::make_unique<run_host>(self, net, options, agent);
        },
        [agent = order.agent](const failure& reason) { post(agent, actor_failed{reason}); });
    self_->monitor(host);
    hosts_.emplace(host.address(), host);
    post(order.from.caller,
         answer{.id = order.from.id, .actor = caf::actor_cast<caf::strong_actor_ptr>(host)});
  }

  static void on(const ping& call) { run_host::on(call); }

private:
  foreman_actor::pointer self_;
  network& net_;
  const worker_options& options_;
  std::map<caf::actor_addr, host_actor> hosts_;
};

} // namespace

foreman_actor spawn_foreman(network& net, const worker_options& options) {
  foreman_actor handle;
  spawn_into(
      handle, net.system(),
      [&](auto* self) { return std::make_unique<foreman>(self, net, options); },
      [](const failure& reason) { invariant(false, reason.what()); });
  return handle;
}

} // namespace tailrace::cluster
