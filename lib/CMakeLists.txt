# The library is plain C++ for every back end: it loads a vendor's driver at run time.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/os/posix[^/]*$")
else()
  list(FILTER sources EXCLUDE REGEX "/os/windows[^/]*$")
endif()
if(NOT MINGW)
  list(FILTER sources EXCLUDE REGEX "/os/wrapped_exit.cpp$")
endif()
# The linker can lead an executable's calls of these functions past par. The simulator then sees a body that allocates,
# and a check that fails under noexcept unlocks the body's mutexes.
set(wrapped "")
set(unused_wrappers "/wrapped_(new|locks).cpp$")
if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND MINGW)
  set(wrapped _Znwy _Znay _ZnwySt11align_val_t _ZnaySt11align_val_t)
  set(unused_wrappers "/wrapped_locks.cpp$")
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(wrapped _Znwm _Znam _ZnwmSt11align_val_t _ZnamSt11align_val_t pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock
              pthread_rwlock_rdlock pthread_rwlock_tryrdlock pthread_rwlock_wrlock pthread_rwlock_trywrlock pthread_rwlock_unlock)
  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(_LIBCPP_VERSION version PAR_HAS_LIBCXX)
  if(PAR_HAS_LIBCXX)
    foreach(type _ZNSt3__15mutex _ZNSt3__115recursive_mutex)
      list(APPEND wrapped ${type}4lockEv ${type}8try_lockEv ${type}6unlockEv)
    endforeach()
    foreach(member 4lockEv 8try_lockEv 6unlockEv 11lock_sharedEv 15try_lock_sharedEv 13unlock_sharedEv)
      list(APPEND wrapped _ZNSt3__119__shared_mutex_base${member})
    endforeach()
  endif()
  set(unused_wrappers "^$")
endif()
list(FILTER sources EXCLUDE REGEX "${unused_wrappers}")
add_library(par ${sources})
add_library(par::par ALIAS par)

# One unit for each folder builds in a third of the time. -DCMAKE_UNITY_BUILD=OFF suits work on a single file.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(par PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_source_files_properties(sim/wrapped_new.cpp os/wrapped_exit.cpp os/wrapped_locks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

find_package(Threads REQUIRED)
set_target_properties(par PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION 0)
target_compile_features(par PUBLIC cxx_std_20)
target_include_directories(par PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(par PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
par_enable_warnings(par)

# os/wrapped_exit.cpp finishes callbacks before exit takes its lock. That is no mere check, so all of par's users get it.
if(MINGW)
  set(exit_flags -Wl,--wrap=exit,--undefined=__wrap_exit)
  target_link_options(par PUBLIC ${exit_flags})
  set(PAR_EXIT_FLAGS ${exit_flags} PARENT_SCOPE)
endif()

# par_add_executable links it into executables for the CPU. It is no part of par::par, whose users may be any target.
add_library(host_checks INTERFACE)
add_library(par::host_checks ALIAS host_checks)
if(wrapped)
  list(TRANSFORM wrapped REPLACE ".+" "--wrap=\\0;--undefined=__wrap_\\0" OUTPUT_VARIABLE flags)
  list(TRANSFORM flags PREPEND LINKER: OUTPUT_VARIABLE options)
  target_link_options(host_checks INTERFACE "$<HOST_LINK:${options}>")
  target_link_options(par PRIVATE ${options})
  list(TRANSFORM flags PREPEND "-Wl,")
  list(JOIN flags " " flags)
  set(PAR_LINKER_FLAGS "${flags}" PARENT_SCOPE)
endif()

# Without these two, calls inside a position-independent library would go through a table.
target_compile_options(par PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition -fvisibility-inlines-hidden>)

# The library relies on infinities and NaNs, whatever flags a project that includes it has.
target_compile_options(par PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-fast-math>)

# g++ zeroes a launch's small records with an instruction that takes longer to start than memset takes to finish.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(par PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-mstringop-strategy=libcall>)
endif()

# Lets loops with std::sqrt, or with arithmetic inside a branch, use vectors. No value changes, but the program can no
# longer rely on errno or on floating-point exceptions after its mathematics, so only par_add_executable gives it unasked.
add_library(vector_math INTERFACE)
add_library(par::vector_math ALIAS vector_math)
target_compile_options(vector_math INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-math-errno;-fno-trapping-math>")

target_compile_definitions(par INTERFACE $<$<CONFIG:Debug>:PAR_DETAIL_DEBUG_BUILD>)
if(PAR_CHECKED)
  target_compile_definitions(par INTERFACE PAR_CHECKED=1)
endif()

set(nvcc_flags -std=c++20 --extended-lambda --expt-relaxed-constexpr)
# An implicit `this` in a body is a pointer to the host.
set(clang_flags -Werror=deprecated-this-capture)
target_compile_options(par INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${nvcc_flags}>"
                                     "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-std=c++20;${clang_flags}>" "$<$<COMPILE_LANGUAGE:HIP>:${clang_flags}>")
# Before 20, clang joins any 16 bytes into one load, which faults on an NVIDIA GPU unless they happen to be aligned.
set(old_clang_for_cuda "$<AND:$<COMPILE_LANG_AND_ID:CUDA,Clang>,$<VERSION_LESS:$<CUDA_COMPILER_VERSION>,20>>")
target_compile_options(par INTERFACE "$<${old_clang_for_cuda}:SHELL:-Xarch_device -fno-slp-vectorize>")
set(PAR_NVCC_FLAGS ${nvcc_flags} PARENT_SCOPE)
set(PAR_CLANG_GPU_FLAGS ${clang_flags} PARENT_SCOPE)

find_path(PAR_NVTX_DIR nvtx3/nvToolsExt.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ENV CUDA_PATH /usr/local/cuda
          PATH_SUFFIXES include)
mark_as_advanced(PAR_NVTX_DIR)
if(PAR_NVTX_DIR AND NOT CMAKE_CROSSCOMPILING)
  set_source_files_properties(profile/trace.cpp PROPERTIES COMPILE_DEFINITIONS PAR_HAS_NVTX
                                                       COMPILE_OPTIONS "-isystem;${PAR_NVTX_DIR}")
endif()
