add_executable(specc specc.cpp)
target_link_libraries(specc PRIVATE specc-compiler)
add_dependencies(specc specc-runtime)

foreach(tool report sim tune)
  add_executable(specc-${tool} specc-${tool}.cpp)
  target_link_libraries(specc-${tool} PRIVATE specc-trace)
endforeach()

# What the report and the block graph put into their pages.
file(GLOB page_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/*/*.js ${PROJECT_SOURCE_DIR}/lib/*/*.css)
foreach(file ${page_files})
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${SPECC_SHIPPED}/page/${name} COPYONLY)
endforeach()
find_file(D3_SCRIPT d3.min.js REQUIRED HINTS /usr/share/nodejs/d3/dist)
file(READ ${D3_SCRIPT} d3)
# Its licence must go with each copy. Minimal systems leave out Debian's documentation.
set(d3_licence "d3 is under the BSD 3-Clause licence.")
if(EXISTS /usr/share/doc/node-d3/copyright)
  file(READ /usr/share/doc/node-d3/copyright d3_licence)
endif()
file(WRITE ${SPECC_SHIPPED}/page/d3.js "/*\n${d3_licence}\n*/\n${d3}\n")
