#include "os/page_guard.hpp"
#include "os/windows_api.hpp"

namespace par::detail::os {
namespace {

LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  const EXCEPTION_RECORD& record = *exception->ExceptionRecord;
  const bool handled = record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION &&
                       handle_guarded(reinterpret_cast<const void*>(record.ExceptionInformation[1]));
  return handled ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

bool handle_faults() {
  static std::atomic<void*> handler{nullptr};
  void* const added = AddVectoredExceptionHandler(1, on_exception);
  if (void* const older = added != nullptr ? handler.exchange(added) : nullptr) RemoveVectoredExceptionHandler(older);
  return added != nullptr;
}

void protect(void* start, std::size_t bytes, page_access allowed) {
  const DWORD open = allowed == page_access::read ? PAGE_READONLY : PAGE_READWRITE;
  DWORD before = 0;
  VirtualProtect(start, bytes, allowed == page_access::none ? PAGE_NOACCESS : open, &before);
}

}  // namespace par::detail::os
