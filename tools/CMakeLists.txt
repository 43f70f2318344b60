add_executable(specc specc.cpp)
target_link_libraries(specc PRIVATE specc-compiler)
add_dependencies(specc specc-runtime)
