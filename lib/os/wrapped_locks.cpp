// With --wrap, the linker sends a program's calls of these functions here, so that an escape knows which mutexes a
// body holds. Without it, nothing refers to this file.
#include "os/escape.hpp"

#include <version>

#define PAR_WRAP_UNLOCK(name)                \
  extern "C" int __real_##name(void*);       \
  extern "C" int __wrap_##name(void* lock) { \
    par::detail::os::note_unlock(lock);      \
    return __real_##name(lock);              \
  }

#define PAR_WRAP_LOCK(name, unlock)                                      \
  extern "C" int __real_##name(void*);                                   \
  extern "C" int __wrap_##name(void* lock) {                             \
    const int failure = __real_##name(lock);                             \
    if (failure == 0) par::detail::os::note_lock(lock, __real_##unlock); \
    return failure;                                                      \
  }

PAR_WRAP_UNLOCK(pthread_mutex_unlock)
PAR_WRAP_LOCK(pthread_mutex_lock, pthread_mutex_unlock)
PAR_WRAP_LOCK(pthread_mutex_trylock, pthread_mutex_unlock)
PAR_WRAP_UNLOCK(pthread_rwlock_unlock)
PAR_WRAP_LOCK(pthread_rwlock_rdlock, pthread_rwlock_unlock)
PAR_WRAP_LOCK(pthread_rwlock_tryrdlock, pthread_rwlock_unlock)
PAR_WRAP_LOCK(pthread_rwlock_wrlock, pthread_rwlock_unlock)
PAR_WRAP_LOCK(pthread_rwlock_trywrlock, pthread_rwlock_unlock)

// libc++ locks inside its shared library, where the linker cannot redirect the calls above.
#ifdef _LIBCPP_VERSION
// Such a mutex is a pthread one. If locking it fails, libc++'s own function throws.
#define PAR_WRAP_MUTEX(type)                                                                                 \
  extern "C" void __real_##type##4lockEv(void*);                                                             \
  extern "C" void __wrap_##type##4lockEv(void* lock) {                                                       \
    if (__wrap_pthread_mutex_lock(lock) != 0) __real_##type##4lockEv(lock);                                  \
  }                                                                                                          \
  extern "C" bool __wrap_##type##8try_lockEv(void* lock) { return __wrap_pthread_mutex_trylock(lock) == 0; } \
  extern "C" void __wrap_##type##6unlockEv(void* lock) { __wrap_pthread_mutex_unlock(lock); }

#define PAR_WRAP_MEMBERS(type, lock, try_lock, unlock)                                \
  extern "C" void __real_##type##lock(void*);                                         \
  extern "C" bool __real_##type##try_lock(void*);                                     \
  extern "C" void __real_##type##unlock(void*);                                       \
  static int release##unlock(void* mutex) { return __real_##type##unlock(mutex), 0; } \
  extern "C" void __wrap_##type##lock(void* mutex) {                                  \
    __real_##type##lock(mutex);                                                       \
    par::detail::os::note_lock(mutex, release##unlock);                               \
  }                                                                                   \
  extern "C" bool __wrap_##type##try_lock(void* mutex) {                              \
    const bool is_taken = __real_##type##try_lock(mutex);                             \
    if (is_taken) par::detail::os::note_lock(mutex, release##unlock);                 \
    return is_taken;                                                                  \
  }                                                                                   \
  extern "C" void __wrap_##type##unlock(void* mutex) {                                \
    par::detail::os::note_unlock(mutex);                                              \
    __real_##type##unlock(mutex);                                                     \
  }

PAR_WRAP_MUTEX(_ZNSt3__15mutex)
PAR_WRAP_MUTEX(_ZNSt3__115recursive_mutex)
PAR_WRAP_MEMBERS(_ZNSt3__119__shared_mutex_base, 4lockEv, 8try_lockEv, 6unlockEv)
PAR_WRAP_MEMBERS(_ZNSt3__119__shared_mutex_base, 11lock_sharedEv, 15try_lock_sharedEv, 13unlock_sharedEv)
#endif
