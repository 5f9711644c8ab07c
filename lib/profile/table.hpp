// The profile's rows, and their text.
#pragma once

#include <par/config.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace par::detail::profile {

struct row {
  std::string place, device, shape;
  double seconds = 0;
  index_t launches = 0;
  std::size_t to_device = 0, to_host = 0;
  /// The launches that uploaded a vector argument, and the last of them.
  index_t lending_launches = 0, last_lending_launch = 0;
  /// By topic, so that each is said once.
  std::map<std::string, std::string> advice;
  std::string crowded_array;
  index_t crowding_indices = 0;
  /// Those of launches whose arrays have the shapes of a product.
  index_t product_indices = 0;
};

/// The slowest first.
std::string table_text(std::vector<row> rows);

}  // namespace par::detail::profile
