# Makes the target OpenCV::imgproc, with core, if both are installed. Debian ships OpenCV's own CMake files only with
# all of its modules, so this looks for the two libraries.
# The system's copy is for the system's processor and C++ library.
if(NOT TARGET OpenCV::imgproc AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-stdlib=")
  find_path(PAR_OPENCV_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
  find_library(PAR_OPENCV_CORE opencv_core)
  find_library(PAR_OPENCV_IMGPROC opencv_imgproc)
  mark_as_advanced(PAR_OPENCV_DIR PAR_OPENCV_CORE PAR_OPENCV_IMGPROC)
  if(PAR_OPENCV_DIR AND PAR_OPENCV_CORE AND PAR_OPENCV_IMGPROC)
    add_library(OpenCV::imgproc INTERFACE IMPORTED GLOBAL)
    target_include_directories(OpenCV::imgproc INTERFACE ${PAR_OPENCV_DIR})
    target_link_libraries(OpenCV::imgproc INTERFACE ${PAR_OPENCV_IMGPROC} ${PAR_OPENCV_CORE})
  endif()
endif()
