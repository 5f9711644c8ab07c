add_executable(par-info par_info.cpp)
target_link_libraries(par-info PRIVATE par::par)
target_include_directories(par-info PRIVATE ${PROJECT_SOURCE_DIR}/lib)
par_enable_warnings(par-info)
