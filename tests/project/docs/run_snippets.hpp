// Runs the manual's snippets, beside the files that they read.
#pragma once

#include <fstream>
#include <initializer_list>
#include <iostream>
#include <par/par.hpp>
#include <string>
#include <utility>

inline int run_snippets(std::initializer_list<std::pair<const char*, void (*)()>> snippets) {
  std::ofstream("text.txt") << "some words";
  std::ofstream("huge.bin") << std::string(4096, '\0');
  int status = 0;
  for (const auto& [name, snippet] : snippets) {
    try {
      snippet();
      par::synchronize();
      std::cout << name << " ran\n";
    } catch (const par::no_device&) {
      std::cout << name << " needs a GPU\n";
    } catch (const std::exception& failure) {
      std::cout << name << " failed: " << failure.what() << '\n';
      status = 1;
    }
  }
  return status;
}
