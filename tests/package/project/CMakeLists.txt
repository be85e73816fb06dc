# A user's project, with one kernel and one codelet.
cmake_minimum_required(VERSION 3.20)
project(squares CXX)

find_package(Kiln 0.1 REQUIRED)
add_executable(squares squares.cpp)
add_sycl_to_target(TARGET squares SOURCES squares.cpp)
