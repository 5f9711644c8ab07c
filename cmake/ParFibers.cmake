# Off the GPU, a block's threads are fibers. The system's own contexts always work; Boost.Context switches faster.
option(PAR_BOOST_CONTEXT "Use Boost.Context for the threads of a block, if it is installed" ON)

function(par_choose_fibers target)
  if(PAR_BOOST_CONTEXT AND NOT TARGET Boost::context)
    # Static, so that a program needs nothing more to run.
    set(Boost_USE_STATIC_LIBS ON)
    find_package(Boost 1.69 CONFIG QUIET COMPONENTS context)
  endif()
  if(PAR_BOOST_CONTEXT AND TARGET Boost::context)
    target_link_libraries(${target} PRIVATE Boost::context)
    # Only the fibers' sources get these macros, so a compiler cache can reuse the other objects.
    # Boost 1.74 still uses std::result_of.
    file(GLOB sources ${PROJECT_SOURCE_DIR}/lib/os/*fiber*.cpp)
    set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_DEFINITIONS
                 PAR_HAS_BOOST_CONTEXT $<$<CXX_COMPILER_ID:Clang>:_LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS>)
  endif()
endfunction()
