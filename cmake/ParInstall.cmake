# The installed package, and CPack's archive and .deb. One package serves every back end.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/par)

install(TARGETS par vector_math host_checks EXPORT par INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET par-info)
  install(TARGETS par-info)
  file(RELATIVE_PATH library_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(par-info PROPERTIES INSTALL_RPATH $ORIGIN/${library_dir})
endif()
install(DIRECTORY include/par TYPE INCLUDE)
install(EXPORT par NAMESPACE par:: FILE parTargets.cmake DESTINATION ${package_dir})
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES tools/gdb/par_printers.py DESTINATION ${CMAKE_INSTALL_DATADIR}/par)
install(DIRECTORY docs starter DESTINATION ${CMAKE_INSTALL_DOCDIR})

get_target_property(libraries par LINK_LIBRARIES)
set(PAR_NEEDS_BOOST NO)
if("Boost::context" IN_LIST libraries AND NOT BUILD_SHARED_LIBS)
  set(PAR_NEEDS_BOOST YES)
  set(PAR_PRIVATE_LIBRARIES -lboost_context)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libboost-context-dev)
endif()

configure_package_config_file(cmake/parConfig.cmake.in parConfig.cmake INSTALL_DESTINATION ${package_dir})
# A program that follows the manual keeps working, so any later release will do. CHANGELOG.md lists the exceptions.
write_basic_package_version_file(parConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/parConfig.cmake ${PROJECT_BINARY_DIR}/parConfigVersion.cmake
              cmake/ParBackend.cmake cmake/ParAddExecutable.cmake cmake/ParCuda.cmake cmake/ParHip.cmake
              cmake/ParCheckedNvcc.cmake cmake/ParDeviceCode.cmake
              lib/gpu/hip_on_nvidia.cu
        DESTINATION ${package_dir})

file(RELATIVE_PATH PAR_HEADERS_FROM_PKGCONFIG ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/par.pc.in par.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/par.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The par developers")
  set(CPACK_PACKAGE_VENDOR "The par developers")
  set(CPACK_DEBIAN_PACKAGE_NAME libpar-dev)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_SOURCE_IGNORE_FILES /\\\\.git/ /build/)
  include(CPack)
endif()
