// librdkafka uses C11's threads. ThreadSanitizer does not intercept those, and crashes in a thread
// that it does not know. These stand before the C library's, whose objects are those of POSIX.

#include <cerrno>
#include <cstdint>
#include <memory>

#include <pthread.h>
#include <threads.h>

namespace {

struct thread_start {
  thrd_start_t function;
  void* argument;
};

void* run_thread(void* given) {
  const std::unique_ptr<thread_start> start{static_cast<thread_start*>(given)};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how the C library passes the result too.
  return reinterpret_cast<void*>(std::intptr_t{start->function(start->argument)});
}

int outcome_of(int error) {
  return error == 0 ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

pthread_mutex_t* posix(mtx_t* mutex) {
  return reinterpret_cast<pthread_mutex_t*>(mutex);
}

pthread_cond_t* posix(cnd_t* condition) {
  return reinterpret_cast<pthread_cond_t*>(condition);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return outcome_of(
      pthread_create(thread, nullptr, run_thread, new thread_start{function, argument}));
}

int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = pthread_join(thread, &returned);
  if (result != nullptr)
    *result = static_cast<int>(reinterpret_cast<std::intptr_t>(returned));
  return outcome_of(error);
}

int mtx_lock(mtx_t* mutex) {
  return outcome_of(pthread_mutex_lock(posix(mutex)));
}

int mtx_unlock(mtx_t* mutex) {
  return outcome_of(pthread_mutex_unlock(posix(mutex)));
}

void mtx_destroy(mtx_t* mutex) {
  pthread_mutex_destroy(posix(mutex));
}

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return outcome_of(pthread_cond_wait(posix(condition), posix(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return outcome_of(pthread_cond_timedwait(posix(condition), posix(mutex), deadline));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
