#pragma once

#include "messages/protocols.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

namespace tailrace {

/// The settings of every actor system.
struct system_config : caf::actor_system_config {
  system_config();
};

/// A thread that has started an actor holds that system's logger, and the system's end waits for
/// it. This lets go, so that any other thread may end the system.
void leave_system();

/// Sends a message that `to` is known at compile time to take. Thread-safe; never blocks.
template <class Handle, class Message>
void post(const Handle& to, Message message) {
  const actor_of<Message> receiver = to;
  auto* const block = caf::actor_cast<caf::actor_control_block*>(receiver);
  auto envelope =
      caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, std::move(message));
  if (block != nullptr)
    block->enqueue(std::move(envelope), nullptr);
}

template <class Handle, class Message>
void post_after(std::chrono::milliseconds delay, const Handle& to, Message message) {
  caf::delayed_anon_send(to, delay, std::move(message));
}

/// Ends an actor once it has handled the messages that it has.
template <class Handle>
void retire(const Handle& actor) {
  caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
}

/// The `failure` that is being thrown, or one that describes some other exception.
failure failure_of(const std::exception_ptr& thrown);

template <class Message, class Reply, class Logic>
auto handler_for(caf::typed_mpi<caf::detail::type_list<Message>, Reply> /*signature*/,
                 const std::shared_ptr<Logic>& logic) {
  return [logic](Message& arrived) { logic->on(std::move(arrived)); };
}

/// Starts an actor on a thread of its own, where it may block. `make(self)` runs there and
/// returns a pointer to its logic, which has an `on` for each message and dies with the actor.
/// An exception ends the actor and is given to `report`.
template <class... Signatures, class Make, class Report>
void spawn_into(caf::typed_actor<Signatures...>& handle, caf::actor_system& system,
                const Make& make, const Report& report) {
  using actor = caf::typed_actor<Signatures...>;
  // Given no argument to pass on, CAF binds a reference to a null pointer.
  handle = system.spawn<caf::detached>(
      [make](typename actor::pointer self, const Report& report) -> typename actor::behavior_type {
        self->set_exception_handler([report](caf::scheduled_actor*, std::exception_ptr& thrown) {
          report(failure_of(thrown));
          return caf::error{caf::sec::runtime_error};
        });
        std::shared_ptr logic = make(self);
        return {handler_for(Signatures{}, logic)...};
      },
      report);
  leave_system();
}

} // namespace tailrace
