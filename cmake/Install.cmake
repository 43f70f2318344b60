# The installed tree. The compiler finds lib/specc from its own path, so the tree can be moved.
include(CMakePackageConfigHelpers)

set_target_properties(specc specc-report specc-sim specc-tune PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
install(TARGETS specc specc-report specc-sim specc-tune DESTINATION bin)
install(DIRECTORY ${SPECC_SHIPPED} DESTINATION lib)
install(PROGRAMS cmake/launch DESTINATION lib/specc)
install(DIRECTORY docs/man/ DESTINATION share/man/man1)
install(FILES README.md DESTINATION share/doc/specc)
install(DIRECTORY docs examples DESTINATION share/doc/specc PATTERN man EXCLUDE)

write_basic_package_version_file(speccConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/speccConfig.cmake ${PROJECT_BINARY_DIR}/speccConfigVersion.cmake
  DESTINATION lib/cmake/specc)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The specc project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Parallelizing compiler for unmodified C programs")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is run or loaded on demand, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, llvm-19, libc6-dev, openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, gnuplot-nox")
include(CPack)
