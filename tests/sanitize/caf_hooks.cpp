// ThreadSanitizer cannot see the atomics in CAF's library. These stand before that library's
// functions, and tell it that a message is sent before it is handled, that an actor handles one
// after another, and that an object is used before its last reference goes.

#include <cstdint>

#include <dlfcn.h>

// Declares `name` as the function with the mangled `symbol`, and `name_of_caf` as the library's.
#define HOOK(Result, name, symbol, ...)                                                            \
  Result name(__VA_ARGS__) __asm__(symbol);                                                        \
  static decltype(&name) name##_of_caf() {                                                         \
    static const auto found = reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, symbol));       \
    return found;                                                                                  \
  }                                                                                                \
  Result name(__VA_ARGS__)

#define ENVELOPE "St10unique_ptrINS_15mailbox_elementENS_6detail8disposerEE"

namespace tailrace::testing {

// Declared here, since the linter is installed without the sanitizers' headers.
void tsan_acquire(void* object) __asm__("__tsan_acquire");
void tsan_release(void* object) __asm__("__tsan_release");

namespace {

void pass_through(void* object) {
  tsan_release(object);
  tsan_acquire(object);
}

} // namespace

// A smart pointer is passed by its address.

HOOK(void, enqueue, "_ZN3caf15scheduled_actor7enqueueE" ENVELOPE "PNS_14execution_unitE",
     void* actor, void** message, void* unit) {
  pass_through(*message);
  enqueue_of_caf()(actor, message, unit);
}

HOOK(void, enqueue_blocking, "_ZN3caf14blocking_actor7enqueueE" ENVELOPE "PNS_14execution_unitE",
     void* actor, void** message, void* unit) {
  pass_through(*message);
  enqueue_blocking_of_caf()(actor, message, unit);
}

HOOK(void, enqueue_remote,
     "_ZN3caf22forwarding_actor_proxy7enqueueE" ENVELOPE "PNS_14execution_unitE", void* proxy,
     void** message, void* unit) {
  pass_through(*message);
  enqueue_remote_of_caf()(proxy, message, unit);
}

HOOK(void, enqueue_later,
     "_ZN3caf6detail23thread_safe_actor_clock16schedule_messageENSt6chrono10time_pointINS2_3_V212"
     "steady_clockENS2_8durationIlSt5ratioILl1ELl1000000000EEEEEENS_13intrusive_ptrINS_19actor_"
     "control_blockEEESt10unique_ptrINS_15mailbox_elementENS0_8disposerEE",
     void* clock, std::int64_t time, void** actor, void** message) {
  pass_through(*message);
  enqueue_later_of_caf()(clock, time, actor, message);
}

HOOK(void, launch, "_ZN3caf15scheduled_actor6launchEPNS_14execution_unitEbb", void* actor,
     void* unit, bool is_lazy, bool is_hidden) {
  tsan_release(actor);
  launch_of_caf()(actor, unit, is_lazy, is_hidden);
}

HOOK(bool, activate, "_ZN3caf15scheduled_actor8activateEPNS_14execution_unitE", void* actor,
     void* unit) {
  tsan_acquire(actor);
  const bool lives = activate_of_caf()(actor, unit);
  tsan_release(actor);
  return lives;
}

HOOK(int, handle, "_ZN3caf15scheduled_actor10reactivateERNS_15mailbox_elementE", void* actor,
     void* message) {
  tsan_acquire(message);
  tsan_acquire(actor);
  const int outcome = handle_of_caf()(actor, message);
  tsan_release(actor);
  return outcome;
}

HOOK(int, handle_blocking, "_ZN3caf14blocking_actor15mailbox_visitorclERNS_15mailbox_elementE",
     void* visitor, void* message) {
  tsan_acquire(message);
  return handle_blocking_of_caf()(visitor, message);
}

HOOK(void, drop, "_ZNK3caf11ref_counted5derefEv", void* object) {
  pass_through(object);
  drop_of_caf()(object);
}

HOOK(void, drop_actor, "_ZN3caf21intrusive_ptr_releaseEPNS_19actor_control_blockE", void* block) {
  pass_through(block);
  drop_actor_of_caf()(block);
}

} // namespace tailrace::testing
