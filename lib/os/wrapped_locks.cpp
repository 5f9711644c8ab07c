// With --wrap, the linker sends a program's calls of these functions here, so that an escape knows which mutexes a
// body holds. Without it, nothing refers to this file.
#include "os/escape.hpp"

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
PAR_WRAP_LOCK(pthread_rwlock_wrlock, pthread_rwlock_unlock)
