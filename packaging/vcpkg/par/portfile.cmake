# An overlay port, which builds the checkout that it lies in.
get_filename_component(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
# par has no licence file yet.
set(VCPKG_POLICY_SKIP_COPYRIGHT_CHECK enabled)

vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}" OPTIONS -DPAR_BACKEND=cpu -DPAR_EXAMPLES=OFF -DPAR_BOOST_CONTEXT=OFF)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH lib/cmake/par)
vcpkg_replace_string("${CURRENT_PACKAGES_DIR}/lib/pkgconfig/par.pc" "\${pcfiledir}/../cmake/par" "\${pcfiledir}/../../share/par")
vcpkg_copy_tools(TOOL_NAMES par-info AUTO_CLEAN)
file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/debug/include" "${CURRENT_PACKAGES_DIR}/debug/share")
