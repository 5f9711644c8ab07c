# Each source here is a program. One that needs another library has a folder, with its own CMakeLists.txt.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# This one's PAR_FN functions also serve a std::vector, which a GPU's compiler refuses with the library of g++ 11.
if(NOT PAR_CHOSEN_BACKEND STREQUAL "cpu" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  list(FILTER sources EXCLUDE REGEX "/star_cluster.cpp$")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  par_add_executable(${name} ${source})
  par_enable_warnings(${name})
endforeach()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
